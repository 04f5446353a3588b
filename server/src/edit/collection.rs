//! Writes the text edits that insert into, or remove from, a list or mapping.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Ending, Layout, each_member, head};
use super::render::{Renderer, Spread};
use super::{Content, Op};
use crate::syntax::{Node, NodeId, TextEdit, indent_at, line_start};

pub(super) struct CollectionEditor<'a> {
    layout: &'a Layout<'a>,
    renderer: Renderer<'a>,
    removed: &'a FxHashSet<NodeId>,
    /// The last insertion so far at each place.
    inserted: BTreeMap<usize, (String, Ending)>,
    /// Kept, because one collection may be the subject of thousands of operations.
    members: FxHashMap<NodeId, Rc<Members<'a>>>,
}

struct Members<'a> {
    all: Vec<Node<'a>>,
    /// The positions of those that are not removed.
    staying: Vec<usize>,
}

impl<'a> CollectionEditor<'a> {
    pub fn new(
        layout: &'a Layout<'a>,
        inner: &'a [TextEdit],
        removed: &'a FxHashSet<NodeId>,
    ) -> Self {
        let (inserted, members) = Default::default();
        Self { layout, renderer: Renderer::new(layout, inner), removed, inserted, members }
    }

    /// How the text ends once an edit, which may be several joined, is made.
    pub fn ending_after(&self, edit: &TextEdit) -> Ending {
        if edit.text.is_empty() {
            return self.layout.ending_before(edit.range.start);
        }
        let inside = self.inserted.range(edit.range.start..=edit.range.end).map(|(_, it)| it);
        let last = inside.rev().find(|(text, _)| edit.text.ends_with(text.trim_start()));
        last.map_or(Ending::Closed, |&(_, ending)| ending)
    }

