//! Across all pipelines: who works on each workspace, and who takes each key.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::stage_use::ParentLocks;
use super::{HeldKey, KeyUse, StageLock, StageUse, WorkspaceId};
use crate::analysis::{Obstacle, Project, Run};
use crate::project::FileId;

/// Below this many files, a second thread costs more than it saves.
const PARALLEL_FROM: usize = 32;

/// What one file's pipelines add to the table.
#[derive(Default)]
pub struct Summary {
    stages: Vec<StageUse>,
    keys: Vec<KeyUse>,
    /// One for each stage that could not be checked.
    unchecked: Vec<Obstacle>,
}

impl Summary {
    pub fn of(runs: &mut dyn Iterator<Item = Run<'_>>) -> Self {
        let mut summary = Self::default();
        for mut run in runs {
            if run.binding.is_none() {
                let mut unchecked = run.unchecked();
                unchecked.dedup_by_key(|it| it.stage);
                summary.unchecked.extend(unchecked.iter().map(|it| it.obstacle));
            }
            summary.keys.extend(run.locks.iter().flat_map(|lock| run.key_uses(lock)));
            summary.stages.extend(run.take_stage_uses());
        }
        summary
    }

    /// Runs with different inputs often add the same entries.
    pub fn join(parts: impl Iterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.stages.extend(part.stages);
            all.keys.extend(part.keys);
            all.unchecked.extend(part.unchecked);
        }
        Self { stages: distinct(all.stages), keys: distinct(all.keys), ..all }
    }
}

fn distinct<T: Eq + std::hash::Hash>(mut entries: Vec<T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    let is_first: Vec<_> = entries.iter().map(|entry| seen.insert(entry)).collect();
    let mut is_first = is_first.into_iter();
    entries.retain(|_| is_first.next() == Some(true));
    entries
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Workspace(WorkspaceId),
    Key(String),
}

type Rank = (Arc<str>, FileId);

/// Everyone on one topic. The digest spares each of them a pass over all the others.
#[derive(Clone)]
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

#[derive(Clone)]
pub struct WorkspaceDigest {
    /// Each key with the number of stages that hold it: most used first, then by text.
    pub votes: Vec<(String, usize)>,
    /// For each distinct set of fully known keys, some stages that hold it; most used set first.
    pub key_sets: Vec<Vec<StageUse>>,
    /// Some stages that change the workspace, each of another pipeline.
    pub changers: Vec<StageUse>,
    /// Some of the different sets of keys under which parents have it changed.
    parents: Vec<ParentLocks>,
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
        // A stage that changes the workspace counts for more than one that plans.
        let changing = self.key_sets.iter().find(|stages| stages.iter().any(StageUse::changes));
        let commonest = changing.or(self.key_sets.first()).map(|stages| &stages[0]);
        keys.find(|key| commonest.is_none_or(|held| held.intended_locks().any(|it| it.key == *key)))
    }

    /// For a stage that only its parent locks for: a pipeline that works on the workspace under
    /// none of the parent's keys, and a key that it holds instead.
    pub fn rival_of_parent(&self, own: &StageUse) -> Option<(&str, HeldKey)> {
        let parent = own.parent.as_ref()?;
        let is_stranger = |it: &&StageUse| {
            it.is_certain
                && it.pipeline != own.pipeline
                && !it.protecting_keys().any(|it| parent.holds(it))
        };
        let mut strangers = self.key_sets.iter().flatten().filter(is_stranger);
        let stranger = strangers.find_map(|it| {
            let StageLock { key, place, .. } = it.protecting_locks().next()?.clone();
            Some((&*it.pipeline_label, HeldKey { key, place }))
        });
        stranger.or_else(|| {
            let other =
                self.parents.iter().find(|it| !it.keys.iter().any(|it| parent.holds(&it.key)))?;
            Some((&*other.pipeline_label, other.keys.last()?.clone()))
        })
    }

    pub fn of<'s>(stages: impl Iterator<Item = &'s StageUse>) -> Self {
        let mut voters: BTreeMap<&str, FxHashSet<_>> = BTreeMap::new();
        let mut sets: BTreeMap<BTreeSet<&str>, (usize, Vec<StageUse>)> = BTreeMap::new();
        let mut changers: Vec<StageUse> = Vec::new();
        let mut parents: Vec<ParentLocks> = Vec::new();
        for stage in stages {
            if let Some(own) = stage.parent.as_ref().filter(|_| parents.len() < SAMPLES)
                && !parents.iter().any(|it| it.keys.iter().all(|held| own.holds(&held.key)))
            {
                parents.push(own.clone());
            }
            for held in stage.intended_locks() {
                voters.entry(&held.key).or_default().insert((stage.pipeline, stage.stage));
            }
            if !stage.has_unknown_key && stage.intended_locks().next().is_some() {
                let (count, samples) =
                    sets.entry(stage.intended_locks().map(|it| &*it.key).collect()).or_default();
                *count += 1;
                samples.extend((samples.len() < SAMPLES).then(|| stage.clone()));
            }
            let is_new = |it: &[StageUse]| {
                it.iter().all(|other| other.pipeline_label != stage.pipeline_label)
            };
            if stage.changes() && changers.len() < SAMPLES && is_new(&changers) {
                changers.push(stage.clone());
            }
        }
        let votes = voters.into_iter().map(|(key, voters)| (key.to_owned(), voters.len()));
        let votes = votes.sorted_by_key(|(_, count)| Reverse(*count)).collect();
        let sets = sets.into_values().sorted_by_key(|(count, _)| Reverse(*count));
        WorkspaceDigest {
            votes,
            key_sets: sets.map(|(_, samples)| samples).collect(),
            changers,
            parents,
        }
    }
}

