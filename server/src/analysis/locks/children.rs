//! Chained pipelines that change one workspace at the same time. No lock of their parent keeps
//! them apart.

use itertools::Itertools;

use super::overlap::run_together;
use super::{MAX_COMPARED, StageUse};
use crate::analysis::{Case, Run};
use crate::project::{Unit, UnitKind};

/// A change that a stage makes itself, or has its child make.
struct Change {
    /// Its `stage` and its case are this run's.
    work: (StageUse, Case),
    /// Whether a child makes it with no lock of its own.
    is_open: bool,
}

impl<'a> Run<'a> {
    /// For each workspace, a child's change under no lock of its own, and a change of this run that
    /// it can meet. The `stage` of both is this run's.
    pub fn overlapping_children(&self) -> Vec<(StageUse, StageUse)> {
        let may_overlap = |stage: &Unit<'a>| {
            self.is_graph()
                || self.ancestors(stage).any(|it| it.kind == UnitKind::Parallel || it.is_looped())
        };
        let chains = self.stages().filter(|it| it.is_chain() && may_overlap(it));
        let of_copies = |stage| self.cases(stage, |case| self.changes_by_child(stage, case));
        let mut changes = chains.filter_map(of_copies).flatten().flatten().collect_vec();
        if !changes.iter().any(|it| it.is_open) {
            return Vec::new();
        }
        let own = self.stage_uses().known.iter().filter(|(it, _)| it.changes());
        changes.extend(own.map(|work| Change { work: work.clone(), is_open: false }));
        changes.sort_by(|a, b| a.work.0.workspace.cmp(&b.work.0.workspace));
        let first_pair = |all: &[Change]| {
            let open = all.iter().filter(|it| it.is_open).take(MAX_COMPARED);
            let mut pairs = open.cartesian_product(all.iter().take(MAX_COMPARED));
            let (a, b) = pairs.find(|(a, b)| run_together(self, &a.work, &b.work) == Some(true))?;
            Some((a.work.0.clone(), b.work.0.clone()))
        };
        let by_workspace = changes.chunk_by(|a, b| a.work.0.workspace == b.work.0.workspace);
        by_workspace.filter_map(first_pair).collect()
    }

    /// Those that the child surely makes.
    fn changes_by_child(&self, stage: &Unit<'a>, case: &Case) -> Option<Vec<Change>> {
        let child = self.chained_run_in(stage, case).filter(|_| self.may_run(stage, case))?;
        let change = |(work, inner): &(StageUse, Case)| {
            let step = child.first_change(&child.units[work.stage])?;
            let is_sure = inner.choices() == 0 && child.conditions_hold(step, inner) == Some(true);
            (work.changes() && !work.uses_defaults && is_sure).then(|| Change {
                is_open: work.locks.is_empty() && !child.may_hold_hidden_lock(step),
                work: (
                    StageUse { stage: stage.id, copy: case.describe(), ..work.clone() },
                    case.settled(),
                ),
            })
        };
        Some(child.stage_uses().known.iter().filter_map(change).collect())
    }
}
