//! Applies fixes to files in memory, and checks that they do no harm.

mod apply;
mod budget;
mod crowds;
mod round;

pub use apply::{Fixes, fix, fixed_text, verified_edits};
pub use budget::affordable;
