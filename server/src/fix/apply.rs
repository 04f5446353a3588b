//! Fixing text in memory until nothing changes. `--fix`, `--diff` and the editor all use this.

use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::round::round;
use crate::analysis::Project;
use crate::model::Document;
use crate::project::FileId;
use crate::rules::{Finding, Fix};
use crate::syntax::TextEdit;

/// Only fixes that never settle and never repeat themselves get this far.
const MAX_ROUNDS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fixes {
    Safe,
    /// The safe ones, and the first choice of the others.
    Unsafe,
}

/// A file's findings as the user would see them.
pub type Check<'a> = dyn Fn(&Project, FileId) -> Vec<Finding> + Sync + 'a;

/// A file whose text in the project now differs from `original`.
pub struct Fixed {
    pub file: FileId,
    pub original: Document,
    pub applied: usize,
}

impl Fixed {
    /// Puts the original back. The project then needs a refresh.
    pub fn undo(self, project: &mut Project) {
        replace(project, self.file, self.original);
    }
}

impl Fixes {
    /// The lowest level that takes a fix without asking.
    pub fn needed_for(fix: &Fix) -> Option<Fixes> {
        (!fix.manual).then_some(if fix.safe { Fixes::Safe } else { Fixes::Unsafe })
    }

    /// The fixes of a finding that this level takes, safe ones first.
    pub fn in_order(self, finding: &Finding) -> impl Iterator<Item = &Fix> {
        let levels = [Fixes::Safe, Fixes::Unsafe].into_iter().filter(move |&level| level <= self);
        levels.flat_map(|level| {
            finding.fixes.iter().filter(move |fix| Fixes::needed_for(fix) == Some(level))
        })
    }

    /// The first of them that can be verified.
    pub fn choose<'f>(
        self,
        finding: &'f Finding,
        document: &Document,
    ) -> Option<(&'f Fix, Vec<TextEdit>)> {
        self.in_order(finding).find_map(|fix| Some((fix, verified_edits(fix, document)?)))
    }
}

/// A fix's edits, unless verifying them fails in any way.
pub fn verified_edits(fix: &Fix, document: &Document) -> Option<Vec<TextEdit>> {
    let edits = catch_unwind(AssertUnwindSafe(|| fix.edits(document))).ok().flatten();
    edits.filter(|edits| !edits.is_empty())
}

/// Fixes `files`, and leaves the project refreshed.
///
/// After each round the project is checked again, so fixes see the results of earlier ones, in
/// other files too.
pub fn fix(project: &mut Project, files: &[FileId], fixes: Fixes, check: &Check) -> Vec<Fixed> {
    let mut histories: FxHashMap<FileId, History> = FxHashMap::default();
    let mut pending = files.to_vec();
    for _ in 0..MAX_ROUNDS {
        let rounds: Vec<_> = (pending.par_iter())
            .filter_map(|&file| {
                Some((file, round(project.document(file), &check(project, file), fixes)?))
            })
            .collect();
        if rounds.is_empty() {
            break;
        }
        let mut stale = FxHashSet::default();
        for (file, (document, applied)) in rounds {
            let history = histories.entry(file);
            history.or_insert_with(|| History::new(project.document(file))).add(&document, applied);
            replace(project, file, document);
            stale.insert(file);
        }
        let affected = project.refresh();
        stale.extend(project.affected_files(&affected));
        stale.retain(|file| histories.get(file).is_none_or(|history| !history.repeats));
        pending = files.iter().copied().filter(|file| stale.contains(file)).collect();
    }
    let changed = files.iter().filter_map(|&file| {
        let History { original, applied, .. } = histories.remove(&file)?;
        (original.text() != project.document(file).text()).then_some(Fixed {
            file,
            original,
            applied,
        })
    });
    changed.collect()
}

/// One file's text after all its safe fixes, if it has any. The project ends as it began.
pub fn fixed_text(
    project: &mut Project,
    name: &str,
    file: FileId,
    check: &Check,
) -> Option<String> {
    let Fixed { original, .. } = fix(project, &[file], Fixes::Safe, check).pop()?;
    let fixed = project.document(file).text().to_owned();
    project.insert(name, original);
    project.refresh();
    Some(fixed)
}

fn replace(project: &mut Project, file: FileId, document: Document) {
    let name = project.name(file).to_owned();
    project.insert(&name, document);
}

struct History {
    original: Document,
    seen: FxHashSet<u64>,
    applied: usize,
    /// Fixes undo each other. Stopping at the text that came back makes a second run a no-op.
    repeats: bool,
}

impl History {
    fn new(document: &Document) -> History {
        let seen = FxHashSet::from_iter([FxBuildHasher.hash_one(document.text())]);
        History { original: document.clone(), seen, applied: 0, repeats: false }
    }

    fn add(&mut self, document: &Document, applied: usize) {
        self.repeats = !self.seen.insert(FxBuildHasher.hash_one(document.text()));
        self.applied += applied;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_comes_back_is_noticed() {
        let [a, b] = ["a: 1", "a: 2"].map(|text| Document::new(text.into()));
        let mut history = History::new(&a);
        history.add(&b, 1);
        assert!(!history.repeats);
        history.add(&a, 1);
        assert!(history.repeats);
    }
}
