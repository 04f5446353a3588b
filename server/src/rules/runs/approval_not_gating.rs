use super::support::gates::is_infra_type;
use super::support::steps::{Slot, move_to};
use crate::model::{Action, Approval, Operation};
use crate::project::{Condition, Order, Run, Unit, UnitKind};
use crate::rules::{Check, Report, Rule, RunContext, Severity};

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

The unsafe fix moves the approval to just before the apply, or ahead of the parallel.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
  - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
  - step: {type: IACMApproval, identifier: review, spec: {}}
",
    )],
    good: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
  - step: {type: IACMApproval, identifier: review, spec: {}}
  - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
",
    )],
    check: Check::Run(check),
};

/// Steps that tell or wait, and change nothing that an approval would guard.
const PASSIVE: [&str; 7] = ["Wait", "Barrier", "Queue", "Email", "Jira", "ServiceNow", "Policy"];

fn check<'a>(context: &'a RunContext<'a>, report: &mut Report<'a>) {
    let run = context.run;
    for approval in run.active_in(run.root()).filter(|unit| unit.action.is_approval()) {
        let is_iacm = approval.action == Action::Approval(Approval::Iacm);
        let misplaced = is_iacm.then(|| out_of_order(run, approval)).flatten();
        let Some((problem, work)) = misplaced.or_else(|| in_parallel(run, approval)) else {
            continue;
        };
        let message = format!("approval `{}` runs {problem}", approval.label());
        let draft = report
            .at(approval.mark, message)
            .related(work.mark, "this does not wait for the approval");
        let stage = run.stage_of(approval).filter(|_| is_iacm);
        let apply =
            stage.and_then(|stage| run.infra_steps(stage).find(|step| step.action.changes()));
        let is_same_stage = work.stage == approval.stage;
        let target = apply.or(Some(work).filter(|_| is_same_stage && !is_iacm));
        draft.help(if is_iacm {
            "put it between the plan and the apply"
        } else if run.is_graph() && !is_same_stage {
            "make that stage depend on this one"
        } else {
            "put it before the parallel"
        });
        // Before an apply that does not follow the plan, there would still be nothing to review.
        let follows_plan =
            |apply: &&Unit<'a>| !(is_iacm && work.action.plans()) || run.is_before(work, apply);
        if let Some(target) = target.filter(follows_plan) {
            let is_beside = run.order(approval, target) == Order::Beside;
            let later = if is_beside { run.common_ancestor(approval, target) } else { target };
            let slot = Slot::Before(later).outside_parallel(run);
            let title = format!("Move `{}` to before `{}`", approval.label(), target.label());
            draft.unsafe_fix(title, move_to(run, approval, slot));
        }
    }
}

fn out_of_order<'r, 'a>(run: &'r Run<'a>, approval: &Unit<'a>) -> Option<(String, &'r Unit<'a>)> {
    let stage = run.stage_of(approval)?;
    let is_unclear = |unit: &Unit<'a>| {
        unit.may_hide(is_infra_type) || unit.action.operation() == Some(Operation::Unknown)
    };
    if run.active_in(stage).any(is_unclear) || approval.condition >= Condition::OnFailure {
        return None;
    }
    let mut steps = run.infra_steps(stage);
    let last_before = steps.clone().filter(|step| run.is_before(step, approval)).last();
    let first_after = steps.find(|step| run.is_before(approval, step));
    match (last_before, first_after) {
        (None, Some(plan)) if plan.action.plans() => {
            Some((format!("before plan `{}`, so there is no plan to review", plan.label()), plan))
        }
        (Some(apply), None) if apply.action.changes() => {
            Some((format!("after `{}`, so the change is already made", apply.label()), apply))
        }
        _ => None,
    }
}

fn in_parallel<'r, 'a>(run: &'r Run<'a>, approval: &'r Unit<'a>) -> Option<(String, &'r Unit<'a>)> {
    let is_work = |unit: &&Unit<'a>| {
        let is_passive =
            unit.type_name.is_some_and(|name| PASSIVE.iter().any(|it| name.starts_with(it)));
        unit.kind == UnitKind::Step
            && !unit.action.is_approval()
            && !unit.is_unknown()
            && !is_passive
    };
    let branch = run
        .ancestors(approval)
        .find(|it| run.parent(it).is_some_and(|it| it.kind == UnitKind::Parallel))
        .or_else(|| run.is_graph().then(|| run.root()))?;
    if run
        .active_in(branch)
        .any(|it| (is_work(&it) || it.is_unknown()) && run.is_before(approval, it))
    {
        return None;
    }
    // Two conditions may well exclude each other.
    let shared = run.parent(branch).unwrap_or(branch);
    let always_meets =
        |work: &Unit<'a>| [approval, work].iter().any(|it| it.condition == shared.condition);
    let is_gated_itself = |work: &Unit<'a>| {
        run.active_in(shared).any(|it| it.action.is_approval() && run.is_before(it, work))
    };
    let mut beside = run
        .active_in(shared)
        .filter(is_work)
        .filter(|work| run.order(approval, work) == Order::Beside);
    let work = beside.find(|work| always_meets(work) && !is_gated_itself(work))?;
    Some((
        format!("in parallel with `{}`, which starts without waiting for it", work.label()),
        work,
    ))
}
