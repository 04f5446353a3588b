//! Makes identifiers for what completion writes.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::model::catalogue::Scalar;
use crate::rules::is_reserved;

/// The stem itself if it will do, or else with a number.
pub fn free_identifier(stem: &str, taken: &FxHashSet<&str>) -> String {
    let numbered = (2..taken.len() + 3).map(|number| format!("{stem}_{number}"));
    let is_free = |it: &String| !taken.contains(&**it) && !is_reserved(&Scalar::Identifier, it);
    [stem.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}

/// `IACMApproval` becomes `iacm_approval`, and `Wait a bit` becomes `wait_a_bit`.
pub fn snake_case(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &c) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(char::is_ascii_lowercase);
        if c.is_ascii_uppercase() && at > 0 && (is_lower(at - 1) || is_lower(at + 1)) {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    let joined = spaced.split_whitespace().join("_");
    if joined.starts_with(char::is_alphabetic) { joined } else { format!("_{joined}") }
}
