//! The values that a pipeline is started with: by an input set, an overlay, a trigger or a parent.

use super::roles::{Role, input_set_names};
use super::{EntityId, Index, Value};
use crate::model::{Entity, EntityKind, Name};
use crate::syntax::Node;

#[derive(Clone, Debug)]
pub struct Binding<'a> {
    /// The input set, overlay, trigger or parent pipeline.
    pub source: EntityId,
    /// Sparse pipelines, or in v1 mappings of inputs; the first that gives a value wins.
    pub layers: Vec<Value<'a>>,
    /// A trigger's `stagesToExecute`; empty for all.
    pub(super) stages: Vec<&'a str>,
    /// The unit of the parent's stage that chains this run.
    pub parent_stage: Option<usize>,
}

impl<'a> Binding<'a> {
    pub fn new(source: EntityId, layers: Vec<Value<'a>>) -> Self {
        Self { source, layers, stages: Vec::new(), parent_stage: None }
    }
}

impl Index {
    /// What an input set, an overlay or a trigger gives its pipeline.
    pub fn binding_from(&self, source: EntityId, pipeline: EntityId) -> Binding<'_> {
        let mut layers = Vec::new();
        self.add_layers(pipeline, source, 2, &mut layers);
        let selected = self.entity(source).body.get("stagesToExecute");
        let stages = selected.into_iter().flat_map(Node::items).filter_map(Node::text);
        let stages = stages.filter(|name| !name.contains("<+")).collect();
        Binding { stages, ..Binding::new(source, layers) }
    }

    /// What a parent's stage gives the pipeline that it chains: its own values, then input sets.
    pub fn chained_binding<'a>(
        &'a self,
        (parent, stage): (EntityId, usize),
        child: EntityId,
        mut layers: Vec<Value<'a>>,
        input_sets: Option<Value<'a>>,
    ) -> Binding<'a> {
        let names = input_sets.into_iter().flat_map(|list| list.node.items());
        self.add_named_layers(child, names, 1, &mut layers);
        Binding { parent_stage: Some(stage), ..Binding::new(parent, layers) }
    }

    /// The overlays and triggers of a pipeline that name one of its input sets.
    pub fn users_of(&self, input_set: EntityId, pipeline: EntityId) -> Vec<EntityId> {
        let Some(identifier) = self.entity(input_set).identifier() else { return Vec::new() };
        let role = |pipeline| Role::User { pipeline, identifier: identifier.into() };
        let users = self.input_sources_playing(pipeline, role).filter(|(id, user)| {
            *id != input_set && input_set_names(*user).any(|name| name.text() == Some(identifier))
        });
        users.map(|(id, _)| id).collect()
    }

    /// `depth` allows a trigger to name an overlay that names input sets, and no cycle.
    fn add_layers<'a>(
        &'a self,
        pipeline: EntityId,
        source: EntityId,
        depth: u8,
        layers: &mut Vec<Value<'a>>,
    ) {
        let entity = self.entity(source);
        layers.extend(entity.inputs().map(|inputs| Value::new(source.file, inputs)));
        if let Some(depth) = depth.checked_sub(1) {
            self.add_named_layers(pipeline, input_set_names(entity), depth, layers);
        }
    }

    fn add_named_layers<'a>(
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

    /// The entities in the files that have an input set, overlay or trigger of this one's name.
    pub fn namesakes_of_source(
        &self,
        source: Entity<'_>,
    ) -> impl Iterator<Item = (EntityId, Entity<'_>)> + use<'_> {
        let names = source.target().and_then(Node::text).zip(source.identifier());
        self.playing(names.map(|(pipeline, identifier)| Role::Source {
            pipeline: pipeline.into(),
            identifier: identifier.into(),
        }))
    }

    /// A pipeline's input set or overlay.
    pub fn input_set(&self, pipeline: EntityId, identifier: &str) -> Option<EntityId> {
        let named =
            |it: &Entity<'_>| it.kind != EntityKind::Trigger && it.identifier() == Some(identifier);
        let role = |pipeline| Role::Source { pipeline, identifier: identifier.into() };
        self.only(self.input_sources_playing(pipeline, role).filter(|(_, source)| named(source)))
            .or_else(|| self.only(self.named(Name::InputSet(identifier.into()))))
    }
}
