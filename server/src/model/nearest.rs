//! Near misses, for "did you mean".

/// No name is this long, and comparing two words takes the product of their lengths.
const LONGEST_WORD: usize = 256;

/// The candidates that are closest to a misspelt word, all equally close; none if none is near.
/// A difference in case alone is closest. Longer words may be further off.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let (allowed, own) = (allowed_edits(word.len()), letters(word));
    // Most are ruled out without a comparison: one edit changes two members of the set at most.
    let may_be_near = |other: &&str| {
        word.len() <= LONGEST_WORD
            && other.len().abs_diff(word.len()) <= allowed
            && (own ^ letters(other)).count_ones() as usize <= 2 * allowed
    };
    let (mut best, mut best_distance) = (Vec::new(), allowed);
    for candidate in candidates.into_iter().filter(may_be_near) {
        let distance = strsim::osa_distance(&word.to_lowercase(), &candidate.to_lowercase());
        if distance < best_distance {
            best.clear();
            best_distance = distance;
        }
        if distance == best_distance && candidate != word && !best.contains(&candidate) {
            best.push(candidate);
        }
    }
    best
}

/// Bounds the search for near misses among a file's own names, of which there may be thousands,
/// each misspelt.
#[derive(Debug, Default)]
pub struct Comparisons(std::cell::Cell<usize>);

impl Comparisons {
    const LIMIT: usize = 200_000;

    /// What [`nearest`] gives; nothing once so many names have been compared.
    pub fn nearest<'a>(&self, word: &str, names: impl FnOnce() -> Vec<&'a str>) -> Vec<&'a str> {
        let names = if self.0.get() < Self::LIMIT { names() } else { Vec::new() };
        self.0.set(self.0.get() + names.len());
        nearest(word, names)
    }
}

/// `step2` beside `step1` is more likely another name than a typo.
pub fn is_sibling(name: &str, other: &str) -> bool {
    let is_letter = |c: &char| !c.is_ascii_digit();
    name.chars().filter(is_letter).eq(other.chars().filter(is_letter))
}

fn allowed_edits(length: usize) -> usize {
    match length {
        0..=2 => 0,
        3..=8 => 1,
        _ => 2,
    }
}

/// The set of a word's ASCII letters, whatever their case.
fn letters(word: &str) -> u32 {
    let letters = word.bytes().take(2 * LONGEST_WORD).filter(u8::is_ascii_alphabetic);
    letters.fold(0, |set, it| set | 1 << (it & 31))
}
