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
    let mut found = Vec::<Secret>::new();
    for prefix in PREFIXES.find_iter(text) {
        let last = found
            .last()
            .map_or(0..0, |it| it.range.start..it.hidden.last().unwrap_or(&it.range).end);
        // A URL's user, which comes before its password, may be a token.
        if !last.contains(&prefix.start())
            && let Some(secret) = SHAPES[prefix.pattern()].read(text, prefix.range())
        {
            if secret.range.start >= last.end {
                found.push(secret);
            } else if secret.range.end <= last.start {
                found.insert(found.len() - 1, secret);
            }
        }
    }
    found
}
