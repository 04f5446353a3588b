//! What runs before, beside or after what.

mod closure;
mod selection;
mod stage_graph;
#[cfg(test)]
mod tests;

pub use selection::Selection;
pub(super) use selection::between;
pub(super) use stage_graph::StageGraph;

use super::Run;
use crate::project::{Condition, Unit, UnitKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Before,
    After,
    Beside,
    /// One is the other or lies inside it.
    Nested,
    /// Stages of a `dependsOn` graph that cannot all be read.
    Unknown,
}

impl<'a> Run<'a> {
    /// When `a` runs, relative to `b`.
    pub fn order(&self, a: &Unit<'_>, b: &Unit<'_>) -> Order {
        if a.contains(b) || b.contains(a) {
            return Order::Nested;
        }
        if let (Some(first), Some(second)) = (a.stage, b.stage)
            && first != second
            && let Some(graph) = &self.graph
        {
            return graph.order(first, second);
        }
        match self.common_ancestor(a, b).kind {
            UnitKind::Parallel => Order::Beside,
            _ if a.id < b.id => Order::Before,
            _ => Order::After,
        }
    }

    pub fn is_before(&self, a: &Unit<'_>, b: &Unit<'_>) -> bool {
        self.order(a, b) == Order::Before
    }

    /// Whether `a` is before `b`, and can run on the way to it.
    pub fn precedes(&self, a: &Unit<'_>, b: &Unit<'_>) -> bool {
        may_both_run(a, b) && self.is_before(a, b)
    }

    /// Whether stages run by `dependsOn`, so that their order in the file means nothing.
    pub fn is_graph(&self) -> bool {
        self.graph.is_some()
    }

    /// Each stage after all that it waits for, which with `dependsOn` is not the order written.
    pub fn stages_in_order(&self) -> Vec<&Unit<'a>> {
        let mut stages: Vec<_> = self.stages().collect();
        if let Some(graph) = &self.graph {
            stages.sort_by_cached_key(|stage| graph.depth(stage.id));
        }
        stages
    }

    /// The stages that a stage's `dependsOn` names.
    pub fn awaited_stages(
        &self,
        stage: &Unit<'a>,
    ) -> impl Iterator<Item = &Unit<'a>> + use<'_, 'a> {
        stage.awaited().filter_map(|name| self.stage_named(name.text()?))
    }
}

/// A step that runs only after a failure does not precede one that runs only without.
pub(super) fn may_both_run(earlier: &Unit<'_>, later: &Unit<'_>) -> bool {
    earlier.condition != Condition::OnFailure || later.condition == Condition::OnFailure
}
