//! The rule `step-not-allowed-here`.

use rustc_hash::FxHashMap;

use super::wording::listed;
use crate::analysis::Run;
use crate::model::Dialect;
use crate::project::{StageType, Unit, UnitKind, Value};
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "step-not-allowed-here",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A step is in a stage or a group that does not admit it.",
    explanation: "Each stage type admits its own set of steps: a CI stage takes no Queue or \
approval, and only an IaCM stage takes the IaCM steps. This is a warning because Harness widens \
these sets over time, and its documentation and schema disagree on some. It is silent where the \
stage is not known, as in a step template by itself.

In a Deployment or Custom stage, the Run, Plugin, Background, GitClone and AWS CDK steps run only \
inside a container step group. One container step group cannot be inside another.",
    bad: &[(
        "stage.yaml",
        "\
stage:
  identifier: build
  type: CI
  spec:
    execution:
      steps:
        - step: {identifier: lock, type: Queue, spec: {key: cache, scope: Stage}}
",
    )],
    correction: &[("build\n  type: CI", "refresh\n  type: Custom")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let (run, catalogue) = (context.run, context.settings.catalogue());
    for group in run.units.iter().filter(|unit| unit.is_container_group()) {
        report_nested_container(run, group, report);
    }
    let Some((stages, step_types)) = catalogue.named("Stage").zip(catalogue.named("Step")) else {
        return;
    };
    // A long pipeline has few types.
    let mut misfits = FxHashMap::default();
    for stage in run.stages().filter(|_| run.entity.dialect == Dialect::V0) {
        let Some(written) = stage_type(run, stage) else { continue };
        let Some(kind) = written.text().and_then(|name| stages.variant(name)) else { continue };
        let steps = run.descendants(stage).iter().filter(|it| it.kind == UnitKind::Step);
        for step in steps.filter(|step| !step.is_unknown() || step.lacks_template()) {
            let misfit =
                || step_types.variant(step.type_name?).filter(|it| !it.admitted_in(&kind.name));
            let Some(known) = *misfits.entry((&kind.name, step.type_name)).or_insert_with(misfit)
            else {
                report_missing_container(run, stage, step, report);
                continue;
            };
            let homes: Vec<_> = known.stages().collect();
            let message = format!("`{}` stages do not admit `{}` steps", kind.name, known.name);
            report
                .at(step.mark, message)
                .help(format!("move the step to a stage of type {}", listed(&homes, "or")))
                .related(written, "the stage's type");
        }
    }
}

fn report_missing_container<'a>(
    run: &Run<'a>,
    stage: &Unit<'a>,
    step: &Unit<'a>,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let needs_container = |name: &&str| {
        matches!(*name, "Run" | "Plugin" | "Background" | "GitClone") || name.starts_with("AwsCdk")
    };
    let step_type = step.type_name.filter(needs_container)?;
    let has_no_pod = matches!(stage.stage_type()?, StageType::Deployment | StageType::Custom);
    if !has_no_pod || run.ancestors(step).any(Unit::may_be_container_group) {
        return None;
    }
    let message = format!(
        "`{step_type}` steps need a container, and in a `{}` stage only a container step group has one",
        stage.type_name?
    );
    report
        .at(step.mark, message)
        .help("put it in a step group with `stepGroupInfra`")
        .related(stage.mark, "the stage's type");
    Some(())
}

fn report_nested_container<'a>(
    run: &Run<'a>,
    group: &Unit<'a>,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let outer = &run.units[group.container?];
    let message = format!(
        "container step group `{}` is inside container step group `{}`, which Harness refuses",
        group.label(),
        outer.label()
    );
    report
        .at(group.container_type?, message)
        .help("remove its `stepGroupInfra`, or move it out of the outer group")
        .related(outer.container_type?, "this makes the outer one a container group");
    Some(())
}

/// A step group template states the type of the stages that it is for.
fn stage_type<'a>(run: &Run<'a>, stage: &Unit<'a>) -> Option<Value<'a>> {
    match stage.is_implied() {
        true => run.entity.body.at("spec.stageType").map(|node| Value::new(run.id.file, node)),
        false => stage.body.value_at("type"),
    }
}
