//! Users' text as a picture shows it: on one line, of bounded length, with nothing hidden in it.

use crate::model::secrets::masked;
use crate::syntax::is_hidden;

/// Above the longest name that Harness accepts, and above any message of ours.
const MAX_CHARACTERS: usize = 400;

pub fn label(text: &str) -> String {
    let mut shown = String::with_capacity(text.len().min(MAX_CHARACTERS));
    for (count, c) in masked(text).chars().enumerate() {
        if count == MAX_CHARACTERS {
            shown.push('…');
            break;
        } else if is_hidden(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
