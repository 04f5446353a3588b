//! The ways a pipeline is started: bare, from an input set, an overlay or a trigger, or by a parent.

use rayon::prelude::*;

use super::roles::Role;
use super::{EntityId, FileId, HeldKey, Project, Run, Value, View};
use crate::model::{Entity, EntityKind};
use crate::syntax::Node;

/// Of a pipeline, counted for each run. For less, waking another thread costs more than it saves.
const BYTES_PER_SHARE: usize = 64 << 10;

#[derive(Clone, Debug)]
pub struct Binding<'a> {
    /// The input set, overlay, trigger or parent pipeline.
    pub source: EntityId,
    /// Sparse pipelines; the first that gives a value wins.
    pub(super) layers: Vec<Value<'a>>,
    /// A trigger's `stagesToExecute`; empty for all.
    pub(super) stages: Vec<&'a str>,
    /// The keys that a parent holds while it waits for this run; `None` for one that is not known.
    pub parent_keys: Vec<Option<HeldKey>>,
}

impl Project {
    /// The bare run first, then one for each way of giving it values.
    pub fn runs_of(&self, id: EntityId) -> impl Iterator<Item = Run<'_>> {
        std::iter::once(Run::new(self, id, None)).chain(self.bound_runs_of(id))
    }

    pub fn bound_runs_of(&self, id: EntityId) -> impl Iterator<Item = Run<'_>> {
        self.bindings_of(id).map(move |binding| Run::new(self, id, Some(binding)))
    }

    /// Hands `work` the runs of an entity, in shares on all cores if that is much. The results are
    /// in the order of [`Self::runs_of`].
    pub fn share_runs_of<'a, T: Send>(
        &'a self,
        id: EntityId,
        work: impl Fn(&mut dyn Iterator<Item = Run<'a>>) -> T + Sync,
    ) -> Vec<T> {
        let bindings: Vec<_> = [None].into_iter().chain(self.bindings_of(id).map(Some)).collect();
        let do_share = |share: &[Option<Binding<'a>>]| {
            work(&mut share.iter().map(|binding| Run::new(self, id, binding.clone())))
        };
        let runs_per_share = BYTES_PER_SHARE.div_ceil(self.entity(id).root.range().len().max(1));
        match bindings.len() > runs_per_share {
            true => bindings.par_chunks(runs_per_share).map(do_share).collect(),
            false => vec![do_share(&bindings)],
        }
    }

    fn bindings_of(&self, id: EntityId) -> impl Iterator<Item = Binding<'_>> {
        let fed = self.feeders(id).map(move |(feeder, _)| self.fed_binding(id, feeder));
        fed.chain(self.given_by_parents(id))
    }

    /// The keys that any parent holds while it waits for this pipeline; `None` for an unknown one.
    pub fn keys_of_parents(&self, id: EntityId) -> impl Iterator<Item = Option<HeldKey>> {
        self.given_by_parents(id).flat_map(|binding| binding.parent_keys)
    }

    /// The runs of other files' pipelines to which this file gives values.
    pub fn runs_fed_by(&self, file: FileId) -> Vec<Run<'_>> {
        let mut runs = Vec::new();
        for pipeline in self.pipelines_mentioned_by(file).filter(|pipeline| pipeline.file != file) {
            let run = |binding| Run::new(self, pipeline, Some(binding));
            for (id, entity) in self.entities_in(file) {
                if entity.kind == EntityKind::Pipeline {
                    runs.extend(self.chained_bindings(id, pipeline).into_iter().map(run));
                } else if self.target_of(entity) == Some(pipeline) {
                    let role = |pipeline| {
                        Some(Role::User { pipeline, identifier: entity.identifier()?.into() })
                    };
                    let users = self.feeders_playing(pipeline, role).filter(|(other, feeder)| {
                        *other != id
                            && references(*feeder).any(|name| name.text() == entity.identifier())
                    });
                    let feeders = std::iter::once(id).chain(users.map(|(user, _)| user));
                    runs.extend(feeders.map(|feeder| run(self.fed_binding(pipeline, feeder))));
                    let uses_file = |it: &Binding<'_>| it.layers.iter().any(|it| it.file == file);
                    runs.extend(self.given_by_parents(pipeline).filter(uses_file).map(run));
                }
            }
        }
        runs
    }

    fn fed_binding(&self, pipeline: EntityId, source: EntityId) -> Binding<'_> {
        let mut layers = Vec::new();
        self.add_layers(pipeline, source, 2, &mut layers);
        let selected = self.entity(source).body.get("stagesToExecute");
        let stages = selected.into_iter().flat_map(Node::items).filter_map(Node::text);
        let stages = stages.filter(|name| !name.contains("<+")).collect();
        Binding { source, layers, stages, parent_keys: Vec::new() }
    }

    /// `depth` allows a trigger to name an overlay that names input sets, and no cycle.
    fn add_layers<'a>(
        &'a self,
        pipeline: EntityId,
        feeder: EntityId,
        depth: u8,
        layers: &mut Vec<Value<'a>>,
    ) {
        let entity = self.entity(feeder);
        layers.extend(entity.inputs().map(|inputs| Value::new(feeder.file, inputs)));
        if let Some(depth) = depth.checked_sub(1) {
            self.add_named_layers(pipeline, references(entity), depth, layers);
        }
    }

    pub(super) fn add_named_layers<'a>(
        &'a self,
        pipeline: EntityId,
        names: impl Iterator<Item = Node<'a>>,
        depth: u8,
        layers: &mut Vec<Value<'a>>,
    ) {
        // Later input sets win. One that is absent may override any that comes before it.
        let found: Vec<_> = names.map(|name| self.input_set(pipeline, name.text()?)).collect();
        for input_set in found.into_iter().rev().map_while(|found| found) {
            self.add_layers(pipeline, input_set, depth, layers);
        }
    }

    /// A pipeline's input set or overlay.
    pub fn input_set(&self, pipeline: EntityId, identifier: &str) -> Option<EntityId> {
        let named =
            |it: &Entity<'_>| it.kind != EntityKind::Trigger && it.identifier() == Some(identifier);
        let role = |pipeline| Some(Role::InputSet { pipeline, identifier: identifier.into() });
        self.only(self.feeders_playing(pipeline, role).filter(|(_, feeder)| named(feeder)))
    }

    fn given_by_parents(&self, child: EntityId) -> impl Iterator<Item = Binding<'_>> {
        self.possible_parents(child).flat_map(move |parent| self.chained_bindings(parent, child))
    }
}

pub(super) fn references(feeder: Entity<'_>) -> impl Iterator<Item = Node<'_>> {
    let list = feeder.body.get("inputSetReferences").or_else(|| feeder.body.get("inputSetRefs"));
    list.into_iter().flat_map(Node::items)
}

impl<'a> Run<'a> {
    /// The trigger that starts this run, unless it is disabled.
    pub fn trigger(&self) -> Option<View<'a>> {
        let source = self.binding.as_ref()?.source;
        live_trigger((source, self.project.entity(source)))
    }

    /// That trigger, or in a chained run the triggers of the parent.
    pub fn triggers(&self) -> impl Iterator<Item = View<'a>> + use<'a> {
        let (project, source) = (self.project, self.binding.as_ref().map(|it| it.source));
        let of_parent = source.into_iter().flat_map(move |parent| project.feeders(parent));
        self.trigger().into_iter().chain(of_parent.filter_map(live_trigger))
    }
}

fn live_trigger((id, entity): (EntityId, Entity<'_>)) -> Option<View<'_>> {
    let is_live =
        entity.kind == EntityKind::Trigger && entity.body.text_of("enabled") != Some("false");
    is_live.then(|| View::new(Value::new(id.file, entity.body), Vec::new()))
}
