//! The report with paths and lines. Its JSON form is a promise: see docs/locks.md.

use serde::{Serialize, Serializer};

use crate::analysis::locks::{self, Access, Answer, Effect, LockScope, WorkspaceList};
use crate::cli::inputs::Loaded;
use crate::ide::graph::Positions;
use crate::model::EntityKind;
use crate::project::{EntityId, Location};
use crate::workspace::ProjectFiles;

#[derive(Serialize)]
pub struct LocksReport {
    version: u32,
    pub workspaces: Vec<Workspace>,
    pub unresolved: Vec<Unresolved>,
}

#[derive(Serialize)]
pub struct Workspace {
    pub org: Option<String>,
    pub project: Option<String>,
    pub identifier: String,
    pub exclusive: Verdict,
    pub changes_exclusive: Verdict,
    pub stages: Vec<Stage>,
    pub unresolved_stages: usize,
}

#[derive(Serialize)]
pub struct Verdict {
    #[serde(serialize_with = "answer")]
    pub answer: Answer,
    pub reason: String,
    pub collision: Vec<String>,
}

#[derive(Serialize)]
pub struct Stage {
    #[serde(flatten)]
    pub origin: Origin,
    pub copy: Option<String>,
    #[serde(serialize_with = "access")]
    pub access: Access,
    pub locks: Vec<Lock>,
    pub uses_defaults: bool,
    pub doubts: Vec<String>,
}

#[derive(Serialize)]
pub struct Unresolved {
    #[serde(flatten)]
    pub origin: Origin,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Origin {
    pub pipeline: String,
    pub stage: Option<String>,
    #[serde(flatten)]
    pub location: FilePosition,
    pub inputs: Vec<Input>,
}

#[derive(Serialize)]
pub struct Input {
    pub kind: &'static str,
    pub identifier: Option<String>,
    #[serde(flatten)]
    pub location: FilePosition,
}

#[derive(Serialize)]
pub struct Lock {
    pub key: String,
    pub resolved: bool,
    pub scope: Option<&'static str>,
    #[serde(serialize_with = "effect")]
    pub effect: Effect,
    bypassed: bool,
    #[serde(flatten)]
    pub location: FilePosition,
}

#[derive(Serialize)]
pub struct FilePosition {
    pub path: String,
    pub line: usize,
    column: usize,
}

fn answer<S: Serializer>(answer: &Answer, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match answer {
        Answer::Yes => "yes",
        Answer::No => "no",
        Answer::Unknown => "unknown",
    })
}

pub fn access_name(access: Access) -> &'static str {
    match access {
        Access::Plans => "plans",
        Access::Changes => "changes",
        Access::Unknown => "unknown",
    }
}

fn access<S: Serializer>(access: &Access, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(access_name(*access))
}

fn effect<S: Serializer>(effect: &Effect, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match effect {
        Effect::Protects => "protects",
        Effect::Late => "late",
        Effect::PerRun => "per-run",
        // Version 1 has no other values.
        Effect::Bypassed | Effect::Unknown => "unknown",
    })
}

impl LocksReport {
    pub fn new() -> Self {
        Self { version: 1, workspaces: Vec::new(), unresolved: Vec::new() }
    }

    pub fn add(&mut self, loaded: &Loaded, files: &ProjectFiles, list: WorkspaceList) {
        let mut locator = Locator { loaded, files, positions: Positions::new(&files.project) };
        self.workspaces.extend(list.workspaces.into_iter().map(|it| locator.workspace(it)));
        for locks::UnresolvedStage { origin, reason, .. } in list.unresolved {
            self.unresolved.push(Unresolved { origin: locator.origin(origin), reason });
        }
    }
}

struct Locator<'a> {
    loaded: &'a Loaded,
    files: &'a ProjectFiles,
    positions: Positions<'a>,
}

impl Locator<'_> {
    fn workspace(&mut self, workspace: locks::WorkspaceVerdict) -> Workspace {
        let stated = |text: String| Some(text).filter(|text| !text.is_empty());
        let verdict =
            |locks::Exclusion { answer, reason, collision }| Verdict { answer, reason, collision };
        Workspace {
            org: stated(workspace.id.org),
            project: stated(workspace.id.project),
            identifier: workspace.id.name,
            exclusive: verdict(workspace.exclusion),
            changes_exclusive: verdict(workspace.exclusion_of_changes),
            stages: workspace.stages.into_iter().map(|stage| self.stage(stage)).collect(),
            unresolved_stages: workspace.unresolved,
        }
    }

    fn stage(&mut self, locks::ListedStage { origin, work }: locks::ListedStage) -> Stage {
        Stage {
            origin: self.origin(origin),
            copy: work.copy,
            access: work.access.unwrap_or(Access::Unknown),
            locks: work.locks.into_iter().map(|lock| self.lock(lock)).collect(),
            uses_defaults: work.uses_defaults,
            doubts: work.doubts,
        }
    }

    fn lock(&mut self, lock: locks::StageLock) -> Lock {
        Lock {
            location: self.location(&lock.written),
            key: lock.key,
            resolved: lock.is_resolved,
            scope: match lock.scope {
                LockScope::Stage => Some("Stage"),
                LockScope::Pipeline => Some("Pipeline"),
                LockScope::Unknown => None,
            },
            bypassed: lock.effect == Effect::Bypassed,
            effect: lock.effect,
        }
    }

    fn origin(&mut self, origin: locks::Origin) -> Origin {
        Origin {
            location: self.location(&origin.place),
            inputs: origin.inputs.iter().map(|&source| self.input(source)).collect(),
            pipeline: origin.pipeline,
            stage: origin.stage,
        }
    }

    fn input(&mut self, source: EntityId) -> Input {
        let entity = self.files.project.entity(source);
        Input {
            kind: match entity.kind {
                EntityKind::InputSet => "input-set",
                EntityKind::Overlay => "overlay",
                EntityKind::Trigger => "trigger",
                _ => "parent-pipeline",
            },
            identifier: entity.identifier().map(str::to_owned),
            location: self.location(&Location { file: source.file, range: entity.root.range() }),
        }
    }

    fn location(&mut self, place: &Location) -> FilePosition {
        let (line, column) = self.positions.of(place.file, place.range.start);
        FilePosition { path: self.loaded.shown(&self.files.paths[&place.file]), line, column }
    }
}
