//! Many fixes in one script or mapping, verified at once rather than by a parse for each.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Fixes, verified_edits};
use crate::model::Document;
use crate::rules::{Finding, Fix};
use crate::syntax::TextEdit;

const SMALLEST_CROWD: usize = 32;

pub(super) struct Crowd {
    /// By their positions.
    pub findings: Vec<usize>,
    /// How many of them the edits mend. The rest wait for the next round.
    pub mends: usize,
    pub edits: Vec<TextEdit>,
}

pub(super) fn crowds(document: &Document, findings: &[Finding], fixes: Fixes) -> Vec<Crowd> {
    if findings.len() < SMALLEST_CROWD {
        return Vec::new();
    }
    let mut by_place: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, finding) in findings.iter().enumerate() {
        if let Some(fix) = fixes.in_order(finding).next()
            && let Some(place) = fix.shared_place(document)
        {
            by_place.entry(place).or_default().push((index, fix));
        }
    }
    let verified = |members: Vec<(usize, &Fix)>| {
        // One finding's fix may be another's too.
        let (mut seen, mut distinct) = (FxHashSet::default(), Vec::new());
        for &(_, fix) in &members {
            distinct.extend(fix.ops().iter().all(|op| seen.insert(op)).then_some(fix));
        }
        let edits_of = |count: usize| {
            let all = Fix::together(distinct.iter().copied().take(count))?;
            Some((count, verified_edits(&all, document)?))
        };
        // A block collection cannot lose every member. The last one's fix then takes its key along.
        let (mends, edits) =
            edits_of(distinct.len()).or_else(|| edits_of(distinct.len().saturating_sub(1)))?;
        Some(Crowd {
            findings: members.into_iter().map(|(index, _)| index).collect(),
            mends,
            edits,
        })
    };
    by_place.into_values().filter(|it| it.len() >= SMALLEST_CROWD).filter_map(verified).collect()
}
