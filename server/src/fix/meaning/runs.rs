//! Compares every run that an edited file takes part in with what it was.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Verdict;
use super::pairing::{RunPair, Trees};
use crate::analysis::{Project, Run};
use crate::project::{EntityId, FileId};

pub(super) fn compare(old: &Project, new: &Project, trees: &Trees<'_>, id: EntityId) -> Verdict {
    let mut verdict = Verdict::default();
    let mut new_runs = new.entities_in(id.file).any(|(own, _)| own == id).then(|| new.runs_of(id));
    let source = |run: &Run<'_>| run.binding.as_ref().map(|binding| binding.source);
    // Both come in the same order, and a fix may add one.
    for before in old.runs_of(id) {
        let after = new_runs.iter_mut().flatten().find(|it| source(it) == source(&before));
        let compared = after.and_then(|after| {
            catch_unwind(AssertUnwindSafe(|| compare_run(&before, &after, trees))).ok()
        });
        let failed = || Verdict { suspects: files_of(&before).collect(), ..Verdict::default() };
        verdict = verdict.and(compared.unwrap_or_else(failed));
    }
    verdict
}

fn compare_run<'a>(old: &Run<'a>, new: &Run<'a>, trees: &Trees<'_>) -> Verdict {
    let pair = RunPair::new(old, new, trees);
    let mut verdict = Verdict { cost: old.entity.root.range().len(), ..Verdict::default() };
    let changed = [pair.changed_steps(), pair.changed_reads()].concat();
    if !changed.is_empty() {
        let moved = changed.into_iter().filter(|&id| pair.is_moved[id]);
        let items = moved.filter_map(|id| pair.old_unit(&new.units[id])?.item);
        verdict.misplaced.extend(items.map(|item| (item.file, item.node.id())));
        verdict.suspects.extend(files_of(old));
    } else if let Some(((_, old), (_, new))) = old.by_version().zip(new.by_version()) {
        // The edited file may be any version of a template.
        let each = old.zip(new).map(|(old, new)| compare_run(&old, &new, trees));
        verdict = each.fold(verdict, Verdict::and);
    }
    verdict
}

fn files_of<'r>(run: &'r Run<'_>) -> impl Iterator<Item = FileId> + 'r {
    let layers = run.units.iter().flat_map(|unit| unit.body.layers()).map(|layer| layer.file);
    layers.chain([run.id.file]).chain(run.binding.as_ref().map(|binding| binding.source.file))
}
