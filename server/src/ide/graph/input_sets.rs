//! The input sets and overlays under which a file's run can be drawn.

use itertools::Itertools;

use crate::analysis::{Project, Run};
use crate::model::EntityKind;
use crate::project::{EntityId, FileId};

/// Their identifiers, sorted.
pub fn input_sets(project: &Project, file: FileId) -> Vec<&str> {
    let sets = project.entities_in(file).flat_map(|(id, _)| sets_of(project, id));
    sets.map(|(_, name)| name).sorted().dedup().collect()
}

fn sets_of(project: &Project, pipeline: EntityId) -> impl Iterator<Item = (EntityId, &str)> {
    let sets = project.input_sources(pipeline).filter(|(_, it)| it.kind != EntityKind::Trigger);
    sets.filter_map(|(id, set)| Some((id, set.identifier()?)))
}

/// The bare run, unless the entity has this input set.
pub fn run_under<'a>(project: &'a Project, id: EntityId, input_set: Option<&str>) -> Run<'a> {
    let set = sets_of(project, id).find(|(_, name)| Some(*name) == input_set);
    let is_of = |run: &Run<'_>, set| run.binding.as_ref().is_some_and(|it| it.source == set);
    let bound = set.and_then(|(set, _)| project.bound_runs_of(id).find(|run| is_of(run, set)));
    bound.unwrap_or_else(|| Run::new(project, id, None))
}
