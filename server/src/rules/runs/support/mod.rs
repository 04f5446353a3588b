//! What several rules need: edits to steps, keys, timeouts and strategies, and shared wording.

pub mod edits;
pub mod keys;
pub mod leave_group;
mod repoint;
pub mod steps;
pub mod strategies;
pub mod timeouts;
pub mod wording;
