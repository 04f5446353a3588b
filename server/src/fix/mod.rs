//! Applies fixes to files in memory, and decides which are safe. Knows no rule.
//!
//! A `round` applies the fixes of one file that do not touch each other. A `trial` repeats rounds
//! on a copy of the project until they settle. The `meaning` check compares that copy with the
//! original, and `search` finds the fixes that pass it.

mod budget;
mod identity;
mod level;
mod meaning;
mod round;
mod search;
mod trial;

pub use budget::Budget;
pub use level::{Fixes, verified_edits};
pub use trial::Fixer;
