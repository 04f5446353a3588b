//! Near misses among the catalogue's words, and the fixes that correct them.

use std::ops::Range;

use crate::edit::Op;
use crate::model::nearest;
use crate::rules::typos::Typo;
use crate::rules::{Change, FindingBuilder};
use crate::syntax::Node;

/// The candidates nearest to `word`, likeliest first. Beyond the general near match, it sees
/// through `snake_case` and `kebab-case` and a singular, and lets the shortest words be one letter off.
pub fn nearest<'c>(word: &str, candidates: impl Iterator<Item = &'c str> + Clone) -> Vec<&'c str> {
    let mut near: Vec<_> = candidates.clone().filter(|it| letters(it).eq(letters(word))).collect();
    if near.is_empty() {
        near = nearest::nearest(word, candidates.clone());
    }
    if let Some(stem) = word.strip_suffix('y').filter(|_| near.is_empty()) {
        near.extend(candidates.clone().filter(|it| it.strip_suffix("ies") == Some(stem)));
    }
    if near.is_empty() && word.len() <= 2 {
        near.extend(candidates.filter(|it| strsim::osa_distance(word, it) == 1));
    }
    // Of equally near words, prefer the same case, then one that only lost or swapped letters.
    near.sort_by_cached_key(|it| {
        (strsim::osa_distance(word, it), word.chars().any(|c| !it.contains(c)), *it)
    });
    near.dedup();
    near
}

fn letters(word: &str) -> impl Iterator<Item = u8> {
    word.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

impl FindingBuilder<'_> {
    /// Offers each word in place of a whole key or value, safely if it corrects a slip.
    pub fn offer_words(&mut self, node: Node<'_>, words: &[&str], is_likely: bool) -> &mut Self {
        let typo = Typo { node, written: node.text().unwrap_or_default(), is_likely };
        self.typo_fixes(typo, words, |word| Change::here([Op::set(node, word)]))
    }

    /// An unsafe fix that writes `text` in place of a scalar.
    pub fn offer_value(&mut self, scalar: Node<'_>, text: &str) -> &mut Self {
        self.unsafe_fix(format!("Change to `{text}`"), Change::here([Op::set(scalar, text)]))
    }

    /// The same for a part of the scalar's value.
    pub fn offer_part(&mut self, scalar: Node<'_>, part: Range<usize>, text: &str) -> &mut Self {
        let change = Change::here([Op::patch(scalar, part, text)]);
        self.unsafe_fix(format!("Change to `{text}`"), change)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_likeliest_word() {
        let words = ["os", "key", "name", "same", "failureStrategies", "approvalMessage"];
        let near = |word| super::nearest(word, words.into_iter());
        assert_eq!(near("Failure_Strategies"), ["failureStrategies"]);
        assert_eq!(near("so"), ["os"]);
        assert_eq!(near("ky"), ["key"]);
        assert_eq!(near("ame"), ["name", "same"]);
        assert_eq!(near("message"), [""; 0]);
    }
}
