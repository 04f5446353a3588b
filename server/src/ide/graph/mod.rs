//! A picture of a run.

use crate::project::{FileId, Project};
use crate::rules::Finding;

/// The file's runs as a self-contained SVG; `None` when it has no run.
pub fn svg(_project: &Project, _file: FileId, _findings: &[Finding]) -> Option<String> {
    None
}
