//! One round of fixing: as many of a file's fixes as do not touch each other.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::FxHashSet;

use super::Fixes;
use super::budget::RoundBudget;
use super::crowds::crowds;
use crate::model::Document;
use crate::rules::{Finding, Fix};
use crate::syntax::{self, TextEdit, Tree};

/// Verified edits, and how many findings they mend.
struct Remedy {
    edits: Vec<TextEdit>,
    mends: usize,
}

/// The remedies so far, and the text that they claim.
#[derive(Default)]
struct Chosen {
    remedies: Vec<Remedy>,
    end_by_start: BTreeMap<usize, usize>,
}

impl Chosen {
    /// Edits that merely touch are in conflict too: their order would matter.
    fn is_free(&self, range: &Range<usize>) -> bool {
        let before = self.end_by_start.range(..=range.end).next_back();
        before.is_none_or(|(_, &end)| end < range.start)
    }

    fn has_room_for(&self, edits: &[TextEdit]) -> bool {
        edits.iter().all(|edit| self.is_free(&edit.range))
    }

    fn offer(&mut self, edits: Vec<TextEdit>, mends: usize) {
        if self.has_room_for(&edits) {
            self.end_by_start.extend(edits.iter().map(|edit| (edit.range.start, edit.range.end)));
            self.remedies.push(Remedy { edits, mends });
        }
    }
}

/// The document after every fix that does not touch an earlier one, and how many those are.
pub(super) fn round(
    document: &Document,
    findings: &[Finding],
    fixes: Fixes,
) -> Option<(Document, usize)> {
    let (mut chosen, mut in_crowd) = (Chosen::default(), FxHashSet::default());
    for crowd in crowds(document, findings, fixes) {
        in_crowd.extend(crowd.findings);
        chosen.offer(crowd.edits, crowd.mends);
    }
    let single = findings.iter().enumerate().filter(|(index, _)| !in_crowd.contains(index));
    let single = single.filter_map(|(_, it)| Some((it, fixes.in_order(it).next()?)));
    let mut budget = RoundBudget::default();
    // One new step may answer several findings of its stage; the next round tells.
    let mut additions = FxHashSet::default();
    let addition = |fix: &Fix| Some((fix.adds_to(document)?, fix.title.clone()));
    for (finding, first) in single {
        // Verifying is the costly part, so it is spared a fix that has to wait anyway.
        let draft = || catch_unwind(AssertUnwindSafe(|| first.draft(document))).ok().flatten();
        if chosen.is_free(&finding.range)
            && budget.admits(first, document, !chosen.remedies.is_empty())
            && draft().is_none_or(|edits| chosen.has_room_for(&edits))
            && let Some((fix, edits)) = fixes.choose(finding, document)
            && addition(fix).is_none_or(|it| additions.insert(it))
        {
            chosen.offer(edits, 1);
        }
    }
    apply_together(document, &chosen.remedies)
}

/// Each fix was verified alone. Where together they do harm, fewer are tried.
fn apply_together(document: &Document, mut chosen: &[Remedy]) -> Option<(Document, usize)> {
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
        let mut chosen = Chosen::default();
        candidates.into_iter().for_each(|it| chosen.offer(it.edits, 1));
        let chosen: Vec<_> = chosen.remedies.iter().map(|it| &*it.edits[0].text).collect();
        assert_eq!(chosen, ["a", "e"]);
    }

    #[test]
    fn fixes_that_do_harm_together_are_not_applied_together() {
        let document = Document::new("pipeline:\n  nam: a\n  nme: b\n".into());
        let (first, second) = (edit(12..15, "name"), edit(21..24, "name"));
        let (edited, applied) = apply_together(&document, &[first, second]).unwrap();
        assert_eq!((edited.text(), applied), ("pipeline:\n  name: a\n  nme: b\n", 1));
    }
}
