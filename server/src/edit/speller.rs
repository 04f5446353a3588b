//! Spells one insertion or removal.

use std::ops::Range;

use super::Content;
use super::layout::{Ending, Layout, head, members};
use super::render::{Renderer, Spread};
use crate::syntax::{Node, Style, TextEdit};

pub(super) struct Speller<'a> {
    layout: &'a Layout<'a>,
    renderer: Renderer<'a>,
    removed: &'a [Node<'a>],
    /// The insertions in block style so far.
    inserted: Vec<(TextEdit, Ending)>,
}

impl<'a> Speller<'a> {
    pub fn new(layout: &'a Layout<'a>, scalars: &'a [TextEdit], removed: &'a [Node<'a>]) -> Self {
        Self { layout, renderer: Renderer::new(layout, scalars), removed, inserted: Vec::new() }
    }

    /// How the text ends once an edit, which may be several joined, is made.
    pub fn ending_after(&self, edit: &TextEdit) -> Ending {
        if edit.text.is_empty() {
            return self.layout.ending_before(edit.range.start);
        }
        let last = self.inserted.iter().find(|(it, _)| edit.text.ends_with(it.text.trim_start()));
        last.map_or(Ending::Closed, |&(_, ending)| ending)
    }

    fn stays(&self, member: &Node<'_>) -> bool {
        !self.removed.contains(member)
    }

    pub fn remove(&self, member: Node<'_>) -> Option<TextEdit> {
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
            let next = members(collection).get(1).map(|&next| layout.block(next).start);
            let next = next.filter(|_| self.inserted.iter().all(|it| it.0.range.start != block.end));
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
            self.inserted.iter().any(|(it, _)| spacing.contains(&it.range.start.wrapping_sub(1)))
                && spacing.end != block.start
        };
        let spacing = layout.spacing(member).filter(|it| text.is_empty() && !is_inserted_in(it));
        let spacing = spacing.unwrap_or(block.clone());
        Some(TextEdit { range: block.start.min(spacing.start)..block.end.max(spacing.end), text })
    }

    fn remove_from_flow(&self, collection: Node<'_>, member: Node<'_>) -> Option<TextEdit> {
        let layout = self.layout;
        let siblings = members(collection);
        let index = siblings.iter().position(|&sibling| sibling == member)?;
        let start = layout.commented_head(member);
        let range = match siblings[index..].iter().any(|it| self.stays(it)) {
            true => start..layout.commented_head(siblings[index + 1]),
            false => {
                let comma = index.checked_sub(1).map(|previous| siblings[previous].range().end);
                comma.unwrap_or(start)..member.range().end
            }
        };
        let mut text = String::new();
        for comment in self.comments_left_by(&range) {
            if text.is_empty() && !layout.text[..range.start].ends_with(char::is_whitespace) {
                text.push(' ');
            }
            let after = &layout.text[comment.end..];
            text += &layout.text[comment.start..comment.end + after.len() - after.trim_start().len()];
        }
        let next = layout.text[range.end..].bytes().next();
        if matches!(next, Some(b'\n' | b'\r')) {
            text.truncate(text.trim_end_matches([' ', '\t']).trim_end_matches(['\n', '\r']).len());
        }
        Some(TextEdit { range, text })
    }

    fn comments_left_by(&self, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let is_carried = |comment: &Range<usize>| {
            self.renderer.carried.iter().any(|range| range.contains(&comment.start))
        };
        let comments = self.layout.tree.comments_in(range.clone()).iter();
        comments.filter(move |comment| !is_carried(comment)).cloned()
    }

    pub fn insert(
        &mut self,
        collection: Node<'_>,
        position: usize,
        key: Option<&str>,
        content: &Content,
    ) -> Option<TextEdit> {
        let siblings = members(collection);
        let (at, text) = match collection.style() {
            Style::FlowMapping | Style::FlowSequence => {
                self.insert_in_flow(collection, &siblings, position, key, content)
            }
            _ => self.insert_in_block(&siblings, position, key, content)?,
        };
        let edit = TextEdit { range: at..at, text };
        self.inserted.push((edit.clone(), self.renderer.ending));
        Some(edit)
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
                let at = layout.block(*siblings.get(index)?).end;
                let earlier = self.inserted.iter().rfind(|(edit, _)| edit.range.start == at);
                let ending = earlier.map_or_else(|| layout.ending_before(at), |it| it.1);
                (at, spacing_after(ending).to_owned() + &text)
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
        siblings: &[Node<'_>],
        position: usize,
        key: Option<&str>,
        content: &Content,
    ) -> (usize, String) {
        let layout = self.layout;
        let indent = siblings.first().and_then(|&first| layout.indent_before(head(first)));
        let spread = indent.map(|indent| {
            let outer = layout.indent_before(collection.range().end - 1);
            let step = outer.and_then(|outer| indent.strip_prefix(outer)).unwrap_or("  ");
            Spread { indent: indent.to_owned(), step }
        });
        let text = self.renderer.flow(key, content, spread.as_ref());
        self.renderer.ending = Ending::Closed;
        let separator = match (indent, siblings) {
            (Some(indent), _) => format!(",{}{indent}", layout.line_break),
            (None, &[first, second, ..]) if first.range().end + 1 == head(second) => ",".into(),
            _ => layout.comma.to_owned(),
        };
        let next = siblings.iter().skip(position).find(|it| self.stays(it));
        let previous = siblings.iter().rfind(|it| self.stays(it));
        let alone = siblings.first().map(|&first| layout.commented_head(first));
        match (next, previous, alone.unwrap_or(collection.range().start + 1)) {
            (Some(&next), ..) => (layout.commented_head(next), text + &separator),
            (None, Some(previous), _) => (previous.range().end, separator + &text),
            (None, None, at) if self.inserted.iter().any(|it| it.0.range.start == at) => {
                (at, separator + &text)
            }
            (None, None, at) => (at, text),
        }
    }
}
