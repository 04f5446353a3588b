//! Many fixes in one script or mapping, verified at once rather than by a parse for each.

use std::collections::BTreeMap;

use super::{Fixes, verified_edits};
use crate::model::Document;
use crate::rules::{Finding, Fix};
use crate::syntax::TextEdit;

const SMALLEST_CROWD: usize = 32;

/// The edits that mend these findings, which are given by their positions.
pub(super) struct Crowd {
    pub findings: Vec<usize>,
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
        let edits = verified_edits(&Fix::together(members.iter().map(|(_, fix)| *fix))?, document)?;
        Some(Crowd { findings: members.into_iter().map(|(index, _)| index).collect(), edits })
    };
    by_place.into_values().filter(|it| it.len() >= SMALLEST_CROWD).filter_map(verified).collect()
}
