//! Names nodes and findings by the original files, so that they can be recognised after edits.

use rustc_hash::FxHashMap;

use crate::edit::Origins;
use crate::project::FileId;
use crate::rules::Finding;
use crate::syntax::{NodeId, Tree};

/// The origins of the nodes of each edited file.
#[derive(Default)]
pub(super) struct NodeMap(pub FxHashMap<FileId, Origins>);

/// Findings of one rule within one value share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct FindingId {
    pub file: FileId,
    rule: &'static str,
    /// `None` for a finding outside all nodes.
    node: Option<NodeId>,
}

impl NodeMap {
    /// `None` for a new node.
    pub fn origin(&self, file: FileId, node: NodeId) -> Option<NodeId> {
        self.0.get(&file).map_or(Some(node), |origins| origins.of(node))
    }

    /// `None` for a finding on a new node.
    pub fn finding(&self, file: FileId, tree: &Tree, finding: &Finding) -> Option<FindingId> {
        let node = match tree.node_at(finding.range.start) {
            Some(node) => Some(self.origin(file, node.id())?),
            None => None,
        };
        Some(FindingId { file, rule: finding.rule.name, node })
    }
}
