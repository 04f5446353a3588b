//! Near misses, for "did you mean".

/// The candidates that are closest to a misspelt word, all equally close; none if none is near.
/// A difference in case alone is closest. Longer words may be further off.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let allowed = match word.len() {
        0..=2 => 0,
        3..=8 => 1,
        _ => 2,
    };
    let own = letters(word);
    let may_be_near = |candidate: &&str| {
        candidate.len().abs_diff(word.len()) <= allowed
            && (own ^ letters(candidate)).count_ones() as usize <= 2 * allowed
    };
    let mut best = Vec::new();
    let mut best_distance = allowed;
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

/// The set of a word's ASCII letters. One edit changes two of its members at most.
fn letters(word: &str) -> u32 {
    word.bytes().filter(u8::is_ascii_alphabetic).fold(0, |set, letter| set | 1 << (letter & 31))
}
