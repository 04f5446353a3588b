//! The edits that correct a configuration: a misspelt word, or an ignore that is not needed.

use super::ConfigError;
use crate::edit::{self, Op};
use crate::syntax::{Kind, Node, TextEdit, Tree};

pub struct ConfigFix {
    pub title: String,
    pub edits: Vec<TextEdit>,
}

impl ConfigFix {
    /// Writes the word that an error in `text` suggests.
    pub fn of_error(text: &str, error: &ConfigError) -> Option<Self> {
        let (word, tree) = (error.suggestion.as_deref()?, Tree::parse(text.to_owned()));
        let node = tree.node_at(error.range.start).filter(|node| node.range() == error.range)?;
        if node.is_key() && node.parent()?.get(word).is_some() {
            return None;
        }
        // Not `Op::set`, which would put `off` in quotes.
        let edits = edit::text_edits(&tree, &[Op::patch(node, 0..node.text()?.len(), word)])?;
        Some(Self { title: format!("Change to `{word}`"), edits })
    }

    /// Removes the rule at `offset` from its `ignore` entry, and whatever that leaves empty.
    pub fn of_unused_ignore(text: &str, offset: usize) -> Option<Self> {
        let tree = Tree::parse(text.to_owned());
        let name = tree.node_at(offset)?;
        let is_one_of_several = |node: &Node<'_>| {
            node.parent().is_some_and(|it| it.kind() == Kind::Sequence && it.items().count() > 1)
        };
        let section =
            name.ancestors().find(|it| it.parent().is_some_and(|it| it.parent().is_none()))?;
        let unused = name.ancestors().find(is_one_of_several).unwrap_or(section);
        let title = format!("Remove the unused ignore of `{}`", name.text()?);
        let edits = match unused == section && section.parent()?.entries().count() == 1 {
            // A mapping cannot lose its last entry and stay one.
            true => vec![TextEdit { range: section.parent()?.range(), text: String::new() }],
            false => edit::text_edits(&tree, &[Op::remove(unused)])?,
        };
        Some(Self { title, edits })
    }
}
