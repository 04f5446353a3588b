//! Near misses among a file's own names, of which there may be thousands, each misspelt.

use std::cell::{Cell, OnceCell};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::nearest::{LONGEST_WORD, Outline, allowed_edits, closest, nearest};

/// So many names are compared with a word for free.
const FEW: usize = 32;
/// A comparison costs about as much as ruling out so many names by their outlines.
const OUTLINES_PER_COMPARISON: usize = 64;
const MAX_COMPARISONS: usize = 100_000;

/// The work that no index saves: words that are two edits from any name, or one from very many.
#[derive(Debug, Default)]
pub struct Effort(Cell<usize>);

impl Effort {
    fn spend(&self, outlines: usize) -> Option<()> {
        self.0.set(self.0.get() + outlines);
        (self.0.get() <= MAX_COMPARISONS * OUTLINES_PER_COMPARISON).then_some(())
    }
}

#[derive(Debug, Default)]
pub struct Lexicon<'a> {
    names: Vec<&'a str>,
    index: OnceCell<Index>,
}

#[derive(Debug)]
struct Index {
    outlines: Vec<Outline>,
    /// The `shortenings` of each name with its position, sorted.
    shortenings: Vec<(u64, usize)>,
}

impl<'a> Lexicon<'a> {
    pub fn new(names: Vec<&'a str>) -> Self {
        Self { names, index: OnceCell::new() }
    }

    /// What [`nearest`] gives, or `None` once that has taken too much effort.
    pub fn nearest(&self, word: &str, effort: &Effort) -> Option<Vec<&'a str>> {
        if self.names.len() <= FEW {
            return Some(nearest(word, self.names.iter().copied()));
        }
        let (index, own) = (self.index.get_or_init(|| Index::of(&self.names)), Outline::of(word));
        let closest_of = |mut positions: Vec<usize>| {
            positions.retain(|&at| own.admits(index.outlines[at]));
            if positions.len() > FEW {
                effort.spend(positions.len() * OUTLINES_PER_COMPARISON)?;
            }
            Some(closest(word, positions.into_iter().map(|at| self.names[at])))
        };
        let (found, edits) = closest_of(index.neighbours(word, effort)?)?;
        if edits <= 1 || allowed_edits(word.len()) <= 1 {
            return Some(found);
        }
        effort.spend(self.names.len())?;
        let all = (0..self.names.len()).filter(|&at| own.admits(index.outlines[at]));
        Some(closest_of(all.collect())?.0)
    }
}

impl Index {
    fn of(names: &[&str]) -> Self {
        let of_name =
            |(at, name): (usize, &&str)| shortenings(name).into_iter().map(move |hash| (hash, at));
        let mut shortenings: Vec<_> = names.iter().enumerate().flat_map(of_name).collect();
        shortenings.sort_unstable();
        Self { outlines: names.iter().map(|name| Outline::of(name)).collect(), shortenings }
    }

    /// In order, the positions of all names within one edit, and of a few others.
    fn neighbours(&self, word: &str, effort: &Effort) -> Option<Vec<usize>> {
        let mut positions = Vec::new();
        for hash in shortenings(word) {
            let rest = &self.shortenings[self.shortenings.partition_point(|it| it.0 < hash)..];
            let alike = &rest[..rest.partition_point(|it| it.0 == hash)];
            if alike.len() > FEW {
                effort.spend(alike.len() * FEW)?;
            }
            positions.extend(alike.iter().map(|it| it.1));
        }
        positions.sort_unstable();
        positions.dedup();
        Some(positions)
    }
}

/// Hashes of a word in lower case, whole and without each character. Words that are one edit apart
/// have one in common.
fn shortenings(word: &str) -> Vec<u64> {
    if word.len() > LONGEST_WORD + allowed_edits(LONGEST_WORD) {
        return Vec::new();
    }
    let (word, mut short) = (word.to_lowercase(), String::new());
    let without = |(at, left_out): (usize, char)| {
        short.clear();
        short.extend([&word[..at], &word[at + left_out.len_utf8()..]]);
        FxBuildHasher.hash_one(&short)
    };
    word.char_indices().map(without).chain([FxBuildHasher.hash_one(&word)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_comparing_every_name_gives() {
        let (mut rng, mut found) = (fastrand::Rng::with_seed(1), 0);
        for prefix in ["", "name_"] {
            let mut word = || {
                let letters = (0..rng.usize(1..8)).map(|_| rng.choice(['a', 'b', 'A', 'é', '1']));
                prefix.chars().chain(letters.flatten()).collect::<String>()
            };
            let names: Vec<_> = (0..100).map(|_| word()).collect();
            let lexicon = Lexicon::new(names.iter().map(String::as_str).collect());
            for word in (0..300).map(|_| word()) {
                let expected = nearest(&word, names.iter().map(String::as_str));
                found += expected.len();
                assert_eq!(lexicon.nearest(&word, &Effort::default()), Some(expected), "{word}");
            }
        }
        assert!(found > 300);
    }

    #[test]
    fn one_edit_is_found_after_the_effort_is_spent() {
        let names: Vec<_> = (0..1000).map(|number| format!("variable_{number}")).collect();
        let lexicon = Lexicon::new(names.iter().map(String::as_str).collect());
        let spent = Effort(Cell::new(MAX_COMPARISONS * OUTLINES_PER_COMPARISON));
        assert_eq!(lexicon.nearest("varaible_123", &spent), Some(vec!["variable_123"]));
        assert_eq!(lexicon.nearest("varabl_123", &spent), None);
    }

    #[test]
    fn endless_words_are_not_compared() {
        let name = "a".repeat(LONGEST_WORD + 1);
        assert_eq!(nearest(&name[1..], [&*name]), [&name]);
        assert!(nearest(&name, [&name[1..]]).is_empty());
    }
}
