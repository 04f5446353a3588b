//! Writes new and moved content in the style of the file around it.

use std::ops::Range;

use super::layout::{Layout, head};
use super::{Content, scalar};
use crate::syntax::{Node, TextEdit, apply, indent_at, line_end, lines};

pub(super) struct Renderer<'a> {
    pub layout: &'a Layout<'a>,
    /// Sorted edits to scalars, which apply to moved text as well.
    pub scalar_edits: &'a [TextEdit],
}

impl Renderer<'_> {
    /// A block collection's member as whole lines, with its dash or key at `column`.
    pub fn block(&self, key: Option<&str>, content: &Content, column: usize) -> String {
        let layout = self.layout;
        if let Content::Moved(id) = content {
            let node = layout.tree.node(*id);
            let keeps_its_head = node.key().and_then(Node::text) == key
                && node.parent().is_some_and(|parent| !parent.is_flow())
                && layout.starts_line(head(node));
            return match keeps_its_head {
                true => {
                    indented(&self.source(layout.block(node)), layout.column(head(node)), column)
                }
                false => self.block(key, &Content::copy(node), column),
            };
        }
        let lead = match key {
            Some(key) => format!("{:column$}{}:", "", self.string(key, false)),
            None => format!("{:column$}-", ""),
        };
        let inner =
            |indent: usize| column + if key.is_some() { indent } else { layout.item_indent };
        let nested: String = match content {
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
            _ if nested.is_empty() => format!("{lead} {}{line_break}", self.flow(None, content)),
            (None, _) if !nested.trim_start().starts_with('#') => lead + &nested[column + 1..],
            _ => lead + line_break + &nested,
        }
    }

    /// A flow collection's member.
    pub fn flow(&self, key: Option<&str>, content: &Content) -> String {
        let value = match content {
            Content::Text(text) => self.string(text, true),
            Content::Literal(text) => text.clone(),
            Content::Sequence(items) => {
                let items: Vec<_> = items.iter().map(|item| self.flow(None, item)).collect();
                format!("[{}]", items.join(", "))
            }
            Content::Mapping(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, it)| self.flow(Some(key), it)).collect();
                format!("{{{}}}", entries.join(", "))
            }
            Content::Moved(id) => match self.layout.tree.node(*id) {
                node if node.parent().is_some_and(Node::is_flow) => self.source(node.range()),
                node => self.flow(None, &Content::copy(node)),
            },
        };
        match key {
            Some(key) => format!("{}: {value}", self.string(key, true)),
            None => value,
        }
    }

    fn string(&self, text: &str, in_flow: bool) -> String {
        match self.layout.is_json {
            true => scalar::double_quoted(text),
            false => scalar::string(text, in_flow),
        }
    }

    fn source(&self, range: Range<usize>) -> String {
        let inside = self.scalar_edits.iter().filter(|edit| is_inside(edit, &range));
        let shifted = |edit: &TextEdit| TextEdit {
            range: edit.range.start - range.start..edit.range.end - range.start,
            text: edit.text.clone(),
        };
        apply(&self.layout.text[range.clone()], &inside.map(shifted).collect::<Vec<_>>())
    }
}

pub(super) fn is_inside(edit: &TextEdit, range: &Range<usize>) -> bool {
    range.start <= edit.range.start && edit.range.end <= range.end && edit.range.start < range.end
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
