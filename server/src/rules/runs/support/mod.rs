//! What several rules need: questions about gates and clocks, and edits to steps.

pub mod gates;
pub mod leave_group;
mod repoint;
pub mod steps;
pub mod timeouts;
