//! Which locks a run takes, where they hold, and which workspace a stage works on.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::MAX_LOCKS;
use super::stage_use::StageUses;
use crate::analysis::infra::is_in_rollback;
use crate::analysis::order::may_both_run;
use crate::analysis::{Case, Order, Resolved, Run};
use crate::model::{Action, Tool};
use crate::project::{Condition, Location, Spec, Unit, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LockScope {
    Stage,
    Pipeline,
    Unknown,
}

/// What a Queue step takes.
#[derive(Clone, Debug)]
pub struct Lock<'a> {
    /// The step's position in [`Run::units`].
    pub step: usize,
    /// As far as all runs and copies agree.
    pub key: Option<Resolved<'a>>,
    pub scope: LockScope,
    pub scope_value: Option<Value<'a>>,
}

impl Lock<'_> {
    /// The key, unless a run overrides a default in it.
    pub fn likely_key(&self) -> Option<&str> {
        self.key.as_ref()?.likely()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HeldKey {
    pub key: String,
    pub place: Location,
}

/// What is asked about a run's locks again and again.
#[derive(Default)]
pub struct LockIndex {
    queues: Queues,
    queues_by_key: OnceCell<FxHashMap<String, Queues>>,
    /// The unknown units that may hold a Queue.
    hidden: Vec<usize>,
    pub(super) uses: OnceCell<StageUses>,
}

#[derive(Default)]
struct Queues {
    all: Vec<usize>,
    /// Those whose lock may outlast its stage.
    lasting: Vec<usize>,
}

impl Queues {
    fn add(&mut self, lock: &Lock<'_>) {
        self.all.push(lock.step);
        self.lasting.extend((lock.scope != LockScope::Stage).then_some(lock.step));
    }
}

impl<'a> Run<'a> {
    pub(in crate::analysis) fn find_locks(&mut self) {
        let (mut locks, mut found) = (Vec::new(), LockIndex::default());
        for unit in self.active_in(self.root()) {
            if unit.action == Action::Queue {
                let lock = self.lock(unit);
                found.queues.add(&lock);
                locks.push(lock);
            } else if unit.may_hide(|step_type| step_type == "Queue") {
                found.hidden.push(unit.id);
            }
        }
        (self.locks, self.lock_index) = (locks, found);
    }

    fn lock(&self, step: &Unit<'a>) -> Lock<'a> {
        let resolve = |value: Option<Value<'a>>| Some(self.resolve(value?, step));
        let scope = resolve(step.queue().and_then(|queue| queue.scope));
        Lock {
            step: step.id,
            key: resolve(step.queue().and_then(|queue| queue.key)),
            scope: match scope.as_ref().and_then(Resolved::known) {
                Some("Stage" | "stage") => LockScope::Stage,
                Some("Pipeline" | "pipeline") => LockScope::Pipeline,
                _ => LockScope::Unknown,
            },
            scope_value: scope.map(|scope| scope.value),
        }
    }

    /// A lock's key in one case.
    pub fn key_in(&self, lock: &Lock<'a>, case: &Case) -> Option<Resolved<'a>> {
        let key = lock.key.as_ref()?;
        Some(match key.known() {
            Some(_) => key.clone(),
            None => self.resolve_in(key.value, &self.units[lock.step], case),
        })
    }

    pub(in crate::analysis) fn held_key(&self, lock: &Lock<'a>, case: &Case) -> Option<HeldKey> {
        let key = self.key_in(lock, case)?;
        let place = self.own_location(key.supplied.unwrap_or(key.value));
        Some(HeldKey { key: key.likely()?.to_owned(), place })
    }

    /// The locks taken inside a unit.
    pub fn locks_in(&self, unit: &Unit<'_>) -> &[Lock<'a>] {
        let index = |id| self.locks.partition_point(|lock| lock.step < id);
        &self.locks[index(unit.id)..index(unit.end)]
    }

    /// The locks that hold, or may, when a unit starts: those of earlier stages first.
    pub fn locks_at<'r>(
        &'r self,
        unit: &'r Unit<'a>,
    ) -> impl DoubleEndedIterator<Item = &'r Lock<'a>> + Clone {
        self.held_among(&self.lock_index.queues, unit)
    }

    /// Whether one of those has this key.
    pub fn may_hold_key(&self, key: &str, unit: &Unit<'a>) -> bool {
        self.queues_for(key).is_some_and(|queues| self.held_among(queues, unit).next().is_some())
    }

    /// For a Stage lock, one on the same key that a parallel part of the run may take first, and
    /// then keeps to the end.
    pub fn lasting_lock_beside(&self, lock: &Lock<'a>) -> Option<&Lock<'a>> {
        if lock.scope != LockScope::Stage || self.lock_index.queues.lasting.is_empty() {
            return None;
        }
        let (step, queues) = (&self.units[lock.step], self.queues_for(lock.likely_key()?)?);
        let beside = self.running(&queues.lasting, Order::Beside, step, self.root());
        beside.take(MAX_LOCKS).flat_map(|queue| self.locks_in(queue)).find(|other| {
            let queue = &self.units[other.step];
            other.scope == LockScope::Pipeline
                && queue.condition < Condition::OnFailure
                && self.is_possible(&[queue, step], &[], &Case::none()) == Some(true)
        })
    }

    fn queues_for(&self, key: &str) -> Option<&Queues> {
        let by_key = self.lock_index.queues_by_key.get_or_init(|| {
            let mut by_key = FxHashMap::<String, Queues>::default();
            for (lock, key) in self.locks.iter().filter_map(|it| Some((it, it.likely_key()?))) {
                by_key.entry(key.to_owned()).or_default().add(lock);
            }
            by_key
        });
        by_key.get(key)
    }

    fn held_among<'r>(
        &'r self,
        queues: &'r Queues,
        unit: &'r Unit<'a>,
    ) -> impl DoubleEndedIterator<Item = &'r Lock<'a>> + Clone {
        let stage = self.stage_of(unit).unwrap_or(unit);
        let inherited = self.maybe_before(&queues.lasting, stage, self.root());
        let held = inherited.chain(self.maybe_before(&queues.all, unit, stage));
        held.filter(|queue| may_both_run(queue, unit)).flat_map(|queue| self.locks_in(queue))
    }

    /// Whether something unknown may have taken a lock when a unit starts.
    pub fn may_hold_hidden_lock(&self, unit: &Unit<'a>) -> bool {
        self.maybe_before(&self.lock_index.hidden, unit, self.root())
            .any(|it| may_both_run(it, unit))
            || self.concurrency_around(unit).is_some()
    }

    /// The group of a v1 `concurrency` that may keep other runs out while a unit runs.
    pub(in crate::analysis) fn concurrency_around(&self, unit: &Unit<'a>) -> Option<Value<'a>> {
        self.ancestors(unit).find_map(|owner| {
            owner.concurrency.filter(|&group| self.resolve(group, owner).per_run.is_none())
        })
    }

    /// Where a stage names its IaCM workspace.
    pub fn workspace_value(&self, stage: &Unit<'a>) -> Option<Value<'a>> {
        let own = if let Spec::Stage(spec) = &stage.spec { spec.workspace } else { None };
        let plugins = self
            .active_in(stage)
            .filter(|it| matches!(it.action, Action::Infra(Tool::Terraform, _)));
        own.or_else(|| plugins.filter_map(Unit::infra).find_map(|infra| infra.workspace))
    }

    pub fn workspace(&self, stage: &Unit<'a>) -> Option<Resolved<'a>> {
        Some(self.resolve(self.workspace_value(stage)?, stage))
    }

    /// The step that a stage's locks have to cover: its first change, else its last plan.
    pub fn guarded_step(&self, stage: &Unit<'a>) -> Option<&Unit<'a>> {
        self.first_change(stage).or_else(|| self.infra_steps(stage).next_back())
    }

    /// The locks that guard a stage's work on its workspace. If none is taken in time, the first,
    /// which was meant to.
    pub fn guarding_locks<'r>(
        &'r self,
        stage: &'r Unit<'a>,
    ) -> impl DoubleEndedIterator<Item = &'r Lock<'a>> + Clone {
        let guarded = self.guarded_step(stage);
        let in_time = guarded.filter(|step| self.locks_at(step).next().is_some());
        let is_forward = |lock: &&Lock<'a>| !is_in_rollback(&self.units[lock.step]);
        let own = match (guarded, in_time) {
            (_, Some(_)) => &[],
            (Some(_), None) => {
                self.locks_in(stage).iter().find(is_forward).map_or(&[][..], std::slice::from_ref)
            }
            (None, None) => self.locks_in(stage),
        };
        self.locks_at(in_time.unwrap_or(stage)).chain(own.iter().filter(is_forward))
    }
}
