//! Across all pipelines: who works on each workspace, and who takes each key.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::lock_uses::{KeyUse, Summary};
use super::{FileId, Project, StageUse, WorkspaceId};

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
