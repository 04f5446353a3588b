//! Every workspace of a project, with the stages that work on it and whether they exclude each other.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exclusion::{Among, judge, may_lose_key};
use super::stage_use::Unresolved;
use super::{Exclusion, StageUse, WorkspaceId};
use crate::analysis::Project;
use crate::model::EntityKind;
use crate::project::{EntityId, FileId, Location, UnitKind};
use crate::syntax::has_placeholder;

pub struct WorkspaceList {
    /// By org, project and identifier.
    pub workspaces: Vec<WorkspaceVerdict>,
    pub unresolved: Vec<UnresolvedStage>,
}

pub struct WorkspaceVerdict {
    pub id: WorkspaceId,
    /// In the order of the files' names.
    pub stages: Vec<ListedStage>,
    pub exclusion: Exclusion,
    /// Leaves out the stages that only plan.
    pub exclusion_of_changes: Exclusion,
    /// How many stages could work on it in a way that the verdicts do not cover.
    pub unresolved: usize,
}

/// A stage, and the input sets, triggers and parents with which it has these values.
#[derive(Clone, Debug)]
pub struct Origin {
    pub pipeline: String,
    pub stage: Option<String>,
    pub place: Location,
    /// Empty when the pipeline has these values by itself.
    pub inputs: Vec<EntityId>,
    /// The files of the templates that the pipeline calls.
    templates: Arc<[FileId]>,
    /// The org and the project that it works in, or starts a pipeline of, where those are fixed.
    scope: [Option<String>; 2],
}

pub struct ListedStage {
    pub origin: Origin,
    pub work: StageUse,
}

pub struct UnresolvedStage {
    pub origin: Origin,
    pub reason: String,
    affixes: (String, String),
}

impl WorkspaceList {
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
        let found: Vec<_> = pipelines.par_iter().map(|&id| stages_of(project, id)).collect();

        let mut by_workspace: BTreeMap<WorkspaceId, Vec<ListedStage>> = BTreeMap::new();
        let mut unresolved =
            project.files().flat_map(|it| unread_pipelines(project, it)).collect_vec();
        for (origin, outcome) in found.into_iter().flatten() {
            match outcome {
                Ok(work) => by_workspace
                    .entry(work.workspace.clone())
                    .or_default()
                    .push(ListedStage { origin, work }),
                Err(Unresolved { reason, affixes, .. }) => {
                    unresolved.push(UnresolvedStage { origin, reason, affixes })
                }
            }
        }
        let namesakes = namesakes(&by_workspace);
        by_workspace.retain(|_, stages| stages.iter().any(|it| is_asked(&it.origin)));
        // By what they can reach, so that each workspace does not look at each stage.
        let mut reaches = FxHashMap::<_, FxHashSet<_>>::default();
        for stage in &unresolved {
            reaches
                .entry((&stage.origin.scope, &stage.affixes))
                .or_default()
                .insert((&stage.origin.place, &stage.origin.stage));
        }
        let verdict = |(id, stages): (WorkspaceId, Vec<ListedStage>)| {
            let agrees = |own: &Option<String>, other: &str| {
                is_open(other) || own.as_ref().is_none_or(|own| own == other)
            };
            let reaching = reaches.iter().filter(|(([org, project], (start, end)), _)| {
                agrees(org, &id.org)
                    && agrees(project, &id.project)
                    && id.name.starts_with(start)
                    && id.name.ends_with(end)
            });
            let work: Vec<_> = stages.iter().map(|it| &it.work).collect();
            WorkspaceVerdict {
                unresolved: reaching.flat_map(|(_, stages)| stages).unique().count()
                    + namesakes.get(&id).unwrap_or(&0)
                    + may_lose_key(&work).unique_by(|it| &it.place).count(),
                exclusion: judge(&work, Among::All),
                exclusion_of_changes: judge(&work, Among::Changes),
                id,
                stages,
            }
        };
        let workspaces = by_workspace.into_iter().map(verdict).collect();
        unresolved.retain(|it| is_asked(&it.origin));
        Self { workspaces, unresolved }
    }
}