#[derive(Clone)]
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
            let slowest = waiting.min_by_key(|(duration, _)| Reverse(*duration));
            KeyDigest { slowest: slowest.map(|(_, user)| user.clone()), while_holding }
        })
    }
}

#[derive(Clone, Default)]
pub struct LockTable {
    unchecked: FxHashMap<FileId, Vec<Obstacle>>,
    workspaces: Table<WorkspaceId, StageUse, WorkspaceDigest>,
    keys: Table<String, KeyUse, KeyDigest>,
}

impl LockTable {
    /// Replaces these files' entries, and gives the topics on which they differ.
    pub fn replace(&mut self, mut files: Vec<(Rank, Summary)>) -> Vec<Topic> {
        for ((_, file), summary) in &mut files {
            self.unchecked.insert(*file, std::mem::take(&mut summary.unchecked));
        }
        let is_few = files.len() < PARALLEL_FROM;
        let halves =
            files.into_iter().map(|(rank, it)| ((rank.clone(), it.stages), (rank, it.keys)));
        let (stages, uses) = halves.unzip();
        let workspaces = || self.workspaces.replace(stages, |it| &it.workspace);
        let keys = || self.keys.replace(uses, |it| &it.key);
        let (workspaces, keys) =
            if is_few { (workspaces(), keys()) } else { rayon::join(workspaces, keys) };
        let workspaces = workspaces.into_iter().map(Topic::Workspace);
        workspaces.chain(keys.into_iter().map(Topic::Key)).collect()
    }

    /// The files whose findings depend on a topic.
    pub fn files_on(&self, topic: &Topic) -> Vec<FileId> {
        match topic {
            Topic::Workspace(id) => self.workspaces.files_on(id),
            Topic::Key(key) => self.keys.files_on(key),
        }
    }
}

#[derive(Clone)]
struct Table<K, T, D> {
    users: FxHashMap<K, Users<T, D>>,
    /// Where each file has entries.
    topics: FxHashMap<FileId, Vec<K>>,
}

impl<K, T, D> Default for Table<K, T, D> {
    fn default() -> Self {
        Self { users: FxHashMap::default(), topics: FxHashMap::default() }
    }
}

impl<K: Clone + Ord + Hash, T: Eq, D> Table<K, T, D> {
    fn replace(&mut self, files: Vec<(Rank, Vec<T>)>, topic_of: fn(&T) -> &K) -> FxHashSet<K> {
        let mut changed = FxHashSet::default();
        for (rank, entries) in files {
            let old = self.topics.remove(&rank.1).unwrap_or_default();
            let mut new: BTreeMap<_, _> =
                old.into_iter().map(|topic| (topic, Vec::new())).collect();
            for entry in entries {
                new.entry(topic_of(&entry).clone())
                    .or_insert_with(|| Vec::with_capacity(1))
                    .push(entry);
            }
            let mut topics = Vec::new();
            for (topic, entries) in new {
                let is_used = !entries.is_empty();
                if self.put(&topic, &rank, entries) && !changed.contains(&topic) {
                    changed.insert(topic.clone());
                }
                topics.extend(is_used.then_some(topic));
            }
            self.topics.insert(rank.1, topics);
        }
        changed
    }

    fn files_on(&self, topic: &K) -> Vec<FileId> {
        self.users.get(topic).into_iter().flat_map(|it| it.by_file.keys()).map(|it| it.1).collect()
    }

    /// Says whether that changed anything.
    fn put(&mut self, topic: &K, rank: &Rank, entries: Vec<T>) -> bool {
        let users = match self.users.get_mut(topic) {
            Some(users) if users.by_file.get(rank) == Some(&entries) => return false,
            Some(users) => users,
            None => self.users.entry(topic.clone()).or_default(),
        };
        users.digest.take();
        if entries.is_empty() {
            users.by_file.remove(rank);
        } else {
            users.by_file.insert(rank.clone(), entries);
        }
        if users.by_file.is_empty() {
            self.users.remove(topic);
        }
        true
    }
}

impl Project {
    /// For each stage of a file's pipelines that could not be checked, the first obstacle.
    pub fn unchecked_stages(&self, file: FileId) -> &[Obstacle] {
        self.lock_table.unchecked.get(&file).map_or(&[], Vec::as_slice)
    }

    pub fn workspace_users(&self, workspace: &WorkspaceId) -> Option<&WorkspaceUsers> {
        self.lock_table.workspaces.users.get(workspace)
    }

    /// In no order.
    pub fn workspaces(&self) -> impl Iterator<Item = (&WorkspaceId, &WorkspaceUsers)> {
        self.lock_table.workspaces.users.iter()
    }

    /// In no order.
    pub fn queue_keys(&self) -> impl Iterator<Item = (&String, &KeyUsers)> {
        self.lock_table.keys.users.iter()
    }

    pub fn key_users(&self, key: &str) -> Option<&KeyUsers> {
        self.lock_table.keys.users.get(key)
    }
}
