//! Editor features, as functions of a project and an offset. Knows nothing of the protocol.

pub mod graph;
mod results;

use std::ops::Range;

pub use results::*;

use crate::project::{FileId, Place, Project};
use crate::rules::Settings;

/// Best first.
pub fn complete(_: &Project, _: FileId, _offset: usize, _: &Settings) -> Vec<Completion> {
    Vec::new()
}

pub fn hover(_: &Project, _: FileId, _offset: usize, _: &Settings) -> Option<Hover> {
    None
}

pub fn definition(_: &Project, _: FileId, _offset: usize) -> Option<Definition> {
    None
}

pub fn references(_: &Project, _: FileId, _offset: usize, _with_definition: bool) -> Vec<Place> {
    Vec::new()
}

pub fn outline(_: &Project, _: FileId) -> Vec<Symbol> {
    Vec::new()
}

pub fn workspace_symbols(_: &Project, _query: &str) -> Vec<WorkspaceSymbol> {
    Vec::new()
}

pub fn prepare_rename(_: &Project, _: FileId, _offset: usize) -> Result<Renamable, String> {
    Err(String::new())
}

pub fn rename(_: &Project, _: FileId, _offset: usize, _name: &str) -> Result<Renaming, String> {
    Err(String::new())
}

pub fn inlay_hints(_: &Project, _: FileId, _within: Range<usize>, _: &Settings) -> Vec<InlayHint> {
    Vec::new()
}

pub fn semantic_tokens(_: &Project, _: FileId) -> Vec<Token> {
    Vec::new()
}
