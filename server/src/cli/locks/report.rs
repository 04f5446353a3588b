//! The report on one project, and the places and names that both formats give.

use std::cell::RefCell;

use crate::analysis::locks::{Access, LockScope, WorkspaceList};
use crate::cli::inputs::Loaded;
use crate::ide::graph::Positions;
use crate::model::EntityKind;
use crate::project::{EntityId, FileId, Location};
use crate::workspace::ProjectFiles;

pub struct Report<'a> {
    pub list: WorkspaceList,
    loaded: &'a Loaded,
    files: &'a ProjectFiles,
    positions: RefCell<Positions<'a>>,
}

impl<'a> Report<'a> {
    pub fn new(loaded: &'a Loaded, files: &'a ProjectFiles, targets: &[FileId]) -> Self {
        let positions = Positions::new(&files.project).into();
        Self { list: WorkspaceList::of(&files.project, targets), loaded, files, positions }
    }

    /// The path, the line and the column.
    pub fn locate(&self, place: &Location) -> (String, usize, usize) {
        let (line, column) = self.positions.borrow_mut().of(place.file, place.range.start);
        (self.loaded.shown(&self.files.paths[&place.file]), line, column)
    }

    /// The kind, the identifier and the place of what gives a run its inputs.
    pub fn input(&self, source: EntityId) -> (&'static str, Option<&'a str>, Location) {
        let entity = self.files.project.entity(source);
        let kind = match entity.kind {
            EntityKind::InputSet => "input-set",
            EntityKind::Overlay => "overlay",
            EntityKind::Trigger => "trigger",
            _ => "parent-pipeline",
        };
        (kind, entity.identifier(), Location { file: source.file, range: entity.root.range() })
    }
}

pub fn access_name(access: Option<Access>) -> &'static str {
    match access {
        Some(Access::Plans) => "plans",
        Some(Access::Changes) => "changes",
        Some(Access::Unknown) | None => "unknown",
    }
}

pub fn scope_name(scope: LockScope) -> Option<&'static str> {
    match scope {
        LockScope::Stage => Some("Stage"),
        LockScope::Pipeline => Some("Pipeline"),
        LockScope::Unknown => None,
    }
}
