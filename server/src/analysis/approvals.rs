//! Whether an approval holds back the work that it is there for.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::infra::{is_in_rollback, is_infra_type};
use super::{Case, Order, Run, Selection};
use crate::model::{Action, Approval, Operation};
use crate::project::{Condition, Failure, RunsOn, Unit, UnitKind, Value};

/// Steps that tell or wait, and change nothing that an approval would guard.
const PASSIVE: [&str; 7] = ["Wait", "Barrier", "Queue", "Email", "Jira", "ServiceNow", "Policy"];

/// How many of the changes after an approval are looked at.
const MAX_CHANGES: usize = 16;

/// How an approval fails to hold back a step.
#[derive(Clone, Copy, Debug)]
pub enum Lapse<'a> {
    /// The step is the plan that it should review.
    BeforePlan,
    AfterChange,
    Beside,
    /// The step has this status in its `when`, and runs after a rejection too.
    RunsAnyway(Value<'a>),
    OnlyOnFailure,
    /// The step is a plan that replaces the reviewed one.
    PlannedAgain,
}

/// The units that decide whether a run's approvals gate anything.
pub struct Approvals<'r, 'a> {
    run: &'r Run<'a>,
    approvals: Selection<'r, 'a>,
    /// Those, and whatever may hold one.
    possible: Selection<'r, 'a>,
    changes: Selection<'r, 'a>,
    maybe_work: Selection<'r, 'a>,
    unclear: Selection<'r, 'a>,
    /// By a parallel, and whether the approval shares its condition: the work in it that the
    /// approval always meets and that follows no other.
    ungated: RefCell<FxHashMap<(usize, bool), Vec<usize>>>,
}

type Found<'r, 'a> = Option<(Lapse<'a>, &'r Unit<'a>)>;

impl<'r, 'a> Approvals<'r, 'a> {
    pub fn new(run: &'r Run<'a>) -> Self {
        let active = |wanted: fn(&Unit<'a>) -> bool| {
            Selection::new(run, move |unit| unit.condition != Condition::Never && wanted(unit))
        };
        Self {
            run,
            approvals: active(|unit| unit.action.is_approval()),
            possible: active(|unit| {
                unit.action.is_approval()
                    || unit.is_chain()
                    || unit.may_hide(|it| it.ends_with("Approval"))
            }),
            changes: Selection::new(run, |unit| {
                let in_child = || {
                    run.chained_run(unit)
                        .is_some_and(|it| it.stages().any(|stage| it.first_change(stage).is_some()))
                };
                unit.condition < Condition::OnFailure
                    && (unit.action.changes()
                        || unit.is_chain()
                            && unit.when.is_some_and(|it| it.status == RunsOn::Always)
                            && in_child())
            }),
            maybe_work: active(|unit| is_work(unit) || unit.is_unknown()),
            unclear: Selection::new(run, |unit| {
                let is_unclear = unit.may_hide(is_infra_type)
                    || unit.action.operation() == Some(Operation::Unknown)
                    || run.has_varying_command(unit);
                is_unclear && unit.condition != Condition::Never
            }),
            ungated: RefCell::default(),
        }
    }

    /// Whether a change surely runs with no approval before it, in its stage or an earlier one.
    pub fn surely_lack(&self, change: &Unit<'a>) -> bool {
        let run = self.run;
        run.is_pipeline()
            && run.is_in_whole_stage(change)
            && !self.possible.any_may_precede(change, run.root())
    }

    /// The first way in which an approval does not gate, and the step that shows it.
    pub fn lapse(&self, approval: &Unit<'a>) -> Found<'r, 'a> {
        (self.out_of_order(approval))
            .or_else(|| self.in_parallel(approval))
            .or_else(|| self.not_awaited(approval))
    }

    fn out_of_order(&self, approval: &Unit<'a>) -> Found<'r, 'a> {
        let run = self.run;
        let stage = run.stage_of(approval)?;
        if self.unclear.any_in(stage) || approval.condition >= Condition::OnFailure {
            return None;
        }
        let is_iacm = approval.action == Action::Approval(Approval::Iacm);
        let steps = |order| run.infra_steps_running(order, approval, stage);
        match (steps(Order::Before).next_back(), steps(Order::After).next()) {
            (None, Some(plan)) if is_iacm && plan.action.plans() => Some((Lapse::BeforePlan, plan)),
            (Some(apply), None) if is_iacm && apply.action.changes() => {
                Some((Lapse::AfterChange, apply))
            }
            (Some(reviewed), Some(plan)) if reviewed.action.plans() && plan.action.plans() => {
                let apply = self.changes.running(Order::After, plan, stage).next()?;
                let is_replaced = [reviewed, apply].iter().all(|it| run.may_share_state(it, plan))
                    && self.possible.first_between(plan, apply).is_none()
                    && run.is_possible(&[approval, plan, apply], &[], &Case::none()) != Some(false);
                is_replaced.then_some((Lapse::PlannedAgain, plan))
            }
            _ => None,
        }
    }

    fn in_parallel(&self, approval: &Unit<'a>) -> Found<'r, 'a> {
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
        let mut known = self.ungated.borrow_mut();
        let ungated = known.entry((shared.id, is_sure)).or_insert_with(|| {
            // Two conditions may well exclude each other.
            let met = run
                .descendants(shared)
                .iter()
                .filter(|it| is_work(it) && (is_sure || it.condition == shared.condition));
            let is_gated =
                |work| self.approvals.running(Order::Before, work, shared).next().is_some();
            met.filter(|work| !is_gated(work)).map(|work| work.id).collect()
        });
        let work = run.running(ungated, Order::Beside, approval, shared).next();
        Some((Lapse::Beside, work?))
    }

    /// The next change runs although the approval has not been granted.
    fn not_awaited(&self, approval: &Unit<'a>) -> Found<'r, 'a> {
        let (run, root) = (self.run, self.run.root());
        let change = self.changes.running(Order::After, approval, root).next()?;
        if approval.condition == Condition::OnFailure {
            let is_other = |it: &Unit<'a>| it.condition < Condition::OnFailure;
            let next = self.maybe_work.running(Order::After, approval, root).next()?;
            let is_only_gate = !self.possible.running(Order::Before, change, root).any(is_other);
            // Before steps that also run on failure, it is there for those.
            let is_lapse = !is_in_rollback(approval) && is_other(next) && is_only_gate;
            return is_lapse.then_some((Lapse::OnlyOnFailure, change));
        }
        if run.ignored_by(approval, Failure::Rejection).is_some() {
            return None;
        }
        let last_before =
            |stage| run.infra_steps_running(Order::Before, approval, stage).next_back();
        let reviewed =
            run.stage_of(approval).and_then(last_before).and_then(|it| it.action.operation());
        self.changes.running(Order::After, approval, root).take(MAX_CHANGES).find_map(|change| {
            let (status, _) =
                run.runs_despite(change, approval, Failure::Rejection).filter(|it| it.1)?;
            let is_clean_up = change.action.operation() == Some(Operation::Destroy)
                && reviewed != Some(Operation::PlanDestroy)
                && self.changes.any_may_precede(change, root);
            (!is_clean_up).then_some((Lapse::RunsAnyway(status), change))
        })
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
