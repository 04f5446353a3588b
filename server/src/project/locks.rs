//! Which locks a run takes, where they hold, and which workspace a stage works on.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::selection::between;
use super::{Condition, Flow, Order, Resolved, Run, Unit, UnitKind, Value};
use crate::model::{Action, Dialect, Tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub key: Option<Resolved<'a>>,
    pub scope: LockScope,
    pub scope_value: Option<Value<'a>>,
}

impl Lock<'_> {
    /// The key, unless a run overrides a default in it.
    pub fn likely_key(&self) -> Option<&str> {
        self.key.as_ref()?.likely()
    }

    /// Whether its key differs in every run, so that it keeps no one out.
    pub fn is_per_run(&self) -> bool {
        self.key.as_ref().is_some_and(|key| key.per_run.is_some())
    }
}

/// The ids of the units that are asked about again and again.
#[derive(Default)]
pub(super) struct Landmarks {
    queues: Queues,
    queues_by_key: OnceCell<FxHashMap<String, Queues>>,
    /// The unknown units that may hold a Queue.
    hidden: Vec<usize>,
    /// The steps that plan or change infrastructure.
    infra: Vec<usize>,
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
    pub(super) fn find_locks(&mut self) {
        let (mut locks, mut found) = (Vec::new(), Landmarks::default());
        for unit in self.active_in(self.root()) {
            if unit.action == Action::Queue {
                let lock = self.lock(unit);
                found.queues.add(&lock);
                locks.push(lock);
            } else if unit.may_hide(|step_type| step_type == "Queue") {
                found.hidden.push(unit.id);
            } else if unit.kind == UnitKind::Step && (unit.action.plans() || unit.action.changes())
            {
                found.infra.push(unit.id);
            }
        }
        (self.locks, self.landmarks) = (locks, found);
    }

    fn lock(&self, step: &Unit<'a>) -> Lock<'a> {
        let spec = step.body.get("queue").filter(|_| self.entity.dialect == Dialect::V1);
        let spec = spec.or_else(|| step.body.get("spec"));
        let field = |name| Some(self.resolve(spec.as_ref()?.value_at(name)?, step));
        let scope = field("scope");
        Lock {
            step: step.id,
            key: field("key"),
            scope: match scope.as_ref().and_then(Resolved::known) {
                Some("Stage" | "stage") => LockScope::Stage,
                Some("Pipeline" | "pipeline") => LockScope::Pipeline,
                _ => LockScope::Unknown,
            },
            scope_value: scope.map(|scope| scope.value),
        }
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
        self.held_among(&self.landmarks.queues, unit)
    }

    /// Whether one of those has this key.
    pub fn may_hold_key(&self, key: &str, unit: &Unit<'a>) -> bool {
        let by_key = self.landmarks.queues_by_key.get_or_init(|| {
            let mut by_key = FxHashMap::<String, Queues>::default();
            for (lock, key) in self.locks.iter().filter_map(|it| Some((it, it.likely_key()?))) {
                by_key.entry(key.to_owned()).or_default().add(lock);
            }
            by_key
        });
        by_key.get(key).is_some_and(|queues| self.held_among(queues, unit).next().is_some())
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
        self.maybe_before(&self.landmarks.hidden, unit, self.root())
            .any(|it| may_both_run(it, unit))
    }

    /// Where a stage names its IaCM workspace.
    pub fn workspace_value(&self, stage: &Unit<'a>) -> Option<Value<'a>> {
        if stage.type_name == Some("IACM") {
            let own =
                stage.body.value_at("spec.workspace").or_else(|| stage.body.value_at("workspace"));
            if own.is_some() {
                return own;
            }
        }
        let mut plugins = self
            .active_in(stage)
            .filter(|it| matches!(it.action, Action::Infra(Tool::Terraform, _)));
        let paths = ["spec.envVariables.PLUGIN_WORKSPACE", "spec.env.PLUGIN_WORKSPACE"];
        plugins.find_map(|step| paths.iter().find_map(|path| step.body.value_at(path)))
    }

    pub fn workspace(&self, stage: &Unit<'a>) -> Option<Resolved<'a>> {
        Some(self.resolve(self.workspace_value(stage)?, stage))
    }

    /// The steps that plan or change infrastructure: those of a stage, rollback aside, or of a list.
    pub fn infra_steps<'r>(
        &'r self,
        stage: &Unit<'a>,
    ) -> impl DoubleEndedIterator<Item = &'r Unit<'a>> + Clone + use<'r, 'a> {
        let in_rollback = is_in_rollback(stage);
        let ids = between(&self.landmarks.infra, stage.id + 1..stage.end);
        ids.iter().map(|&id| &self.units[id]).filter(move |it| is_in_rollback(it) == in_rollback)
    }

    /// Those of them that run in this order to `unit`.
    pub fn infra_steps_running<'r>(
        &'r self,
        order: Order,
        unit: &Unit<'a>,
        stage: &Unit<'a>,
    ) -> impl DoubleEndedIterator<Item = &'r Unit<'a>> + use<'r, 'a> {
        let in_rollback = is_in_rollback(stage);
        self.running(&self.landmarks.infra, order, unit, stage)
            .filter(move |it| is_in_rollback(it) == in_rollback)
    }

    /// The step that a stage's locks have to cover: its first change, else its last plan.
    pub fn guarded_step(&self, stage: &Unit<'a>) -> Option<&Unit<'a>> {
        self.infra_steps(stage)
            .find(|step| step.action.changes())
            .or_else(|| self.infra_steps(stage).next_back())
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

fn is_in_rollback(unit: &Unit<'_>) -> bool {
    unit.flow == Some(Flow::Rollback)
}

/// A step that runs only after a failure does not precede one that runs only without.
fn may_both_run(earlier: &Unit<'_>, later: &Unit<'_>) -> bool {
    earlier.condition != Condition::OnFailure || later.condition == Condition::OnFailure
}
