//! Finds the smallest part of a file that holds a change and parses the same by itself. Verifying
//! that region alone keeps the cost of many fixes in one file linear.

use std::ops::Range;

use super::Op;
use crate::syntax::{ItemLines, Node, Style, TextEdit, Tree, apply};

/// How a broken line is repaired may depend on any other, so such a file is verified whole while
/// that is quick.
const MAX_DAMAGED_BYTES: usize = 64 << 10;

pub(super) struct Region<'a> {
    pub node: Node<'a>,
    pub range: Range<usize>,
    /// For an item of a block sequence. Any other region is a flow collection.
    item: Option<ItemLines<'a>>,
}

impl<'a> Region<'a> {
    pub fn around(tree: &'a Tree, ops: &[Op], edits: &[TextEdit]) -> Option<Self> {
        // A host's language has its say too, so its file is always read again.
        if tree.is_hosted() || !tree.errors().is_empty() && tree.text().len() <= MAX_DAMAGED_BYTES {
            return None;
        }
        let innermost = ops.first()?.subject(tree);
        let holders = innermost.ancestors();
        let holders = holders.filter(|node| ops.iter().all(|op| node.contains(op.subject(tree))));
        let mut regions = holders.filter_map(Self::of);
        let region = regions.find(|region| edits.iter().all(|edit| region.covers(&edit.range)))?;
        // Aliases elsewhere depend on the anchors in it, and a key may not grow freely.
        let is_tied = (tree.has_aliases() && region.node.descendants().any(Node::is_aliased))
            || region.node.ancestors().any(Node::is_key);
        (!is_tied).then_some(region)
    }

    fn of(node: Node<'a>) -> Option<Self> {
        if node.style().is_bracketed() {
            return Some(Self { node, range: node.range(), item: None });
        }
        let item = ItemLines::of(node)?;
        Some(Self { node, range: item.lines.clone(), item: Some(item) })
    }

    fn covers(&self, edit: &Range<usize>) -> bool {
        match &self.item {
            Some(item) => item.covers(edit),
            None => self.range.start < edit.start && edit.end < self.range.end,
        }
    }

    /// A sequence of two items: stand-ins for the anchors that the region refers to, and the edited
    /// region. `None` where the edits may reach outside it.
    pub fn edited(&self, edits: &[TextEdit]) -> Option<Tree> {
        let source = self.node.tree().text();
        let edits: Vec<_> = edits.iter().map(|edit| edit.counted_from(self.range.start)).collect();
        let text = apply(&source[self.range.clone()], &edits);
        let aliases = self.node.descendants().filter(|node| node.style() == Style::Alias);
        let anchors: String =
            aliases.map(|it| format!("&{} 0,", &source[it.range()][1..])).collect();
        let tree = Tree::parse(match &self.item {
            Some(item) if !item.admits(&text) => return None,
            Some(item) => format!("{}- [{anchors}]\n{text}", " ".repeat(item.column())),
            None => format!("[[{anchors}],{text}]"),
        });
        // How yaml-rust2 reads `[a: b]` depends on the braces earlier in the file.
        let is_doubtful = tree.nodes().any(|node| node.style() == Style::FlowPair);
        (tree.gaps().is_empty() && !is_doubtful).then_some(tree)
    }
}
