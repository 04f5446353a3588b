//! Finds the changes to one tree that can be made together: each claims what it touches.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Content, Op};
use crate::syntax::{Node, NodeId, Tree};

/// A node, and a position in its value.
type Point = (NodeId, usize);

#[derive(Default)]
pub struct Claims<'a> {
    /// What is rewritten or removed, from its first point to its last. These do not overlap.
    spans: BTreeMap<Point, Point>,
    /// The collections that gain a member.
    extended: BTreeSet<NodeId>,
    /// The keys that each mapping gains.
    keys: FxHashSet<(NodeId, &'a str)>,
    /// The author who may add more items to a list. Nobody may once an item moves in it.
    lists: FxHashMap<NodeId, Option<&'a str>>,
    /// Whether the changes are to comments. Those to nodes must leave every comment as it is.
    of_comments: Option<bool>,
}

impl<'a> Claims<'a> {
    /// Claims all that `ops` touch, or else nothing. Only changes by the same `author` may add
    /// items to one list, since the order of unrelated ones would be chance.
    pub fn claim(&mut self, tree: &Tree, ops: &'a [Op], author: &'a str) -> bool {
        let own = Self::of(tree, ops, author);
        let is_free = own.spans.iter().all(|(&first, &last)| {
            !self.overlaps(first, last) && self.extended.range(first.0..=last.0).next().is_none()
        }) && own.extended.iter().all(|&id| !self.overlaps((id, 0), (id, 0)))
            && self.of_comments.is_none_or(|it| own.of_comments == Some(it))
            && own.keys.iter().all(|key| !self.keys.contains(key))
            && (own.lists.iter())
                .all(|(id, own)| self.lists.get(id).is_none_or(|it| it.is_some() && it == own));
        if is_free {
            self.of_comments = own.of_comments;
            self.spans.extend(own.spans);
            self.extended.extend(own.extended);
            self.keys.extend(own.keys);
            self.lists.extend(own.lists);
        }
        is_free
    }

    /// Whether a node is replaced as a whole, removed or moved.
    pub fn covers(&self, node: Node<'_>) -> bool {
        let end = (node.id(), usize::MAX);
        self.overlaps(end, end)
    }

    fn overlaps(&self, first: Point, last: Point) -> bool {
        self.spans.range(..=last).next_back().is_some_and(|(_, &end)| first <= end)
    }

    fn of(tree: &Tree, ops: &'a [Op], author: &'a str) -> Self {
        let (mut own, mut spans) = (Self::default(), Vec::new());
        let mut moved = FxHashSet::default();
        for op in ops {
            own.of_comments = Some(matches!(op, Op::Comment { .. }));
            match op {
                // As bytes of the node above every document.
                Op::Comment { range, .. } => spans.push(((0, range.start), (0, range.end))),
                Op::Set { scalar, value } => {
                    let node = tree.node(*scalar);
                    let mapping = node.parent().filter(|_| node.is_key());
                    own.keys.extend(mapping.map(|mapping| (mapping.id(), value.as_str())));
                    spans.push(((*scalar, 0), (*scalar, usize::MAX)));
                }
                Op::Patch { scalar, part, .. } => {
                    spans.push(((*scalar, part.start), (*scalar, part.end)));
                }
                Op::Insert { collection, key, content, .. } => {
                    own.extended.insert(*collection);
                    match (key, content) {
                        (Some(key), _) => drop(own.keys.insert((*collection, key))),
                        (None, Content::Moved(item)) => drop(moved.insert((*collection, *item))),
                        (None, _) => drop(own.lists.insert(*collection, Some(author))),
                    }
                }
                Op::Remove { node } => {
                    let node = tree.node(*node);
                    let last = node.descendants().next_back().unwrap_or(node);
                    // In a flow collection, what replaces a member is written before the next one
                    // that stays, which would part it from its comment if its neighbour went too.
                    let has_comments = |it: Node<'_>| !tree.comments_in(it.range()).is_empty();
                    let end = match node.parent().is_some_and(|it| it.is_flow() && has_comments(it))
                    {
                        true => (last.id() + 1, 0),
                        false => (last.id(), usize::MAX),
                    };
                    spans.push(((node.key().unwrap_or(node).id(), 0), end));
                }
            }
        }
        spans.sort_unstable();
        for (first, last) in spans {
            match own.spans.last_entry().filter(|it| first <= *it.get()) {
                Some(mut open) => *open.get_mut() = last.max(*open.get()),
                None => drop(own.spans.insert(first, last)),
            }
        }
        for (list, item) in moved {
            // An item that only takes the place of what held it changes no order.
            let stays = tree.node(item).parent().is_some_and(|holder| own.covers(holder));
            let sharer = own.lists.entry(list).or_insert(Some(author));
            *sharer = sharer.filter(|_| stays);
        }
        own
    }
}
