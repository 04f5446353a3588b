//! Applies edits in memory, parses again, and compares with the tree that was meant.

use std::ops::Range;

use super::layout::members;
use super::{Content, Op};
use crate::syntax::{Island, Kind, Node, Style, TextEdit, Tree, apply};

/// A value without its layout. A mapping holds its keys and values in turn.
#[derive(PartialEq)]
enum Value {
    Scalar(String),
    Sequence(Vec<Value>),
    Mapping(Vec<Value>),
}

pub(super) fn gives_intended_tree(tree: &Tree, ops: &[Op], edits: &[TextEdit]) -> bool {
    let Some(first) = ops.first() else { return false };
    let mut islands = first.subject(tree).islands();
    let island = islands.find(|island| {
        ops.iter().all(|op| island.item.contains(op.subject(tree)))
            && edits.iter().all(|edit| island.covers(&edit.range))
    });
    if island.is_some_and(|island| holds_in_island(&island, ops, edits)) {
        return true;
    }
    let edited = tree.reparse(apply(tree.text(), edits));
    reads_as(&edited, tree, ops)
        && comments(&edited, 0..usize::MAX) == comments(tree, 0..usize::MAX)
}

pub(super) fn keeps_tree(tree: &Tree, edits: &[TextEdit]) -> bool {
    reads_as(&tree.reparse(apply(tree.text(), edits)), tree, &[])
}

fn reads_as(edited: &Tree, tree: &Tree, ops: &[Op]) -> bool {
    let intended = tree.documents().map(|root| value(root, ops));
    edited.refusal().is_none()
        && edited.errors().len() == tree.errors().len()
        && edited.gaps().len() == tree.gaps().len()
        && edited.documents().map(|root| value(root, &[])).eq(intended)
}

/// Parsing the enclosing item alone keeps the cost of many fixes in one file linear.
fn holds_in_island(island: &Island<'_>, ops: &[Op], edits: &[TextEdit]) -> bool {
    let (tree, start) = (island.item.tree(), island.lines.start);
    let shifted = |edit: &TextEdit| TextEdit {
        range: edit.range.start - start..edit.range.end - start,
        text: edit.text.clone(),
    };
    let edits: Vec<_> = edits.iter().map(shifted).collect();
    let edited = Tree::parse(apply(&tree.text()[island.lines.clone()], &edits));
    let intended = Value::Sequence(vec![value(island.item, ops)]);
    island.admits(edited.text())
        && edited.gaps().is_empty()
        && edited.documents().map(|root| value(root, &[])).eq([intended])
        && comments(&edited, 0..usize::MAX) == comments(tree, island.lines.clone())
}

fn comments(tree: &Tree, within: Range<usize>) -> Vec<&str> {
    let ranges = tree.comments_in(within).iter();
    let mut comments: Vec<_> = ranges.map(|range| &tree.text()[range.clone()]).collect();
    comments.sort_unstable();
    comments
}

/// The value of a node once `ops` are carried out.
fn value(node: Node<'_>, ops: &[Op]) -> Value {
    if node.kind() == Kind::Scalar {
        return Value::Scalar(scalar(node, ops));
    }
    // An edit to anchored text would also change every place that refers to it, so it must fail.
    let ops = if node.style() == Style::Alias { &[] } else { ops };
    let (id, members) = (node.target().id(), members(node));
    let mut children = Vec::new();
    for index in 0..=members.len() {
        for op in ops {
            if let Op::Insert { collection, position, key, content } = op
                && (*collection, *position) == (id, index)
            {
                children.extend(key.clone().map(Value::Scalar));
                children.push(content_value(content, node.tree(), ops));
            }
        }
        if let Some(&member) = members.get(index).filter(|it| !ops.contains(&Op::remove(**it))) {
            children.extend(member.key().map(|key| value(key, ops)));
            children.push(value(member, ops));
        }
    }
    if node.kind() == Kind::Mapping { Value::Mapping(children) } else { Value::Sequence(children) }
}

fn scalar(node: Node<'_>, ops: &[Op]) -> String {
    let mut text = node.text().unwrap_or_default().to_owned();
    let mut patches = Vec::new();
    for op in ops {
        match op {
            Op::Set { scalar, value } if *scalar == node.id() => text.clone_from(value),
            Op::Patch { scalar, part, text } if *scalar == node.id() => {
                patches.push(TextEdit { range: part.clone(), text: text.clone() });
            }
            _ => {}
        }
    }
    patches.sort_by_key(|patch| patch.range.start);
    if patches.is_empty() { text } else { apply(&text, &patches) }
}

fn content_value(content: &Content, tree: &Tree, ops: &[Op]) -> Value {
    let nested = |content| content_value(content, tree, ops);
    match content {
        Content::Text(text) | Content::Literal(text) => Value::Scalar(text.clone()),
        Content::Sequence(items) => Value::Sequence(items.iter().map(nested).collect()),
        Content::Mapping(entries) => Value::Mapping(
            entries.iter().flat_map(|(key, it)| [Value::Scalar(key.clone()), nested(it)]).collect(),
        ),
        Content::Moved(id) => value(tree.node(*id), ops),
    }
}
