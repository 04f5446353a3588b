//! Compares every run that an edited file takes part in with what it was.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Verdict;
use super::pairing::{RunPair, Trees};
use crate::analysis::{Project, Run};
use crate::project::{EntityId, FileId};

pub(super) fn compare(old: &Project, new: &Project, trees: &Trees<'_>, id: EntityId) -> Verdict {
    let (mut verdict, mut new_runs) = (Verdict::default(), None);
    if new.entities_in(id.file).any(|(own, _)| own == id) {
        new_runs = Some(new.runs_of(id));
    }
    let source = |run: &Run<'_>| run.binding.as_ref().map(|binding| binding.source);
    // Both come in the same order, and a fix may add one.
    for before in old.runs_of(id) {
        let after = new_runs.iter_mut().flatten().find(|it| source(it) == source(&before));
        let is_kept = |after: Run<'_>| {
            let pair = RunPair::new(&before, &after, trees);
            pair.keeps_steps() && pair.keeps_reads()
        };
        verdict.cost += before.entity.root.range().len();
        if !catch_unwind(AssertUnwindSafe(|| after.is_some_and(is_kept))).unwrap_or(false) {
            verdict.suspects.extend(files_of(&before));
        }
    }
    verdict
}

fn files_of<'r>(run: &'r Run<'_>) -> impl Iterator<Item = FileId> + 'r {
    let layers = run.units.iter().flat_map(|unit| unit.body.layers()).map(|layer| layer.file);
    layers.chain([run.id.file]).chain(run.binding.as_ref().map(|binding| binding.source.file))
}
