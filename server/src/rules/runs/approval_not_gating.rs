//! The rule `approval-not-gating`.

use super::support::steps::{Slot, move_to};
use crate::analysis::{Approvals, Lapse, Order};
use crate::edit::Op;
use crate::model::{Action, Approval};
use crate::project::{Unit, Value};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "approval-not-gating",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An approval cannot hold back the work that it is there for.",
    explanation: "\
An IACMApproval reviews the plan, so it belongs between the plan and the apply. Before the \
plan there is nothing to review, and after the apply nothing to stop. Any approval that runs \
in parallel with other work lets that work start at once. Approvals beside each other or \
beside notifications are fine, and so is one that has its own work after it in its branch.

The rule also fires when the apply has `stageStatus: All` and so runs after a rejection, when the \
approval runs only on failure, and when the stage plans again after the approval, so that what is \
applied is not what was reviewed.

The unsafe fix moves the approval to just before the apply or ahead of the parallel, or sets \
the status to `Success`.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
  - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
  - step: {type: IACMApproval, identifier: review, spec: {}}
",
    )],
    correction: &[(
        "IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
  - step: {type: IACMApproval, identifier: review, spec: {",
        "IACMApproval, identifier: review, spec: {}}
  - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let approvals = Approvals::new(run);
    for approval in run.active_in(run.root()).filter(|unit| unit.action.is_approval()) {
        let Some((lapse, work)) = approvals.lapse(approval) else { continue };
        let (name, step) = (approval.label(), work.label());
        let problem = match lapse {
            Lapse::BeforePlan => {
                format!("runs before plan `{step}`, so there is no plan to review")
            }
            Lapse::AfterChange => format!("runs after `{step}`, so the change is already made"),
            Lapse::Beside => {
                format!("runs in parallel with `{step}`, which starts without waiting for it")
            }
            Lapse::RunsAnyway(_) => {
                format!("cannot stop `{step}`, which runs after a rejection too")
            }
            Lapse::OnlyOnFailure => {
                format!("runs only after a failure, so `{step}` runs unapproved")
            }
            Lapse::PlannedAgain => {
                format!("is followed by a new plan `{step}`, which is applied unreviewed")
            }
        };
        let finding = report.at(approval.mark, format!("approval `{name}` {problem}"));
        let on_success = |status: Value<'a>| match run.is_v1() {
            true => Change::of(&[status], [Op::remove(status.node)]),
            false => Change::set(status, "Success"),
        };
        match lapse {
            Lapse::RunsAnyway(when) => finding
                .related(when, "this runs it after a failure too")
                .help(format!("run `{step}` only on success"))
                .unsafe_fix(format!("Run `{step}` only on success"), on_success(when)),
            Lapse::OnlyOnFailure => finding
                .related(work.mark, "this does not wait for the approval")
                .help("run the approval on success")
                .unsafe_fix(
                    format!("Run `{name}` on success"),
                    approval.when.and_then(|it| on_success(it.status_value?)),
                ),
            _ => {
                let is_review = approval.action == Action::Approval(Approval::Iacm)
                    || matches!(lapse, Lapse::PlannedAgain);
                let is_same_stage = work.stage == approval.stage;
                finding.related(
                    work.mark,
                    match lapse {
                        Lapse::PlannedAgain => "this replaces the reviewed plan",
                        _ => "this does not wait for the approval",
                    },
                );
                finding.help(match lapse {
                    Lapse::PlannedAgain => "remove the second plan, or put the approval after it",
                    _ if is_review => "put it between the plan and the apply",
                    _ if run.is_graph() && !is_same_stage => "make that stage depend on this one",
                    _ => "put it before the parallel",
                });
                let target = match run.stage_of(approval).filter(|_| is_review) {
                    // Before an apply that does not follow the plan, there would be nothing to review.
                    Some(stage) if work.action.plans() => run
                        .infra_steps_running(Order::After, work, stage)
                        .find(|it| it.action.changes()),
                    Some(stage) => run.first_change(stage),
                    None => Some(work).filter(|_| is_same_stage),
                };
                let Some(target) = target else { continue };
                finding.unsafe_fix(
                    format!("Move `{name}` to before `{}`", target.label()),
                    move_before(context, approval, target),
                )
            }
        };
    }
}

fn move_before<'a>(
    context: &RunContext<'a>,
    approval: &Unit<'a>,
    target: &Unit<'a>,
) -> Option<Change> {
    let run = context.run;
    let is_beside = run.order(approval, target) == Order::Beside;
    let later = if is_beside { run.common_ancestor(approval, target) } else { target };
    move_to(context, approval, Slot::Before(later).outside_parallel(run))
}
