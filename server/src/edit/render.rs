//! Writes new and moved content in the style of the file around it.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::layout::{Ending, Layout, head};
use super::{Content, scalar};
use crate::syntax::{Node, TextEdit, apply, indent_at, line_end, lines};

pub(super) struct Renderer<'a> {
    layout: &'a Layout<'a>,
    /// Sorted edits that apply to moved text as well.
    inner_edits: &'a [TextEdit],
    /// Where the comments start that were written out again.
    pub carried: FxHashSet<usize>,
    /// How the last result of `block` ends.
    pub ending: Ending,
}

/// The indentation of a flow collection that has a member on each line.
pub(super) struct Spread<'a> {
    pub indent: String,
    pub step: &'a str,
    /// Whether the members are spread over lines too.
    pub is_deep: bool,
}

impl<'a> Renderer<'a> {
    pub fn new(layout: &'a Layout<'a>, inner_edits: &'a [TextEdit]) -> Self {
        Self { layout, inner_edits, carried: FxHashSet::default(), ending: Ending::Closed }
    }

    /// A block collection's member as whole lines, with its dash or key at `column`.
    pub fn block(&mut self, key: Option<&str>, content: &Content, column: usize) -> String {
        let layout = self.layout;
        self.ending = Ending::Closed;
        let lead = match key {
            Some(key) => format!("{:column$}{}:", "", self.string(key, false)),
            None => format!("{:column$}-", ""),
        };
        let inner =
            |indent: usize| column + if key.is_some() { indent } else { layout.item_indent };
        let nested: String = match content {
            Content::Moved(id) => return self.moved_block(key, layout.tree.node(*id), column),
            Content::Mapping(entries) => entries
                .iter()
                .map(|(key, value)| self.block(Some(key), value, inner(layout.mapping_indent)))
                .collect(),
            Content::Sequence(items) => items
                .iter()
                .map(|item| self.block(None, item, inner(layout.sequence_indent)))
                .collect(),
            _ => String::new(),
        };
        let line_break = layout.line_break;
        match (key, content) {
            (_, Content::Text(text)) => format!("{lead} {}{line_break}", self.string(text, false)),
            (_, Content::Literal(text)) if text.is_empty() => lead + line_break,
            _ if nested.is_empty() => {
                format!("{lead} {}{line_break}", self.flow(None, content, None))
            }
            (None, _) if !nested.trim_start().starts_with('#') => lead + &nested[column + 1..],
            _ => lead + line_break + &nested,
        }
    }

    fn moved_block(&mut self, key: Option<&str>, node: Node<'_>, column: usize) -> String {
        let layout = self.layout;
        if node.key().and_then(Node::text) != key || node.parent().is_none_or(Node::is_flow) {
            let as_written =
                key.is_none().then(|| self.commented_flow_item(node, column)).flatten();
            return as_written.unwrap_or_else(|| self.block(key, &self.copy(node), column));
        }
        let (head, block) = (head(node), layout.block(node));
        let from = layout.column(head);
        let text = match layout.starts_line(head) {
            true => self.source(block.clone()),
            false => " ".repeat(from) + &self.source(head..block.end),
        };
        self.ending = layout.ending_before(block.end);
        indented(&text, from, column)
    }

    /// An item with comments stays in flow style, behind a dash, so that they keep their places.
    fn commented_flow_item(&mut self, item: Node<'_>, column: usize) -> Option<String> {
        let Layout { tree, line_break, item_indent, .. } = *self.layout;
        let (above, start, end) = (self.layout.commented_head(item), head(item), item.range().end);
        let from = self.layout.indent_before(start)?.len();
        if item.key().is_some() || tree.comments_in(above..end).is_empty() {
            return None;
        }
        let notes = self.source(above..start);
        let notes: String = lines(notes.trim_end(), 0)
            .map(|(_, it)| format!("{:column$}{}{line_break}", "", it.trim_start()))
            .collect();
        let text =
            indented(&(" ".repeat(from) + &self.source(start..end)), from, column + item_indent);
        Some(format!("{notes}{:column$}-{}{line_break}", "", &text[column + 1..]))
    }

