//! The rule `drift-without-refresh`.

use super::support::steps::insert_command_before;
use crate::analysis::Operations;
use crate::model::{Action, Operation, Tool};
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "drift-without-refresh",
    severity: Severity::Warning,
    on_by_default: false,
    summary: "Drift is detected with no `plan-refresh-only` before it.",
    explanation: "\
A team policy, off by default. Harness's troubleshooting advice for drift that goes unseen \
is to refresh first.

The unsafe fix inserts the step.",
    bad: &[("pipeline.yaml", "\
stage:
  identifier: provision
  type: IACM
  spec:
    workspace: net_prod
    execution:
      steps:
        - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
        - step: {type: IACMTerraformPlugin, identifier: detect_drift, spec: {command: detect-drift}}
")],
    correction: &[("init}}\n", "init}}
        - step: {type: IACMTerraformPlugin, identifier: plan_refresh_only, spec: {command: plan-refresh-only}}
")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let refreshes = Operations::new(run, |operation| operation == Operation::PlanRefresh);
    for step in run.active_in(run.root()) {
        let detects = step.action == Action::Infra(Tool::Terraform, Operation::DetectDrift);
        if detects && refreshes.surely_lack(step) {
            let message = format!(
                "`{}` detects drift with no `plan-refresh-only` before it, so it may miss some",
                step.label()
            );
            report
                .at(step.command().unwrap_or(step.mark), message)
                .help("refresh first")
                .unsafe_fix(
                    "Insert a `plan-refresh-only` step",
                    insert_command_before(context, step, "plan-refresh-only"),
                );
        }
    }
}
