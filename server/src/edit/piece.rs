//! The smallest part of a file that holds a change and reads the same by itself. Verifying that
//! part alone keeps the cost of many fixes in one file linear.

use std::ops::Range;

use super::Op;
use crate::syntax::{Island, Node, Style, TextEdit, Tree, apply};

/// How a broken line is repaired may depend on any other, so such a file is verified whole while
/// that is quick.
const MAX_DAMAGED_BYTES: usize = 64 << 10;

pub(super) struct Piece<'a> {
    pub node: Node<'a>,
    pub range: Range<usize>,
    /// For an item of a block sequence. Any other piece is a flow collection.
    island: Option<Island<'a>>,
}

impl<'a> Piece<'a> {
    pub fn around(tree: &'a Tree, ops: &[Op], edits: &[TextEdit]) -> Option<Self> {
        if !tree.errors().is_empty() && tree.text().len() <= MAX_DAMAGED_BYTES {
            return None;
        }
        let innermost = ops.first()?.subject(tree);
        let holders = innermost.ancestors();
        let holders = holders.filter(|node| ops.iter().all(|op| node.contains(op.subject(tree))));
        let mut pieces = holders.filter_map(Self::of);
        let piece = pieces.find(|piece| edits.iter().all(|edit| piece.covers(&edit.range)))?;
        // Aliases elsewhere depend on the anchors in it, and a key may not grow freely.
        let is_tied = (tree.has_aliases() && piece.node.descendants().any(Node::is_aliased))
            || piece.node.ancestors().any(Node::is_key);
        (!is_tied).then_some(piece)
    }

    fn of(node: Node<'a>) -> Option<Self> {
        if matches!(node.style(), Style::FlowMapping | Style::FlowSequence) {
            return Some(Self { node, range: node.range(), island: None });
        }
        let island = Island::of(node)?;
        Some(Self { node, range: island.lines.clone(), island: Some(island) })
    }

    fn covers(&self, edit: &Range<usize>) -> bool {
        match &self.island {
            Some(island) => island.covers(edit),
            None => self.range.start < edit.start && edit.end < self.range.end,
        }
    }

    /// A sequence of two items: stand-ins for the anchors that the piece refers to, and the edited
    /// piece. `None` where the edits may reach outside it.
    pub fn edited(&self, edits: &[TextEdit]) -> Option<Tree> {
        let source = self.node.tree().text();
        let edits: Vec<_> = edits.iter().map(|edit| edit.counted_from(self.range.start)).collect();
        let text = apply(&source[self.range.clone()], &edits);
        let aliases = self.node.descendants().filter(|node| node.style() == Style::Alias);
        let anchors: String =
            aliases.map(|it| format!("&{} 0,", &source[it.range()][1..])).collect();
        let tree = Tree::parse(match &self.island {
            Some(island) if !island.admits(&text) => return None,
            Some(island) => format!("{}- [{anchors}]\n{text}", " ".repeat(island.column())),
            None => format!("[[{anchors}],{text}]"),
        });
        // How yaml-rust2 reads `[a: b]` depends on the braces earlier in the file.
        let is_doubtful = tree.nodes().any(|node| node.style() == Style::FlowPair);
        (tree.gaps().is_empty() && !is_doubtful).then_some(tree)
    }
}
