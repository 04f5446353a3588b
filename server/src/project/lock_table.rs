//! Across all pipelines: who works on each workspace, and who takes each key.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Certainty, EntityId, FileId, Lock, LockScope, Place, Project, Run, Unit};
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
    pub place: Place,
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
    pub place: Place,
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
    pub place: Place,
    /// The other keys that the run holds while it waits for this one.
    pub held: Vec<String>,
    /// The longest approval that the run may wait in while it holds this key.
    pub longest_approval: Option<(Duration, Place)>,
}

/// What one file's pipelines add to the table.
#[derive(Default)]
pub(super) struct Summary {
    stages: Vec<StageUse>,
    keys: Vec<KeyUse>,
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
            place: self.own_place(key.supplied.unwrap_or(key.value)),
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
            place: self.own_place(workspace.supplied.unwrap_or(workspace.value)),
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
            place: self.own_place(key.supplied.unwrap_or(key.value)),
            held,
            longest_approval: longest
                .map(|(duration, approval)| (duration, self.own_place(approval.mark))),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Workspace(WorkspaceId),
    Key(String),
}

type Rank = (Arc<str>, FileId);

/// Everyone on one topic. The digest spares each of them a pass over all the others.
pub struct Users<T, D> {
    by_file: BTreeMap<Rank, Vec<T>>,
    digest: OnceLock<D>,
}

impl<T, D> Default for Users<T, D> {
    fn default() -> Self {
        Self { by_file: BTreeMap::new(), digest: OnceLock::new() }
    }
}

impl<T, D> Users<T, D> {
    /// In the order of the files' names.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.by_file.values().flatten()
    }
}

pub type WorkspaceUsers = Users<StageUse, WorkspaceDigest>;
pub type KeyUsers = Users<KeyUse, KeyDigest>;

/// How many stages of each sort a digest keeps to point at.
const SAMPLES: usize = 8;

pub struct WorkspaceDigest {
    /// Each key with the number of stages that hold it: most used first, then by text.
    pub votes: Vec<(String, usize)>,
    /// For each distinct set of fully known keys, some stages that hold it; most used set first.
    pub key_sets: Vec<Vec<StageUse>>,
    /// Some stages that change the workspace, each of another pipeline.
    pub changers: Vec<StageUse>,
}

impl WorkspaceUsers {
    pub fn digest(&self) -> &WorkspaceDigest {
        self.digest.get_or_init(|| WorkspaceDigest::of(self.iter()))
    }
}

impl WorkspaceDigest {
    /// The key for a stage that has none: the most used among the stages whose keys are all known.
    pub fn usual_key(&self) -> Option<&str> {
        let mut keys = self.votes.iter().map(|(key, _)| key.as_str());
        let commonest = self.key_sets.first().map(|stages| &stages[0].keys);
        keys.find(|key| commonest.is_none_or(|held| held.iter().any(|it| it.key == *key)))
    }
    pub fn of<'s>(stages: impl Iterator<Item = &'s StageUse>) -> Self {
        let mut voters: BTreeMap<&str, FxHashSet<_>> = BTreeMap::new();
        let mut sets: BTreeMap<BTreeSet<&str>, (usize, Vec<StageUse>)> = BTreeMap::new();
        let mut changers: Vec<StageUse> = Vec::new();
        for stage in stages {
            for held in &stage.keys {
                voters.entry(&held.key).or_default().insert((stage.pipeline, stage.stage));
            }
            if !stage.has_unknown_key && !stage.keys.is_empty() {
                let (count, samples) =
                    sets.entry(stage.keys.iter().map(|it| &*it.key).collect()).or_default();
                *count += 1;
                samples.extend((samples.len() < SAMPLES).then(|| stage.clone()));
            }
            let is_new = |it: &[StageUse]| {
                it.iter().all(|other| other.pipeline_label != stage.pipeline_label)
            };
            if stage.changes && changers.len() < SAMPLES && is_new(&changers) {
                changers.push(stage.clone());
            }
        }
        let mut votes: Vec<_> =
            voters.into_iter().map(|(key, voters)| (key.to_owned(), voters.len())).collect();
        votes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let mut sets: Vec<_> = sets.into_values().collect();
        sets.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        WorkspaceDigest {
            votes,
            key_sets: sets.into_iter().map(|(_, samples)| samples).collect(),
            changers,
        }
    }
}

pub struct KeyDigest {
    /// The holder with the longest approval.
    pub slowest: Option<KeyUse>,
    /// By another key, some runs that wait for this key while they hold that one.
    pub while_holding: FxHashMap<String, Vec<KeyUse>>,
}

