//! Editor features, as functions of a project and an offset. Knows nothing of the protocol.

pub mod graph;
mod navigation;
mod outline;
mod rename;
mod results;

use std::ops::Range;

pub use navigation::{definition, references};
pub use outline::{outline, workspace_symbols};
pub use rename::{prepare_rename, rename};
pub use results::*;

use crate::project::{FileId, Project};
use crate::rules::Settings;

/// Best first.
pub fn complete(_: &Project, _: FileId, _offset: usize, _: &Settings) -> Vec<Completion> {
    Vec::new()
}

pub fn hover(_: &Project, _: FileId, _offset: usize, _: &Settings) -> Option<Hover> {
    None
}

pub fn inlay_hints(_: &Project, _: FileId, _within: Range<usize>, _: &Settings) -> Vec<InlayHint> {
    Vec::new()
}

pub fn semantic_tokens(_: &Project, _: FileId) -> Vec<Token> {
    Vec::new()
}
