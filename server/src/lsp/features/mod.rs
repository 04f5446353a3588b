//! Answers to requests, in the protocol's terms.

pub(super) mod actions;
pub(super) mod custom;
mod edits;
