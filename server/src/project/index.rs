//! The files of a project, indexed by name, and what a change to one of them reaches.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::deployments::Deployments;
use super::roles::Role;
use super::workspaces::Workspaces;
use crate::model::{Document, Entity, Name};

/// Below this many files, threads cost more than they save.
const PARALLEL_FROM: usize = 32;
/// The most files in one thread's share. Left to itself, rayon ends with one core at a long one.
pub const FILES_PER_TASK: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntityId {
    pub file: FileId,
    pub index: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: FileId,
    pub range: Range<usize>,
}

#[derive(Clone)]
struct File {
    name: Arc<str>,
    document: Document,
    /// As last indexed.
    links: Arc<Links>,
}

#[derive(Default)]
struct Links {
    defines: Vec<Name>,
    mentions: Vec<Name>,
    roles: Vec<Role>,
}

/// Files by name, so that results do not depend on the order in which they were read.
type Files = BTreeSet<(Arc<str>, FileId)>;

#[derive(Clone, Default)]
pub struct Index {
    files: Vec<File>,
    ids: FxHashMap<Arc<str>, FileId>,
    changed: FxHashSet<FileId>,
    definers: FxHashMap<Name, Files>,
    mentioners: FxHashMap<Name, Files>,
    players: FxHashMap<Role, Files>,
    template_names: BTreeSet<Box<str>>,
    pub(super) deployments: Deployments,
    pub(super) workspaces: Workspaces,
}

impl Index {
    /// Adds a file or replaces the one of this name. A name keeps its id, even after removal.
    pub fn insert(&mut self, name: &str, document: Document) -> FileId {
        let id = match self.ids.get(name) {
            Some(&id) => {
                self.files[id.0 as usize].document = document;
                id
            }
            None => {
                let (id, name) = (FileId(self.files.len() as u32), Arc::<str>::from(name));
                self.ids.insert(name.clone(), id);
                self.files.push(File { name, document, links: Arc::default() });
                id
            }
        };
        self.changed.insert(id);
        id
    }

    /// Leaves an empty document in the file's place.
    pub fn remove(&mut self, file: FileId) {
        self.files[file.0 as usize].document = Document::new(String::new());
        self.changed.insert(file);
    }

    pub fn document(&self, file: FileId) -> &Document {
        &self.file(file).document
    }

    pub(super) fn file_named(&self, name: &str) -> Option<FileId> {
        self.ids.get(name).copied()
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.file(file).name
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }

