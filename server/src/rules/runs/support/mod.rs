//! What several rules need: questions about gates and clocks, and edits to steps.

pub mod edits;
pub mod gates;
pub mod leave_group;
pub mod plans;
mod repoint;
pub mod steps;
pub mod timeouts;
