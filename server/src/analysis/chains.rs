//! What the stages of a parent hand to the pipelines that they chain. It is kept, so that a parent
//! is read once rather than once for each child.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::expressions::{Certainty, Trace};
use super::locks::{HeldKey, Lock};
use super::scripts::{Outsider, ParentRuns};
use super::{Case, Project, Run};
use crate::model::input::{has_expression, is_input};
use crate::project::{Binding, EntityId, FileId, Location, Unit, Value};
use crate::syntax::{Node, NodeId};

/// Each child gets a copy of them. Those before the last so many count as one that is not known.
const MAX_LOCKS: usize = 256;
/// Of so many of the latest, the conditions are compared with the stage's.
const MAX_CONDITIONS: usize = 16;
/// Each copy of a looped stage is a run of the child. With more, its inputs count as not known.
const MAX_STARTS: usize = 256;

/// What a chained run has from the stage that starts it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FromParent {
    /// The keys that the parent holds while it waits; `None` for one that is not known.
    pub keys: Vec<Option<HeldKey>>,
    /// The inputs whose expressions the parent resolves.
    pub(super) texts: Vec<((FileId, NodeId), String, Certainty)>,
    /// The inputs that hold an outsider's text, in any run of the parent.
    pub(super) outsider_texts: Vec<(Location, Trace<Outsider>)>,
}

/// The values with which one run begins.
#[derive(Clone, Default)]
pub(super) struct Start<'a> {
    pub binding: Option<Binding<'a>>,
    pub parent: FromParent,
}

/// By parent. Any change to the project makes it stale.
#[derive(Default)]
pub(super) struct Chains(Mutex<FxHashMap<EntityId, Arc<OnceLock<ByChild>>>>);

impl Clone for Chains {
    fn clone(&self) -> Self {
        Self::default()
    }
}

type ByChild = FxHashMap<EntityId, Vec<Handover<StoredValue>>>;

#[derive(Clone)]
struct Handover<V> {
    stage: usize,
    inputs: Vec<V>,
    input_sets: Option<V>,
    parent: FromParent,
}

/// A [`Value`] that does not borrow its file.
#[derive(Clone, Copy)]
struct StoredValue {
    file: FileId,
    node: NodeId,
    is_supplied: bool,
}

impl<V> Handover<V> {
    fn map<W>(self, convert: impl Fn(V) -> W) -> Handover<W> {
        let inputs = self.inputs.into_iter().map(&convert).collect();
        let input_sets = self.input_sets.map(convert);
        Handover { stage: self.stage, inputs, input_sets, parent: self.parent }
    }
}

impl Project {
    /// One for each stage of `parent` that chains `child`, and each copy that gives other values.
    pub(super) fn chained_starts(&self, parent: EntityId, child: EntityId) -> Vec<Start<'_>> {
        let restore = |StoredValue { file, node, is_supplied }| {
            let mut value = Value::new(file, self.document(file).tree().node(node));
            value.is_supplied = is_supplied;
            value
        };
        let all = &self.chains.0;
        let kept =
            all.lock().unwrap_or_else(PoisonError::into_inner).entry(parent).or_default().clone();
        let handovers = kept.get_or_init(|| Run::new(self, parent, None).handovers()).get(&child);
        let start = |it: &Handover<_>| self.chained_start(parent, child, it.clone().map(restore));
        handovers.into_iter().flatten().map(start).collect()
    }

    /// The keys that any parent holds while it waits for this pipeline; `None` for an unknown one.
    pub fn keys_of_parents(&self, id: EntityId) -> impl Iterator<Item = Option<HeldKey>> {
        self.starts_by_parents(id).flat_map(|start| start.parent.keys)
    }

    fn chained_start<'a>(
        &'a self,
        parent: EntityId,
        child: EntityId,
        given: Handover<Value<'a>>,
    ) -> Start<'a> {
        let binding =
            self.chained_binding((parent, given.stage), child, given.inputs, given.input_sets);
        Start { binding: Some(binding), parent: given.parent }
    }
}

impl<'a> Run<'a> {
    /// The pipeline that a stage starts.
    pub fn chained_pipeline(&self, stage: &Unit<'a>) -> Option<EntityId> {
        let chain = stage.chain().filter(|_| stage.is_chain())?;
        self.project.pipeline(chain.pipeline?, chain.scope)
    }

    /// Whether the parent's stage gives this value, so that its expressions are the parent's.
    pub(super) fn is_from_parent(&self, value: Value<'_>) -> bool {
        let chained = self.binding.iter().filter(|binding| binding.parent_stage.is_some());
        chained.into_iter().any(|Binding { source, layers, .. }| {
            value.file == source.file && layers.iter().any(|layer| layer.node.contains(value.node))
        })
    }

