//! Edits YAML that stands in another language's file: the operations are carried out on the part as
//! it is written, holes and escapes included, and the result gets its indentation back.

use std::collections::BTreeMap;

use super::{Content, Op, lower};
use crate::syntax::{Node, NodeId, Part, TextEdit, Tree};

/// Sorted edits of the host file that have not passed the text check.
pub(super) fn unverified_edits(tree: &Tree, ops: &[Op]) -> Option<Vec<TextEdit>> {
    let mut by_part: BTreeMap<NodeId, (&Part, Vec<Op>)> = BTreeMap::new();
    let mut edits = Vec::new();
    for op in ops {
        if let Op::Comment { range, text, .. } = op {
            edits.push(TextEdit { range: range.clone(), text: text.clone() });
            continue;
        }
        let (part, own) = in_part(tree, op)?;
        by_part.entry(part.shift).or_insert((part, Vec::new())).1.push(own);
    }
    for (part, ops) in by_part.into_values() {
        edits.extend(part.host_edits(tree.text(), &lower::unverified_edits(&part.tree, &ops)?));
    }
    edits.sort_by_key(|edit| edit.range.start);
    edits.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start).then_some(edits)
}

/// Whether operations would write over what the host fills in, which is defined elsewhere.
pub(super) fn overwrites_hole(tree: &Tree, ops: &[Op]) -> bool {
    tree.is_hosted()
        && ops.iter().any(|op| !matches!(op, Op::Comment { .. }) && in_part(tree, op).is_none())
}

/// Whether a change that only rearranges has put a hole's value in the place of the hole.
pub(super) fn loses_hole(before: &Tree, after: &Tree, ops: &[Op]) -> bool {
    ops.iter().any(|op| matches!(op, Op::Insert { .. }))
        && after.holes().count() < before.holes().count()
}

fn in_part<'t>(tree: &'t Tree, op: &Op) -> Option<(&'t Part, Op)> {
    let subject = op.subject(tree);
    let (part, own) = subject.in_part()?;
    let own = match op {
        Op::Comment { .. } => return None,
        Op::Set { .. } if subject.filling().is_some() => return None,
        Op::Set { value, .. } => Op::Set { scalar: own.id(), value: part.escaped(value) },
        Op::Patch { part: range, text, .. } => Op::Patch {
            scalar: own.id(),
            part: part.written_range(own.id(), range.clone())?,
            text: part.escaped(text),
        },
        Op::Insert { position, .. } if borders_branch(subject, *position) => return None,
        Op::Insert { position, key, content, .. } => Op::Insert {
            collection: own.id(),
            position: *position,
            key: key.as_deref().map(|key| part.escaped(key)),
            content: content_in(part, content)?,
        },
        Op::Remove { node } => Op::Remove { node: id_in(part, *node)? },
    };
    Some((part, own))
}

/// Whether a new member would stand next to one that a condition or a loop holds, and so maybe
/// inside it.
fn borders_branch(collection: Node<'_>, position: usize) -> bool {
    let members = collection.items().chain(collection.entries().map(|(key, _)| key));
    let branch = |node: Node<'_>| collection.tree().branch_around(&node.range());
    let own = branch(collection.key().unwrap_or(collection));
    members.skip(position.saturating_sub(1)).take(1).any(|it| branch(it) != own)
}

fn id_in(part: &Part, id: NodeId) -> Option<NodeId> {
    id.checked_sub(part.shift)
        .filter(|&own| (1..=part.tree.nodes().size_hint().0).contains(&(own as usize)))
}

fn content_in(part: &Part, content: &Content) -> Option<Content> {
    let entry =
        |(key, value): &(String, Content)| Some((part.escaped(key), content_in(part, value)?));
    Some(match content {
        Content::Text(text) => Content::Text(part.escaped(text)),
        Content::Literal(text) => Content::Literal(part.escaped(text)),
        Content::Sequence(items) => {
            Content::Sequence(items.iter().map(|it| content_in(part, it)).collect::<Option<_>>()?)
        }
        Content::Mapping(entries) => {
            Content::Mapping(entries.iter().map(entry).collect::<Option<_>>()?)
        }
        Content::Moved(id) => Content::Moved(id_in(part, *id)?),
    })
}
