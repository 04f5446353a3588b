//! How a file is laid out: its indentation, its line breaks, and the lines of each item or entry.

use std::borrow::Cow;
use std::ops::Range;

use crate::syntax::{Kind, Node, Style, Tree};
use crate::syntax::{content_end, indent_at, line_end, line_start, lines};

/// How many nodes to look at for the file's habits.
const SAMPLE: usize = 200;

pub struct Layout<'a> {
    pub tree: &'a Tree,
    /// The file's text, with a final line break even where it lacks one.
    pub text: Cow<'a, str>,
    pub line_break: &'static str,
    /// From a key to the keys below it.
    pub mapping_indent: usize,
    /// From a key to the dashes below it.
    pub sequence_indent: usize,
    /// From a dash to its item.
    pub item_indent: usize,
    pub is_json: bool,
}

impl<'a> Layout<'a> {
    pub fn new(tree: &'a Tree, near: usize) -> Self {
        let source = tree.text();
        let ending = |at: usize| &source[content_end(source, at)..line_end(source, at)];
        let found = [ending(near), ending(0)].into_iter().find(|ending| !ending.is_empty());
        let line_break = ["\r\n", "\r"].into_iter().find(|it| Some(*it) == found).unwrap_or("\n");
        let text = match source.ends_with(['\n', '\r']) {
            true => Cow::Borrowed(source),
            false => Cow::Owned(format!("{source}{line_break}")),
        };
        let column = |at: usize| column(source, at);
        let indent_of = |style: Style| {
            let nested = tree.nodes().take(SAMPLE).filter(|node| node.style() == style);
            nested.into_iter().find_map(|node| {
                column(node.range().start).checked_sub(column(node.key()?.range().start))
            })
        };
        let item_indent = tree.nodes().take(SAMPLE).find_map(|node| {
            let between = &source[node.dash()?..node.range().start];
            (between.len() > 1 && between.trim_end_matches(' ') == "-").then_some(between.len())
        });
        let first_key = tree.nodes().find(|node| node.is_key());
        Self {
            tree,
            text,
            line_break,
            mapping_indent: indent_of(Style::BlockMapping).unwrap_or(2).max(1),
            sequence_indent: indent_of(Style::BlockSequence).unwrap_or(2),
            item_indent: item_indent.unwrap_or(2),
            is_json: first_key.is_some_and(|key| key.style() == Style::DoubleQuoted),
        }
    }

    pub fn column(&self, at: usize) -> usize {
        column(&self.text, at)
    }

    pub fn starts_line(&self, at: usize) -> bool {
        let start = line_start(&self.text, at);
        start + indent_at(&self.text, start) == at
    }

    /// The whole lines of a block collection's member, with the comments that belong to it: those
    /// right above it, and those below that are indented under it.
    pub fn block(&self, member: Node<'_>) -> Range<usize> {
        let head = head(member);
        let column = self.column(head);
        let mut start = line_start(&self.text, head);
        for comment in self.tree.comments_in(0..start).iter().rev() {
            let is_adjacent = line_end(&self.text, comment.end) == start;
            if !is_adjacent
                || !self.starts_line(comment.start)
                || self.column(comment.start) > column
            {
                break;
            }
            start = line_start(&self.text, comment.start);
        }
        let mut end = line_end(&self.text, member.range().end);
        let mut keeps_blanks = keeps_blank_lines(member);
        for (at, line) in lines(&self.text, end) {
            let is_blank = line.trim().is_empty();
            let is_own_comment = line.trim_start().starts_with('#') && indent_at(line, 0) > column;
            if is_own_comment || (is_blank && keeps_blanks) {
                end = line_end(&self.text, at);
                keeps_blanks &= is_blank;
            } else if !is_blank {
                break;
            }
        }
        start..end
    }

    /// The blank lines that set a member apart from its neighbour, which travel with it.
    pub fn spacing(&self, member: Node<'_>) -> Option<Range<usize>> {
        let siblings = members(member.parent()?);
        let index = siblings.iter().position(|&sibling| sibling == member)?.max(1);
        let between = self.block(siblings[index - 1]).end..self.block(*siblings.get(index)?).start;
        let text = self.text.get(between.clone())?;
        (!text.is_empty() && text.trim().is_empty()).then_some(between)
    }
}

fn column(text: &str, at: usize) -> usize {
    text[line_start(text, at)..at].trim_start_matches('\u{feff}').len()
}

/// A sequence's items, or a mapping's values.
pub(super) fn members(collection: Node<'_>) -> Vec<Node<'_>> {
    match collection.kind() {
        Kind::Mapping => collection.entries().map(|(_, value)| value).collect(),
        _ => collection.items().collect(),
    }
}

/// Where a member begins: at its key, its dash, or itself.
pub(super) fn head(member: Node<'_>) -> usize {
    let key = member.key().map(|key| key.range().start);
    key.or_else(|| member.dash()).unwrap_or(member.range().start)
}

pub(super) fn last_block_scalar(node: Node<'_>) -> Option<Node<'_>> {
    node.descendants().next_back().filter(|last| last.style() == Style::BlockScalar)
}

/// Whether blank lines after this node are part of its value, as after `|+`.
pub(super) fn keeps_blank_lines(node: Node<'_>) -> bool {
    last_block_scalar(node).is_some_and(|scalar| {
        let source = &scalar.tree().text()[scalar.range()];
        source.split_whitespace().next().is_some_and(|header| header.contains('+'))
    })
}
