//! Fixing text in memory until nothing changes. `--fix`, `--diff` and the editor all use this.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::affordable;
use super::crowds::crowds;
use crate::model::Document;
use crate::project::{FileId, Project};
use crate::rules::{Finding, Fix};
use crate::syntax::{self, TextEdit, Tree};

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

/// Verified edits, and how many findings they mend.
struct Remedy {
    edits: Vec<TextEdit>,
    mends: usize,
}

/// The document after every fix that does not touch an earlier one, and how many those are.
fn round(document: &Document, findings: &[Finding], fixes: Fixes) -> Option<(Document, usize)> {
    let crowds = crowds(document, findings, fixes);
    let in_crowd: FxHashSet<_> = crowds.iter().flat_map(|it| &it.findings).collect();
    let single = findings.iter().enumerate().filter(|(index, _)| !in_crowd.contains(index));
    let mut single: Vec<_> = single.map(|(_, finding)| finding).collect();
    single.truncate(affordable(document, single.iter().map(|it| fixes.in_order(it).next())));
    let chosen: Vec<_> =
        single.into_par_iter().filter_map(|it| fixes.choose(it, document)).collect();
    // One new step may answer several findings of its stage; the next round tells.
    let mut additions = FxHashSet::default();
    let is_first = |(fix, _): &(&Fix, _)| {
        fix.adds_to(document).is_none_or(|stage| additions.insert((stage, fix.title.clone())))
    };
    let singles = chosen.into_iter().filter(is_first).map(|(_, edits)| Remedy { edits, mends: 1 });
    let crowds = crowds.into_iter().map(|it| Remedy { edits: it.edits, mends: it.mends });
    let candidates: Vec<_> = crowds.chain(singles).collect();
    apply_together(document, &compatible(&candidates))
}

/// Each fix was verified alone. Where together they do harm, fewer are tried.
fn apply_together(document: &Document, mut chosen: &[&Remedy]) -> Option<(Document, usize)> {
    while !chosen.is_empty() {
        let mut edits: Vec<_> = chosen.iter().flat_map(|it| it.edits.iter().cloned()).collect();
        edits.sort_by_key(|edit| edit.range.start);
        let edited = document.edited(syntax::apply(document.text(), &edits));
        if chosen.len() == 1 || is_as_sound(edited.tree(), document.tree()) {
            return Some((edited, chosen.iter().map(|it| it.mends).sum()));
        }
        chosen = &chosen[..chosen.len() / 2];
    }
    None
}

/// Edits that merely touch are in conflict too: their order would matter.
fn compatible(candidates: &[Remedy]) -> Vec<&Remedy> {
    let mut end_by_start: BTreeMap<usize, usize> = BTreeMap::new();
    let mut chosen = Vec::new();
    for remedy @ Remedy { edits, .. } in candidates {
        let is_free = |edit: &TextEdit| {
            let before = end_by_start.range(..=edit.range.end).next_back();
            before.is_none_or(|(_, &end)| end < edit.range.start)
        };
        if edits.iter().all(is_free) {
            end_by_start.extend(edits.iter().map(|edit| (edit.range.start, edit.range.end)));
            chosen.push(remedy);
        }
    }
    chosen
}

fn is_as_sound(after: &Tree, before: &Tree) -> bool {
    after.refusal().is_none()
        && after.errors().len() <= before.errors().len()
        && after.gaps().len() <= before.gaps().len()
        && after.comments().len() == before.comments().len()
        && repeated_keys(after) <= repeated_keys(before)
}

fn repeated_keys(tree: &Tree) -> usize {
    let mut seen = FxHashSet::default();
    let keys = tree.nodes().filter(|node| node.is_key());
    keys.filter(|key| !seen.insert((key.parent().map(|parent| parent.id()), key.text()))).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(range: std::ops::Range<usize>, text: &str) -> Remedy {
        Remedy { edits: vec![TextEdit { range, text: text.into() }], mends: 1 }
    }

    #[test]
    fn edits_that_overlap_or_touch_wait_for_the_next_round() {
        let candidates =
            [edit(4..8, "a"), edit(6..6, "b"), edit(8..9, "c"), edit(0..20, "d"), edit(9..9, "e")];
        let chosen: Vec<_> = compatible(&candidates).iter().map(|it| &*it.edits[0].text).collect();
        assert_eq!(chosen, ["a", "e"]);
    }

    #[test]
    fn fixes_that_do_harm_together_are_not_applied_together() {
        let document = Document::new("pipeline:\n  nam: a\n  nme: b\n".into());
        let (first, second) = (edit(12..15, "name"), edit(21..24, "name"));
        let (edited, applied) = apply_together(&document, &[&first, &second]).unwrap();
        assert_eq!((edited.text(), applied), ("pipeline:\n  name: a\n  nme: b\n", 1));
    }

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
