use super::survey;
use super::wording::listed;
use crate::rules::{Check, FileContext, Report, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "step-not-allowed-here",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A step is in a type of stage that does not admit it.",
    explanation: "Each stage type admits its own set of steps: a CI stage takes no Queue or \
approval, and only an IaCM stage takes the IaCM steps. This is a warning because Harness widens \
these sets over time, and its documentation and schema disagree on some. It is silent where the \
stage is not in the file, as in a step template.",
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
    good: &[(
        "stage.yaml",
        "\
stage:
  identifier: refresh
  type: Custom
  spec:
    execution:
      steps:
        - step: {identifier: lock, type: Queue, spec: {key: cache, scope: Stage}}
",
    )],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Report<'a>) {
    for step in &survey(context).outsiders {
        let known = (step.node.get("type"), step.form.variant, step.stage_type);
        let (Some(written), Some(variant), Some(stage_type)) = known else { continue };
        let homes: Vec<_> = variant.stages().collect();
        let message = format!("`{stage_type}` stages do not admit `{}` steps", variant.name);
        let draft = report.at_node(written.target(), message);
        draft.help(format!("move the step to a stage of type {}", listed(&homes, "or")));
        let mut outer_types = step.node.ancestors().filter_map(|outer| outer.get("type"));
        if let Some(stage) = outer_types.find(|it| it.text() == Some(stage_type)) {
            draft.related_node(stage, "the stage's type");
        }
    }
}
