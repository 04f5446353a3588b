//! The ways a pipeline is started: bare, from an input set, an overlay or a trigger, or by a parent.

use rayon::prelude::*;

use super::chains::Start;
use super::{Project, Run};
use crate::model::{Entity, EntityKind};
use crate::project::{Binding, EntityId, Expansion, FileId, Trigger, Value};

/// Of a pipeline, counted for each run. For less, waking another thread costs more than it saves.
const BYTES_PER_SHARE: usize = 64 << 10;

impl Project {
    /// The bare run first, then one for each way of giving it values.
    pub fn runs_of(&self, id: EntityId) -> impl Iterator<Item = Run<'_>> {
        self.starts_of(id).map(move |start| self.started(id, start))
    }

    /// The same without the bare run.
    pub fn bound_runs_of(&self, id: EntityId) -> impl Iterator<Item = Run<'_>> {
        self.starts_of(id).skip(1).map(move |start| self.started(id, start))
    }

    /// Hands `work` the runs of an entity, in shares on all cores if that is much. The results are
    /// in the order of [`Self::runs_of`].
    pub fn share_runs_of<'a, T: Send>(
        &'a self,
        id: EntityId,
        work: impl Fn(&mut dyn Iterator<Item = Run<'a>>) -> T + Sync,
    ) -> Vec<T> {
        let starts: Vec<_> = self.starts_of(id).collect();
        let do_share = |share: &[Start<'a>]| {
            work(&mut share.iter().map(|start| self.started(id, start.clone())))
        };
        let runs_per_share = BYTES_PER_SHARE.div_ceil(self.entity(id).root.range().len().max(1));
        match starts.len() > runs_per_share {
            true => starts.par_chunks(runs_per_share).map(do_share).collect(),
            false => vec![do_share(&starts)],
        }
    }

    pub(super) fn started<'a>(&'a self, id: EntityId, start: Start<'a>) -> Run<'a> {
        Run::of(self, Expansion::new(self, id, self.entity(id), start.binding), start.parent)
    }

    fn starts_of(&self, id: EntityId) -> impl Iterator<Item = Start<'_>> {
        let given = self.input_sources(id).map(move |(source, _)| self.start_from(source, id));
        std::iter::once(Start::default()).chain(given).chain(self.starts_by_parents(id))
    }

    fn start_from(&self, source: EntityId, pipeline: EntityId) -> Start<'_> {
        Start { binding: Some(self.binding_from(source, pipeline)), ..Start::default() }
    }

    pub(super) fn starts_by_parents(&self, child: EntityId) -> impl Iterator<Item = Start<'_>> {
        self.possible_parents(child).flat_map(move |parent| self.chained_starts(parent, child))
    }

    /// The runs of other files' pipelines to which this file gives values.
    pub fn runs_fed_by(&self, file: FileId) -> Vec<Run<'_>> {
        let mut runs = Vec::new();
        for pipeline in self.pipelines_mentioned_by(file).filter(|pipeline| pipeline.file != file) {
            let run = |start| self.started(pipeline, start);
            for (id, entity) in self.entities_in(file) {
                if entity.kind == EntityKind::Pipeline {
                    runs.extend(self.chained_starts(id, pipeline).into_iter().map(run));
                } else if self.target_of(entity) == Some(pipeline) {
                    let sources = std::iter::once(id).chain(self.users_of(id, pipeline));
                    runs.extend(sources.map(|source| run(self.start_from(source, pipeline))));
                    let uses_file = |start: &Start<'_>| {
                        start.binding.iter().flat_map(|it| &it.layers).any(|it| it.file == file)
                    };
                    runs.extend(self.starts_by_parents(pipeline).filter(uses_file).map(run));
                }
            }
        }
        runs
    }

    /// The run in which an input set's or a trigger's own values are read: its pipeline's.
    pub fn run_reading(&self, source: EntityId) -> Option<Run<'_>> {
        self.run_fed_with(source, self.entity(source))
    }

    /// The run in which any entity's values are read. It may be of another text than the file's.
    pub fn run_around<'a>(&'a self, file: FileId, entity: Entity<'a>) -> Run<'a> {
        let id = EntityId { file, index: entity.index };
        self.run_fed_with(id, entity).unwrap_or_else(|| Run::of_text(self, id, entity))
    }

    fn run_fed_with<'a>(&'a self, source: EntityId, entity: Entity<'a>) -> Option<Run<'a>> {
        let layers = entity.inputs().map(|it| Value::new(source.file, it)).into_iter().collect();
        Some(Run::new(self, self.target_of(entity)?, Some(Binding::new(source, layers))))
    }
}

impl<'a> Run<'a> {
    /// The trigger that starts this run, unless it is disabled.
    pub fn trigger(&self) -> Option<Trigger<'a>> {
        let source = self.binding.as_ref()?.source;
        Trigger::of(source, self.project.entity(source))
    }

    /// That trigger, or in a chained run the triggers of the parent.
    pub fn triggers(&self) -> impl Iterator<Item = Trigger<'a>> + use<'a> {
        let (project, source) = (self.project, self.binding.as_ref().map(|it| it.source));
        let of_parent = source.into_iter().flat_map(move |parent| project.input_sources(parent));
        self.trigger().into_iter().chain(of_parent.filter_map(|(id, it)| Trigger::of(id, it)))
    }
}
