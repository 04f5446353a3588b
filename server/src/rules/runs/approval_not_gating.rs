use rustc_hash::FxHashMap;

use super::support::gates::is_infra_type;
use super::support::steps::{Slot, move_to};
use crate::analysis::Run;
use crate::model::{Action, Approval, Operation};
use crate::project::{Condition, Order, Selection, Unit, UnitKind};
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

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

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let mut cast = Cast::new(run);
    for approval in run.active_in(run.root()).filter(|unit| unit.action.is_approval()) {
        let is_iacm = approval.action == Action::Approval(Approval::Iacm);
        let misplaced = is_iacm.then(|| cast.out_of_order(approval)).flatten();
        let Some((problem, work)) = misplaced.or_else(|| cast.in_parallel(approval)) else {
            continue;
        };
        let message = format!("approval `{}` runs {problem}", approval.label());
        let finding = report
            .at(approval.mark, message)
            .related(work.mark, "this does not wait for the approval");
        let stage = run.stage_of(approval).filter(|_| is_iacm);
        let apply =
            stage.and_then(|stage| run.infra_steps(stage).find(|step| step.action.changes()));
        let is_same_stage = work.stage == approval.stage;
        let target = apply.or(Some(work).filter(|_| is_same_stage && !is_iacm));
        finding.help(if is_iacm {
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
            finding.unsafe_fix(title, move_to(context, approval, slot));
        }
    }
}

fn is_work(unit: &Unit<'_>) -> bool {
    let is_passive = |name: &str| PASSIVE.iter().any(|it| name.starts_with(it));
    unit.kind == UnitKind::Step
        && unit.condition != Condition::Never
        && !unit.action.is_approval()
        && !unit.is_unknown()
        && !unit.type_name.is_some_and(is_passive)
}

/// The units that decide whether an approval gates anything.
struct Cast<'r, 'a> {
    run: &'r Run<'a>,
    approvals: Selection<'r, 'a>,
    maybe_work: Selection<'r, 'a>,
    unclear: Selection<'r, 'a>,
    /// By a parallel, and whether the approval shares its condition: the work in it that the
    /// approval always meets and that follows no other.
    ungated: FxHashMap<(usize, bool), Vec<usize>>,
}

impl<'r, 'a> Cast<'r, 'a> {
    fn new(run: &'r Run<'a>) -> Self {
        let active = |wanted: fn(&Unit<'a>) -> bool| {
            Selection::new(run, move |unit| unit.condition != Condition::Never && wanted(unit))
        };
        Self {
            run,
            approvals: active(|unit| unit.action.is_approval()),
            maybe_work: active(|unit| is_work(unit) || unit.is_unknown()),
            unclear: active(|unit| {
                unit.may_hide(is_infra_type) || unit.action.operation() == Some(Operation::Unknown)
            }),
            ungated: FxHashMap::default(),
        }
    }

    fn out_of_order(&self, approval: &Unit<'a>) -> Option<(String, &'r Unit<'a>)> {
        let stage = self.run.stage_of(approval)?;
        if self.unclear.any_in(stage) || approval.condition >= Condition::OnFailure {
            return None;
        }
        let steps = |order| self.run.infra_steps_running(order, approval, stage);
        match (steps(Order::Before).next_back(), steps(Order::After).next()) {
            (None, Some(plan)) if plan.action.plans() => Some((
                format!("before plan `{}`, so there is no plan to review", plan.label()),
                plan,
            )),
            (Some(apply), None) if apply.action.changes() => {
                Some((format!("after `{}`, so the change is already made", apply.label()), apply))
            }
            _ => None,
        }
    }

    fn in_parallel(&mut self, approval: &Unit<'a>) -> Option<(String, &'r Unit<'a>)> {
        let run = self.run;
        let branch = run
            .ancestors(approval)
            .find(|it| run.parent(it).is_some_and(|it| it.kind == UnitKind::Parallel))
            .or_else(|| run.is_graph().then(|| run.root()))?;
        if self.maybe_work.running(Order::After, approval, branch).next().is_some() {
            return None;
        }
        let shared = run.parent(branch).unwrap_or(branch);
        let is_sure = approval.condition == shared.condition;
        let ungated = self.ungated.entry((shared.id, is_sure)).or_insert_with(|| {
            // Two conditions may well exclude each other.
            let met = run
                .descendants(shared)
                .iter()
                .filter(|it| is_work(it) && (is_sure || it.condition == shared.condition));
            let is_gated =
                |work| self.approvals.running(Order::Before, work, shared).next().is_some();
            met.filter(|work| !is_gated(work)).map(|work| work.id).collect()
        });
        let work = run.running(ungated, Order::Beside, approval, shared).next()?;
        Some((
            format!("in parallel with `{}`, which starts without waiting for it", work.label()),
            work,
        ))
    }
}
