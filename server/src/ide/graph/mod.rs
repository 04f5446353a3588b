//! Runs for people to look at: a picture of one file's, and a survey of every workspace's.

mod bands;
mod builder;
mod describe;
mod exclusion;
mod label;
mod mermaid;
mod picture;
mod survey;
mod svg;
mod text;
mod visit;

pub use exclusion::{Answer, Exclusion};
pub(super) use label::label;
pub use picture::{Picture, Positions};
pub use survey::{Survey, Workspace};
pub use text::Tone;
pub use visit::{Access, Effect, Origin, StageLock, Unresolved, Visit};

use crate::analysis::Project;
use crate::project::FileId;
use crate::rules::Finding;

/// The file's runs as a self-contained SVG; `None` when it has no run.
pub fn svg(project: &Project, file: FileId, findings: &[Finding]) -> Option<String> {
    Picture::of(project, file, findings).map(|picture| picture.svg())
}