    /// A flow collection's member.
    pub fn flow(
        &mut self,
        key: Option<&str>,
        content: &Content,
        spread: Option<&Spread<'_>>,
    ) -> String {
        let layout = self.layout;
        let value = match content {
            Content::Text(text) => self.string(text, true),
            Content::Literal(text) => text.clone(),
            Content::Sequence(items) => {
                self.bracketed(["[", "]"], items.iter().map(|item| (None, item)), spread)
            }
            Content::Mapping(entries) => {
                let entries = entries.iter().map(|(key, value)| (Some(&**key), value));
                self.bracketed(["{", "}"], entries, spread)
            }
            Content::Moved(id) => return self.moved_flow(key, layout.tree.node(*id), spread),
        };
        match key {
            Some(key) => format!("{}{}{value}", self.string(key, true), layout.colon),
            None => value,
        }
    }

    fn bracketed<'c>(
        &mut self,
        [open, close]: [&str; 2],
        members: impl Iterator<Item = (Option<&'c str>, &'c Content)>,
        spread: Option<&Spread<'_>>,
    ) -> String {
        let Layout { line_break, comma, .. } = *self.layout;
        let outer = spread.filter(|it| it.is_deep);
        let inner = outer.map(|it| Spread { indent: it.indent.clone() + it.step, ..*it });
        let members: Vec<_> = members.map(|(key, it)| self.flow(key, it, inner.as_ref())).collect();
        match outer.zip(inner).filter(|_| !members.is_empty()) {
            Some((outer, inner)) => {
                let new_line = format!("{line_break}{}", inner.indent);
                let members = members.join(&format!(",{new_line}"));
                format!("{open}{new_line}{members}{line_break}{}{close}", outer.indent)
            }
            None => format!("{open}{}{close}", members.join(comma)),
        }
    }

    fn moved_flow(
        &mut self,
        key: Option<&str>,
        node: Node<'_>,
        spread: Option<&Spread<'_>>,
    ) -> String {
        let layout = self.layout;
        if node.key().and_then(Node::text) != key || !node.parent().is_some_and(Node::is_flow) {
            return self.flow(key, &self.copy(node), spread);
        }
        // A comment can only come along to a line of its own.
        let start = if spread.is_some() { layout.commented_head(node) } else { head(node) };
        let text = self.source(start..node.range().end);
        let Some((to, from)) = spread.zip(layout.indent_before(start)) else { return text };
        let reindent = |(start, line): (usize, &str)| {
            let whole = &text[start..line_end(&text, start)];
            let rest = whole.strip_prefix(from).filter(|_| start > 0 && !line.is_empty());
            rest.map_or(whole.to_owned(), |rest| to.indent.clone() + rest)
        };
        lines(&text, 0).map(reindent).collect()
    }

    /// For a move between block and flow style, where the text cannot be kept.
    fn copy(&self, node: Node<'_>) -> Content {
        let range = node.lead()..node.range().end;
        let patched = edits_inside(self.inner_edits, &range).next().is_some();
        let reread = patched.then(|| {
            let edited = self.layout.tree.reparse(apply(&self.layout.text, self.inner_edits));
            let same_node = edited.nodes().nth(node.id() as usize - 1);
            same_node.map(Content::copy)
        });
        reread.flatten().unwrap_or_else(|| Content::copy(node))
    }

    fn string(&self, text: &str, in_flow: bool) -> String {
        match self.layout.is_json {
            true => scalar::double_quoted(text),
            false => scalar::string(text, in_flow),
        }
    }

    fn source(&mut self, range: Range<usize>) -> String {
        self.carried.extend(self.layout.tree.comments_in(range.clone()).iter().map(|it| it.start));
        let inside = edits_inside(self.inner_edits, &range);
        let inside: Vec<_> = inside.map(|edit| edit.counted_from(range.start)).collect();
        apply(&self.layout.text[range], &inside)
    }
}

/// `edits` are sorted.
pub(super) fn edits_inside<'e>(
    edits: &'e [TextEdit],
    range: &Range<usize>,
) -> impl Iterator<Item = &'e TextEdit> + use<'e> {
    let Range { start, end } = *range;
    let later = edits[edits.partition_point(|edit| edit.range.start < start)..].iter();
    later.take_while(move |edit| edit.range.start < end && edit.range.end <= end)
}

fn indented(text: &str, from: usize, to: usize) -> String {
    let mut result = String::with_capacity(text.len());
    for (start, line) in lines(text, 0) {
        if !line.is_empty() {
            result.extend(std::iter::repeat_n(' ', to.saturating_sub(from)));
        }
        let dropped = from.saturating_sub(to).min(indent_at(line, 0));
        result += &text[start + dropped..line_end(text, start)];
    }
    result
}
