//! The rule `unknown-entity`.

use crate::analysis::Run;
use crate::edit::Op;
use crate::project::{EntityId, Value, input_set_names};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-entity",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A name is a near miss for a pipeline or an input set in the repository.",
    explanation: "\
A trigger, an input set, an overlay or a chained stage names a pipeline or an input set that is \
not here, and one with nearly that name is.

A name that is near none is left alone, because it may be kept in Harness or in another \
repository. So is one that differs in a number or a short word, as `deploy_eu` does from \
`deploy_us`. The fix is unsafe.",
    bad: &[
        (
            "pipeline.yaml",
            "\
pipeline:
  name: release
  identifier: release
  stages:
    - stage:
        name: deploy
        identifier: deploy
        template: {templateRef: account.deploy}
",
        ),
        (
            "trigger.yaml",
            "\
trigger:
  identifier: nightly
  orgIdentifier: default
  projectIdentifier: shop
  pipelineIdentifier: relaese
",
        ),
    ],
    correction: &[("relaese", "release")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let (run, entity) = (context.run, context.run.entity);
    let own = |node| Value::new(run.id.file, node);
    let feeds =
        (entity.target().map(own), entity.scope(), input_set_names(entity).map(own).collect());
    let chains = run.stages().filter_map(|stage| {
        let chain = stage.chain().filter(|_| stage.is_chain())?;
        let input_sets: Vec<_> =
            chain.input_sets.into_iter().flat_map(Value::items_or_self).collect();
        Some((stage.body.value_at("spec.pipeline"), chain.scope, input_sets))
    });
    for (name, scope, input_sets) in chains.chain([feeds]) {
        let Some((name, text)) = name.and_then(|it| Some((it, it.text()?))) else { continue };
        let Some(pipeline) = run.project.pipeline(text, scope) else {
            near_miss(run, name, "pipeline", run.project.near_pipeline(text, scope), report);
            continue;
        };
        for name in input_sets {
            let near = name.text().and_then(|text| run.project.near_input_set(text, pipeline));
            near_miss(run, name, "input set", near, report);
        }
    }
}

fn near_miss<'a>(
    run: &Run<'a>,
    name: Value<'a>,
    noun: &str,
    near: Option<(EntityId, &str)>,
    report: &mut Reporter<'a>,
) {
    let Some((id, meant)) = near else { return };
    let body = run.project.entity(id).body;
    let definition = Value::new(id.file, body.get("identifier").unwrap_or(body));
    let change = Change::of(&[name], [Op::set(name.node, meant)]);
    report
        .at(name, format!("no {noun} here is called `{}`", name.text().unwrap_or_default()))
        .related(definition, format!("{noun} `{meant}` is here"))
        .help(format!("did you mean `{meant}`?"))
        .unsafe_fix(format!("Change to `{meant}`"), change);
}
