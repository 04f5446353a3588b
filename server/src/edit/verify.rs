//! The text check: applies edits in memory, parses again, and compares with the intended tree.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::layout::each_member;
use super::region::Region;
use super::{Content, Op};
use crate::syntax::{
    Kind, Node, NodeId, Style, TextEdit, Tree, apply, has_directive, may_be_masked,
};

/// A value without its layout. A mapping holds its keys and values in turn.
#[derive(PartialEq)]
enum Value {
    Scalar(String),
    Sequence(Vec<Value>),
    Mapping(Vec<Value>),
    Alias(String),
}

/// Reads nodes as they will be once `ops` are carried out.
struct Reader<'a> {
    /// By the node that they name.
    ops: FxHashMap<NodeId, Vec<&'a Op>>,
    /// Otherwise an alias reads as its name.
    expands_aliases: bool,
}

pub(super) fn gives_intended_tree(tree: &Tree, ops: &[Op], edits: &[TextEdit]) -> bool {
    // An edit to anchored text would also change every place that refers to it.
    if ops.is_empty() || ops.iter().any(|op| op.subject(tree).ancestors().any(Node::is_aliased)) {
        return false;
    }
    if disturbs_templating(tree, ops) {
        return false;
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
    holder.is_some_and(has_directives) || (tree.is_masked() && ops.iter().any(copies))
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
        && comments(&edited, 0..usize::MAX) == comments(tree, 0..usize::MAX)
}

/// `None` where only the whole file can tell.
fn holds_in_region(region: &Region<'_>, ops: &[Op], edits: &[TextEdit]) -> Option<bool> {
    let tree = region.node.tree();
    let edited = region.edited(edits).filter(|_| !region.node.has_gap())?;
    let items: Vec<_> = edited.documents().flat_map(Node::items).collect();
    let [stand_ins, result] = items[..] else { return None };
    let read = |node, ops| Reader::new(ops, false).value(node);
    let holds = read(result, &[]) == read(region.node, ops)
        && result
            .descendants()
            .all(|node| node.target() == node || stand_ins.contains(node.target()))
        && comments(&edited, 0..usize::MAX) == comments(tree, region.range.clone());
    let is_plain = stand_ins.items().next().is_none() && !tree.is_masked();
    (holds || is_plain).then_some(holds)
}

pub(super) fn keeps_tree(tree: &Tree, edits: &[TextEdit]) -> bool {
    reads_as(&tree.reparse(apply(tree.text(), edits)), tree, &[])
}

fn reads_as(edited: &Tree, tree: &Tree, ops: &[Op]) -> bool {
    let read = |node, ops| Reader::new(ops, true).value(node);
    let intended = tree.documents().map(|root| read(root, ops));
    edited.refusal().is_none()
        && edited.errors().len() == tree.errors().len()
        && edited.gaps().len() == tree.gaps().len()
        && edited.documents().map(|root| read(root, &[])).eq(intended)
}

fn comments(tree: &Tree, within: Range<usize>) -> Vec<&str> {
    let ranges = tree.comments_in(within).iter();
    let mut comments: Vec<_> = ranges.map(|range| &tree.text()[range.clone()]).collect();
    comments.sort_unstable();
    comments
}

impl<'a> Reader<'a> {
    fn new(all: &'a [Op], expands_aliases: bool) -> Self {
        let mut ops = FxHashMap::<_, Vec<_>>::default();
        for op in all {
            let (Op::Set { scalar: id, .. }
            | Op::Patch { scalar: id, .. }
            | Op::Insert { collection: id, .. }
            | Op::Remove { node: id }) = op;
            ops.entry(*id).or_default().push(op);
        }
        Self { ops, expands_aliases }
    }

    fn ops_on(&self, node: Node<'_>) -> &[&'a Op] {
        self.ops.get(&node.id()).map_or(&[], Vec::as_slice)
    }

    fn value(&self, node: Node<'_>) -> Value {
        if node.style() == Style::Alias && !self.expands_aliases {
            return Value::Alias(node.tree().text()[node.range()].to_owned());
        }
        if node.kind() == Kind::Scalar {
            return Value::Scalar(scalar(node, self.ops_on(node)));
        }
        let mut insertions: Vec<_> = (self.ops_on(node.target()).iter())
            .filter_map(|op| match op {
                Op::Insert { position, key, content, .. } => Some((*position, key, content)),
                _ => None,
            })
            .collect();
        insertions.sort_by_key(|(position, ..)| *position);
        let mut insertions = insertions.into_iter().peekable();
        let stays = |member: &Node<'_>| !self.ops_on(*member).contains(&&Op::remove(*member));
        let mut children = Vec::new();
        for (index, member) in each_member(node).map(Some).chain([None]).enumerate() {
            while let Some((_, key, content)) = insertions.next_if(|it| it.0 == index) {
                children.extend(key.clone().map(Value::Scalar));
                children.push(self.content(content, node.tree()));
            }
            if let Some(member) = member.filter(stays) {
                children.extend(member.key().map(|key| self.value(key)));
                children.push(self.value(member));
            }
        }
        match node.kind() {
            Kind::Mapping => Value::Mapping(children),
            _ => Value::Sequence(children),
        }
    }

    fn content(&self, content: &Content, tree: &Tree) -> Value {
        let entry = |(key, value): &(String, Content)| {
            [Value::Scalar(key.clone()), self.content(value, tree)]
        };
        match content {
            Content::Text(text) | Content::Literal(text) => Value::Scalar(text.clone()),
            Content::Sequence(items) => {
                Value::Sequence(items.iter().map(|item| self.content(item, tree)).collect())
            }
            Content::Mapping(entries) => Value::Mapping(entries.iter().flat_map(entry).collect()),
            Content::Moved(id) => self.value(tree.node(*id)),
        }
    }
}

fn scalar(node: Node<'_>, ops: &[&Op]) -> String {
    let mut text = node.text().unwrap_or_default().to_owned();
    let mut patches = Vec::new();
    for op in ops {
        match op {
            Op::Set { value, .. } => text.clone_from(value),
            Op::Patch { part, text, .. } => {
                patches.push(TextEdit { range: part.clone(), text: text.clone() });
            }
            _ => {}
        }
    }
    patches.sort_by_key(|patch| patch.range.start);
    if patches.is_empty() { text } else { apply(&text, &patches) }
}