    /// The child's run, with the values that the stage gives it.
    pub fn chained_run(&self, stage: &Unit<'a>) -> Option<Run<'a>> {
        self.chained_run_in(stage, &Case::none())
    }

    pub(super) fn chained_run_in(&self, stage: &Unit<'a>, case: &Case) -> Option<Run<'a>> {
        let child = self.chained_pipeline(stage)?;
        let given = self.handover(stage, case);
        Some(self.project.started(child, self.project.chained_start(self.id, child, given)))
    }

    /// The run in which a chaining stage's `inputs` are read, whichever files give them.
    pub fn chained_reading(&self, stage: &Unit<'a>) -> Option<Run<'a>> {
        let (child, layers) = (self.chained_pipeline(stage)?, given_inputs(stage));
        Some(Run::new(self.project, child, Some(Binding::new(self.id, layers))))
    }

    fn handover(&self, stage: &Unit<'a>, case: &Case) -> Handover<Value<'a>> {
        let mut inputs = given_inputs(stage);
        // What the parent's templates hold has no place in the child's run to be reported at.
        inputs.truncate(inputs.iter().take_while(|layer| layer.is_own()).count());
        let is_taken = |(age, lock): (usize, &Lock<'a>)| {
            let queue = &self.units[lock.step];
            let is_skipped = age < MAX_CONDITIONS
                && (self.never_meet(queue, stage) || !self.may_run(queue, &Case::none()));
            (!is_skipped).then(|| self.held_key(lock, case))
        };
        let mut locks = self.locks_at(stage).rev();
        let mut keys: Vec<_> =
            locks.by_ref().take(MAX_LOCKS).enumerate().filter_map(is_taken).collect();
        keys.reverse();
        keys.extend((locks.next().is_some() || self.may_hold_hidden_lock(stage)).then_some(None));
        let values = inputs.iter().flat_map(|it| it.node.descendants().map(|node| it.with(node)));
        let texts = values.filter(|it| !it.node.is_key()).filter_map(|value| {
            value.text().filter(|it| has_expression(it) && !is_input(it))?;
            let resolved = self.resolve_in(value, stage, case);
            resolved.likely()?;
            Some(((value.file, value.node.id()), resolved.text, resolved.certainty))
        });
        let parent = FromParent { keys, texts: texts.collect(), outsider_texts: Vec::new() };
        let input_sets = stage.chain().and_then(|chain| chain.input_sets);
        Handover { stage: stage.id, inputs, input_sets, parent }
    }

    /// For a run that skips all its Queues. An expression in the inputs may tell the child so.
    fn handover_without_locks(
        &self,
        stage: &Unit<'a>,
        runs: &ParentRuns<'_, 'a>,
    ) -> Option<Handover<Value<'a>>> {
        self.locks_at(stage).next()?;
        let inputs = given_inputs(stage);
        let mut texts = inputs.iter().flat_map(|it| it.node.descendants().filter_map(Node::text));
        let can_skip = |run: &Run<'a>| {
            let own = stage.identifier.and_then(|it| run.stage_named(it));
            own.is_some_and(|it| run.can_skip_locks_before(&[it]))
        };
        let is_possible = !texts.any(|it| has_expression(it) && !is_input(it))
            && !self.may_hold_hidden_lock(stage)
            && can_skip(self)
            // The child blames the triggers, so one of them has to.
            && (runs.triggered().is_empty() || runs.triggered().iter().any(can_skip));
        is_possible.then(|| Handover {
            parent: FromParent::default(),
            ..self.handover(stage, &Case::none())
        })
    }

    fn handovers(&self) -> ByChild {
        let store = |Value { file, node, is_supplied, .. }| StoredValue {
            file,
            node: node.id(),
            is_supplied,
        };
        let (mut by_child, parent_runs) = (ByChild::default(), ParentRuns::new(self));
        for (child, stage) in self.stages().filter_map(|it| Some((self.chained_pipeline(it)?, it)))
        {
            let copies = self.cases(stage, |case| {
                let given = self.handover(stage, case);
                self.may_run(stage, case).then_some(given)
            });
            let copies = copies.filter(|it| !it.is_empty() && it.len() <= MAX_STARTS);
            let mut copies = copies.unwrap_or_else(|| vec![self.handover(stage, &Case::none())]);
            copies.extend(self.handover_without_locks(stage, &parent_runs));
            copies.dedup_by(|a, b| a.parent == b.parent);
            let outsider_texts = parent_runs.outsider_texts(stage, &given_inputs(stage));
            copies.iter_mut().for_each(|it| it.parent.outsider_texts.clone_from(&outsider_texts));
            by_child.entry(child).or_default().extend(copies.into_iter().map(|it| it.map(store)));
        }
        by_child
    }
}

fn given_inputs<'a>(stage: &Unit<'a>) -> Vec<Value<'a>> {
    stage.chain().and_then(|chain| chain.inputs.as_ref()).map(|it| it.layers()).unwrap_or_default()
}
