//! What one run adds to the lock table: its stages' work on workspaces, and its Queues' keys.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::{Certainty, EntityId, Location, Lock, LockScope, Run, Unit};
use crate::model::duration::Duration;
use crate::syntax::has_placeholder;

/// A run that holds more keys at once is compared by its latest ones.
const MAX_HELD_KEYS: usize = 16;

/// An org or project that the pipeline does not state is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WorkspaceId {
    pub org: String,
    pub project: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HeldKey {
    pub key: String,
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
    /// The `workspace`.
    pub place: Location,
    pub changes: bool,
    /// The guarding keys that are known.
    pub keys: Vec<HeldKey>,
    /// Whether it may hold a lock beyond `keys`.
    pub has_unknown_key: bool,
    /// Whether neither the workspace nor a key rests on a default, and no parent may add a lock.
    pub is_certain: bool,
}

/// One Queue step with a known key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyUse {
    pub key: String,
    pub pipeline: EntityId,
    pub pipeline_label: String,
    pub place: Location,
    /// The other keys that the run holds while it waits for this one.
    pub held: Vec<String>,
    /// The longest approval that the run may wait in while it holds this key.
    pub longest_approval: Option<(Duration, Location)>,
}

/// What one file's pipelines add to the table.
#[derive(Default)]
pub(super) struct Summary {
    pub stages: Vec<StageUse>,
    pub keys: Vec<KeyUse>,
}

impl Summary {
    pub fn add(&mut self, run: &Run<'_>) {
        // A pipeline that a parent locks for may never be started by itself.
        let is_real = LazyCell::new(|| {
            run.binding.is_some() || run.project.keys_of_parents(run.id).next().is_none()
        });
        let uses = run.stages().filter_map(|stage| run.stage_use(stage));
        self.stages.extend(uses.map(|it| StageUse { is_certain: it.is_certain && *is_real, ..it }));
        self.keys.extend(run.locks.iter().filter_map(|lock| run.key_use(lock)));
    }

    /// Runs with different inputs often add the same entries.
    pub fn without_repeats(self) -> Self {
        Self { stages: distinct(self.stages), keys: distinct(self.keys) }
    }
}

fn distinct<T: Eq + std::hash::Hash>(mut entries: Vec<T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    let is_first: Vec<_> = entries.iter().map(|entry| seen.insert(entry)).collect();
    let mut is_first = is_first.into_iter();
    entries.retain(|_| is_first.next() == Some(true));
    entries
}

impl<'a> Run<'a> {
    pub(super) fn held_key(&self, lock: &Lock<'a>) -> Option<HeldKey> {
        let key = lock.key.as_ref()?;
        Some(HeldKey {
            key: key.likely()?.to_owned(),
            place: self.own_location(key.supplied.unwrap_or(key.value)),
        })
    }

    pub fn stage_use(&self, stage: &Unit<'a>) -> Option<StageUse> {
        let workspace =
            self.workspace(stage).filter(|_| stage.condition != super::Condition::Never)?;
        let part = |part: Option<&str>| {
            Some(part.unwrap_or_default().to_owned())
                .filter(|it| !has_placeholder(it) && !it.contains("<+"))
        };
        let id = WorkspaceId {
            org: part(self.scope.org)?,
            project: part(self.scope.project)?,
            name: workspace.likely()?.to_owned(),
        };
        let shared = self.guarding_locks(stage).filter(|lock| !lock.is_per_run());
        let locks: Vec<_> = shared.rev().take(MAX_HELD_KEYS + 1).collect();
        let keys: Vec<_> =
            locks.iter().take(MAX_HELD_KEYS).filter_map(|lock| self.held_key(lock)).collect();
        let mut certainties = locks.iter().filter_map(|lock| lock.key.as_ref()).chain([&workspace]);
        let last = self.guarded_step(stage).or(self.descendants(stage).last()).unwrap_or(stage);
        Some(StageUse {
            is_certain: certainties.all(|it| it.certainty != Certainty::Default),
            workspace: id,
            pipeline: self.id,
            pipeline_label: self.label().to_owned(),
            stage: stage.id,
            stage_label: stage.label().to_owned(),
            place: self.own_location(workspace.supplied.unwrap_or(workspace.value)),
            changes: self.infra_steps(stage).any(|step| step.action.changes()),
            has_unknown_key: keys.len() < locks.len()
                || self.binding.as_ref().is_some_and(|it| !it.parent_keys.is_empty())
                || last.is_unknown()
                || self.may_hold_hidden_lock(last),
            keys,
        })
    }

    pub fn key_use(&self, lock: &Lock<'a>) -> Option<KeyUse> {
        let (key, step) = (lock.key.as_ref()?, &self.units[lock.step]);
        let text = key.likely()?;
        let surely_held = |it: &&Lock<'a>| {
            it.scope == LockScope::Pipeline || self.units[it.step].stage == step.stage
        };
        let held = self.locks_at(step).filter(surely_held).filter_map(Lock::likely_key);
        let mut held: Vec<_> = held.take(MAX_HELD_KEYS).map(str::to_owned).collect();
        if held.iter().any(|other| other == text) {
            // The run has the key already, so it does not wait here.
            held.clear();
        }
        let reach =
            if lock.scope == LockScope::Pipeline { self.root() } else { self.stage_of(step)? };
        let longest = self.longest_approval_after(step, reach);
        Some(KeyUse {
            key: text.to_owned(),
            pipeline: self.id,
            pipeline_label: self.label().to_owned(),
            place: self.own_location(key.supplied.unwrap_or(key.value)),
            held,
            longest_approval: longest
                .map(|(duration, approval)| (duration, self.own_location(approval.mark))),
        })
    }
}
