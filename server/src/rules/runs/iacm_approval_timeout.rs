//! The rule `iacm-approval-timeout`.

use super::support::timeouts::approvals;
use crate::model::duration::Duration;
use crate::model::{Action, Approval};
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "iacm-approval-timeout",
    severity: Severity::Info,
    on_by_default: true,
    summary: "An IACMApproval asks for more than the 60 minutes that Harness's documentation gives.",
    explanation: "\
One page of the documentation calls 60 minutes this step's limit, and another calls it the \
default. A longer timeout may be cut short, and the stage's machine stays up for as long as \
it waits. For a longer review, use an Approval stage.

The unsafe fix lowers the timeout to one hour.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: IACMApproval, identifier: review, timeout: 4h, spec: {}}
",
    )],
    correction: &[("timeout: 4h", "timeout: 1h")],
    check: Check::Run(check),
};

const DOCUMENTED: Duration = Duration::hours(1);

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for approval in approvals(run, run.root()) {
        if approval.unit.action == Action::Approval(Approval::Iacm)
            && approval.timeout.duration > DOCUMENTED
        {
            let message = format!(
                "IACMApproval `{}` asks for {}, but Harness documents a wait of up to 60 minutes",
                approval.unit.label(),
                approval.timeout,
            );
            approval
                .report(report, message)
                .help("check that your account honours it, or review in an Approval stage")
                .unsafe_fix(format!("Lower the timeout to {DOCUMENTED}"), approval.set(DOCUMENTED));
        }
    }
}
