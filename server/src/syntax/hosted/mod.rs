//! YAML inside a file of another language, such as Terraform's heredocs, as one tree.
//!
//! Each embedding is parsed as a [`Part`]. The host's tree then has the parts' documents, with ranges
//! in the host file and with the holes of their values filled, so its readers need know nothing more.

mod part;

use std::ops::Range;

use super::embedding::{Branch, Filling, Hole, HoleKind, HostReader, HostText};
use super::offsets::whole_characters;
use super::text::SyntaxError;
use super::tree::{Gap, Hosted, NodeData, Parsed, Part, STREAM};
use super::{Node, NodeId, PositionMap, Tree, limits};

impl Tree {
    pub fn hosted(text: String, found: HostText, reader: HostReader) -> Self {
        let HostText { embeddings, comments, error, mut refusal } = found;
        let mut hosted = Hosted { parts: Vec::new(), reader };
        let parsed = Parsed { comments, needs_full_parse: true, ..Parsed::empty() };
        let mut tree =
            Self { text, parsed, errors: error.into_iter().collect(), ..Self::default() };
        for embedding in embeddings {
            let part = Part::new(&tree.text, embedding, tree.parsed.nodes.len() as NodeId - 1);
            tree.take_in(&part);
            let is_full = tree.parsed.nodes.len() > limits::MAX_NODES;
            refusal =
                refusal.or(part.tree.refusal.clone()).or(is_full.then(limits::too_many_nodes));
            hosted.parts.push(part);
            if refusal.is_some() {
                break;
            }
        }
        tree.parsed.nodes[0].size = tree.parsed.nodes.len() as u32;
        tree.parsed.nodes[0].end = tree.text.len() as u32;
        tree.parsed.comments.sort_by_key(|comment| comment.start);
        if let Some(limit) = refusal {
            hosted.parts.clear();
            tree = tree.refused(limit);
        }
        Self { hosted: Some(Box::new(hosted)), ..tree }
    }

    fn take_in(&mut self, part: &Part) {
        let place = |range: Range<usize>| whole_characters(part.map.to_outer(range), &self.text);
        for node in part.tree.nodes() {
            let (data, range) = (*node.data(), place(node.range()));
            let value = node.text().filter(|_| node.target() == node).map(|written| {
                part.fill(node).map_or_else(|| written.into(), |it| it.value.text.into())
            });
            self.parsed.nodes.push(NodeData {
                start: range.start as u32,
                end: range.end as u32,
                parent: if data.parent == STREAM { STREAM } else { data.parent + part.shift },
                link: match value {
                    Some(_) => self.parsed.values.len() as u32,
                    None => data.link + part.shift,
                },
                decoded: value.is_some(),
                ..data
            });
            self.parsed.values.extend(value);
        }
        self.parsed.has_aliases |= part.tree.has_aliases();
        self.parsed.comments.extend(part.tree.comments().iter().cloned().map(place));
        let gaps = part.tree.gaps.iter().cloned();
        self.gaps.extend(gaps.map(|it| Gap { range: place(it.range), ..it }));
        let errors = part.tree.errors.iter().cloned();
        self.errors.extend(errors.map(|it| SyntaxError { range: place(it.range), ..it }));
    }

    /// Whether the text is another language's, with YAML inside.
    pub fn is_hosted(&self) -> bool {
        self.hosted.is_some()
    }

    /// Whether the one error is in the host's language, so that no YAML was found.
    pub fn is_host_broken(&self) -> bool {
        self.is_hosted() && self.parts().is_empty() && !self.errors.is_empty()
    }

    fn parts(&self) -> &[Part] {
        self.hosted.as_ref().map_or(&[], |it| &it.parts)
    }

    fn part_at(&self, offset: usize) -> Option<&Part> {
        let started = self.parts().partition_point(|it| it.embedding.range.start <= offset);
        self.parts()[..started].last().filter(|it| offset <= it.embedding.range.end)
    }

    /// Whether a position is in YAML, and not in the host's language around it or in a hole.
    pub fn is_yaml_at(&self, offset: usize) -> bool {
        let holds = |hole: &Hole| hole.range.start < offset && offset < hole.range.end;
        !self.is_hosted()
            || self.part_at(offset).is_some_and(|it| !it.embedding.holes.iter().any(holds))
    }

    /// Each interpolation of the host, with what it gives.
    pub fn interpolations(&self) -> impl Iterator<Item = (&Range<usize>, &Filling)> {
        self.parts().iter().flat_map(|it| &it.embedding.holes).filter_map(|hole| match &hole.kind {
            HoleKind::Value(value) => Some((&hole.range, value)),
            _ => None,
        })
    }

    /// Whether the YAML at a position has one form only, with no lines that the host adds or drops.
    pub fn is_static_at(&self, offset: usize) -> bool {
        self.part_at(offset).is_none_or(|it| !it.tree.gaps.iter().any(|gap| gap.is_placeholder))
    }

    /// The innermost branch of a condition or a loop that holds a range. It may not be there.
    pub fn branch_around(&self, range: &Range<usize>) -> Option<&Range<usize>> {
        let branches = &self.part_at(range.start)?.embedding.branches;
        let started = branches.partition_point(|it| it.range.start <= range.start);
        branches[..started].iter().map(|it| &it.range).rfind(|it| range.end <= it.end)
    }

    /// Each hole as it is written, escapes aside.
    pub fn holes(&self) -> impl Iterator<Item = &str> {
        let holes = self.parts().iter().flat_map(|part| &part.embedding.holes);
        holes.filter(|it| it.kind != HoleKind::Escape).map(|it| &self.text[it.range.clone()])
    }
}

impl<'a> Node<'a> {
    /// For a node of a hosted tree: its part, and the same node there.
    pub fn in_part(self) -> Option<(&'a Part, Node<'a>)> {
        let parts = self.tree.parts();
        let part = parts[..parts.partition_point(|part| part.shift < self.id)].last()?;
        Some((part, part.tree.node(self.id - part.shift)))
    }

    /// What is known of a scalar's value, if a host fills in any of it.
    pub fn filling(self) -> Option<Filling> {
        let (part, own) = self.target().in_part()?;
        part.fill(own).filter(|it| !it.given.is_empty()).map(|it| it.value)
    }

    /// Whether a condition or a loop of the host may leave this node out of the one around it.
    pub fn is_optional(self) -> bool {
        let branch = |node: Self| self.tree.branch_around(&node.range());
        branch(self).is_some_and(|own| self.parent().is_none_or(|it| branch(it) != Some(own)))
    }

    /// Whether a loop of the host may repeat this node in the one around it.
    pub fn is_repeated(self) -> bool {
        let holds = |branch: &Branch, node: Self| branch.range.contains(&node.range().start);
        let owner = self.parent().map(|list| list.key().unwrap_or(list));
        self.in_part().is_some_and(|(part, _)| {
            let mut loops = part.embedding.branches.iter().filter(|it| it.is_loop);
            loops.any(|it| holds(it, self) && !owner.is_some_and(|owner| holds(it, owner)))
        })
    }

    pub(super) fn hosted_value_map(self) -> Option<PositionMap> {
        let (part, own) = self.in_part()?;
        let written = own.position_map().within(&part.map);
        Some(match part.fill(own) {
            Some(filled) => filled.map.within(&written),
            None => written,
        })
    }
}
