//! Which stages wait for which, in a pipeline that orders them by `dependsOn`.

use std::cell::OnceCell;

use fixedbitset::FixedBitSet;

use super::{Order, Run};

/// Stages are numbered here in the order written.
pub(super) struct StageGraph {
    /// By a stage's unit id.
    numbers: Vec<usize>,
    /// The stages that each one names, when all can be told.
    named: Vec<Option<Vec<usize>>>,
    /// The same at any distance.
    awaited: Vec<OnceCell<Option<FixedBitSet>>>,
}

impl StageGraph {
    pub fn of(run: &Run<'_>) -> Option<Self> {
        run.stages().find(|stage| run.depends_on(stage).is_some())?;
        let mut numbers = vec![0; run.units.len()];
        run.stages().enumerate().for_each(|(number, stage)| numbers[stage.id] = number);
        let named_by = |stage| {
            let list = run.depends_on(stage)?.node();
            let names = list.items().chain(list.text().map(|_| list));
            names.map(|name| Some(numbers[run.stage_named(name.text()?)?.id])).collect()
        };
        let named: Vec<_> = run.stages().map(named_by).collect();
        Some(Self { numbers, awaited: vec![OnceCell::new(); named.len()], named })
    }

    /// Of two stages, by their unit ids.
    pub fn order(&self, first: usize, second: usize) -> Order {
        let (first, second) = (self.numbers[first], self.numbers[second]);
        match (self.awaited_by(first), self.awaited_by(second)) {
            (_, Some(earlier)) if earlier.contains(first) => Order::Before,
            (Some(earlier), _) if earlier.contains(second) => Order::After,
            (Some(_), Some(_)) => Order::Beside,
            _ => Order::Unknown,
        }
    }

    /// How many stages this one waits for.
    pub fn depth(&self, stage: usize) -> Option<usize> {
        Some(self.awaited_by(self.numbers[stage])?.count_ones(..))
    }

    fn awaited_by(&self, stage: usize) -> Option<&FixedBitSet> {
        let search = || {
            let (mut found, mut pending) =
                (FixedBitSet::with_capacity(self.named.len()), vec![stage]);
            while let Some(stage) = pending.pop() {
                match self.awaited[stage].get() {
                    Some(known) => found.union_with(known.as_ref()?),
                    None => pending
                        .extend(self.named[stage].as_ref()?.iter().filter(|&&it| !found.put(it))),
                }
            }
            Some(found)
        };
        self.awaited[stage].get_or_init(search).as_ref()
    }
}