impl KeyUsers {
    pub fn digest(&self) -> &KeyDigest {
        self.digest.get_or_init(|| {
            let mut while_holding: FxHashMap<String, Vec<KeyUse>> = FxHashMap::default();
            for (held, user) in
                self.iter().flat_map(|user| user.held.iter().map(move |held| (held, user)))
            {
                let samples = while_holding.entry(held.clone()).or_default();
                samples.extend((samples.len() < SAMPLES).then(|| user.clone()));
            }
            let waiting =
                self.iter().filter_map(|user| Some((user.longest_approval.as_ref()?.0, user)));
            let slowest = waiting.min_by_key(|(duration, _)| std::cmp::Reverse(*duration));
            KeyDigest { slowest: slowest.map(|(_, user)| user.clone()), while_holding }
        })
    }
}

#[derive(Default)]
pub(super) struct LockTable {
    workspaces: FxHashMap<WorkspaceId, WorkspaceUsers>,
    keys: FxHashMap<String, KeyUsers>,
    /// Where each file has entries.
    topics: FxHashMap<FileId, (Vec<WorkspaceId>, Vec<String>)>,
}

impl LockTable {
    /// Replaces a file's entries, and notes the topics on which they differ.
    pub fn replace(&mut self, rank: Rank, summary: Summary, changed: &mut FxHashSet<Topic>) {
        let (workspaces, keys) = self.topics.remove(&rank.1).unwrap_or_default();
        let stages = summary.stages.into_iter().map(|stage| (stage.workspace.clone(), stage));
        let workspaces = replace_in(&mut self.workspaces, &rank, workspaces, stages, |id| {
            changed.insert(Topic::Workspace(id));
        });
        let uses = summary.keys.into_iter().map(|user| (user.key.clone(), user));
        let keys = replace_in(&mut self.keys, &rank, keys, uses, |key| {
            changed.insert(Topic::Key(key));
        });
        self.topics.insert(rank.1, (workspaces, keys));
    }

    /// The files whose findings depend on a topic.
    pub fn files_on(&self, topic: &Topic) -> Vec<FileId> {
        let on_key = |key: &String| self.keys.get(key).into_iter().flat_map(Users::iter);
        match topic {
            Topic::Workspace(id) => self
                .workspaces
                .get(id)
                .into_iter()
                .flat_map(Users::iter)
                .map(|it| it.pipeline.file)
                .collect(),
            Topic::Key(key) => on_key(key).map(|user| user.pipeline.file).collect(),
        }
    }
}

fn replace_in<K: Clone + Eq + std::hash::Hash, T: Eq, D>(
    table: &mut FxHashMap<K, Users<T, D>>,
    rank: &Rank,
    old_topics: Vec<K>,
    entries: impl Iterator<Item = (K, T)>,
    mut note_change: impl FnMut(K),
) -> Vec<K> {
    let mut new: FxHashMap<K, Vec<T>> =
        old_topics.into_iter().map(|topic| (topic, Vec::new())).collect();
    for (topic, entry) in entries {
        new.entry(topic).or_default().push(entry);
    }
    let topics = new
        .iter()
        .filter(|(_, entries)| !entries.is_empty())
        .map(|(topic, _)| topic.clone())
        .collect();
    for (topic, entries) in new {
        let users = table.entry(topic.clone()).or_default();
        if users.by_file.get(rank) == Some(&entries) {
            continue;
        }
        users.digest.take();
        if entries.is_empty() {
            users.by_file.remove(rank);
        } else {
            users.by_file.insert(rank.clone(), entries);
        }
        if users.by_file.is_empty() {
            table.remove(&topic);
        }
        note_change(topic);
    }
    topics
}

impl Project {
    /// The names of the workspaces, and the keys, that these files' runs use.
    pub(super) fn lock_topics(&self, files: &FxHashSet<FileId>) -> BTreeSet<String> {
        let mut summary = Summary::default();
        for (id, _) in files.iter().flat_map(|&file| self.entities_in(file)) {
            self.runs_of(id).for_each(|run| summary.add(&run));
        }
        let workspaces = summary.stages.into_iter().map(|stage| stage.workspace.name);
        workspaces.chain(summary.keys.into_iter().map(|user| user.key)).collect()
    }

    pub fn workspace_users(&self, workspace: &WorkspaceId) -> Option<&WorkspaceUsers> {
        self.lock_table.workspaces.get(workspace)
    }

    /// In no order.
    pub fn workspaces(&self) -> impl Iterator<Item = (&WorkspaceId, &WorkspaceUsers)> {
        self.lock_table.workspaces.iter()
    }

    /// In no order.
    pub fn queue_keys(&self) -> impl Iterator<Item = (&String, &KeyUsers)> {
        self.lock_table.keys.iter()
    }

    pub fn key_users(&self, key: &str) -> Option<&KeyUsers> {
        self.lock_table.keys.get(key)
    }
}
