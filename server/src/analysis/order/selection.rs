//! Which of some units run before, beside or after a unit, without a pass over the others.

use std::cell::OnceCell;
use std::ops::Range;

use super::Order;
use crate::analysis::Run;
use crate::project::{Unit, UnitKind};

/// So few units are quicker to ask one by one.
const FEW: usize = 8;

/// The units of a run that pass a test, `parallel`s of stages aside. They are looked for when
/// first needed.
pub struct Selection<'r, 'a> {
    run: &'r Run<'a>,
    wanted: Box<dyn Fn(&Unit<'a>) -> bool + 'r>,
    ids: OnceCell<Vec<usize>>,
}

impl<'r, 'a> Selection<'r, 'a> {
    pub fn new(run: &'r Run<'a>, wanted: impl Fn(&Unit<'a>) -> bool + 'r) -> Self {
        Self { run, wanted: Box::new(wanted), ids: OnceCell::new() }
    }

    fn ids(&self) -> &[usize] {
        let wanted = || self.run.units.iter().filter(|unit| (self.wanted)(unit));
        self.ids.get_or_init(|| wanted().map(|unit| unit.id).collect())
    }

    pub fn any_in(&self, scope: &Unit<'_>) -> bool {
        !between(self.ids(), scope.id + 1..scope.end).is_empty()
    }

    /// Those inside `scope` that run in this order to `unit`, as they are written.
    pub fn running(
        &self,
        order: Order,
        unit: &Unit<'_>,
        scope: &Unit<'_>,
    ) -> impl DoubleEndedIterator<Item = &'r Unit<'a>> + use<'_, 'r, 'a> {
        self.run.running(self.ids(), order, unit, scope)
    }

    /// The first that runs after `earlier` and before `later`.
    pub fn first_between(&self, earlier: &Unit<'_>, later: &Unit<'_>) -> Option<&'r Unit<'a>> {
        let (run, root) = (self.run, self.run.root());
        let before = run.spans(Order::Before, later, root);
        let mut likely = before.into_iter().map(|span| between(self.ids(), span));
        likely.find_map(|ids| {
            run.running(ids, Order::After, earlier, root).find(|it| run.is_before(it, later))
        })
    }

    /// Whether one inside `scope` runs before `unit`, or may.
    pub fn any_may_precede(&self, unit: &Unit<'_>, scope: &Unit<'_>) -> bool {
        self.run.maybe_before(self.ids(), unit, scope).next().is_some()
    }
}

/// The part of some sorted ids that lies in a range.
pub fn between(ids: &[usize], range: Range<usize>) -> &[usize] {
    let from_start = &ids[ids.partition_point(|&id| id < range.start)..];
    &from_start[..from_start.partition_point(|&id| id < range.end)]
}

impl<'a> Run<'a> {
    /// Of the units with these sorted ids, those inside `scope` that run in this order to `unit`.
    pub fn running<'r, 's>(
        &'r self,
        ids: &'s [usize],
        order: Order,
        unit: &Unit<'_>,
        scope: &Unit<'_>,
    ) -> impl DoubleEndedIterator<Item = &'r Unit<'a>> + Clone + use<'r, 's, 'a> {
        let unit = &self.units[unit.id];
        self.candidates(ids, order, unit, scope).filter(move |it| self.order(it, unit) == order)
    }

    /// The same for those that run before it, or whose order is not known.
    pub fn maybe_before<'r, 's>(
        &'r self,
        ids: &'s [usize],
        unit: &Unit<'_>,
        scope: &Unit<'_>,
    ) -> impl DoubleEndedIterator<Item = &'r Unit<'a>> + Clone + use<'r, 's, 'a> {
        let unit = &self.units[unit.id];
        self.candidates(ids, Order::Unknown, unit, scope)
            .filter(move |it| matches!(self.order(it, unit), Order::Before | Order::Unknown))
    }

    fn candidates<'r, 's>(
        &'r self,
        ids: &'s [usize],
        order: Order,
        unit: &Unit<'_>,
        scope: &Unit<'_>,
    ) -> impl DoubleEndedIterator<Item = &'r Unit<'a>> + Clone + use<'r, 's, 'a> {
        let inside = between(ids, scope.id + 1..scope.end);
        let (few, spans) = match inside.len() {
            0..=FEW => (inside, Vec::new()),
            _ => (&[][..], self.spans(order, unit, scope)),
        };
        let many = spans.into_iter().flat_map(move |span| between(inside, span));
        few.iter().chain(many).map(|&id| &self.units[id])
    }

    /// Ranges of ids, in order, outside which no unit in `scope` runs in this order to `unit`. At
    /// each level above it they are its earlier or later siblings, with all inside them.
    /// `Unknown` includes `Before`.
    pub(in crate::analysis) fn spans(
        &self,
        order: Order,
        unit: &Unit<'_>,
        scope: &Unit<'_>,
    ) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        for (child, parent) in self.ancestors(unit).zip(self.ancestors(unit).skip(1)) {
            let (earlier, later) = (parent.id + 1..child.id, child.end..parent.end);
            let graph = self.graph.as_ref().filter(|_| parent.stage.is_none());
            if child.id == scope.id {
                break;
            }
            if let Some(graph) = graph.filter(|it| it.is_plain && child.stage.is_some()) {
                spans.extend(graph.spans(order, child.id));
                break;
            }
            match (order, parent.kind == UnitKind::Parallel) {
                _ if graph.is_some() => spans.extend([earlier, later]),
                (Order::Beside, true) => spans.extend([earlier, later]),
                (Order::Before | Order::Unknown, false) => spans.push(earlier),
                (Order::After, false) => spans.push(later),
                _ => {}
            }
        }
        spans.retain(|span| !span.is_empty());
        spans.sort_unstable_by_key(|span| span.start);
        spans
    }
}
