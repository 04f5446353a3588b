//! Lossless edits on the syntax tree, and the text check. Knows nothing of Harness.
//!
//! A change is a list of [`Op`]s. It is turned into text edits, and those are trusted only when
//! the edited text parses to the tree that the operations describe.

mod collection;
mod content;
mod layout;
mod lower;
mod region;
mod render;
mod scalar;
#[cfg(test)]
mod tests;
mod verify;

use std::ops::Range;

pub use content::Content;
pub use layout::Layout;
pub use lower::unverified_edits;
pub use scalar::reads_as_string;
pub use scalar::string as yaml_string;

use crate::syntax::{Node, NodeId, Style, TextEdit, Tree};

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

    /// The node whose own text or children change.
    pub fn subject<'a>(&self, tree: &'a Tree) -> Node<'a> {
        match *self {
            Self::Set { scalar: id, .. }
            | Self::Patch { scalar: id, .. }
            | Self::Insert { collection: id, .. } => tree.node(id),
            Self::Remove { node } => tree.node(node).parent().unwrap_or(tree.node(node)),
        }
    }
}

/// Sorted, verified edits, or `None` when the change cannot be made without harm.
pub fn text_edits(tree: &Tree, ops: &[Op]) -> Option<Vec<TextEdit>> {
    unverified_edits(tree, ops).filter(|edits| verify::gives_intended_tree(tree, ops, edits))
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

/// The subject of a change to one scalar, or of one that takes out a member and at most puts
/// something else in its place.
pub fn sole_subject<'a>(tree: &'a Tree, ops: &[Op]) -> Option<Node<'a>> {
    if let [op @ (Op::Set { .. } | Op::Patch { .. })] = ops {
        return Some(op.subject(tree));
    }
    let removed = ops.iter().filter_map(|op| match op {
        Op::Remove { node } => Some(tree.node(*node)),
        _ => None,
    });
    let member = removed.min_by_key(|node| node.id())?;
    let replaces = |op: &Op| match op {
        Op::Remove { node } => member.contains(tree.node(*node)),
        Op::Insert { collection, key, content, .. } => {
            let is_same_slot = member.parent().map(Node::id) == Some(*collection)
                && key.as_deref() == member.key().and_then(Node::text);
            let is_from_inside = |id| id != member.id() && member.contains(tree.node(id));
            is_same_slot && !matches!(*content, Content::Moved(id) if !is_from_inside(id))
        }
        _ => false,
    };
    let collection = member.parent().filter(|_| ops.iter().all(replaces))?;
    // In flow style new members go beside those that stay, so with none staying, far from their comments.
    let inserts = ops.iter().any(|op| matches!(op, Op::Insert { .. }));
    let has_comments = || !tree.comments_in(collection.range()).is_empty();
    (!(inserts && collection.is_flow() && has_comments())).then_some(collection)
}

/// About which node `text_edits` has to parse after a change to this one.
pub fn region_root(subject: Node<'_>) -> Node<'_> {
    let is_region = |node: &Node<'_>| {
        node.is_flow() || node.parent().is_none_or(|parent| parent.style() == Style::BlockSequence)
    };
    subject.ancestors().find(is_region).unwrap_or(subject)
}

/// Whether edits that add comments leave every node as it is.
pub fn keeps_tree(tree: &Tree, edits: &[TextEdit]) -> bool {
    verify::keeps_tree(tree, edits)
}
