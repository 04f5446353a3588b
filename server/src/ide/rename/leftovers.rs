//! Finds the files that a rename may not edit, and that go on using the old name.

use itertools::Itertools;

use super::{prepare_rename, rename, warning};
use crate::analysis::Project;
use crate::ide::navigation::has_word;
use crate::model::Document;
use crate::project::FileId;
use crate::syntax::{Node, Tree};

/// A file that is no part of the project.
pub struct Outsider<'a> {
    /// As the project would name it.
    pub name: String,
    /// Its short name and why it is not edited, for the user.
    pub description: String,
    pub document: &'a Document,
}

/// A message that names them: the project's own that are `read_only`, the outsiders that the same
/// rename edits once they join the project, and the `settings`, by name and text, that hold the name.
pub fn leftovers(
    project: &Project,
    (file, offset): (FileId, usize),
    new: &str,
    read_only: Vec<String>,
    outsiders: &[Outsider<'_>],
    settings: &[(String, String)],
) -> Option<String> {
    let old = prepare_rename(project, file, offset).ok().filter(|it| it.name != new)?.name;
    let mut left: Vec<_> =
        outsiders.iter().filter(|it| has_word(it.document.text(), &old)).collect();
    if !left.is_empty() {
        let mut whole = project.clone();
        for outsider in outsiders {
            whole.insert(&outsider.name, outsider.document.clone());
        }
        whole.refresh();
        // Where that rename is refused, each file with the word may be the reason.
        if let Ok(renaming) = rename(&whole, file, offset, new) {
            left.retain(|it| renaming.edits.iter().any(|(file, _)| whole.name(*file) == it.name));
        }
    }
    let mut left =
        left.iter().map(|it| it.description.clone()).chain(read_only).sorted().collect_vec();
    // A baseline has it in a path, such as `pipeline org/project/NAME`.
    let holds_name = |text: &str| {
        let tree = Tree::parse(text.to_owned());
        let mut parts =
            tree.nodes().filter_map(Node::text).flat_map(|it| it.split([' ', '/', '@']));
        parts.any(|part| part == old)
    };
    let settings = settings.iter().filter(|(_, text)| has_word(text, &old) && holds_name(text));
    left.extend(settings.map(|(name, _)| name.clone()));
    let verb = if left.len() == 1 { "has" } else { "have" };
    let list = (!left.is_empty()).then(|| warning::list(left.into_iter()))?;
    Some(format!("{list} still {verb} the old name `{old}`."))
}
