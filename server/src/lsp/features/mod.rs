//! Answers to requests, in the protocol's terms.

pub(super) mod actions;
pub(super) mod annotations;
pub(super) mod completion;
mod configuration;
pub(super) mod custom;
mod edits;
pub(super) mod navigation;
mod plain_text;
pub(super) mod rename;
pub(super) mod symbols;
