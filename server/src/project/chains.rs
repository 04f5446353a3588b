//! What the stages of a parent hand to the pipelines that they chain. It is kept, so that a parent
//! is read once rather than once for each child.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::{Binding, EntityId, FileId, HeldKey, LockScope, Project, Run, Unit, Value};
use crate::model::Scope;
use crate::syntax::{Node, NodeId};

/// Each child gets a copy of them. Those before the last so many count as one that is not known.
const MAX_LOCKS: usize = 256;

/// By parent. Any change to the project makes it stale.
#[derive(Default)]
pub(super) struct Chains(Mutex<FxHashMap<EntityId, Arc<OnceLock<Parent>>>>);

struct Parent {
    by_child: FxHashMap<EntityId, Vec<Handover<Stored>>>,
    has_lasting_lock: bool,
}

#[derive(Clone)]
struct Handover<V> {
    inputs: Vec<V>,
    input_sets: Option<V>,
    keys: Vec<Option<HeldKey>>,
}

/// A [`Value`] that does not borrow its file.
#[derive(Clone, Copy)]
struct Stored {
    file: FileId,
    node: NodeId,
    is_supplied: bool,
}

impl<V> Handover<V> {
    fn map<W>(self, convert: impl Fn(V) -> W) -> Handover<W> {
        let inputs = self.inputs.into_iter().map(&convert).collect();
        Handover { inputs, input_sets: self.input_sets.map(convert), keys: self.keys }
    }
}

impl Project {
    /// One for each stage of `parent` that chains `child`.
    pub(super) fn chained_bindings(&self, parent: EntityId, child: EntityId) -> Vec<Binding<'_>> {
        let restore = |Stored { file, node, is_supplied }| Value {
            is_supplied,
            ..Value::new(file, self.document(file).tree().node(node))
        };
        let bound = |it: &Handover<Stored>| self.bind(parent, child, it.clone().map(restore));
        self.ask_parent(parent, |it| {
            it.by_child.get(&child).into_iter().flatten().map(bound).collect()
        })
    }

    /// Whether a pipeline, run with no inputs, takes a lock that may outlast its stage.
    pub fn has_lasting_lock(&self, pipeline: EntityId) -> bool {
        self.ask_parent(pipeline, |it| it.has_lasting_lock)
    }

    fn ask_parent<T>(&self, parent: EntityId, question: impl FnOnce(&Parent) -> T) -> T {
        let all = &self.chains.0;
        let kept =
            all.lock().unwrap_or_else(PoisonError::into_inner).entry(parent).or_default().clone();
        question(kept.get_or_init(|| Run::new(self, parent, None).as_parent()))
    }

    fn bind<'a>(
        &'a self,
        parent: EntityId,
        child: EntityId,
        handover: Handover<Value<'a>>,
    ) -> Binding<'a> {
        let Handover { inputs: mut layers, input_sets, keys } = handover;
        let names = input_sets.map(|list| list.node).into_iter().flat_map(Node::items);
        self.add_named_layers(child, names, 1, &mut layers);
        Binding { source: parent, layers, stages: Vec::new(), parent_keys: keys }
    }
}

impl<'a> Run<'a> {
    /// The pipeline that a stage of type Pipeline starts.
    pub fn chained_pipeline(&self, stage: &Unit<'a>) -> Option<EntityId> {
        let spec = stage.body.get("spec").filter(|_| stage.type_name == Some("Pipeline"))?;
        let scope = Scope { org: spec.text_at("org"), project: spec.text_at("project") };
        self.project.pipeline(spec.text_at("pipeline")?, scope)
    }

    /// The child's run, with the values that the stage gives it.
    pub fn chained_run(&self, stage: &Unit<'a>) -> Option<Run<'a>> {
        let child = self.chained_pipeline(stage)?;
        let binding = self.project.bind(self.id, child, self.handover(stage));
        Some(Run::new(self.project, child, Some(binding)))
    }

    fn handover(&self, stage: &Unit<'a>) -> Handover<Value<'a>> {
        let mut inputs =
            stage.body.at("spec.inputs").map(|it| it.into_layers()).unwrap_or_default();
        // What the parent's templates hold has no place in the child's run to be reported at.
        inputs.truncate(inputs.iter().take_while(|layer| layer.is_own()).count());
        let mut locks = self.locks_at(stage).rev();
        let mut keys: Vec<_> =
            locks.by_ref().take(MAX_LOCKS).map(|lock| self.held_key(lock)).collect();
        keys.reverse();
        keys.extend((locks.next().is_some() || self.may_hold_hidden_lock(stage)).then_some(None));
        Handover { inputs, input_sets: stage.body.value_at("spec.inputSetReferences"), keys }
    }

    fn as_parent(&self) -> Parent {
        let store =
            |Value { file, node, is_supplied, .. }| Stored { file, node: node.id(), is_supplied };
        let mut by_child = FxHashMap::<_, Vec<_>>::default();
        for (child, stage) in self.stages().filter_map(|it| Some((self.chained_pipeline(it)?, it)))
        {
            by_child.entry(child).or_default().push(self.handover(stage).map(store));
        }
        let has_lasting_lock = self.locks.iter().any(|lock| lock.scope != LockScope::Stage);
        Parent { by_child, has_lasting_lock }
    }
}
