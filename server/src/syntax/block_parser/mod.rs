//! A fast parser for the plain block style that Harness writes.
//!
//! An entry with any other value goes to yaml-rust2 by itself, and a text with any other shape, or
//! an error, is left to it whole. What it returns equals `build`'s.

mod scalars;

#[cfg(any(fuzzing, test))]
use super::builder::build;
use super::builder::build_member;
use super::cursor::is_blank;
use super::limits::{HALF_DEPTH, MAX_MEMBERS, MAX_NODES};
use super::text::has_content;
use super::tree::{NodeData, Parsed, STREAM};
use super::{NodeId, Style, content_end, indent_at, line_end, lines};

/// Bounds the work that is lost when the whole text has to be parsed after all.
const MAX_DELEGATED_BYTES: usize = 1 << 20;

pub(super) fn read(text: &str) -> Option<Parsed> {
    let mut reader = Reader { text, at: 0, column: None, parsed: Parsed::empty(), delegated: 0 };
    reader.parsed.nodes.reserve(text.len().min(1 << 20) / 16);
    reader.next_line(if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
    if reader.column == Some(0) && &text[reader.at..content_end(text, reader.at)] == "---" {
        reader.next_line(line_end(text, reader.at));
    }
    let style = reader.collection_here()?;
    reader.collection(style, STREAM, 1)?;
    let Reader { column: None, mut parsed, .. } = reader else { return None };
    (parsed.nodes[0].size, parsed.nodes[0].end) = (parsed.nodes.len() as u32, parsed.nodes[1].end);
    parsed.nodes.shrink_to_fit();
    Some(parsed)
}

struct Reader<'a> {
    text: &'a str,
    /// The next token.
    at: usize,
    /// Its column; `None` at the end of the text.
    column: Option<usize>,
    parsed: Parsed,
    delegated: usize,
}

/// What follows a dash, or a key's colon.
enum Content {
    /// A scalar or an empty collection, now in the tree.
    Read,
    Collection(Style),
    Other,
}

