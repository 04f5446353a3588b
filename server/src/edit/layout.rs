//! How a file is laid out: its indentation, its line breaks, and the lines of each item or entry.

use std::borrow::Cow;
use std::ops::Range;

use crate::syntax::{Node, Style, Tree};
use crate::syntax::{indent_at, line_end, line_start, lines};

/// How many nodes to look at for the file's habits.
const SAMPLE: usize = 200;

pub struct Layout<'a> {
    pub tree: &'a Tree,
    /// The file's text, with a final line break where a change to its last lines needs one.
    pub text: Cow<'a, str>,
    pub line_break: &'static str,
    /// From a key to the keys below it.
    pub mapping_indent: usize,
    /// From a key to the dashes below it.
    pub sequence_indent: usize,
    /// From a dash to its item.
    pub item_indent: usize,
    pub is_json: bool,
    /// Between the members of a flow collection, and after a key there.
    pub comma: &'static str,
    pub colon: &'static str,
}

/// What the lines after some text can still add to its last value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Closed,
    /// `|` or `>`.
    KeepsLineBreak,
    /// `|+` or `>+`.
    KeepsBlankLines,
}

impl<'a> Layout<'a> {
    /// For a change near this position.
    pub fn new(tree: &'a Tree, near: usize) -> Self {
        let source = tree.text();
        let column = |at: usize| column(source, at);
        let indent_of = |style: Style| {
            let mut nested = tree.nodes().take(SAMPLE).filter(|node| node.style() == style);
            nested.find_map(|node| {
                column(node.range().start).checked_sub(column(node.key()?.range().start))
            })
        };
        let item_indent = tree.nodes().take(SAMPLE).find_map(|node| {
            let between = &source[node.dash()?..node.range().start];
            (between.len() > 1 && between.trim_end_matches(' ') == "-").then_some(between.len())
        });
        let quoted_key = tree.nodes().find(|node| node.is_key()).filter(|_| is_json(tree));
        let is_compact = quoted_key.and_then(|key| Some((key.range().end, key.value()?.range())));
        let is_compact = is_compact.is_some_and(|(end, it)| end + 1 == it.start && !it.is_empty());
        Self {
            tree,
            text: Cow::Borrowed(source),
            line_break: line_break_near(source, near),
            mapping_indent: indent_of(Style::BlockMapping).unwrap_or(2).max(1),
            sequence_indent: indent_of(Style::BlockSequence).unwrap_or(2),
            item_indent: item_indent.unwrap_or(2),
            is_json: quoted_key.is_some(),
            comma: if is_compact { "," } else { ", " },
            colon: if is_compact { ":" } else { ": " },
        }
    }

    /// For a change to these collections.
    pub(super) fn around(tree: &'a Tree, collections: &[Node<'_>]) -> Self {
        let mut layout = Self::new(tree, collections.first().map_or(0, |it| it.range().start));
        let is_last = |it: &Node<'_>| !it.is_flow() && tree.node_after(it.range().end).is_none();
        if !layout.text.ends_with(['\n', '\r']) && collections.iter().any(is_last) {
            layout.text += layout.line_break;
        }
        layout
    }

    pub fn column(&self, at: usize) -> usize {
        column(&self.text, at)
    }

    /// The blanks before a position, if nothing else precedes it on its line.
    pub fn indent_before(&self, at: usize) -> Option<&str> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with(['\n', '\r'])).then(|| &self.text[before.len()..at])
    }

    pub fn starts_line(&self, at: usize) -> bool {
        self.indent_before(at).is_some()
    }

    /// Where a member begins, with the comments right above it.
    pub fn commented_head(&self, member: Node<'_>) -> usize {
        let mut start = head(member);
        let Some(column) = self.indent_before(start).map(str::len) else { return start };
        for comment in self.tree.comments_in(0..start).iter().rev() {
            let is_adjacent = line_end(&self.text, comment.end) == line_start(&self.text, start);
            let is_own = self.indent_before(comment.start).is_some_and(|it| it.len() <= column);
            if !is_adjacent || !is_own {
                break;
            }
            start = comment.start;
        }
        start
    }

    pub(super) fn has_comments_above(&self, member: Node<'_>) -> bool {
        self.commented_head(member) < head(member)
    }

    /// The whole lines of a block collection's member, with the comments that belong to it: those
    /// right above it, and those below that are indented under it.
    pub fn block(&self, member: Node<'_>) -> Range<usize> {
        let column = self.column(head(member));
        let mut end = line_end(&self.text, member.range().end);
        let mut keeps_blanks = self.ending_before(end) == Ending::KeepsBlankLines;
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
        line_start(&self.text, self.commented_head(member))..end
    }

    /// How the text before the start of a line ends.
    pub(super) fn ending_before(&self, at: usize) -> Ending {
        let is_open = |node: &Node<'_>| {
            let after = self.text.get(node.range().end..at);
            node.style() == Style::BlockScalar && after.is_some_and(|it| it.trim().is_empty())
        };
        let scalar = self.tree.node_before(at.saturating_sub(1)).filter(is_open);
        match scalar.and_then(|scalar| self.text[scalar.range()].split_whitespace().next()) {
            Some(header) if header.contains('+') => Ending::KeepsBlankLines,
            Some(header) if !header.contains('-') => Ending::KeepsLineBreak,
            _ => Ending::Closed,
        }
    }

    /// The blank lines that set a member apart from its neighbour, which travel with it.
    pub fn spacing(&self, member: Node<'_>) -> Option<Range<usize>> {
        let parent = member.parent().filter(|parent| !parent.is_flow())?;
        let (earlier, later) = match member.key().unwrap_or(member).earlier_sibling() {
            Some(earlier) => (earlier, member),
            None => (member, each_member(parent).nth(1)?),
        };
        let between = self.block(earlier).end..self.block(later).start;
        let text = self.text.get(between.clone())?;
        (!text.is_empty() && text.trim().is_empty()).then_some(between)
    }
}

/// Looks only so far, because a file may be one long line with thousands of fixes.
fn line_break_near(text: &str, near: usize) -> &'static str {
    const REACH: usize = 4096;
    let after = |from: usize| {
        let ahead = &text.as_bytes()[from..text.len().min(from + REACH)];
        Some(&text[from + memchr::memchr2(b'\n', b'\r', ahead)?..])
    };
    let found = [near, 0, text.len().saturating_sub(REACH)].into_iter().find_map(after);
    let is_found = |ending: &&str| found.is_some_and(|rest| rest.starts_with(ending));
    ["\r\n", "\r"].into_iter().find(is_found).unwrap_or("\n")
}

/// Whether the file quotes its keys, going by the first few.
pub(super) fn is_json(tree: &Tree) -> bool {
    let mut keys = tree.nodes().filter(|node| node.is_key()).take(4).peekable();
    keys.peek().is_some() && keys.all(|key| key.style() == Style::DoubleQuoted)
}

fn column(text: &str, at: usize) -> usize {
    text[line_start(text, at)..at].trim_start_matches('\u{feff}').len()
}

/// A sequence's items, or a mapping's values.
pub(super) fn each_member(collection: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    collection.children().filter(|child| !child.is_key())
}

/// Where a member begins: at its key, its dash, or itself.
pub(super) fn head(member: Node<'_>) -> usize {
    member.dash().unwrap_or_else(|| member.key().unwrap_or(member).lead())
}
