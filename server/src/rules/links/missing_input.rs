//! The rule `missing-input`.

use itertools::Itertools;

use crate::rules::shape::wording::listed;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "missing-input",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A trigger leaves empty an input that its pipeline needs.",
    explanation: "\
Nobody is asked for inputs when a trigger starts a run. It has to supply each variable that is \
`required` and has no default, the codebase's `build`, and each stage's service, environment, \
infrastructure and workspace, in `inputYaml` or through its input sets.

An input set alone may be partial. The rule is silent on a disabled trigger, on stages that do \
not always run, and when an input set is not in the repository or is chosen by an expression.",
    bad: &[
        (
            "pipeline.yaml",
            "\
pipeline:
  name: shop
  identifier: shop
  variables:
    - name: tier
      type: String
      required: true
      value: <+input>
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
  pipelineIdentifier: shop
  inputYaml: |
    pipeline:
      identifier: shop
",
        ),
    ],
    correction: &[(
        "pipeline:\n      identifier: shop\n",
        "pipeline:
      identifier: shop
      variables:
        - {name: tier, type: String, value: dev}
",
    )],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let (run, body) = (context.run, context.run.entity.body);
    let empty = run.inputs_left_empty();
    let mark =
        ["inputYaml", "inputSetRefs", "pipelineIdentifier"].iter().find_map(|key| body.entry(key));
    let Some((key, _)) = mark.filter(|_| !empty.is_empty()) else { return };
    let names = listed(&empty.iter().map(|it| it.name).sorted().dedup().collect_vec(), "and");
    let message =
        format!("trigger `{}` gives no value for {names}, which its pipeline needs", run.label());
    let finding =
        report.at_node(key, message).help("give each in `inputYaml` or an input set, or a default");
    for it in &empty {
        finding.related(it.input, format!("`{}` is asked for here", it.name));
    }
}
