//! The report with paths and lines. Its JSON form is a promise: see docs/locks.md.

use serde::{Serialize, Serializer};

use crate::cli::inputs::Loaded;
use crate::ide::graph::{self, Access, Answer, Effect, Positions, Survey};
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
}

#[derive(Serialize)]
pub struct Verdict {
    #[serde(serialize_with = "answer")]
    pub answer: Answer,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Stage {
    #[serde(flatten)]
    pub origin: Origin,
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
        Effect::Unknown => "unknown",
    })
}

impl LocksReport {
    pub fn new() -> Self {
        Self { version: 1, workspaces: Vec::new(), unresolved: Vec::new() }
    }

    pub fn add(&mut self, loaded: &Loaded, files: &ProjectFiles, survey: Survey) {
        let mut locator = Locator { loaded, files, positions: Positions::new(&files.project) };
        self.workspaces.extend(survey.workspaces.into_iter().map(|it| locator.workspace(it)));
        for graph::Unresolved { origin, reason } in survey.unresolved {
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
    fn workspace(&mut self, workspace: graph::Workspace) -> Workspace {
        let stated = |text: String| Some(text).filter(|text| !text.is_empty());
        let verdict = |graph::Exclusion { answer, reason }| Verdict { answer, reason };
        Workspace {
            org: stated(workspace.id.org),
            project: stated(workspace.id.project),
            identifier: workspace.id.name,
            exclusive: verdict(workspace.exclusion),
            changes_exclusive: verdict(workspace.exclusion_of_changes),
            stages: workspace.visits.into_iter().map(|visit| self.stage(visit)).collect(),
        }
    }

    fn stage(&mut self, graph::Visit { origin, work }: graph::Visit) -> Stage {
        Stage {
            origin: self.origin(origin),
            access: work.access,
            locks: work.locks.into_iter().map(|lock| self.lock(lock)).collect(),
            uses_defaults: work.uses_defaults,
            doubts: work.doubts,
        }
    }

    fn lock(&mut self, lock: graph::StageLock) -> Lock {
        Lock {
            location: self.location(&lock.place),
            key: lock.key,
            resolved: lock.is_resolved,
            scope: lock.scope,
            effect: lock.effect,
        }
    }

    fn origin(&mut self, origin: graph::Origin) -> Origin {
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
