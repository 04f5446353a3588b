//! Whether a Queue comes too late for a step.

use itertools::Itertools;

use super::{Lock, MAX_LOCKS};
use crate::analysis::{Case, Order, Run};
use crate::model::{Action, Name, Operation};
use crate::project::{Condition, Unit, UnitKind};

impl<'a> Run<'a> {
    /// The first Queue of a stage, or of its rollback, that comes too late for a step which holds
    /// no other lock; and the first such step.
    pub fn late_lock(&self, stage: &Unit<'a>) -> Option<(&Lock<'a>, &Unit<'a>)> {
        let mut locks = self.locks_in(stage).iter().filter(|lock| {
            let queue = &self.units[lock.step];
            let guards_change = || {
                let later = self.infra_steps_running(Order::After, queue, stage);
                let mut changes = later.filter(|it| it.action.changes()).take(MAX_LOCKS);
                changes.any(|change| self.can_skip_locks_before(&[queue, change]))
            };
            // What ran before an earlier Queue is that one's concern, unless a run can skip it.
            (stage.flow.is_some() || queue.condition < Condition::OnFailure)
                && (self.locks_at(queue).next().is_none() || guards_change())
        });
        let mut unlocked: Option<Vec<_>> = None;
        locks.find_map(|lock| {
            let queue = &self.units[lock.step];
            let is_unlocked = |it: &&Unit<'a>| {
                self.can_skip_locks_before(&[it]) && !self.may_hold_hidden_lock(it)
            };
            let steps = || self.infra_steps(stage).filter(is_unlocked).map(|it| it.id);
            let unlocked = unlocked.get_or_insert_with(|| steps().collect());
            let is_exposed = |step: &&Unit<'a>| {
                self.may_run(step, &Case::none())
                    && self.should_wait(step, queue, stage, true)
                    && !self.every_caller_holds_lock(step)
            };
            let first = |order| self.running(unlocked, order, queue, stage).find(is_exposed);
            let early = [Order::Before, Order::Beside].into_iter().filter_map(first);
            Some((lock, early.min_by_key(|it| it.id)?))
        })
    }

    /// The approvals and Barriers of a stage before `step` and all other work, latest first. A lock
    /// that is taken ahead of them keeps other runs out for nothing.
    pub fn waits_before<'r>(
        &'r self,
        step: &'r Unit<'a>,
        stage: &Unit<'a>,
    ) -> impl Iterator<Item = &'r Unit<'a>> + use<'r, 'a> {
        let end = self.work_in(stage).next().map_or(step.id, |work| work.id.min(step.id));
        self.active_in(stage).rev().filter(move |it| {
            (it.action.is_approval() || it.action == Action::Barrier)
                && it.id < end
                && it.flow == step.flow
                && self.is_before(it, step)
        })
    }

    /// Whether some run surely takes these steps, and comes to the first with no Queue passed.
    pub fn can_skip_locks_before(&self, steps: &[&Unit<'a>]) -> bool {
        let queues = self.locks_at(steps[0]).map(|it| &self.units[it.step]);
        let queues = queues.take(MAX_LOCKS + 1).collect_vec();
        queues.is_empty()
            || queues.len() <= MAX_LOCKS
                && queues.iter().all(|it| it.condition == Condition::Sometimes)
                && self.is_possible(steps, &queues, &Case::none()) == Some(true)
    }

    /// Whether a step that does not follow a Queue needs its lock: for the sake of the stage's
    /// changes, or else for its own.
    pub(super) fn should_wait(
        &self,
        step: &Unit<'a>,
        queue: &Unit<'a>,
        stage: &Unit<'a>,
        for_changes: bool,
    ) -> bool {
        // Outside IaCM, a Queue after the apply guards other work.
        let is_iacm = stage.is_iacm_stage()
            || step.is_iacm_step()
            || stage.kind == UnitKind::Stage && self.workspace_value(stage).is_some();
        let after = |unit| {
            self.infra_steps_running(Order::After, unit, stage)
                .filter(|it| self.may_share_state(step, it))
        };
        let is_replaced = || {
            self.is_planned_again(step, &after(queue).take(MAX_LOCKS).collect_vec(), for_changes)
        };
        match step.action.changes() {
            true => is_iacm || !self.is_before(step, queue),
            false if self.never_meet(queue, step) => false,
            false if step.action.plans() && is_replaced() => false,
            false => {
                is_iacm || !after(step).any(|it| it.action.changes() && self.is_before(it, queue))
            }
        }
    }

    /// Whether one of the `later` steps makes a new plan: before each change in the folder of the
    /// `early` plan, or else whenever that one runs.
    fn is_planned_again(&self, early: &Unit<'a>, later: &[&Unit<'a>], for_changes: bool) -> bool {
        let is_unavoidable = |plans: &[&Unit<'a>], running: &[&Unit<'a>]| {
            let usual = running.iter().map(|it| it.condition).max();
            match self.is_possible(running, plans, &Case::none()) {
                Some(can_skip) => !can_skip && !plans.is_empty(),
                None => plans.iter().any(|it| Some(it.condition) <= usual),
            }
        };
        let plans = later.iter().copied().filter(|it| {
            self.always_plans(it)
                && self.is_before(early, it)
                && it.condition <= early.condition.max(Condition::Sometimes)
        });
        let is_refresh = |it: &Unit<'a>| {
            matches!(it.action.operation(), Some(Operation::PlanRefresh | Operation::ApplyRefresh))
        };
        let has_new_plan = |change: &&Unit<'a>| {
            let own = plans.clone().filter(|it| {
                self.is_before(it, change)
                    && self.folder(it) == self.folder(change)
                    && (!is_refresh(it) || is_refresh(change))
            });
            is_unavoidable(&own.collect_vec(), &[early, change])
        };
        let mut changes = later
            .iter()
            .filter(|it| it.action.changes() && self.folder(it) == self.folder(early))
            .peekable();
        match changes.peek().filter(|_| for_changes) {
            Some(_) => changes.all(has_new_plan),
            None => is_unavoidable(&plans.clone().collect_vec(), &[early]),
        }
    }

    /// Whether their conditions keep two steps out of one run.
    pub fn never_meet(&self, a: &Unit<'a>, b: &Unit<'a>) -> bool {
        [a, b].iter().all(|it| it.condition == Condition::Sometimes)
            && self.is_possible(&[a, b], &[], &Case::none()) == Some(false)
    }

    /// Whether any lock holds, or may, when a step starts.
    pub fn may_hold_lock(&self, step: &Unit<'a>) -> bool {
        self.locks_at(step).next().is_some() || self.may_hold_hidden_lock(step)
    }

    /// Whether the step is a template's, and the project uses that only under a lock.
    fn every_caller_holds_lock(&self, step: &Unit<'a>) -> bool {
        let project = self.project;
        let name = Name::of(self.entity).filter(|name| matches!(name, Name::Template(_)));
        let files = name.iter().flat_map(|name| project.files_mentioning(name));
        let callers =
            files.flat_map(|file| project.entities_in(file)).filter(|(id, _)| *id != self.id);
        let mut verdicts = callers.flat_map(|(id, _)| {
            let caller = Run::new(project, id, None);
            let uses = caller.units.iter().filter(|it| it.head.node() == step.head.node());
            uses.map(|it| caller.may_hold_lock(it)).collect::<Vec<_>>()
        });
        verdicts.all_equal_value().is_ok_and(|holds| holds)
    }
}
