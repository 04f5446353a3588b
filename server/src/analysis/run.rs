//! A run: an expansion, with the indexes that questions about it need.

use std::ops::Deref;

use super::chains::FromParent;
use super::clocks::Sums;
use super::expressions::Names;
use super::locks::{Lock, LockIndex};
use super::order::StageGraph;
use super::{Project, actions};
use crate::model::Entity;
use crate::project::{Binding, EntityId, Expansion};

/// An entity with its templates expanded and one set of inputs applied.
pub struct Run<'a> {
    pub project: &'a Project,
    pub(super) expansion: Expansion<'a>,
    /// Empty unless a parent pipeline starts it.
    pub parent: FromParent,
    /// In the order of their steps.
    pub locks: Vec<Lock<'a>>,
    pub(super) names: Names<'a>,
    pub(super) graph: Option<StageGraph>,
    pub(super) steps: actions::StepIndex,
    pub(super) lock_index: LockIndex,
    pub(super) sums: Sums,
}

impl<'a> Deref for Run<'a> {
    type Target = Expansion<'a>;

    fn deref(&self) -> &Expansion<'a> {
        &self.expansion
    }
}

impl<'a> Run<'a> {
    pub fn new(project: &'a Project, id: EntityId, binding: Option<Binding<'a>>) -> Self {
        let expansion = Expansion::new(project, id, project.entity(id), binding);
        Self::of(project, expansion, FromParent::default())
    }

    /// `entity` stands in for what the project has under `id`, as a text being typed does.
    pub(super) fn of_text(project: &'a Project, id: EntityId, entity: Entity<'a>) -> Self {
        Self::of(project, Expansion::new(project, id, entity, None), FromParent::default())
    }

    pub(super) fn of(project: &'a Project, expansion: Expansion<'a>, parent: FromParent) -> Self {
        let (locks, graph, steps, lock_index, sums) = Default::default();
        let names = Names::of(&expansion);
        let mut run =
            Self { project, expansion, parent, locks, names, graph, steps, lock_index, sums };
        run.graph = StageGraph::of(&run);
        run.classify_steps();
        run.find_locks();
        run
    }
}
