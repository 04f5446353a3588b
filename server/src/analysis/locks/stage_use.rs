//! One stage's work on a workspace, with its locks: what the verdicts and the rules compare.

use super::{Effect, HeldKey, LockScope};
use crate::analysis::{Case, Obstacle};
use crate::project::{EntityId, Location, Unit};

/// An org or project that the pipeline does not state is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WorkspaceId {
    pub org: String,
    pub project: String,
    pub name: String,
    /// The Terraform module whose unknowns the other parts hold, if they hold any.
    pub module: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Plans,
    Changes,
    /// It may do either, or neither.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StageLock {
    /// The Queue's id in its run.
    pub step: usize,
    /// With the parts that could not be resolved as they are written.
    pub key: String,
    pub is_resolved: bool,
    /// Whether the key rests on a default.
    pub is_default: bool,
    pub scope: LockScope,
    pub effect: Effect,
    /// Where the key is written, which may be a template.
    pub written: Location,
    /// Where the pipeline or its inputs decide it.
    pub place: Location,
}

/// One stage's work on a workspace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StageUse {
    pub workspace: WorkspaceId,
    pub pipeline: EntityId,
    pub pipeline_label: String,
    pub stage: usize,
    pub stage_label: String,
    /// The loop's values and the choices, such as `ws = net_prod`.
    pub copy: Option<String>,
    /// The `workspace`.
    pub place: Location,
    /// `None` when no step of it works on the workspace.
    pub access: Option<Access>,
    /// Whether it changes the workspace, or something unknown in it may.
    pub may_change: bool,
    /// Those that last from earlier stages, then its own.
    pub locks: Vec<StageLock>,
    /// Whether the workspace or a key rests on the default of a runtime input.
    pub uses_defaults: bool,
    /// Whether it rests on no default, no key is a choice of its own, no parent may add a lock, and
    /// it does more than validate.
    pub is_certain: bool,
    /// What could not be told about its steps and locks.
    pub doubts: Vec<String>,
    /// Whether it may be protected by more than its protecting keys.
    pub may_hold_more: bool,
    /// Whether one of those further keys is not known.
    pub has_unknown_key: bool,
    /// Whether it runs beside another such stage of its own run, with no Stage lock between them.
    pub overlaps: bool,
    /// The same, among the stages that change the workspace.
    pub overlaps_a_change: bool,
    /// Whether two of its steps, or two copies of one, change the workspace at once. They have one
    /// owner, so no lock keeps them apart. `None` if that cannot be told.
    pub has_parallel_changes: Option<bool>,
    /// Whether a person who starts it can give it another key for the same workspace.
    pub has_overridable_key: bool,
    /// Set when it changes the workspace under no lock but the known ones of a parent.
    pub parent: Option<ParentLocks>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ParentLocks {
    pub pipeline_label: String,
    /// Never empty.
    pub keys: Vec<HeldKey>,
}

impl ParentLocks {
    pub fn holds(&self, key: &str) -> bool {
        self.keys.iter().any(|it| it.key == key)
    }
}

impl StageUse {
    pub fn changes(&self) -> bool {
        self.access == Some(Access::Changes)
    }

    /// Those that are held from before its first step that matters until after its last.
    pub fn protecting_locks(&self) -> impl Iterator<Item = &StageLock> {
        self.locks.iter().filter(|it| it.effect == Effect::Protects)
    }

    pub fn protecting_keys(&self) -> impl Iterator<Item = &str> {
        self.protecting_locks().map(|it| it.key.as_str())
    }

    /// The known locks that are meant to protect it: those in time, or else the first.
    pub fn intended_locks(&self) -> impl Iterator<Item = &StageLock> + Clone {
        let is_late = self.locks.iter().all(|it| it.effect == Effect::Late);
        let meant = self.locks.iter().take(if is_late { 1 } else { usize::MAX });
        meant.filter(move |it| {
            it.is_resolved && it.effect != Effect::PerRun && (is_late || it.effect != Effect::Late)
        })
    }

    pub fn is_unprotected(&self) -> bool {
        self.protecting_keys().next().is_none()
    }

    /// Such as "`fleet/provision` (ws = net_prod)".
    pub fn describe(&self) -> String {
        let copy = self.copy.as_ref().map(|copy| format!(" ({copy})")).unwrap_or_default();
        format!("`{}/{}`{copy}", self.pipeline_label, self.stage_label)
    }

    pub(super) fn doubt(&mut self, reason: String) {
        self.may_hold_more = true;
        if !self.doubts.contains(&reason) {
            self.doubts.push(reason);
        }
    }
}

/// A stage, or a part that stands for stages, that may work on any workspace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unresolved {
    pub unit: usize,
    pub obstacle: Obstacle,
    pub reason: String,
    /// What the workspace's name surely starts and ends with.
    pub(super) affixes: (String, String),
}

impl Unresolved {
    pub(super) fn new(unit: &Unit<'_>, obstacle: Obstacle, reason: String) -> Self {
        Self { unit: unit.id, obstacle, reason, affixes: Default::default() }
    }
}

/// All of one run, in the order of its stages.
#[derive(Default)]
pub struct StageUses {
    /// Each with the case in which its values resolve.
    pub known: Vec<(StageUse, Case)>,
    pub unresolved: Vec<Unresolved>,
}

impl StageUses {
    pub fn of_stage(&self, stage: &Unit<'_>) -> &[(StageUse, Case)] {
        let index = |id| self.known.partition_point(|(it, _)| it.stage < id);
        &self.known[index(stage.id)..index(stage.id + 1)]
    }

    pub fn unresolved_in(&self, stage: &Unit<'_>) -> Option<&Unresolved> {
        self.unresolved.get(self.unresolved.binary_search_by_key(&stage.id, |it| it.unit).ok()?)
    }
}
