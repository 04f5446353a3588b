//! Which locks a run takes, where they hold, and which workspace a stage works on.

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
}

impl<'a> Run<'a> {
    pub(super) fn find_locks(&mut self) {
        let active = self.active_in(self.root());
        let locks: Vec<_> = active
            .clone()
            .filter(|it| it.action == Action::Queue)
            .map(|it| self.lock(it))
            .collect();
        let hidden = active.filter(|unit| unit.may_hide(|step_type| step_type == "Queue"));
        self.hidden_locks = hidden.map(|unit| unit.id).collect();
        self.lasting_locks =
            (0..locks.len()).filter(|&at| locks[at].scope != LockScope::Stage).collect();
        self.locks = locks;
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
    pub fn locks_at<'r>(&'r self, unit: &'r Unit<'a>) -> impl Iterator<Item = &'r Lock<'a>> {
        let lasting = self.lasting_locks.iter().map(|&at| &self.locks[at]);
        let inherited = lasting.filter(move |lock| self.units[lock.step].stage != unit.stage);
        let own = self.stage_of(unit).map_or(&[][..], |stage| self.locks_in(stage));
        inherited.chain(own).filter(move |lock| self.precedes(&self.units[lock.step], unit))
    }

    /// Whether something unknown may have taken a lock when a unit starts.
    pub fn may_hold_hidden_lock(&self, unit: &Unit<'a>) -> bool {
        self.hidden_locks.iter().any(|&id| self.precedes(&self.units[id], unit))
    }

    /// A step that runs only after a failure does not precede one that runs only without.
    fn precedes(&self, earlier: &Unit<'a>, later: &Unit<'a>) -> bool {
        (earlier.condition != Condition::OnFailure || later.condition == Condition::OnFailure)
            && matches!(self.order(earlier, later), Order::Before | Order::Unknown)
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
    ) -> impl Iterator<Item = &'r Unit<'a>> + Clone + use<'r, 'a> {
        let is_rollback = |unit: &Unit<'a>| unit.flow == Some(Flow::Rollback);
        let in_rollback = is_rollback(stage);
        let steps = self
            .active_in(stage)
            .filter(move |it| it.kind == UnitKind::Step && is_rollback(it) == in_rollback);
        steps.filter(|step| step.action.plans() || step.action.changes())
    }

    /// The step that a stage's locks have to cover: its first change, else its last plan.
    pub fn guarded_step(&self, stage: &Unit<'a>) -> Option<&Unit<'a>> {
        self.infra_steps(stage)
            .find(|step| step.action.changes())
            .or_else(|| self.infra_steps(stage).last())
    }

    /// The locks that guard a stage's work on its workspace. If none is taken in time, those
    /// that were meant to.
    pub fn guarding_locks<'r>(&'r self, stage: &'r Unit<'a>) -> Vec<&'r Lock<'a>> {
        let in_time: Vec<_> =
            self.guarded_step(stage).into_iter().flat_map(|step| self.locks_at(step)).collect();
        if !in_time.is_empty() {
            return in_time;
        }
        let own = self
            .locks_in(stage)
            .iter()
            .filter(|lock| self.units[lock.step].flow != Some(Flow::Rollback));
        self.locks_at(stage).chain(own).collect()
    }
}
