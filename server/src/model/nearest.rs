//! Near misses, for "did you mean".

/// The candidates that are closest to a misspelt word, all equally close; none if none is near.
/// A difference in case alone is closest. Longer words may be further off.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let allowed = match word.len() {
        0..=2 => 0,
        3..=8 => 1,
        _ => 2,
    };
    let lower = word.to_lowercase();
    let mut best = Vec::new();
    let mut best_distance = allowed;
    for candidate in candidates.into_iter().filter(|it| it.len().abs_diff(word.len()) <= allowed) {
        let distance = strsim::osa_distance(&lower, &candidate.to_lowercase());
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
