//! The text check: applies edits in memory, parses again, and compares with the intended tree.

use std::ops::Range;

use itertools::Itertools;

use super::hosted::{loses_hole, overwrites_hole};
use super::intended::IntendedTree;
use super::region::Region;
use super::{Content, Op};
use crate::syntax::{Node, TextEdit, Tree, apply, has_directive, may_be_masked};

/// The part of the text check that needs no parse.
pub fn is_allowed(tree: &Tree, ops: &[Op]) -> bool {
    if let [Op::Comment { range, .. }] = ops {
        return !has_directive(&tree.text()[range.clone()]);
    }
    // An edit to anchored text would also change every place that refers to it.
    let is_shared = |op: &Op| op.subject(tree).ancestors().any(Node::is_aliased);
    !ops.is_empty()
        && !ops.iter().any(is_shared)
        && !disturbs_templating(tree, ops)
        && !overwrites_hole(tree, ops)
}

pub(super) fn gives_intended_tree(tree: &Tree, ops: &[Op], edits: &[TextEdit]) -> bool {
    if ops.iter().all(|op| matches!(op, Op::Comment { .. })) {
        return keeps_tree(tree, edits);
    }
    let verdict = Region::around(tree, ops, edits).and_then(|it| holds_in_region(&it, ops, edits));
    #[cfg(any(test, fuzzing))]
    assert!(verdict != Some(true) || holds_in_file(tree, ops, edits), "{edits:?} in {tree:?}");
    verdict.unwrap_or_else(|| holds_in_file(tree, ops, edits))
}

/// The tree does not show what a templating tool does with the text: an item might move into or out
/// of an `%{ if }`, and a copied placeholder might gain escapes or keep the mask it was read with.
fn disturbs_templating(tree: &Tree, ops: &[Op]) -> bool {
    let rearranges = |op: &&Op| matches!(op, Op::Remove { .. } | Op::Insert { key: None, .. });
    let lists: Vec<_> = ops.iter().filter(rearranges).map(|op| op.subject(tree)).collect();
    let mut holders = lists.first().into_iter().flat_map(|first| first.ancestors());
    let holder = holders.find(|holder| lists.iter().all(|list| holder.contains(*list)));
    let copies = |op: &Op| matches!(op, Op::Insert { content, .. } if is_templated(content));
    // A placeholder on a line of its own may belong to the item, and would stay behind.
    let leaves_lines = |op: &Op| match *op {
        Op::Remove { node } => {
            let item = tree.node(node);
            item.key().is_none() && item.gaps().iter().any(|gap| gap.is_placeholder)
        }
        _ => false,
    };
    holder.is_some_and(has_directives)
        || ops.iter().any(leaves_lines)
        || (tree.is_masked() && ops.iter().any(copies))
}

/// In or right beside a node, on lines of their own or in comments.
fn has_directives(node: Node<'_>) -> bool {
    let (tree, range) = (node.tree(), node.range());
    let before = node.parent().map_or(0, |_| node.key().unwrap_or(node).range().start);
    let after = tree.node_after(range.end).map_or(usize::MAX, |next| next.range().start);
    let gaps = node.gaps().iter().map(|gap| &gap.range);
    gaps.chain(tree.comments_in(before..after)).any(|it| has_directive(&tree.text()[it.clone()]))
}

fn is_templated(content: &Content) -> bool {
    match content {
        Content::Text(text) => may_be_masked(text),
        Content::Sequence(items) => items.iter().any(is_templated),
        Content::Mapping(entries) => entries.iter().any(|(_, value)| is_templated(value)),
        Content::Literal(_) | Content::Moved(_) => false,
    }
}

fn holds_in_file(tree: &Tree, ops: &[Op], edits: &[TextEdit]) -> bool {
    let edited = tree.reparse(apply(tree.text(), edits));
    reads_as(&edited, tree, ops)
        && !loses_hole(tree, &edited, ops)
        && comments(&edited, 0..usize::MAX) == comments(tree, 0..usize::MAX)
}

/// `None` where only the whole file can tell.
fn holds_in_region(region: &Region<'_>, ops: &[Op], edits: &[TextEdit]) -> Option<bool> {
    let tree = region.node.tree();
    let edited = region.edited(edits).filter(|_| !region.node.has_gap())?;
    let items: Vec<_> = edited.documents().flat_map(Node::items).collect();
    let [stand_ins, result] = items[..] else { return None };
    let read = |node, ops| IntendedTree::read([node], ops, false).tokens;
    let holds = read(result, &[]) == read(region.node, ops)
        && result
            .descendants()
            .all(|node| node.target() == node || stand_ins.contains(node.target()))
        && comments(&edited, 0..usize::MAX) == comments(tree, region.range.clone());
    let is_plain = stand_ins.items().next().is_none() && !tree.is_masked();
    (holds || is_plain).then_some(holds)
}

/// Whether edits to comments leave every node as it is.
pub fn keeps_tree(tree: &Tree, edits: &[TextEdit]) -> bool {
    reads_as(&tree.reparse(apply(tree.text(), edits)), tree, &[])
}

fn reads_as(edited: &Tree, tree: &Tree, ops: &[Op]) -> bool {
    let read = |tree, ops| IntendedTree::read(Tree::documents(tree), ops, true).tokens;
    edited.refusal().is_none()
        && edited.is_host_broken() == tree.is_host_broken()
        && edited.errors().len() == tree.errors().len()
        && edited.gaps().len() == tree.gaps().len()
        && read(edited, &[]) == read(tree, ops)
}

fn comments(tree: &Tree, within: Range<usize>) -> Vec<&str> {
    tree.comments_in(within).iter().map(|it| &tree.text()[it.clone()]).sorted_unstable().collect()
}
