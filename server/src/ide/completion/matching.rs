//! Finds steps, stages and starters by any of their words.
//!
//! An editor would match the typed word against `filter` in its own way, and sort by how well it
//! fits. So here each match gets the typed word as its filter, which leaves the order to us.

use crate::ide::Completion;

/// Keeps the order among the matches, but for one whose label is the typed word.
pub fn put_matches_first(found: &mut [Completion], text: &str, offset: usize) {
    let typed = |it: &Completion| text.get(it.range.start..offset).unwrap_or_default();
    for completion in found.iter_mut() {
        let typed = typed(completion);
        if !typed.is_empty() && has_word_starting(&completion.filter, typed) {
            completion.filter = typed.to_owned();
        }
    }
    found.sort_by_key(|it| (!it.label.eq_ignore_ascii_case(typed(it)), it.filter != typed(it)));
}

/// In any case. `IACMTerraformPlugin` has three words, and `typed` may run on over several.
fn has_word_starting(text: &str, typed: &str) -> bool {
    let (letters, typed) = (text.as_bytes(), typed.as_bytes());
    let starts_word = |at: usize| {
        let Some(before) = at.checked_sub(1).map(|it| letters[it]) else { return true };
        let goes_on_lower = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        !before.is_ascii_alphanumeric()
            || letters[at].is_ascii_uppercase() && (!before.is_ascii_uppercase() || goes_on_lower)
    };
    let mut windows = letters.windows(typed.len()).enumerate();
    windows.any(|(at, window)| window.eq_ignore_ascii_case(typed) && starts_word(at))
}
