//! Credentials that are written out in a text: finding them by their shape, and masking them.

mod mask;
mod shapes;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

pub use mask::{Mask, masked};
use shapes::SHAPES;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// What to call it in a sentence, as in "a GitHub token".
    pub kind: &'static str,
    /// What shows that it is one: a token, a password, or a key's first line.
    pub range: Range<usize>,
    /// The parts that must not be printed, in order. A prefix such as `ghp_` is not among them.
    pub hidden: Vec<Range<usize>>,
}

/// In the order of the text, and without overlaps.
pub fn find(text: &str) -> Vec<Secret> {
    static PREFIXES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        // The other kinds take longer to build than a usual file takes to search.
        AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .match_kind(MatchKind::LeftmostLongest)
            .build(SHAPES.iter().map(|shape| shape.prefix))
            .expect("the prefixes are few and short")
    });
    let (mut found, mut end) = (Vec::new(), 0);
    for prefix in PREFIXES.find_iter(text) {
        if prefix.start() >= end
            && let Some(secret) = SHAPES[prefix.pattern()].read(text, prefix.range())
        {
            end = secret.hidden.last().map_or(secret.range.end, |part| part.end);
            found.push(secret);
        }
    }
    found
}
