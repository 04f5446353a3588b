//! One round of fixing: as many of a file's fixes as do not touch each other, verified together.

use std::ptr;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Budget, Fixes, verified_edits};
use crate::edit::{self, Claims, Op, Origins};
use crate::model::Document;
use crate::rules::{Finding, Fix};
use crate::syntax::{self, TextEdit};

type Choice<'f> = (&'f Finding, &'f Fix);

pub(super) struct Round<'f> {
    pub document: Document,
    pub origins: Origins,
    pub applied: Vec<Choice<'f>>,
}

/// `None` if no fix can be made. What is left out is met again in the next round.
pub(super) fn round<'f>(
    document: &Document,
    findings: &[&'f Finding],
    level: Fixes,
) -> Option<Round<'f>> {
    let mut check = TextCheck { document, budget: Budget::default(), refused: Default::default() };
    loop {
        let chosen = choose(document, findings, level, &check.refused);
        if chosen.is_empty() || check.budget.is_spent() {
            return None;
        }
        if let Some((applied, edits)) = check.passing(&chosen) {
            return Some(Round {
                document: document.edited(syntax::apply(document.text(), &edits)),
                origins: Origins::new(document.tree(), &union(&applied)),
                applied,
            });
        }
    }
}

/// Each finding's first choice, unless it touches what an earlier one does.
fn choose<'f>(
    document: &Document,
    findings: &[&'f Finding],
    level: Fixes,
    refused: &FxHashSet<*const Fix>,
) -> Vec<Choice<'f>> {
    let tree = document.tree();
    let is_open =
        |fix: &&Fix| !refused.contains(&ptr::from_ref(*fix)) && edit::is_allowed(tree, fix.ops());
    let firsts = findings.iter().filter_map(|&it| Some((it, level.choices(it).find(is_open)?)));
    let (mut claims, mut taken) = (Claims::default(), FxHashSet::default());
    // One new step may answer several findings of its stage; the next round tells.
    let mut additions = FxHashSet::default();
    let fits = |&(finding, fix): &Choice<'f>| {
        taken.contains(fix.ops())
            || (tree.node_at(finding.range.start).is_none_or(|mark| !claims.covers(mark))
                && fix.adds_to(document).is_none_or(|stage| additions.insert((stage, &fix.title)))
                && claims.claim(tree, fix.ops(), finding.rule.name)
                && taken.insert(fix.ops()))
    };
    firsts.filter(fits).collect()
}

/// Several findings may have the same fix.
fn union(chosen: &[Choice<'_>]) -> Vec<Op> {
    chosen.iter().map(|(_, fix)| fix.ops()).unique().flatten().cloned().collect()
}

struct TextCheck<'d> {
    document: &'d Document,
    budget: Budget,
    /// The fixes that fail by themselves.
    refused: FxHashSet<*const Fix>,
}

impl TextCheck<'_> {
    /// All the fixes with their edits if they pass together, else those of each half that do.
    fn passing<'f>(&mut self, chosen: &[Choice<'f>]) -> Option<(Vec<Choice<'f>>, Vec<TextEdit>)> {
        if let Some(edits) = self.edits(chosen) {
            return Some((chosen.to_vec(), edits));
        }
        if chosen.len() == 1 || self.budget.is_spent() {
            self.refused.insert(chosen[0].1);
            return None;
        }
        let (first, second) = chosen.split_at(chosen.len() / 2);
        match (self.passing(first), self.passing(second)) {
            (Some(first), Some(second)) => {
                let both = [&first.0[..], &second.0].concat();
                let edits = (both.len() < chosen.len()).then(|| self.edits(&both)).flatten();
                Some(edits.map_or(first, |edits| (both, edits)))
            }
            (first, second) => first.or(second),
        }
    }

    fn edits(&mut self, chosen: &[Choice<'_>]) -> Option<Vec<TextEdit>> {
        if self.budget.is_spent() {
            return None;
        }
        let ops = union(chosen);
        let edits = verified_edits(&ops, self.document);
        // A search that succeeds halves the rest, so failures are all that needs a bound.
        if edits.is_none() {
            self.budget.spend(edit::cost(self.document.tree(), &ops).min(MAX_FAILURE_COST));
        }
        edits
    }
}

/// So that the largest file still gets enough tries to single out one fix of 10,000.
const MAX_FAILURE_COST: usize = 512 << 10;
