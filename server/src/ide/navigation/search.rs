//! Chooses the files to read for a name, and reads each once.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::mention::{Found, Mention, Wanted};
use super::{entities, reading};
use crate::analysis::{Project, Run};
use crate::model::{Entity, EntityKind, Name};
use crate::project::{EntityId, FileId};

pub struct Search<'p> {
    project: &'p Project,
    pub found: Found<'p>,
    pub files: FxHashSet<FileId>,
    /// The files whose users have been read too.
    followed: FxHashSet<FileId>,
    /// The names whose users have been listed. All input sets of a pipeline share one.
    listed: FxHashSet<Name>,
}

impl<'p> Search<'p> {
    fn new(project: &'p Project, wanted: Wanted<'p>) -> Self {
        let (files, followed, listed) = Default::default();
        let found = Found { wanted, mentions: Vec::new(), doubts: Vec::new(), readings: 0 };
        Self { project, found, files, followed, listed }
    }

    /// Doubts are gathered for the first name.
    pub fn named(project: &'p Project, names: Vec<&'p str>) -> Self {
        Self::new(project, Wanted::Named(names))
    }

    /// The name under a cursor, once for each thing that it means. In a template that may be one
    /// for each caller.
    pub fn at(project: &'p Project, file: FileId, offset: usize) -> Vec<Mention> {
        let mut search = Self::new(project, Wanted::At(file, offset));
        search.read(file);
        if !search.found.mentions.iter().any(|it| it.spot.touches(file, offset)) {
            search.read_users_of(file);
        }
        let mentions = search.found.mentions;
        let first = mentions.iter().map(|it| &it.spot).find(|it| it.touches(file, offset));
        let here = mentions.iter().filter(|it| Some(&it.spot) == first);
        here.unique_by(|it| &it.target).cloned().collect()
    }

    pub fn read(&mut self, file: FileId) {
        if !self.files.insert(file) {
            return;
        }
        for (id, entity) in self.project.entities_in(file) {
            entities::read(self.project, id, &mut self.found);
            if let Some(run) = run_of(self.project, id) {
                let input_source = (run.id != id).then_some((file, entity));
                reading::read(&run, input_source, &mut self.found);
            }
        }
    }

    /// Reads a file, and all that call, feed or chain what it defines, however indirectly.
    pub fn read_users_of(&mut self, file: FileId) {
        let mut pending = vec![file];
        while let Some(file) = pending.pop() {
            if self.followed.insert(file) {
                self.read(file);
                for (_, entity) in self.project.entities_in(file) {
                    pending.extend(users(self.project, entity, &mut self.listed));
                }
            }
        }
    }
}

/// The run in which an entity's text is read.
pub fn run_of(project: &Project, id: EntityId) -> Option<Run<'_>> {
    match project.entity(id).kind {
        EntityKind::InputSet | EntityKind::Overlay | EntityKind::Trigger => project.run_reading(id),
        _ => Some(Run::new(project, id, None)),
    }
}

fn users(project: &Project, entity: Entity<'_>, listed: &mut FxHashSet<Name>) -> Vec<FileId> {
    if entity.deployment_kind().is_some() {
        // Any file that deploys may name any of them, so they share one name.
        let is_new = listed.insert(Name::Template(Box::default()));
        return project.deploying_files().take(if is_new { usize::MAX } else { 0 }).collect();
    }
    // An input set is named by the overlays, triggers and parents of its pipeline.
    let pipeline = entity.target().filter(|_| entity.kind != EntityKind::Trigger);
    let name = Name::of(entity).or_else(|| Some(Name::Pipeline(pipeline?.text()?.into())));
    let new = name.filter(|name| listed.insert(name.clone()));
    new.iter().flat_map(|name| project.files_mentioning(name)).collect()
}
