//! Incremental parsing: parses the changed item of a block sequence by itself, and splices it into
//! the last tree.

use std::ops::Range;

use super::builder::{Failure, ParseError, build, build_member};
use super::cursor::Cursor;
use super::limits::{HALF_DEPTH, MAX_NODES};
use super::text::has_content;
use super::tree::{NodeData, Parsed};
use super::{Node, Style, Tree, content_end, indent_at, line_end, line_start, lines};

/// The whole lines of a block sequence's item. They read the same alone as in their file, for as
/// long as each stays deeper than the dash.
pub struct ItemLines<'a> {
    item: Node<'a>,
    pub lines: Range<usize>,
    dash: usize,
}

impl<'a> Node<'a> {
    /// Where the dash of this block sequence item stands.
    pub fn dash(self) -> Option<usize> {
        if let Some((part, own)) = self.in_part() {
            return own.dash().map(|dash| part.in_host(dash));
        }
        let sequence = self.parent().filter(|parent| parent.style() == Style::BlockSequence)?;
        let from =
            self.earlier_sibling().map_or(sequence.data().start, |sibling| sibling.data().end);
        let mut cursor = Cursor::new(self.tree.parsed_text(), from as usize);
        (cursor.peek() == Some(b'-')).then_some(cursor.at)
    }
}

impl<'a> ItemLines<'a> {
    pub fn of(item: Node<'a>) -> Option<Self> {
        let text = item.tree.parsed_text();
        let dash = item.dash()?;
        let start = line_start(text, dash);
        let mut later = lines(text, line_end(text, item.data().end as usize));
        let end = later.find(|(_, line)| has_content(line)).map_or(text.len(), |(at, _)| at);
        (start + indent_at(text, start) == dash).then_some(Self { item, lines: start..end, dash })
    }

    pub fn column(&self) -> usize {
        self.dash - self.lines.start
    }

    /// Whether a change to `range` of the file lies inside, clear of the dash.
    pub fn covers(&self, range: &Range<usize>) -> bool {
        self.dash + 1 < range.start && range.end <= self.lines.end
    }

    /// Whether `text` in place of these lines leaves the rest of the file as it reads now.
    pub fn admits(&self, text: &str) -> bool {
        let ends_line = text.ends_with('\n') || self.lines.end == self.item.tree.text.len();
        ends_line
            && lines(text, 0).skip(1).all(|(_, line)| {
                let indent = indent_at(line, 0);
                !line[indent..].starts_with('\t') && (indent > self.column() || !has_content(line))
            })
    }
}

/// What a full parse of `text` would give, or `None` where only a full parse can tell.
pub(super) fn reparse(base: &Tree, text: &str) -> Option<Result<Parsed, Failure>> {
    let old = base.parsed_text();
    let changed = changed_range(old.as_bytes(), text.as_bytes());
    let innermost = base.node_before(changed.start).filter(|_| !base.parsed.needs_full_parse)?;
    let (block, end) = innermost.ancestors().filter_map(ItemLines::of).find_map(|block| {
        let end = block.covers(&changed).then(|| block.lines.end + text.len() - old.len())?;
        block.admits(text.get(block.lines.start..end)?).then_some((block, end))
    })?;
    let Ok(part) = build_member(&text[block.dash..end], block.column(), true, end == text.len())
    else {
        return local_failure(text, block.lines.start..end).map(Err);
    };
    let part = part?;
    let fits = block.item.ancestors().count() <= HALF_DEPTH
        && base.parsed.nodes.len() + part.nodes[2].size as usize <= MAX_NODES;
    fits.then(|| Ok(splice(&base.parsed, &block, part, end)))
}

/// The text before an item parses, so an error inside it is the file's first.
fn local_failure(text: &str, item: Range<usize>) -> Option<Failure> {
    let rest = &text[item.start..];
    let Err(Failure::Syntax(stop)) = build(rest, rest) else { return None };
    let (line, reached) = (item.start + stop.line, item.start + stop.reached);
    // How yaml-rust2 reads an open bracket depends on the braces earlier in the file.
    let unread = text.get(line_start(text, reached.min(line))..content_end(text, line))?;
    let is_local = line <= item.end && reached < item.end && !stop.partial.needs_full_parse;
    (is_local && stop.open_flow.is_none() && !unread.contains(['[', '{', '*', '!']))
        .then_some(Failure::Syntax(ParseError { line, reached, partial: Box::default(), ..stop }))
}

/// The part of `old` that was replaced to give `new`.
fn changed_range(old: &[u8], new: &[u8]) -> Range<usize> {
    const CHUNK: usize = 64;
    let whole = old.chunks_exact(CHUNK).zip(new.chunks_exact(CHUNK));
    let skip = whole.take_while(|(a, b)| a == b).count() * CHUNK;
    let prefix = skip + old[skip..].iter().zip(&new[skip..]).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[prefix..], &new[prefix..]);
    let whole = old.rchunks_exact(CHUNK).zip(new.rchunks_exact(CHUNK));
    let skip = whole.take_while(|(a, b)| a == b).count() * CHUNK;
    let pairs = old.iter().rev().zip(new.iter().rev()).skip(skip);
    prefix..prefix + old.len() - skip - pairs.take_while(|(a, b)| a == b).count()
}

fn splice(old: &Parsed, block: &ItemLines<'_>, part: Parsed, new_end: usize) -> Parsed {
    let (item, id) = (block.item.data(), block.item.id);
    let (first, past) = (id as usize, (id + item.size) as usize);
    let start = block.lines.start;
    // Differences wrap around, so adding them also subtracts.
    let shift = (new_end as u32).wrapping_sub(block.lines.end as u32);
    let growth = part.nodes[2].size.wrapping_sub(item.size);

    let decoded = |nodes: &[NodeData]| nodes.iter().filter(|node| node.decoded).count();
    let kept = decoded(&old.nodes[..first]);
    let dropped = decoded(&old.nodes[first..past]);
    let more_values = (part.values.len() as u32).wrapping_sub(dropped as u32);

    let mut nodes = Vec::with_capacity(old.nodes.len() + part.nodes.len());
    nodes.extend_from_slice(&old.nodes[..first]);
    nodes.extend(part.members_at(start, item.parent, id, kept));
    nodes.extend(old.nodes[past..].iter().map(|node| NodeData {
        start: node.start.wrapping_add(shift),
        end: node.end.wrapping_add(shift),
        parent: if node.parent < id { node.parent } else { node.parent.wrapping_add(growth) },
        link: if node.decoded { node.link.wrapping_add(more_values) } else { 0 },
        ..*node
    }));
    let item_end = nodes[first].end;
    for ancestor in block.item.ancestors().skip(1).map(Node::id).chain([0]) {
        let node = &mut nodes[ancestor as usize];
        node.size = node.size.wrapping_add(growth);
        node.end = if node.end == item.end { item_end } else { node.end.wrapping_add(shift) };
    }

    let values = [&old.values[..kept], &part.values, &old.values[kept + dropped..]].concat();
    let before = old.comments.iter().filter(|comment| comment.start < start).cloned();
    let inside = part.comments.iter().map(|comment| comment.start + start..comment.end + start);
    let moved = |offset: usize| offset + new_end - block.lines.end;
    let after = old.comments.iter().filter(|comment| comment.start >= block.lines.end);
    let after = after.map(|comment| moved(comment.start)..moved(comment.end));
    let comments = before.chain(inside).chain(after).collect();
    Parsed { nodes, values, comments, has_aliases: false, needs_full_parse: false }
}