/// The pipelines that a Terraform file defines with YAML that cannot be read.
fn unread_pipelines(project: &Project, file: FileId) -> impl Iterator<Item = UnresolvedStage> {
    let pipelines = project.document(file).resources().iter().filter(|it| it.kind == "pipeline");
    pipelines.filter_map(move |resource| {
        project.unread_source(file, resource)?;
        let origin = Origin {
            pipeline: resource.literal("identifier").unwrap_or(&resource.label).to_owned(),
            stage: None,
            place: Location { file, range: resource.yaml_key.clone()? },
            inputs: Vec::new(),
            templates: Arc::default(),
            scope: ["org_id", "project_id"].map(|it| resource.literal(it).map(str::to_owned)),
        };
        let reason = "its YAML is computed, or is in a file that was not read".to_owned();
        Some(UnresolvedStage { origin, reason, affixes: Default::default() })
    })
}

/// One stage may be listed for several copies or inputs.
fn count(stages: &[ListedStage]) -> usize {
    stages.iter().unique_by(|it| &it.origin.place).count()
}

/// Whether an org or a project may be any.
fn is_open(name: &str) -> bool {
    name.is_empty() || has_placeholder(name) || name.contains("<+")
}

/// For each workspace, how many stages work on one of its name that may be the same, because one of
/// the two is in a pipeline whose scope is not stated, or is filled in.
fn namesakes(all: &BTreeMap<WorkspaceId, Vec<ListedStage>>) -> FxHashMap<WorkspaceId, usize> {
    let by_name = all.keys().into_group_map_by(|id| &id.name);
    let has_open_scope = |id: &WorkspaceId| is_open(&id.org) || is_open(&id.project);
    let may_equal = |a: &str, b: &str| a == b || is_open(a) || is_open(b);
    let mut counts = FxHashMap::default();
    for open in all.keys().filter(|id| has_open_scope(id)) {
        for &other in &by_name[&open.name] {
            if other != open
                && may_equal(&open.org, &other.org)
                && may_equal(&open.project, &other.project)
            {
                *counts.entry(open.clone()).or_default() += count(&all[other]);
                // Another open one counts for itself.
                if !has_open_scope(other) {
                    *counts.entry(other.clone()).or_default() += count(&all[open]);
                }
            }
        }
    }
    counts
}

/// Runs that come to the same thing give one entry.
fn stages_of(project: &Project, pipeline: EntityId) -> Vec<(Origin, Result<StageUse, Unresolved>)> {
    let mut entries: Vec<(Origin, _)> = Vec::new();
    let mut seen = FxHashMap::default();
    for run in project.runs_of(pipeline) {
        let source = run.binding.as_ref().map(|binding| binding.source);
        let calls = run.units.iter().filter_map(|unit| unit.template.as_ref()?.definition);
        let templates: Arc<[_]> = calls.map(|template| template.file).collect();
        let uses = run.stage_uses();
        let known = uses
            .known
            .iter()
            .filter(|(it, _)| it.access.is_some())
            .map(|(it, _)| (it.stage, Ok(it.clone())));
        for (unit, mut outcome) in
            known.chain(uses.unresolved.iter().map(|it| (it.unit, Err(it.clone()))))
        {
            let unit = &run.units[unit];
            let place = run.own_location(unit.item.unwrap_or(unit.head.value));
            if let Ok(work) = &mut outcome {
                // Which input set gave a value is told by the origin.
                (work.place, work.is_certain) = (place.clone(), true);
                work.locks.iter_mut().for_each(|lock| lock.place = lock.written.clone());
            }
            let stage = (unit.kind == UnitKind::Stage).then(|| unit.label().to_owned());
            match seen.entry((place.clone(), outcome.clone())) {
                Entry::Vacant(slot) => {
                    slot.insert(entries.len());
                    let (pipeline, inputs) = (run.label().to_owned(), Vec::from_iter(source));
                    let templates = templates.clone();
                    let scope = unit.chain().map_or(run.scope, |chain| chain.scope);
                    let scope = [scope.org, scope.project]
                        .map(|it| it.filter(|it| !is_open(it)).map(str::to_owned));
                    entries.push((
                        Origin { pipeline, stage, place, inputs, templates, scope },
                        outcome,
                    ));
                }
                Entry::Occupied(slot) => {
                    let inputs = &mut entries[*slot.get()].0.inputs;
                    inputs.extend(source.filter(|it| inputs.last().is_some_and(|last| last != it)));
                }
            }
        }
    }
    entries
}
