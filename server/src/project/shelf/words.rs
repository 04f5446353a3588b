//! Which texts may have a part in a value, told from their words.
//!
//! A value that a run resolves is a row of pieces, each written in one of the run's files between
//! blanks, quotes, brackets or expressions. So each letter of it comes from a whole word of some
//! file, and that word is a substring of the value. One letter is enough to find the run: the one
//! whose possible words are rarest.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Sketch;
use super::scan::{Beginnings, is_letter};

/// The substrings of a longer word are too many to list; its neighbours decide instead.
const MAX_WORD: usize = 128;
/// A template leads on to all its callers, and an input set to its pipeline.
const COST_OF_OTHER_FILES: usize = 16;

/// For each text, whether to take it. Whatever spells one of `values` draws on a text so marked.
pub fn holders(values: &[&str], texts: &[Option<(&str, &Sketch)>]) -> Vec<bool> {
    if values.is_empty() {
        return vec![false; texts.len()];
    }
    let mut pieces: FxHashMap<&[u8], usize> = FxHashMap::default();
    for word in values.iter().flat_map(|value| usable_words(value)) {
        for range in substrings(word) {
            let next = pieces.len();
            pieces.entry(&word[range]).or_insert(next);
        }
    }
    let beginnings = Beginnings::of_substrings(values.iter().flat_map(|value| usable_words(value)));
    let pieces_in = |text: &Option<(&str, &Sketch)>| {
        let mut found = Vec::new();
        if let Some((text, _)) = text {
            beginnings.for_each_word(text.as_bytes(), |word| found.extend(pieces.get(word)));
        }
        found.sort_unstable();
        found.dedup();
        found
    };
    let found: Vec<Vec<usize>> = texts.par_iter().map(pieces_in).collect();

    let mut costs = vec![0; pieces.len()];
    for (text, found) in texts.iter().zip(&found) {
        let is_pipeline = text.is_some_and(|(_, sketch)| sketch.is_one_pipeline);
        let cost = if is_pipeline { 1 } else { COST_OF_OTHER_FILES };
        found.iter().for_each(|&piece| costs[piece] += cost);
    }
    let mut telling = vec![false; pieces.len()];
    for value in values {
        let rarest = usable_words(value).map(|word| rarest_letter(word, |it| costs[pieces[it]]));
        let Some((_, word, letter)) = rarest.min() else {
            return texts.iter().map(Option::is_some).collect();
        };
        for range in substrings(word).filter(|range| range.contains(&letter)) {
            telling[pieces[&word[range]]] = true;
        }
    }
    let holds = |(text, found): (&Option<(&str, &Sketch)>, Vec<usize>)| {
        let is_coded = text.is_some_and(|(_, it)| it.has_coded_letters);
        is_coded || found.into_iter().any(|piece| telling[piece])
    };
    texts.iter().zip(found).map(holds).collect()
}

/// The cost, the word and the position of the letter whose pieces cost least.
fn rarest_letter(word: &[u8], cost_of: impl Fn(&[u8]) -> usize) -> (usize, &[u8], usize) {
    let mut costs = vec![0; word.len()];
    for range in substrings(word) {
        let cost = cost_of(&word[range.clone()]);
        if cost > 0 {
            costs[range].iter_mut().for_each(|sum| *sum += cost);
        }
    }
    let (cost, letter) = costs.into_iter().zip(0..).min().unwrap_or_default();
    (cost, word, letter)
}

fn substrings(word: &[u8]) -> impl Iterator<Item = Range<usize>> + use<> {
    (1..=word.len()).flat_map(|end| (0..end).map(move |start| start..end))
}

fn usable_words(value: &str) -> impl Iterator<Item = &[u8]> {
    let words = value.as_bytes().split(|&byte| !is_letter(byte));
    words.filter(|word| (1..=MAX_WORD).contains(&word.len()))
}
