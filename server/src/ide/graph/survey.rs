//! Every workspace of a project, with the stages that work on it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::exclusion::Exclusion;
use super::visit::{self, Origin, Unresolved, Visit};
use crate::analysis::Project;
use crate::model::EntityKind;
use crate::project::{FileId, WorkspaceId};

pub struct Survey {
    /// By org, project and identifier.
    pub workspaces: Vec<Workspace>,
    pub unresolved: Vec<Unresolved>,
}

pub struct Workspace {
    pub id: WorkspaceId,
    /// In the order of the files' names.
    pub visits: Vec<Visit>,
    pub exclusion: Exclusion,
    /// Leaves out the stages that only plan.
    pub exclusion_of_changes: Exclusion,
}

impl Survey {
    /// The workspaces that `files` bear on, each with its stages from the whole project.
    pub fn of(project: &Project, files: &[FileId]) -> Self {
        let files: FxHashSet<_> = files.iter().copied().collect();
        let is_asked = |origin: &Origin| {
            let inputs = origin.inputs.iter().map(|source| &source.file);
            let mut sources =
                [&origin.place.file].into_iter().chain(inputs).chain(&*origin.templates);
            sources.any(|file| files.contains(file))
        };
        let pipelines = project.entities().filter(|(_, it)| it.kind == EntityKind::Pipeline);
        let pipelines: Vec<_> = pipelines.map(|(id, _)| id).collect();
        let found: Vec<_> = pipelines.par_iter().map(|&id| visit::visits(project, id)).collect();

        let mut by_workspace: BTreeMap<WorkspaceId, Vec<Visit>> = BTreeMap::new();
        let mut unresolved = Vec::new();
        for (visits, unknown) in found {
            for visit in visits {
                by_workspace.entry(visit.work.workspace.clone()).or_default().push(visit);
            }
            unresolved.extend(unknown.into_iter().filter(|it| is_asked(&it.origin)));
        }
        by_workspace.retain(|_, visits| visits.iter().any(|visit| is_asked(&visit.origin)));
        let workspace = |(id, visits): (WorkspaceId, Vec<Visit>)| Workspace {
            id,
            exclusion: Exclusion::among_all(&visits),
            exclusion_of_changes: Exclusion::among_changes(&visits),
            visits,
        };
        Self { workspaces: by_workspace.into_iter().map(workspace).collect(), unresolved }
    }
}
