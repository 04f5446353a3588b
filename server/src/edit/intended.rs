//! Reads a tree as it will be once some operations are carried out.

use rustc_hash::FxHashMap;

use super::layout::each_member;
use super::{Content, Op};
use crate::syntax::{Node, NodeId, TextEdit, apply};

/// The operations, by the node that they name.
pub(super) struct IntendedTree<'o>(FxHashMap<NodeId, Vec<&'o Op>>);

/// An item, or an entry by its value.
pub(super) enum Member<'t, 'o> {
    Kept(Node<'t>),
    Inserted(Option<&'o str>, &'o Content),
}

impl<'o> IntendedTree<'o> {
    pub fn new(all: &'o [Op]) -> Self {
        let mut ops = FxHashMap::<_, Vec<_>>::default();
        for op in all {
            let (Op::Set { scalar: id, .. }
            | Op::Patch { scalar: id, .. }
            | Op::Insert { collection: id, .. }
            | Op::Comment { root: id, .. }
            | Op::Remove { node: id }) = op;
            ops.entry(*id).or_default().push(op);
        }
        Self(ops)
    }

    fn ops_on(&self, node: Node<'_>) -> &[&'o Op] {
        self.0.get(&node.id()).map_or(&[], Vec::as_slice)
    }

    pub fn members<'t>(&self, collection: Node<'t>) -> Vec<Member<'t, 'o>> {
        let mut insertions: Vec<_> = (self.ops_on(collection.target()).iter())
            .filter_map(|op| match op {
                Op::Insert { position, key, content, .. } => {
                    Some((*position, Member::Inserted(key.as_deref(), content)))
                }
                _ => None,
            })
            .collect();
        insertions.sort_by_key(|(position, _)| *position);
        let mut insertions = insertions.into_iter().peekable();
        let stays = |member: &Node<'_>| !self.ops_on(*member).contains(&&Op::remove(*member));
        let mut members = Vec::new();
        for (index, member) in each_member(collection).map(Some).chain([None]).enumerate() {
            while let Some((_, inserted)) = insertions.next_if(|it| it.0 == index) {
                members.push(inserted);
            }
            members.extend(member.filter(stays).map(Member::Kept));
        }
        members
    }

    pub fn text(&self, scalar: Node<'_>) -> String {
        let mut text = scalar.text().unwrap_or_default().to_owned();
        let mut patches = Vec::new();
        for op in self.ops_on(scalar) {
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
}
