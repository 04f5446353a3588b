//! The rule `apply-without-approval`.

use super::support::steps::{Slot, insert_step};
use crate::analysis::Approvals;
use crate::edit::Content;
use crate::model::duration::Duration;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "apply-without-approval",
    severity: Severity::Warning,
    on_by_default: false,
    summary: "Infrastructure is changed with no approval before it.",
    explanation: "\
A team policy, off by default. Every apply and destroy needs an approval earlier in its \
stage or in an earlier stage. The rule is silent where a template that is not in the \
project, or a chained pipeline, may hold one.

In an IaCM stage, the unsafe fix inserts an IACMApproval before the step.",
    bad: &[(
        "pipeline.yaml",
        "\
pipeline:
  name: provision
  identifier: provision
  orgIdentifier: default
  projectIdentifier: platform
  stages:
    - stage:
        name: provision
        identifier: provision
        type: IACM
        spec:
          workspace: net_prod
          execution:
            steps:
              - step: {type: IACMTerraformPlugin, name: init, identifier: init, spec: {command: init}}
              - step: {type: IACMTerraformPlugin, name: plan, identifier: plan, spec: {command: plan}}
              - step: {type: IACMTerraformPlugin, name: apply, identifier: apply, spec: {command: apply}}
",
    )],
    correction: &[(
        "plan}}\n",
        "plan}}
              - step: {type: IACMApproval, name: review, identifier: review, spec: {}}
",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let approvals = Approvals::new(run);
    for stage in run.stages() {
        let change = run.first_change(stage);
        let Some(change) = change.filter(|change| approvals.surely_lack(change)) else { continue };
        let slot = Slot::Before(change).outside_parallel(run);
        let spec = Content::mapping([("autoApprove", Content::literal(false))]);
        let stage_timeout = run.timeout(stage).map(|timeout| timeout.duration);
        let wait = stage_timeout.into_iter().chain(Duration::parse("1h")).min().unwrap_or_default();
        let insertion =
            insert_step(context, slot, ("IACMApproval", "review"), &wait.to_string(), spec);
        report
            .at(
                change.mark,
                format!("`{}` changes infrastructure with no approval before it", change.label()),
            )
            .help("add an approval between the plan and this step")
            .unsafe_fix("Insert an IACMApproval", insertion.filter(|_| stage.is_iacm_stage()));
    }
}
