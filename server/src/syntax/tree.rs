//! The tree's storage: nodes in document order, each followed by its descendants, and for a file
//! in another language the parts that they come from.

use std::ops::Range;

use super::embedding::{Embedding, Hole, HostReader};
use super::key_index::KeyIndex;
use super::text::SyntaxError;
use super::{Node, PositionMap};

pub type NodeId = u32;

/// The node above every document.
pub(super) const STREAM: NodeId = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// `|` or `>`.
    BlockScalar,
    BlockMapping,
    FlowMapping,
    /// `a: b` as an item of `[...]`.
    FlowPair,
    BlockSequence,
    FlowSequence,
    Alias,
}

impl Style {
    pub(super) fn is_sequence(self) -> bool {
        matches!(self, Self::BlockSequence | Self::FlowSequence)
    }

    /// `[...]` or `{...}`.
    pub fn is_bracketed(self) -> bool {
        matches!(self, Self::FlowMapping | Self::FlowSequence)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeData {
    pub start: u32,
    pub end: u32,
    pub parent: NodeId,
    /// The nodes in this subtree, itself included.
    pub size: u32,
    /// An alias's target, or the index of a decoded scalar's value.
    pub link: u32,
    pub style: Style,
    /// Whether the value differs from the source text, through escapes or folding.
    pub decoded: bool,
    pub is_key: bool,
    pub is_aliased: bool,
}

/// What one successful run of the parser gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Parsed {
    pub nodes: Vec<NodeData>,
    pub values: Vec<Box<str>>,
    pub comments: Vec<Range<usize>>,
    pub has_aliases: bool,
    /// Set by whatever makes one part's reading depend on another's, such as an anchor.
    pub needs_full_parse: bool,
}

impl Parsed {
    /// The scalar whose text holds this byte.
    pub(super) fn scalar_at(&self, offset: usize) -> Option<&NodeData> {
        let last = self.nodes[1..].partition_point(|node| node.start as usize <= offset);
        let node = &self.nodes[last];
        (last > 0 && offset < node.end as usize && !node.style.is_bracketed()).then_some(node)
    }

    pub(super) fn nests_deeper_than(&self, limit: usize) -> bool {
        self.nodes.len() > limit && {
            let mut depths = vec![0; self.nodes.len()];
            for (id, node) in self.nodes.iter().enumerate().skip(1) {
                depths[id] = depths[node.parent as usize] + 1;
            }
            depths.into_iter().any(|depth| depth > limit)
        }
    }

    /// What lies inside the root, as part of another tree: `shift` bytes further on, under `parent`,
    /// numbered from `first`, and after that tree's first `values`.
    pub(super) fn members_at(
        &self,
        shift: usize,
        parent: NodeId,
        first: NodeId,
        values: usize,
    ) -> impl Iterator<Item = NodeData> {
        self.nodes[2..].iter().map(move |node| NodeData {
            start: node.start + shift as u32,
            end: node.end + shift as u32,
            parent: if node.parent == 1 { parent } else { node.parent + first - 2 },
            link: if node.decoded { node.link + values as u32 } else { 0 },
            ..*node
        })
    }
}

/// Text that the tree leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub range: Range<usize>,
    /// Filled in by a templating tool, rather than broken.
    pub is_placeholder: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tree {
    pub(super) text: String,
    /// The text as it was parsed, where lines had to be overwritten. It has the same length.
    pub(super) masked: Option<String>,
    pub(super) parsed: Parsed,
    pub(super) errors: Vec<SyntaxError>,
    pub(super) gaps: Vec<Gap>,
    pub(super) refusal: Option<String>,
    pub(super) host: Option<Host>,
    pub(super) hosted: Option<Box<Hosted>>,
    pub(super) key_index: KeyIndex,
}

/// The scalar of another tree whose value this tree was parsed from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Host {
    pub node: NodeId,
    /// From the value to the file.
    pub map: PositionMap,
}

/// What a tree keeps of a file in another language. `hosted` builds and reads it.
#[derive(Clone)]
pub(super) struct Hosted {
    pub parts: Vec<Part>,
    pub reader: HostReader,
}

impl PartialEq for Hosted {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl Eq for Hosted {}

impl std::fmt::Debug for Hosted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.parts.fmt(formatter)
    }
}

/// One embedding, parsed by itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Edits are made on this tree, so that they carry the holes along as they are written.
    pub tree: Tree,
    pub(super) embedding: Embedding,
    /// From the tree's text to the host file.
    pub(super) map: PositionMap,
    /// How many characters each line has lost.
    pub(super) indent: usize,
    /// With ranges in the tree's text.
    pub(super) holes: Vec<Hole>,
    /// What to add to a node's id here to get its id in the host's tree.
    pub shift: NodeId,
}

impl Tree {
    /// The same text, unread because it is past this limit.
    pub fn refused(self, limit: String) -> Self {
        Self { text: self.text, parsed: Parsed::empty(), refusal: Some(limit), ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The root of each document.
    pub fn documents(&self) -> impl Iterator<Item = Node<'_>> {
        self.node(STREAM).children()
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    /// Every node as written, in document order; aliases are not followed.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.node(STREAM).descendants().skip(1)
    }

    /// The innermost node whose range holds `offset`, ends included.
    pub fn node_at(&self, offset: usize) -> Option<Node<'_>> {
        let last = self.node_before(offset)?;
        last.ancestors().find(|node| offset <= node.data().end as usize)
    }

    /// The last node that starts at or before `offset`.
    pub fn node_before(&self, offset: usize) -> Option<Node<'_>> {
        let after = self.parsed.nodes[1..].partition_point(|node| node.start as usize <= offset);
        (after > 0).then(|| self.node(after as NodeId))
    }

    /// The first node that starts after `offset`.
    pub fn node_after(&self, offset: usize) -> Option<Node<'_>> {
        let next = self.node_before(offset).map_or(STREAM, Node::id) + 1;
        ((next as usize) < self.parsed.nodes.len()).then(|| self.node(next))
    }

    /// Each comment, from its `#` to the end of its line.
    pub fn comments(&self) -> &[Range<usize>] {
        &self.parsed.comments
    }

    pub fn comments_in(&self, range: Range<usize>) -> &[Range<usize>] {
        let all = self.comments();
        let index = |offset| all.partition_point(|comment| comment.start < offset);
        &all[index(range.start)..index(range.end.max(range.start))]
    }

    pub fn errors(&self) -> &[SyntaxError] {
        &self.errors
    }

    pub fn gaps(&self) -> &[Gap] {
        &self.gaps
    }

    /// Why the text was not read, when it is past a limit. The tree is then empty.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    pub fn has_aliases(&self) -> bool {
        self.parsed.has_aliases
    }

    /// Whether parts of the text had to be overwritten before it parsed.
    pub fn is_masked(&self) -> bool {
        self.masked.is_some()
    }

    /// For an embedded tree, the scalar that holds it.
    pub fn host(&self) -> Option<NodeId> {
        self.host.as_ref().map(|host| host.node)
    }

    pub(super) fn parsed_text(&self) -> &str {
        self.masked.as_deref().unwrap_or(&self.text)
    }
}

pub(super) fn merged(mut gaps: Vec<Gap>) -> Vec<Gap> {
    gaps.sort_by_key(|gap| gap.range.start);
    gaps.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
            earlier.is_placeholder &= later.is_placeholder;
        }
        overlaps
    });
    gaps
}
