//! A picture of one file's runs, as text, Mermaid or SVG.

mod bands;
mod builder;
mod describe;
mod label;
mod mermaid;
mod picture;
mod svg;
mod text;

pub(super) use label::label;
pub use picture::{Picture, Positions};
pub use text::Tone;

use crate::analysis::Project;
use crate::project::FileId;
use crate::rules::Finding;

/// The file's runs as a self-contained SVG; `None` when it has no run.
pub fn svg(project: &Project, file: FileId, findings: &[Finding]) -> Option<String> {
    Picture::of(project, file, findings).map(|picture| picture.svg())
}
