//! Thousands of fixes that each bear on a large part of a file would take minutes to verify.

use crate::model::Document;
use crate::rules::{Fix, MAX_FINDINGS};

/// How much text may be parsed again to verify the fixes of one file one by one.
const MAX_VERIFIED_BYTES: usize = 16 << 20;

/// So little that 10,000 of them are quick.
const SMALL_FIX_BYTES: usize = 2 << 10;

/// For one round of fixing, where what is left out is met again in the next.
#[derive(Default)]
pub(super) struct RoundBudget {
    spent: usize,
}

impl RoundBudget {
    /// A round with no fix is the last, so until it has one it goes on for longer.
    pub fn admits(&mut self, fix: &Fix, document: &Document, has_a_fix: bool) -> bool {
        let (cost, spent) = (fix.cost(document), self.spent);
        let budget = MAX_VERIFIED_BYTES * if has_a_fix { 1 } else { 8 };
        let is_admitted = cost <= SMALL_FIX_BYTES || spent <= budget;
        self.spent += if is_admitted { cost } else { 0 };
        is_admitted
    }
}

/// How many findings, given by the fixes to be verified, are within that.
pub fn affordable<'f>(
    document: &Document,
    findings: impl ExactSizeIterator<Item = impl IntoIterator<Item = &'f Fix>>,
) -> usize {
    // A report that is cut short anyway should not keep anyone waiting.
    let budget = MAX_VERIFIED_BYTES / if findings.len() > MAX_FINDINGS { 4 } else { 1 };
    let (mut count, mut spent) = (0, 0);
    for fixes in findings {
        if spent > budget {
            break;
        }
        spent += fixes.into_iter().map(|fix| fix.cost(document)).sum::<usize>();
        count += 1;
    }
    count
}
