//! The rule `approval-bypassed`.

use super::support::strategies::fail_on;
use super::support::wording::whose;
use crate::project::Failure;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "approval-bypassed",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A failure strategy turns a rejected or expired approval into success.",
    explanation: "\
`MarkAsSuccess` and `Ignore` let the run go on. When one of them covers `ApprovalRejection`, \
`Timeout` or `AllErrors`, on the approval or inherited from its group or stage, the gate \
opens unapproved. The same holds when it is what follows a retry or an expired manual \
intervention. If that is meant, add an ignore comment.

The unsafe fix gives the approval a strategy of its own that marks these errors as failures.",
    bad: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: release
  type: Custom
  failureStrategies:
    - onFailure: {errors: [AllErrors], action: {type: Ignore}}
  spec:
    execution:
      steps:
        - step:
            type: HarnessApproval
            identifier: gate
            timeout: 1d
            spec: {approvers: {userGroups: [sre], minimumCount: 1}}
",
    )],
    correction: &[("Ignore", "Abort")],
    check: Check::Run(check),
};

const ERRORS: [(Failure, &str, &str); 2] = [
    (Failure::Rejection, "ApprovalRejection", "is rejected"),
    (Failure::Timeout, "Timeout", "times out"),
];

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for approval in run.active_in(run.root()).filter(|unit| unit.action.is_approval()) {
        let opening = |(error, name, event)| Some((name, event, run.ignored_by(approval, error)?));
        let open: Vec<_> = ERRORS.into_iter().filter_map(opening).collect();
        let Some(&(_, _, (owner, action))) = open.first() else { continue };
        let events: Vec<_> = open.iter().map(|(_, event, _)| *event).collect();
        let source = whose(owner, approval);
        let message = format!(
            "when approval `{}` {}, {source} failure strategy {} lets the run go on unapproved",
            approval.label(),
            events.join(" or "),
            action.text().unwrap_or_default(),
        );
        let errors: Vec<_> = open.iter().map(|(error, ..)| *error).collect();
        let change = fail_on(run, approval, (owner, action), &errors);
        report
            .at(approval.mark, message)
            .related(action, "this turns the failure into success")
            .help("give the approval its own failure strategy for ApprovalRejection and Timeout")
            .unsafe_fix("Let the approval fail", change);
    }
}
