//! Which stages wait for which, in a pipeline that orders them by `dependsOn`.

use std::cell::OnceCell;
use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::Order;
use super::closure::{Closure, runs_of_ones};
use crate::analysis::Run;
use crate::project::{Unit, UnitKind};

/// Each stage has a bit for every other. With more, their order counts as unknown.
const MAX_STAGES: usize = 20_000;

/// Stages are numbered here in the order written.
pub struct StageGraph {
    /// By a stage's unit id.
    numbers: Vec<usize>,
    /// The ids of each stage and of all inside it.
    extents: Vec<Range<usize>>,
    awaited: Closure,
    awaiting: OnceCell<Closure>,
    /// The stages for which it cannot be told what they wait for.
    unknown: FixedBitSet,
    /// Whether the pipeline holds only stages and their `parallel`s, so that `spans` leaves out nothing.
    pub is_plain: bool,
}

impl StageGraph {
    pub fn of(run: &Run<'_>) -> Option<Self> {
        run.stages().find(|stage| stage.depends_on.is_some())?;
        let extents: Vec<_> = run.stages().map(|stage| stage.id..stage.end).collect();
        let mut numbers = vec![0; run.units.len()];
        extents.iter().enumerate().for_each(|(number, stage)| numbers[stage.start] = number);
        let named_by = |stage: &Unit<'_>| {
            stage.depends_on.filter(|_| extents.len() <= MAX_STAGES)?;
            stage.awaited().map(|name| Some(numbers[run.stage_named(name.text()?)?.id])).collect()
        };
        let awaited = Closure::new(run.stages().map(named_by).collect());
        let mut unknown = FixedBitSet::with_capacity(extents.len());
        unknown.extend((0..extents.len()).filter(|&stage| awaited.from(stage).is_none()));
        let mut outside = run.descendants(run.root()).iter().filter(|unit| unit.stage.is_none());
        let is_plain = outside.all(|unit| unit.kind == UnitKind::Parallel && !unit.is_unknown());
        Some(Self { numbers, extents, awaited, awaiting: OnceCell::new(), unknown, is_plain })
    }

    /// Of two stages, by their unit ids.
    pub fn order(&self, first: usize, second: usize) -> Order {
        let (first, second) = (self.numbers[first], self.numbers[second]);
        match (self.awaited.from(first), self.awaited.from(second)) {
            (_, Some(earlier)) if earlier.contains(first) => Order::Before,
            (Some(earlier), _) if earlier.contains(second) => Order::After,
            (Some(_), Some(_)) => Order::Beside,
            _ => Order::Unknown,
        }
    }

    /// How many stages this one waits for.
    pub fn depth(&self, stage: usize) -> Option<usize> {
        Some(self.awaited.from(self.numbers[stage])?.count_ones(..))
    }

    /// Ranges of unit ids outside which no other stage runs in this order to `stage`.
    /// `Unknown` includes `Before`.
    pub fn spans(&self, order: Order, stage: usize) -> Vec<Range<usize>> {
        let (number, count) = (self.numbers[stage], self.extents.len());
        let earlier = self.awaited.from(number).map(FixedBitSet::as_slice);
        let later = || self.awaiting.get_or_init(|| self.awaited.reversed()).from(number);
        let later = matches!(order, Order::After | Order::Beside).then(later).flatten();
        let word = |at: usize| {
            let unknown = self.unknown.as_slice()[at];
            let later = later.map_or(0, |later| later.as_slice()[at]);
            match (order, earlier.map(|earlier| earlier[at])) {
                (Order::After, _) => later,
                (Order::Before, Some(earlier)) => earlier,
                (Order::Beside, Some(earlier)) => !(earlier | later | unknown),
                (Order::Unknown, earlier) => earlier.map_or(!0, |earlier| earlier | unknown),
                _ => 0,
            }
        };
        let runs = runs_of_ones((0..self.unknown.as_slice().len()).map(word), count);
        let around = |run: Range<usize>| {
            [run.start..run.end.min(number), run.start.max(number + 1)..run.end]
        };
        let others = runs.into_iter().flat_map(around).filter(|run| !run.is_empty());
        others.map(|run| self.extents[run.start].start..self.extents[run.end - 1].end).collect()
    }

    /// By unit id, for each stage, the greatest value among the others that wait for it.
    pub fn greatest_after<T: Ord + Copy>(
        &self,
        value_of: impl Fn(&Range<usize>) -> Option<T>,
    ) -> Vec<Option<T>> {
        let known = self.unknown.zeroes();
        let mut sources: Vec<_> =
            known.filter_map(|stage| Some((value_of(&self.extents[stage])?, stage))).collect();
        sources.sort_unstable();
        // In a cycle the first to reach a stage may be that stage itself, so two may pass.
        let mut reached_by = vec![Vec::new(); self.extents.len()];
        let mut greatest = vec![None; self.numbers.len()];
        for (value, source) in sources.into_iter().rev() {
            let mut pending = self.awaited.next(source).to_vec();
            while let Some(stage) = pending.pop() {
                if reached_by[stage].len() < 2 && !reached_by[stage].contains(&source) {
                    reached_by[stage].push(source);
                    pending.extend(self.awaited.next(stage));
                    let own = &mut greatest[self.extents[stage].start];
                    *own = own.or((stage != source).then_some(value));
                }
            }
        }
        greatest
    }
}
