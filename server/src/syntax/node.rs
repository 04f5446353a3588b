//! `Node`, the handle by which a tree is read. It follows aliases and `<<`; its range is where it
//! is written.

use std::ops::Range;

use super::key_index::{WIDE, key_bit};
use super::text::next_boundary;
use super::tree::{Gap, NodeData, STREAM};
use super::{NodeId, PositionMap, Style, Tree, has_directive, line_start, offsets};

const MERGE_KEY: &str = "<<";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Mapping,
    Sequence,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) tree: &'a Tree,
    pub(super) id: NodeId,
}

impl<'a> Node<'a> {
    pub(super) fn data(self) -> &'a NodeData {
        &self.tree.parsed.nodes[self.id as usize]
    }

    pub fn id(self) -> NodeId {
        self.id
    }

    pub fn tree(self) -> &'a Tree {
        self.tree
    }

    /// How this node is written; `Alias` for an alias.
    pub fn style(self) -> Style {
        self.data().style
    }

    /// The node that an alias stands for, or else this one.
    pub fn target(self) -> Self {
        if self.style() == Style::Alias { self.tree.node(self.data().link) } else { self }
    }

    pub fn kind(self) -> Kind {
        match self.target().style() {
            Style::BlockMapping | Style::FlowMapping | Style::FlowPair => Kind::Mapping,
            Style::BlockSequence | Style::FlowSequence => Kind::Sequence,
            _ => Kind::Scalar,
        }
    }

    pub fn is_key(self) -> bool {
        self.data().is_key
    }

    /// Whether an alias stands for this node.
    pub fn is_aliased(self) -> bool {
        self.data().is_aliased
    }

    pub fn is_flow(self) -> bool {
        matches!(self.style(), Style::FlowMapping | Style::FlowSequence | Style::FlowPair)
    }

    /// Bytes of the file, quotes included, anchor and tag left out.
    pub fn range(self) -> Range<usize> {
        self.in_file(self.data().start as usize..self.data().end as usize)
    }

    /// Where this node begins, with the anchor and the tag that stand before it on its line.
    pub fn lead(self) -> usize {
        if let Some((part, own)) = self.in_part() {
            return part.in_host(own.lead());
        }
        let mut start = self.range().start;
        while self.tree.parsed.needs_full_parse && self.tree.host.is_none() {
            let before = self.tree.parsed_text()[..start].trim_end_matches([' ', '\t']);
            let word = before.rsplit([' ', '\t', '\n', '\r', '[', '{', ',']).next();
            match word.filter(|word| word.starts_with(['&', '!']) && before.len() < start) {
                Some(property) => start = before.len() - property.len(),
                None => break,
            }
        }
        start
    }

    /// A scalar's value.
    #[inline]
    pub fn text(self) -> Option<&'a str> {
        match *self.data() {
            NodeData { style: Style::Plain, decoded: false, start, end, .. } => {
                self.tree.text.get(start as usize..end as usize)
            }
            NodeData { style: Style::BlockMapping | Style::BlockSequence, .. } => None,
            _ => self.text_of_other_style(),
        }
    }

    #[inline(never)]
    fn text_of_other_style(self) -> Option<&'a str> {
        let data = self.target().data();
        let (start, end) = (data.start as usize, data.end as usize);
        match data.style {
            _ if data.decoded => Some(&self.tree.parsed.values[data.link as usize]),
            Style::Plain => Some(&self.tree.text[start..end]),
            Style::SingleQuoted | Style::DoubleQuoted => Some(&self.tree.text[start + 1..end - 1]),
            _ => None,
        }
    }

    #[inline]
    pub fn is_null(self) -> bool {
        let data = self.target().data();
        data.style == Style::Plain
            && (data.decoded || data.end - data.start <= "null".len() as u32)
            && matches!(self.text(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    /// Where a part of a scalar's value stands in the file.
    pub fn source_range(self, part: Range<usize>) -> Range<usize> {
        self.source_ranges(&[part]).remove(0)
    }

    /// `source_range` for many parts, reading the scalar once.
    pub fn source_ranges(self, parts: &[Range<usize>]) -> Vec<Range<usize>> {
        self.local_ranges(parts).into_iter().map(|range| self.in_file(range)).collect()
    }

    /// Like `source_range`, but within the tree's own text even when that is embedded.
    pub fn local_range(self, part: Range<usize>) -> Range<usize> {
        self.local_ranges(&[part]).remove(0)
    }

    fn local_ranges(self, parts: &[Range<usize>]) -> Vec<Range<usize>> {
        let data = self.target().data();
        let map = data.decoded.then(|| offsets::value_map(self.target()));
        let start = data.start as usize + usize::from(data.style != Style::Plain);
        let locate = |part: &Range<usize>| match &map {
            Some(map) => offsets::whole_characters(map.to_outer(part.clone()), &self.tree.text),
            None => start + part.start..start + part.end,
        };
        parts.iter().map(locate).collect()
    }

    /// The position in a scalar's value that a position in the file falls on.
    pub fn value_offset(self, offset: usize) -> usize {
        next_boundary(self.text().unwrap_or_default(), self.position_map().to_inner(offset))
    }

    /// From a scalar's value to the file, for text that is read in its own right, as a script is.
    pub fn position_map(self) -> PositionMap {
        let map = offsets::value_map(self.target());
        match &self.tree.host {
            Some(host) => map.within(&host.map),
            None => map,
        }
    }

    fn in_file(self, range: Range<usize>) -> Range<usize> {
        match &self.tree.host {
            Some(host) => host.map.to_outer(range),
            None => range,
        }
    }

    pub fn parent(self) -> Option<Self> {
        let parent = self.data().parent;
        (parent != STREAM).then(|| self.tree.node(parent))
    }

    /// This node, then its parent, and so on up to the document's root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// This node and all that is written inside it; aliases are not followed.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.id..self.id + self.data().size).map(move |id| self.tree.node(id))
    }

    /// Whether `other` is this node or is written inside it.
    pub fn contains(self, other: Node<'_>) -> bool {
        std::ptr::eq(self.tree, other.tree)
            && (self.id..self.id + self.data().size).contains(&other.id)
    }

    /// The items of a sequence, or the keys and values of a mapping in turn.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let owner = self.target();
        let (mut next, end) = (owner.id + 1, owner.id + owner.data().size);
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.tree.node(next))?;
            next += child.data().size;
            Some(child)
        })
    }

    /// Empty unless this is a sequence.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children().take(if self.kind() == Kind::Sequence { usize::MAX } else { 0 })
    }

    /// The entries as written, duplicates and `<<` included. Empty unless this is a mapping.
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let is_mapping = self.kind() == Kind::Mapping;
        let mut children = self.children();
        std::iter::from_fn(move || is_mapping.then(|| children.next().zip(children.next()))?)
    }

    /// The mappings that this one takes in through `<<`.
    pub fn merged(self) -> impl Iterator<Item = Self> {
        let sources = self.entries().filter(|(key, _)| key.text() == Some(MERGE_KEY));
        sources
            .flat_map(|(_, value)| value.items().chain([value]))
            .filter(|source| source.kind() == Kind::Mapping)
    }

    /// The first entry with this key, own or merged.
    #[inline]
    pub fn entry(self, key: &str) -> Option<(Self, Self)> {
        // Looking up keys is most of what rules do, and most of those keys are absent.
        let (bits, wanted) = (self.tree.key_index.bits(self.tree), key_bit(key));
        let name =
            (bits[self.id as usize] & wanted != 0).then(|| self.find_key(key, bits, wanted))??;
        let name = self.tree.node(name);
        Some((name, self.tree.node(name.id + name.data().size)))
    }

    fn find_key(self, key: &str, bits: &[u32], wanted: u32) -> Option<NodeId> {
        let owner = Some(self.target()).filter(|owner| owner.kind() == Kind::Mapping)?;
        let nodes = &self.tree.parsed.nodes[..(owner.id + owner.data().size) as usize];
        let mut at = owner.id as usize + 1;
        for _ in 0..=WIDE {
            let Some(name) = nodes.get(at) else {
                return self.tree.parsed.has_aliases.then(|| owner.merged_key(key))?;
            };
            if bits[at] & wanted != 0 && self.tree.node(at as NodeId).text() == Some(key) {
                return Some(at as NodeId);
            }
            at += name.size as usize;
            at += nodes.get(at)?.size as usize;
        }
        self.tree.key_index.key(owner, key)
    }

    #[cold]
    fn merged_key(self, key: &str) -> Option<NodeId> {
        match self.merged().nth(WIDE) {
            Some(_) => self.tree.key_index.key(self, key),
            None => self.merged().find_map(|source| Some(source.entry(key)?.0.id)),
        }
    }

    #[inline]
    pub fn get(self, key: &str) -> Option<Self> {
        self.entry(key).map(|(_, value)| value)
    }

    /// `get` along a dotted path.
    pub fn at(self, path: &str) -> Option<Self> {
        path.split('.').try_fold(self, Self::get)
    }

    /// The text of the scalar under this key.
    #[inline]
    pub fn text_of(self, key: &str) -> Option<&'a str> {
        self.get(key)?.text()
    }

    /// The key that this value stands under.
    pub fn key(self) -> Option<Self> {
        self.parent().filter(|parent| parent.kind() == Kind::Mapping && !self.is_key())?;
        self.earlier_sibling()
    }

    /// The item, key or value right before this one in its collection.
    pub fn earlier_sibling(self) -> Option<Self> {
        let parent = self.parent()?;
        self.tree.node(self.id - 1).ancestors().find(|node| node.parent() == Some(parent))
    }

    /// The value of this key.
    pub fn value(self) -> Option<Self> {
        self.is_key().then(|| self.tree.node(self.id + self.data().size))
    }

    /// Left-out text inside this node or right beside it, which may have belonged to it.
    pub fn gaps(self) -> &'a [Gap] {
        let gaps = &self.tree.gaps[..];
        if gaps.is_empty() {
            return gaps;
        }
        let (node, nodes) = (self.target(), &self.tree.parsed.nodes);
        let earlier = nodes[1..node.id as usize].iter().rev().find(|earlier| earlier.size == 1);
        let from = earlier.map_or(0, |earlier| earlier.end as usize);
        let later = nodes.get((node.id + node.data().size) as usize);
        let to = later.map_or(usize::MAX, |later| later.start as usize);
        let own = self.in_part().map_or(0..usize::MAX, |(part, _)| part.range().clone());
        let (from, to) = (from.max(own.start), to.min(own.end));
        let first = gaps.partition_point(|gap| gap.range.end <= from);
        &gaps[first..gaps.partition_point(|gap| gap.range.start < to).max(first)]
    }

    /// Whether part of this node may be unread, so that nothing can be called missing from it.
    pub fn has_gap(self) -> bool {
        !self.gaps().is_empty()
    }

    /// Whether a templating tool's other branch gives this value's key another value, or none.
    pub fn has_alternative(self) -> bool {
        let key = (!self.tree.gaps.is_empty()).then(|| self.key()?.text()).flatten();
        let Some((key, mapping)) = key.zip(self.parent()) else { return false };
        let repeats_key = |gap: &Gap| {
            let left_out = &self.tree.text[gap.range.clone()];
            gap.is_placeholder && left_out.split_once(':').is_some_and(|(own, _)| own == key)
        };
        self.is_optional() || mapping.gaps().iter().any(repeats_key)
    }

    /// Whether a templating tool may give this mapping more keys, by lines that are not read.
    pub fn may_gain_keys(self) -> bool {
        let text = &self.tree.text;
        let column = |at: usize| at - line_start(text, at);
        let is_own = |gap: &Gap| {
            // `${indent(6, keys)}` may stand in the first column, wherever its lines go.
            let first = self.ancestors().last().map_or(0, |root| column(root.range().start));
            let (own, start) = (column(gap.range.start), gap.range.start);
            (own == column(self.range().start) || own <= first)
                && !self.children().any(|it| it.range().contains(&start))
        };
        let is_unread = |gap: &&Gap| gap.is_placeholder && !has_directive(&text[gap.range.clone()]);
        self.gaps().iter().filter(is_unread).any(is_own)
    }

    /// Whether a syntax error lies in this node.
    pub fn is_damaged(self) -> bool {
        self.gaps().iter().any(|gap| !gap.is_placeholder)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.tree, other.tree)
    }
}

impl Eq for Node<'_> {}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:?}@{:?}", self.style(), self.range())
    }
}
