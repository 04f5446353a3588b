//! Tells which node of an edited tree was which before the edit.

use super::Op;
use super::intended::IntendedTree;
use crate::syntax::{NodeId, Tree};

/// For each node of an edited tree, the node that it was. A new node has none.
#[derive(Clone, Debug, PartialEq)]
pub struct Origins(Vec<Option<NodeId>>);

impl Origins {
    /// For the tree that `ops` make of `tree`.
    pub fn new(tree: &Tree, ops: &[Op]) -> Self {
        let mut origins = IntendedTree::read(tree.documents(), ops, false).origins;
        // The node above every document comes first.
        origins.insert(0, Some(0));
        Self(origins)
    }

    pub fn of(&self, node: NodeId) -> Option<NodeId> {
        *self.0.get(node as usize)?
    }

    /// Traces nodes further back, through the edit that came before this one.
    pub fn after(self, earlier: &Self) -> Self {
        Self(self.0.into_iter().map(|node| earlier.of(node?)).collect())
    }
}
