//! Thousands of fixes that each bear on a large part of a file would take minutes to verify.

use crate::model::Document;
use crate::rules::{Fix, MAX_FINDINGS};

/// How much text may be parsed again to verify the fixes of one file one by one.
const MAX_VERIFIED_BYTES: usize = 16 << 20;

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