    fn members(&mut self, collection: Node<'_>) -> Rc<Members<'a>> {
        let list = || {
            let all: Vec<_> = each_member(self.layout.tree.node(collection.id())).collect();
            let staying = (0..all.len()).filter(|&at| !self.removed.contains(&all[at].id()));
            Rc::new(Members { staying: staying.collect(), all })
        };
        self.members.entry(collection.id()).or_insert_with(list).clone()
    }

    pub fn remove(&mut self, member: Node<'_>) -> Option<TextEdit> {
        let layout = self.layout;
        let collection = member.parent()?;
        if collection.is_flow() {
            return self.remove_from_flow(collection, member);
        }
        let (head, block) = (head(member), layout.block(member));
        let indent = " ".repeat(layout.column(head));
        let as_lines = |range: &Range<usize>| -> String {
            let comments = self.comments_left_by(range).map(|it| &layout.text[it]);
            comments.map(|comment| format!("{indent}{comment}{}", layout.line_break)).collect()
        };
        if !layout.starts_line(head) {
            // It follows a dash, and what comes next takes its place there.
            let next = each_member(collection).nth(1).map(|next| layout.block(next).start);
            let next = next.filter(|_| !self.inserted.contains_key(&block.end));
            let end = next.map_or(block.end, |next| next + indent.len());
            let has_indent = layout.text.get(next.unwrap_or(end)..end) == Some(&indent);
            let left = as_lines(&(head..block.end));
            return Some(match has_indent {
                true => TextEdit { range: head..end, text: (left + &indent).trim_start().into() },
                false => {
                    let start = layout.text[..head].trim_end_matches(' ').len();
                    TextEdit { range: start..block.end, text: layout.line_break.to_owned() + &left }
                }
            });
        }
        let text = as_lines(&block);
        let is_inserted_in = |spacing: &Range<usize>| {
            self.inserted.range(spacing.start + 1..=spacing.end).next().is_some()
                && spacing.end != block.start
        };
        let spacing = layout.spacing(member).filter(|it| text.is_empty() && !is_inserted_in(it));
        let spacing = spacing.unwrap_or(block.clone());
        Some(TextEdit { range: block.start.min(spacing.start)..block.end.max(spacing.end), text })
    }

    fn remove_from_flow(&mut self, collection: Node<'_>, member: Node<'_>) -> Option<TextEdit> {
        let layout = self.layout;
        let Members { all: siblings, staying } = &*self.members(collection);
        let index = siblings.binary_search_by_key(&member.id(), |sibling| sibling.id()).ok()?;
        let new_line = || {
            let start = line_start(&layout.text, head(member));
            let indent = " ".repeat(indent_at(&layout.text, start));
            let deeper = if layout.starts_line(head(member)) { "" } else { "  " };
            [layout.line_break, &indent, deeper].concat()
        };
        let tail = staying.last().map_or(0, |last| last + 1);
        if index < tail {
            let range = layout.commented_head(member)..layout.commented_head(siblings[index + 1]);
            let left = self.comments_left_by(&range);
            let mut text: String =
                left.map(|it| layout.text[it].to_owned() + &new_line()).collect();
            if !text.is_empty() && !layout.text[..range.start].ends_with([' ', '\t']) {
                text.insert(0, ' ');
            }
            return Some(TextEdit { range, text });
        }
        // The members at the end go together, with the comma before them.
        let end = siblings.last()?.range().end;
        if index > tail {
            return Some(TextEdit { range: end..end, text: String::new() });
        }
        let comma = index.checked_sub(1).map(|previous| siblings[previous].range().end);
        let mut range = comma.unwrap_or_else(|| layout.commented_head(member))..end;
        let mut text = String::new();
        for comment in self.comments_left_by(&range) {
            let before = layout.text[..comment.start].trim_end_matches([' ', '\t']);
            match line_start(&layout.text, comment.start) <= range.start {
                true => text += &layout.text[before.len().max(range.start)..comment.start],
                false if text.is_empty() && layout.starts_line(range.start) => {}
                false => text += &new_line(),
            }
            text += &layout.text[comment];
        }
        if text.starts_with('#') && self.inserted.contains_key(&range.start) {
            text.insert_str(0, &new_line());
        }
        let rest = layout.text[end..].trim_start_matches([' ', '\t']);
        if !text.is_empty() {
            range.end = layout.text.len() - rest.len();
            text += &if rest.starts_with(['\n', '\r']) { String::new() } else { new_line() };
        }
        Some(TextEdit { range, text })
    }

    fn comments_left_by(&self, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let comments = self.layout.tree.comments_in(range.clone()).iter();
        comments.filter(|comment| !self.renderer.carried.contains(&comment.start)).cloned()
    }

    /// The edits for the insertions among `ops`.
    pub fn insert_all(&mut self, ops: &[&Op]) -> Option<Vec<TextEdit>> {
        let mut edits = Vec::new();
        for op in ops {
            let Op::Insert { collection, position, key, content } = op else { continue };
            let (collection, key) = (self.layout.tree.node(*collection), key.as_deref());
            let siblings = self.members(collection);
            let (at, text) = match collection.style().is_bracketed() {
                true => self.insert_in_flow(collection, &siblings, *position, key, content),
                false => self.insert_in_block(&siblings.all, *position, key, content)?,
            };
            self.inserted.insert(at, (text.clone(), self.renderer.ending));
            edits.push(TextEdit { range: at..at, text });
        }
        Some(edits)
    }

    fn insert_in_block(
        &mut self,
        siblings: &[Node<'_>],
        position: usize,
        key: Option<&str>,
        content: &Content,
    ) -> Option<(usize, String)> {
        let layout = self.layout;
        let first = *siblings.first()?;
        let column = layout.column(head(first));
        let text = self.renderer.block(key, content, column);
        let neighbour = match content {
            Content::Moved(id) => layout.tree.node(*id),
            _ => first,
        };
        let spacing = layout.spacing(neighbour).filter(|_| key.is_none());
        let spacing_after = |ending| match &spacing {
            Some(range) if ending != Ending::KeepsBlankLines => &layout.text[range.clone()],
            _ => "",
        };
        Some(match position.checked_sub(1) {
            Some(index) => {
                let previous = *siblings.get(index)?;
                let at = layout.block(previous).end;
                let earlier = self.inserted.get(&at);
                let above = layout.commented_head(previous)..head(previous);
                let takes_its_place = earlier.is_none()
                    && self.removed.contains(&previous.id())
                    && self.comments_left_by(&above).next().is_some();
                let ending = earlier.map_or_else(|| layout.ending_before(at), |it| it.1);
                (at, if takes_its_place { text } else { spacing_after(ending).to_owned() + &text })
            }
            None if layout.starts_line(head(first)) => {
                let spacing = spacing_after(self.renderer.ending);
                (layout.block(first).start, text + spacing)
            }
            None => (head(first), format!("{}{:column$}", text.trim_start_matches(' '), "")),
        })
    }

    fn insert_in_flow(
        &mut self,
        collection: Node<'_>,
        Members { all: siblings, staying }: &Members<'_>,
        position: usize,
        key: Option<&str>,
        content: &Content,
    ) -> (usize, String) {
        let layout = self.layout;
        let indent = siblings.first().and_then(|&first| layout.indent_before(head(first)));
        let spread = indent.map(|indent| {
            let outer = layout.indent_before(collection.range().end - 1);
            let step = outer.and_then(|outer| indent.strip_prefix(outer)).unwrap_or("  ");
            let spans_lines = |it: &Node<'_>| layout.text[it.range()].contains(['\n', '\r']);
            let is_deep = layout.is_json || siblings.iter().any(spans_lines);
            Spread { indent: indent.to_owned(), step, is_deep }
        });
        let text = self.renderer.flow(key, content, spread.as_ref());
        self.renderer.ending = Ending::Closed;
        let separator = match (indent, &siblings[..]) {
            (Some(indent), _) => format!(",{}{indent}", layout.line_break),
            (None, &[first, second, ..]) if first.range().end + 1 == head(second) => ",".into(),
            _ => layout.comma.to_owned(),
        };
        let next =
            staying.get(staying.partition_point(|&at| at < position)).map(|&at| siblings[at]);
        let previous = staying.last().map(|&at| siblings[at]);
        let alone = siblings.first().map(|&first| layout.commented_head(first));
        match (next, previous, alone.unwrap_or(collection.range().start + 1)) {
            (Some(next), ..) => (layout.commented_head(next), text + &separator),
            (None, Some(previous), _) => (previous.range().end, separator + &text),
            (None, None, at) if self.inserted.contains_key(&at) => (at, separator + &text),
            (None, None, at) => (at, text),
        }
    }
}
