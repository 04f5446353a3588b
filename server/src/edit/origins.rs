//! Tells which node of an edited tree was which before the edit.

use super::intended::{IntendedTree, Member};
use super::{Content, Op};
use crate::syntax::{Kind, Node, NodeId, Style, Tree};

/// For each node of an edited tree, the node that it was. A new node has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Origins(Vec<Option<NodeId>>);

impl Origins {
    /// For the tree that `ops` make of `tree`.
    pub fn new(tree: &Tree, ops: &[Op]) -> Self {
        // The node above every document comes first.
        let mut origins = Self(vec![Some(0)]);
        let intended = IntendedTree::new(ops);
        tree.documents().for_each(|root| origins.add_node(root, &intended));
        origins
    }

    pub fn of(&self, node: NodeId) -> Option<NodeId> {
        *self.0.get(node as usize)?
    }

    /// Traces nodes further back, through the edit that came before this one.
    pub fn after(self, earlier: &Self) -> Self {
        Self(self.0.into_iter().map(|node| earlier.of(node?)).collect())
    }

    fn add_node(&mut self, node: Node<'_>, intended: &IntendedTree<'_>) {
        self.0.push(Some(node.id()));
        if node.style() == Style::Alias || node.kind() == Kind::Scalar {
            return;
        }
        for member in intended.members(node) {
            match member {
                Member::Kept(node) => {
                    node.key().into_iter().chain([node]).for_each(|it| self.add_node(it, intended));
                }
                Member::Inserted(key, content) => {
                    self.add_content(key.is_some(), content, node.tree(), intended);
                }
            }
        }
    }

    fn add_content(
        &mut self,
        has_key: bool,
        content: &Content,
        tree: &Tree,
        intended: &IntendedTree<'_>,
    ) {
        if let Content::Moved(id) = *content {
            self.0.extend(has_key.then(|| tree.node(id).key().map(Node::id)));
            return self.add_node(tree.node(id), intended);
        }
        self.0.extend(has_key.then_some(None));
        self.0.push(None);
        match content {
            Content::Sequence(items) => {
                items.iter().for_each(|item| self.add_content(false, item, tree, intended));
            }
            Content::Mapping(entries) => {
                entries.iter().for_each(|(_, it)| self.add_content(true, it, tree, intended));
            }
            _ => {}
        }
    }
}