    pub fn entity(&self, id: EntityId) -> Entity<'_> {
        Entity { path: self.name(id.file), ..self.document(id.file).entity(id.index) }
    }

    pub fn entities_in(&self, file: FileId) -> impl Iterator<Item = (EntityId, Entity<'_>)> {
        let path = self.name(file);
        let entities = self.document(file).entities();
        entities.map(move |it| (EntityId { file, index: it.index }, Entity { path, ..it }))
    }

    /// In no order.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.ids.values().copied()
    }

    /// Every entity, in the order of the files' names.
    pub fn entities(&self) -> impl Iterator<Item = (EntityId, Entity<'_>)> {
        let mut files: Vec<_> = self.ids.iter().collect();
        files.sort_unstable();
        files.into_iter().flat_map(|(_, &file)| self.entities_in(file))
    }

    /// The pipelines or templates of this name, in any scope.
    pub fn named(&self, name: Name) -> impl Iterator<Item = (EntityId, Entity<'_>)> {
        let entities = listed(&self.definers, &name).flat_map(|file| self.entities_in(file));
        entities.filter(move |(_, entity)| Name::of(*entity).as_ref() == Some(&name))
    }

    /// The names of all pipelines and templates, in no order.
    pub fn defined_names(&self) -> impl Iterator<Item = &Name> {
        self.definers.keys()
    }

    /// The identifiers of all templates.
    pub fn template_names(&self) -> impl Iterator<Item = &str> {
        self.template_names.iter().map(|name| &**name)
    }

    /// What a file calls, feeds or chains.
    pub fn mentions(&self, file: FileId) -> &[Name] {
        &self.file(file).links.mentions
    }

    /// The files that call a template, or that feed or chain a pipeline, of this name.
    pub fn files_mentioning(&self, name: &Name) -> impl Iterator<Item = FileId> + use<'_> {
        listed(&self.mentioners, name)
    }

    /// Every entity of the files that have this role.
    pub(super) fn playing(
        &self,
        role: Option<Role>,
    ) -> impl Iterator<Item = (EntityId, Entity<'_>)> {
        let files = role.map(|role| listed(&self.players, &role));
        files.into_iter().flatten().flat_map(|file| self.entities_in(file))
    }

    /// The pipelines that a file feeds or chains, in any scope.
    pub fn pipelines_mentioned_by(&self, file: FileId) -> impl Iterator<Item = EntityId> {
        let names = self.mentions(file).iter().filter(|it| matches!(it, Name::Pipeline(_)));
        names.flat_map(|name| self.named(name.clone())).map(|(id, _)| id)
    }

    /// Brings the index up to date with the files inserted and removed since the last call. Gives
    /// the files whose runs may have changed, and those whose findings may have.
    pub fn refresh(&mut self) -> (Vec<FileId>, Vec<FileId>) {
        let changed: Vec<_> = self.changed.drain().collect();
        let mut stale = self.reach(&changed);
        let links = for_each_file(&changed, |file| {
            let entities = || self.entities_in(file).map(|(_, entity)| entity);
            let mentions = Name::mentioned_by(entities());
            Links {
                defines: entities().filter_map(Name::of).collect(),
                roles: Role::all_of(&entities().collect::<Vec<_>>(), &mentions),
                mentions,
            }
        });
        let mut files = self.affected(&changed, &stale);
        let mut has_other_templates = false;
        for (&file, links) in changed.iter().zip(links) {
            has_other_templates |= self.relink(file, links);
        }
        if has_other_templates {
            files.extend(self.callers_of_absent_templates());
        }
        stale.extend(self.reach(&changed));
        stale.extend(self.refresh_workspaces(&changed));
        files.extend(self.refresh_deployments(&changed));
        files.extend(self.affected(&changed, &stale));
        (stale.into_iter().collect(), files.into_iter().collect())
    }

    /// Their calls may be near misses of any template.
    fn callers_of_absent_templates(&self) -> impl Iterator<Item = FileId> {
        let is_absent =
            |name: &&Name| matches!(name, Name::Template(_)) && !self.definers.contains_key(name);
        self.mentioners.keys().filter(is_absent).flat_map(|name| self.files_mentioning(name))
    }

    /// Says whether a template came or went.
    fn relink(&mut self, id: FileId, links: Links) -> bool {
        let file = &mut self.files[id.0 as usize];
        let old = std::mem::replace(&mut file.links, Arc::new(links));
        let entry = (file.name.clone(), id);
        relist(&mut self.definers, &entry, &old.defines, &file.links.defines);
        relist(&mut self.mentioners, &entry, &old.mentions, &file.links.mentions);
        relist(&mut self.players, &entry, &old.roles, &file.links.roles);
        let templates = old.defines.iter().chain(&file.links.defines);
        let mut has_changed = false;
        for name in templates.filter(|name| matches!(name, Name::Template(_))) {
            has_changed |= match self.definers.contains_key(name) {
                true => self.template_names.insert(name.text().into()),
                false => self.template_names.remove(name.text()),
            };
        }
        has_changed
    }

    /// The files whose runs take anything from these.
    pub fn reach(&self, changed: &[FileId]) -> FxHashSet<FileId> {
        let mut files = self.with_callers(changed.iter().copied());
        // Twice, because a trigger starts a parent and with it the parent's child.
        for _ in 0..2 {
            let fed = files.iter().flat_map(|&file| self.mentions(file));
            let fed = fed.filter(|name| matches!(name, Name::Pipeline(_)));
            let fed: Vec<_> = fed.flat_map(|name| listed(&self.definers, name)).collect();
            files.extend(fed);
        }
        files
    }

    /// The files whose findings depend on the changed ones, or on the runs of the stale ones.
    fn affected(&self, changed: &[FileId], stale: &FxHashSet<FileId>) -> FxHashSet<FileId> {
        let links = || changed.iter().map(|&file| &self.file(file).links);
        // Some findings in a template depend on what its callers hold.
        let mentioned = stale.iter().flat_map(|&file| self.mentions(file));
        let called = mentioned.filter(|name| matches!(name, Name::Template(_)));
        // Other files may define the same names, or give values under them.
        let names: FxHashSet<_> = called.chain(links().flat_map(|it| &it.defines)).collect();
        let roles = links().flat_map(|it| &it.roles);
        let sources: FxHashSet<_> = roles.filter(|it| matches!(it, Role::Source { .. })).collect();
        let mut files = self.with_input_sources(stale);
        files.extend(names.into_iter().flat_map(|name| listed(&self.definers, name)));
        files.extend(sources.into_iter().flat_map(|role| listed(&self.players, role)));
        files
    }

    /// These files and those that call their templates or name their input sets, however indirectly.
    pub fn with_callers(&self, files: impl Iterator<Item = FileId>) -> FxHashSet<FileId> {
        let mut pending: Vec<_> = files.collect();
        let mut found: FxHashSet<_> = pending.iter().copied().collect();
        let mut seen = FxHashSet::default();
        while let Some(file) = pending.pop() {
            let defined = self.file(file).links.defines.iter();
            for name in
                defined.filter(|name| !matches!(name, Name::Pipeline(_)) && seen.insert(*name))
            {
                pending.extend(self.files_mentioning(name).filter(|&caller| found.insert(caller)));
            }
        }
        found
    }

    /// These files and those that feed or chain them, where their findings may land too.
    pub fn with_input_sources(&self, files: &FxHashSet<FileId>) -> FxHashSet<FileId> {
        let names: FxHashSet<_> =
            files.iter().flat_map(|&file| &self.file(file).links.defines).collect();
        let sources = names.into_iter().flat_map(|name| self.files_mentioning(name));
        self.with_callers(sources.chain(files.iter().copied()))
    }
}

fn relist<K: Clone + Eq + Hash>(
    index: &mut FxHashMap<K, Files>,
    entry: &(Arc<str>, FileId),
    old: &[K],
    new: &[K],
) {
    for name in old {
        if index.get_mut(name).is_some_and(|files| files.remove(entry) && files.is_empty()) {
            index.remove(name);
        }
    }
    for name in new {
        index.entry(name.clone()).or_default().insert(entry.clone());
    }
}

fn listed<'a, K: Eq + Hash>(
    index: &'a FxHashMap<K, Files>,
    name: &K,
) -> impl Iterator<Item = FileId> + use<'a, K> {
    index.get(name).into_iter().flatten().map(|(_, file)| *file)
}

pub fn for_each_file<T: Send>(files: &[FileId], work: impl Fn(FileId) -> T + Sync) -> Vec<T> {
    if files.len() < PARALLEL_FROM {
        files.iter().map(|&file| work(file)).collect()
    } else {
        files.par_iter().with_max_len(FILES_PER_TASK).map(|&file| work(file)).collect()
    }
}