impl Reader<'_> {
    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    /// From the start of a line, to the first token of the next line that has one.
    fn next_line(&mut self, mut start: usize) {
        loop {
            self.at = start + indent_at(self.text, start);
            match self.end_of_line(self.at) {
                Some(next) if next > start => start = next,
                end => return self.column = end.is_none().then_some(self.at - start),
            }
        }
    }

    /// The start of the next line, if a comment at most stands at `at`.
    fn end_of_line(&mut self, at: usize) -> Option<usize> {
        match self.byte(at) {
            Some(b'\n') => Some(at + 1),
            Some(b'\r') | None => Some(line_end(self.text, at)),
            Some(b'#') => {
                let end = content_end(self.text, at);
                self.parsed.comments.push(at..end);
                Some(line_end(self.text, end))
            }
            Some(_) => None,
        }
    }

    fn is_dash(&self, at: usize) -> bool {
        self.byte(at) == Some(b'-') && self.byte(at + 1).is_none_or(is_blank)
    }

    fn collection_here(&self) -> Option<Style> {
        match self.is_dash(self.at) {
            true => Some(Style::BlockSequence),
            false => scalars::key_end(self.text, self.at).map(|_| Style::BlockMapping),
        }
    }

    fn push(&mut self, style: Style, start: usize, end: usize, parent: NodeId) -> &mut NodeData {
        let id = self.parsed.nodes.len();
        self.parsed.nodes.push(NodeData { end: end as u32, ..NodeData::new(style, start, parent) });
        &mut self.parsed.nodes[id]
    }

    fn collection(&mut self, style: Style, parent: NodeId, depth: usize) -> Option<()> {
        let (id, column) = (self.parsed.nodes.len(), self.column?);
        let is_sequence = style == Style::BlockSequence;
        self.push(style, self.at, self.at, parent);
        let (mut members, mut last) = (0, id);
        while self.column == Some(column) && self.is_dash(self.at) == is_sequence {
            members += 1;
            last = self.parsed.nodes.len() + usize::from(!is_sequence);
            self.entry(is_sequence, id as NodeId, column, depth)?;
            if members > MAX_MEMBERS || self.parsed.nodes.len() > MAX_NODES {
                return None;
            }
        }
        let nodes = &mut self.parsed.nodes;
        (nodes[id].size, nodes[id].end) = ((nodes.len() - id) as u32, nodes[last].end);
        (self.column <= Some(column)).then_some(())
    }

    fn entry(&mut self, is_item: bool, owner: NodeId, column: usize, depth: usize) -> Option<()> {
        let start = self.at;
        let Parsed { nodes, values, comments, .. } = &self.parsed;
        let (nodes, values, comments) = (nodes.len(), values.len(), comments.len());
        let content = if is_item {
            self.content(start + 1, is_item, owner, column)
        } else if let Some(end) = scalars::key_end(self.text, start) {
            self.push(Style::Plain, start, end, owner).is_key = true;
            self.content(end + 1, is_item, owner, column)
        } else {
            matches!(self.byte(start), Some(b'"' | b'\'')).then_some(Content::Other)?
        };
        match content {
            Content::Read if self.column <= Some(column) => Some(()),
            Content::Collection(style) if depth < HALF_DEPTH => {
                self.collection(style, owner, depth + 1)
            }
            Content::Collection(_) => None,
            Content::Read | Content::Other => {
                self.parsed.nodes.truncate(nodes);
                self.parsed.values.truncate(values);
                self.parsed.comments.truncate(comments);
                self.delegate(start, is_item, owner, column)
            }
        }
    }

    fn content(&mut self, from: usize, is_item: bool, owner: NodeId, column: usize) -> Content {
        let start = from + indent_at(self.text, from);
        if let Some(next) = self.end_of_line(start) {
            self.next_line(next);
            let is_flush_list = !is_item && self.column == Some(column) && self.is_dash(self.at);
            if self.column > Some(column) || is_flush_list {
                return self.collection_here().map_or(Content::Other, Content::Collection);
            }
            self.push(Style::Plain, from, from, owner);
            return Content::Read;
        }
        self.at = start;
        if let Some(style) = is_item.then(|| self.collection_here()).flatten() {
            self.column = Some(column + 1 + start - from);
            return Content::Collection(style);
        }
        self.scalar(owner, column).map_or(Content::Other, |()| Content::Read)
    }

    fn scalar(&mut self, owner: NodeId, column: usize) -> Option<()> {
        let start = self.at;
        let next = if self.byte(start) == Some(b'|') {
            let (value, end, next) = scalars::literal(self.text, start, column)?;
            let link = self.parsed.values.len() as u32;
            self.parsed.values.push(value.into());
            let node = self.push(Style::BlockScalar, start, end, owner);
            (node.decoded, node.link) = (true, link);
            next
        } else {
            let (style, end) = scalars::inline(self.text, start)?;
            self.push(style, start, end, owner);
            let spaces = indent_at(self.text, end);
            let touches_comment = spaces == 0 && self.byte(end) == Some(b'#');
            self.end_of_line(end + spaces).filter(|_| !touches_comment)?
        };
        self.next_line(next);
        Some(())
    }

    /// Has yaml-rust2 read the entry at `start`.
    fn delegate(
        &mut self,
        start: usize,
        is_item: bool,
        owner: NodeId,
        column: usize,
    ) -> Option<()> {
        let is_outside = |&(at, line): &(usize, &str)| {
            let indent = indent_at(line, 0);
            let is_flush_list = !is_item && indent == column && self.is_dash(at + indent);
            indent <= column && has_content(line) && !is_flush_list
        };
        let end = lines(self.text, start).skip(1).find(is_outside).map(|(at, _)| at);
        let source = &self.text[start..end.unwrap_or(self.text.len())];
        self.delegated += source.len();
        if self.delegated > MAX_DELEGATED_BYTES {
            return None;
        }
        let part = build_member(source, column, is_item, end.is_none()).ok()??;
        let Parsed { nodes, values, comments, .. } = &mut self.parsed;
        let (shift, first) = (start - column, nodes.len() as NodeId);
        nodes.extend(part.members_at(shift, owner, first, values.len()));
        values.extend(part.values);
        comments.extend(part.comments.iter().map(|it| it.start + shift..it.end + shift));
        self.next_line(end.unwrap_or(self.text.len()));
        Some(())
    }
}

/// Whether the block parser reads `text`. It panics if the parser then gives another tree.
#[cfg(any(fuzzing, test))]
pub fn block_parser_agrees(text: &str) -> bool {
    // A NUL byte is overwritten before any parse.
    let text = &text.replace('\0', " ");
    read(text)
        .inspect(|ours| assert_eq!(Some(ours), build(text, text).as_ref().ok(), "{text:?}"))
        .is_some()
}
