//! The rule `duplicate-entity`.

use crate::model::EntityKind;
use crate::project::Value;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "duplicate-entity",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "Two different pipelines, templates, input sets or triggers have one identity.",
    explanation: "\
Harness keeps one entity for each identifier in a project, and one template for each version. \
The usual cause is a copied file whose identifier or `versionLabel` was not changed. harnesslint \
cannot tell which is meant either, and follows neither.

The rule compares the files of one `.harness` folder, since samples elsewhere often share an \
identifier. Exact copies pass.",
    bad: &[
        (
            ".harness/long.yaml",
            "\
template:
  name: pause
  identifier: pause
  versionLabel: v1
  type: Step
  spec: {type: Wait, spec: {duration: 1h}}
",
        ),
        (
            ".harness/short.yaml",
            "\
template:
  name: pause
  identifier: pause
  versionLabel: v1
  type: Step
  spec: {type: Wait, spec: {duration: 5m}}
",
        ),
    ],
    correction: &[("versionLabel: v1", "versionLabel: v2")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let (run, entity) = (context.run, context.run.entity);
    let Some(rival) = run.project.rival_of(run.id) else { return };
    let (noun, key) = match entity.kind {
        EntityKind::Pipeline => ("pipeline", "identifier"),
        EntityKind::Template => ("version of template", "versionLabel"),
        EntityKind::Trigger => ("trigger", "identifier"),
        _ => ("input set", "identifier"),
    };
    if let Some((own, other)) = entity.body.get(key).zip(run.project.entity(rival).body.get(key)) {
        let label = run.label();
        let message = format!("this {noun} `{label}` is defined twice, and Harness keeps only one");
        report
            .at_node(own, message)
            .related(Value::new(rival.file, other), "the other is here")
            .help(format!("give each its own `{key}`, or remove one"));
    }
}
