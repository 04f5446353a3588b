//! Lossless edits on the syntax tree, and the text check. Knows nothing of Harness.
//!
//! A change is a list of [`Op`]s. It is turned into text edits, and those are trusted only when
//! the edited text parses to the tree that the operations describe.

mod claims;
mod collection;
mod content;
mod hosted;
mod intended;
mod layout;
mod lower;
mod origins;
mod region;
mod render;
mod scalar;
#[cfg(test)]
mod tests;
mod verify;

use std::ops::Range;

pub use claims::Claims;
pub use content::Content;
pub use layout::Layout;
pub use origins::Origins;
pub use scalar::reads_as_string;
pub use scalar::string as yaml_string;
pub use verify::{is_allowed, keeps_tree};

use crate::syntax::{Node, NodeId, TextEdit, Tree};

/// Positions count a collection's items or entries as they are before any operation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Set {
        scalar: NodeId,
        value: String,
    },
    /// Replaces part of a scalar's value.
    Patch {
        scalar: NodeId,
        part: Range<usize>,
        text: String,
    },
    /// Adds an item to a sequence, or with a key an entry to a mapping.
    Insert {
        collection: NodeId,
        position: usize,
        key: Option<String>,
        content: Content,
    },
    /// Takes out an item, or an entry by its value. Comments that move nowhere stay behind.
    Remove {
        node: NodeId,
    },
    /// Replaces bytes of the file that lie in or around a comment. It goes only with its own kind.
    Comment {
        root: NodeId,
        range: Range<usize>,
        text: String,
    },
}

impl Op {
    /// Gives a scalar, key or value, another text in the same quotes.
    pub fn set(scalar: Node<'_>, value: impl Into<String>) -> Self {
        let value = value.into();
        match scalar.tree().host() {
            Some(_) => Self::patch(scalar, 0..scalar.text().map_or(0, str::len), value),
            None => Self::Set { scalar: scalar.id(), value },
        }
    }

    pub fn patch(scalar: Node<'_>, part: Range<usize>, text: impl Into<String>) -> Self {
        let (scalar, part) = match scalar.tree().host() {
            Some(host) => (host, scalar.local_range(part)),
            None => (scalar.target().id(), part),
        };
        Self::Patch { scalar, part, text: text.into() }
    }

    pub fn insert_item(sequence: Node<'_>, position: usize, content: Content) -> Self {
        Self::Insert { collection: sequence.target().id(), position, key: None, content }
    }

    /// Adds an entry after the one named `after`, or last when there is none such.
    pub fn insert_entry(mapping: Node<'_>, after: &str, key: &str, content: Content) -> Self {
        let found = mapping.entries().position(|(name, _)| name.text() == Some(after));
        let position = found.map_or_else(|| mapping.entries().count(), |index| index + 1);
        Self::insert_entry_at(mapping, position, key, content)
    }

    pub fn insert_entry_at(
        mapping: Node<'_>,
        position: usize,
        key: &str,
        content: Content,
    ) -> Self {
        let key = Some(key.to_owned());
        Self::Insert { collection: mapping.target().id(), position, key, content }
    }

    pub fn edit_comment(tree: &Tree, range: Range<usize>, text: &str) -> Option<Self> {
        Some(Self::Comment { root: tree.documents().next()?.id(), range, text: text.to_owned() })
    }

    pub fn remove(node: Node<'_>) -> Self {
        Self::Remove { node: node.id() }
    }

    /// Puts other items in the place of the one at `position`, below the comments above it.
    pub fn replace_item(
        item: Node<'_>,
        position: usize,
        contents: impl IntoIterator<Item = Content>,
    ) -> Vec<Self> {
        let list = item.parent().unwrap_or(item);
        let is_commented = !list.is_flow()
            && !item.tree().comments().is_empty()
            && Layout::new(item.tree(), item.range().start).has_comments_above(item);
        let position = position + usize::from(is_commented);
        let insertions = contents.into_iter().map(|it| Self::insert_item(list, position, it));
        insertions.chain([Self::remove(item)]).collect()
    }

    /// Moves an entry, named by its value, with its comments.
    pub fn move_entry(value: Node<'_>, mapping: Node<'_>, after: &str) -> [Self; 2] {
        let key = value.key().and_then(Node::text).unwrap_or_default();
        [Self::remove(value), Self::insert_entry(mapping, after, key, Content::moved(value))]
    }

    /// The node that an insertion takes from another place.
    pub fn moved(&self) -> Option<NodeId> {
        match self {
            Self::Insert { content: Content::Moved(node), .. } => Some(*node),
            _ => None,
        }
    }

    /// The node that it names.
    fn node(&self) -> NodeId {
        match *self {
            Self::Set { scalar: id, .. }
            | Self::Patch { scalar: id, .. }
            | Self::Comment { root: id, .. }
            | Self::Insert { collection: id, .. }
            | Self::Remove { node: id } => id,
        }
    }

    /// The node whose own text or children change.
    pub fn subject<'a>(&self, tree: &'a Tree) -> Node<'a> {
        let node = tree.node(self.node());
        if matches!(self, Self::Remove { .. }) { node.parent().unwrap_or(node) } else { node }
    }
}

/// Sorted, verified edits, or `None` when the change cannot be made without harm.
pub fn text_edits(tree: &Tree, ops: &[Op]) -> Option<Vec<TextEdit>> {
    let lower = if tree.is_hosted() { hosted::unverified_edits } else { lower::unverified_edits };
    let edits = is_allowed(tree, ops).then(|| lower(tree, ops))?;
    edits.filter(|edits| verify::gives_intended_tree(tree, ops, edits))
}

/// About how much work `text_edits` is, in bytes of ordinary YAML to parse.
pub fn cost(tree: &Tree, ops: &[Op]) -> usize {
    let whole = || cost_of(tree.text().len(), tree.nodes());
    let region = region::Region::around(tree, ops, &[]);
    region.map_or_else(whole, |region| cost_of(region.range.len(), region.node.descendants()))
}

/// Dense text is slower to parse and to compare.
fn cost_of<'a>(bytes: usize, nodes: impl Iterator<Item = Node<'a>>) -> usize {
    const BYTES_PER_NODE: usize = 16;
    bytes.max(nodes.size_hint().0 * BYTES_PER_NODE)
}
