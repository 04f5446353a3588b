//! Names places in messages.

use crate::analysis::Project;
use crate::project::{FileId, Location};
use crate::syntax::LineIndex;

/// Without its folders, which would fill the small box that an editor has for a message.
pub fn file_name(project: &Project, file: FileId) -> &str {
    let name = project.name(file);
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// `file:line`.
pub fn locate(project: &Project, place: &Location) -> String {
    let text = project.document(place.file).text();
    let (line, _) = LineIndex::new(text).position(text, place.range.start);
    format!("{}:{}", file_name(project, place.file), line + 1)
}
