//! One embedding, parsed by itself: without its shared indentation, and with its holes as written.

use std::ops::Range;

use crate::syntax::embedding::{Embedding, Filling, Hole, HoleKind};
use crate::syntax::masks::FILLER;
use crate::syntax::tree::{Gap, Part, merged};
use crate::syntax::{Node, NodeId, PositionMap, Style, TextEdit, Tree, content_end, lines};

/// A scalar's value once its holes are filled.
pub(super) struct Filled {
    pub value: Filling,
    /// From that value to the one in the part's tree.
    pub map: PositionMap,
    /// What the holes gave, escapes aside.
    pub given: Vec<Range<usize>>,
}

impl Part {
    pub(super) fn new(host: &str, embedding: Embedding, shift: NodeId) -> Self {
        let indent = if embedding.is_indented { shared_indent(host, &embedding) } else { 0 };
        let (mut text, mut map) = (String::new(), PositionMap::default());
        map.copy(embedding.range.start..embedding.range.start);
        for (start, line) in host_lines(host, &embedding) {
            let kept = &line[margin(line, indent).len()..];
            text += kept;
            map.copy(start + line.len() - kept.len()..start + line.len());
        }
        let inner = |range: &Range<usize>| map.to_inner(range.start)..map.to_inner(range.end);
        let holes: Vec<_> = (embedding.holes.iter())
            .map(|hole| Hole { range: inner(&hole.range), kind: hole.kind.clone() })
            .collect();
        let unread = embedding.branches.iter().filter(|it| it.is_else).map(|it| inner(&it.range));
        let tree = parse(text, &holes, unread);
        Self { tree, embedding, map, indent, holes, shift }
    }

    /// Its bytes of the host file.
    pub fn range(&self) -> &Range<usize> {
        &self.embedding.range
    }

    pub(in crate::syntax) fn in_host(&self, offset: usize) -> usize {
        self.map.to_outer(offset..offset).start
    }

    /// `None` for a scalar with no hole.
    pub(super) fn fill(&self, scalar: Node<'_>) -> Option<Filled> {
        let index = |offset| self.holes.partition_point(|hole| hole.range.start < offset);
        let holes = &self.holes[index(scalar.range().start)..index(scalar.range().end)];
        let written = scalar.text().filter(|_| !holes.is_empty())?;
        let (source, in_text) = (self.tree.text(), scalar.position_map());
        let header = scalar.tree().comments_in(scalar.range()).first();
        let (mut value, mut map, mut given) =
            (Filling::known(""), PositionMap::default(), Vec::new());
        let mut copied = 0;
        for hole in holes.iter().filter(|it| header.is_none_or(|own| own.end <= it.range.start)) {
            let [start, end] = [hole.range.start, hole.range.end].map(|at| in_text.to_inner(at));
            let Some(before) = written.get(copied..start).filter(|_| written.is_char_boundary(end))
            else {
                continue;
            };
            value.append(&Filling::known(before));
            map.copy(copied..start);
            let as_written = &source[hole.range.clone()];
            let filling = match &hole.kind {
                HoleKind::Escape => Filling::known(&as_written[1..]),
                HoleKind::Value(filling) => admitted(filling, scalar, start == 0, as_written),
                HoleKind::Directive => Filling::unknown(as_written),
            };
            if hole.kind != HoleKind::Escape {
                given.push(value.text.len()..value.text.len() + filling.text.len());
            }
            value.append(&filling);
            map.replace(start..end, filling.text.len());
            copied = end;
        }
        value.append(&Filling::known(&written[copied..]));
        map.copy(copied..written.len());
        Some(Filled { value, map, given })
    }

    /// Where a part of a scalar's filled value lies in its value here, unless a hole gives any of it.
    pub fn written_range(&self, scalar: NodeId, part: Range<usize>) -> Option<Range<usize>> {
        let Some(Filled { map, given, .. }) = self.fill(self.tree.node(scalar)) else {
            return Some(part);
        };
        let overlaps = |it: &Range<usize>| it.start < part.end && part.start < it.end;
        (!given.iter().any(overlaps)).then(|| map.to_outer(part))
    }

    /// Spells a value so that the host's language gives it back: what is not known, as the hole
    /// that it came from, and any other `${` or `%{` with its escape.
    pub fn escaped(&self, value: &str) -> String {
        let (mut out, mut rest) = (String::new(), value);
        while let Some(at) = ["${", "%{"].iter().filter_map(|opener| rest.find(opener)).min() {
            out += &rest[..at];
            rest = &rest[at..];
            let origin = self.holes.iter().find_map(|hole| match &hole.kind {
                HoleKind::Value(it) if it.literal().is_none() && rest.starts_with(&it.text) => {
                    Some((it.text.len(), &self.tree.text()[hole.range.clone()]))
                }
                _ => None,
            });
            let (length, spelt) =
                origin.unwrap_or((2, if rest.starts_with('$') { "$${" } else { "%%{" }));
            out += spelt;
            rest = &rest[length..];
        }
        out + rest
    }

    /// Sorted edits of the part's text as edits of the host, with the indentation put back.
    pub fn host_edits(&self, host: &str, edits: &[TextEdit]) -> Vec<TextEdit> {
        let text = self.tree.text();
        let mut filled = host_lines(host, &self.embedding).filter(|(_, it)| !it.trim().is_empty());
        let shared = filled.next().map_or("", |(_, line)| margin(line, self.indent));
        let whole_lines = |range: &Range<usize>| {
            let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
            start..text[range.end..].find('\n').map_or(text.len(), |at| range.end + at + 1)
        };
        let host_line_start = |inner: usize| match inner {
            0 => self.embedding.range.start,
            _ => self.map.to_outer(inner - 1..inner).end,
        };
        let on_same_lines =
            |a: &TextEdit, b: &TextEdit| whole_lines(&b.range).start < whole_lines(&a.range).end;
        let in_host = |group: &[TextEdit]| {
            let old = whole_lines(&(group[0].range.start..group[group.len() - 1].range.end));
            let local: Vec<_> = group.iter().map(|edit| edit.counted_from(old.start)).collect();
            let new = crate::syntax::apply(&text[old.clone()], &local);
            let range = host_line_start(old.start)..host_line_start(old.end);
            // A line that stays keeps its own mix of tabs and spaces.
            let mut olds = host[range.clone()].split_inclusive('\n');
            let (first, last) = (olds.next().unwrap_or_default(), olds.next_back());
            let count = new.split_inclusive('\n').count();
            let indented = new.split_inclusive('\n').enumerate().flat_map(|(index, line)| {
                let own = if index + 1 == count { last.unwrap_or(first) } else { first };
                let own = if own.trim().is_empty() { shared } else { margin(own, self.indent) };
                [if line.trim().is_empty() { "" } else { own }, line]
            });
            narrowed(host, range, indented.collect())
        };
        edits.chunk_by(on_same_lines).map(in_host).collect()
    }
}

/// Without what the old and the new text have in common at either end.
fn narrowed(host: &str, range: Range<usize>, new: String) -> TextEdit {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(it, _)| it.len_utf8()).sum()
    }
    let old = &host[range.clone()];
    // An editor has no position between a CR and its LF.
    let head = old[..shared(old.chars(), new.chars())].trim_end_matches('\r').len();
    let mut tail = shared(old[head..].chars().rev(), new[head..].chars().rev());
    tail -= usize::from(tail > 0 && old[..old.len() - tail].ends_with('\r'));
    TextEdit {
        range: range.start + head..range.end - tail,
        text: new[head..new.len() - tail].into(),
    }
}

fn host_lines<'h>(host: &'h str, embedding: &Embedding) -> impl Iterator<Item = (usize, &'h str)> {
    let lines = host[embedding.range.clone()].split_inclusive('\n');
    lines.scan(embedding.range.start, |at, line| {
        Some((std::mem::replace(at, *at + line.len()), line))
    })
}

/// As Terraform counts it: a tab is one character, and blank lines have no say.
fn shared_indent(host: &str, embedding: &Embedding) -> usize {
    let is_in_hole = |at: usize| {
        let before = embedding.holes.partition_point(|hole| hole.range.start < at);
        embedding.holes[..before].last().is_some_and(|hole| at < hole.range.end)
    };
    let lines =
        host_lines(host, embedding).filter(|(at, it)| !it.trim().is_empty() && !is_in_hole(*at));
    let indents = lines.map(|(_, line)| line.chars().take_while(|it| it.is_whitespace()).count());
    indents.min().unwrap_or(0)
}

/// What a line loses. A blank one stays as it is.
fn margin(line: &str, indent: usize) -> &str {
    let blanks = line.chars().take(indent).take_while(|it| it.is_whitespace());
    if line.trim().is_empty() { "" } else { &line[..blanks.map(char::len_utf8).sum()] }
}

/// A filling that YAML would read as more than text leaves the value unknown.
fn admitted(filling: &Filling, scalar: Node<'_>, is_first: bool, as_written: &str) -> Filling {
    let is_text = |text: &str| {
        !text.contains(['\n', '\r'])
            && match scalar.style() {
                Style::SingleQuoted => !text.contains('\''),
                Style::DoubleQuoted => !text.contains(['"', '\\']),
                Style::BlockScalar => true,
                _ => {
                    let in_flow = scalar.parent().is_some_and(Node::is_flow);
                    let is_structure = is_first
                        && text.starts_with(|c| "-?,[]{}#&*!|>'\"%@`".contains(c))
                        || in_flow && text.contains([',', '[', ']', '{', '}'])
                        || [": ", " #"].iter().any(|sign| text.contains(sign))
                        || text.ends_with(':');
                    !is_structure && text.trim() == text
                }
            }
    };
    if filling.literal().is_some_and(|text| !is_text(text)) {
        return Filling::unknown(as_written);
    }
    Filling { default: filling.default.clone().filter(|it| is_text(it)), ..filling.clone() }
}

/// A hole on a line of its own is a value if the text then parses, and else stands for whole lines.
fn parse(text: String, holes: &[Hole], unread: impl Iterator<Item = Range<usize>>) -> Tree {
    let (mut left_out, mut own_lines) = (Vec::new(), Vec::new());
    let mut masked = text.clone().into_bytes();
    for range in unread {
        let rows = lines(&text[..range.end], range.start).filter(|(_, it)| !it.trim().is_empty());
        left_out.extend(rows.map(|(at, it)| at + it.len() - it.trim_start().len()..at + it.len()));
    }
    for Hole { range, kind } in holes.iter().filter(|hole| hole.kind != HoleKind::Escape) {
        masked[range.clone()].fill(FILLER as u8);
        let before = text[..range.start].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);
        let line = || range.start..content_end(&text, range.end);
        match kind {
            HoleKind::Directive => left_out.push(if starts_line { line() } else { range.clone() }),
            _ if starts_line && !text[range.end..line().end].contains(':') => {
                own_lines.push(line())
            }
            _ => {}
        }
    }
    let mut read = |gaps: &[Range<usize>]| {
        for gap in gaps {
            // A block scalar may not start with a blank line that is longer than its indentation.
            let before = masked[..gap.start].trim_ascii_end();
            let is_first =
                matches!(before, [.., b' ', b'|' | b'>'] | [.., b'|' | b'>', b'-' | b'+']);
            let start = masked[before.len()..gap.start].iter().rposition(|it| *it == b'\n');
            match start.map(|at| before.len() + at).filter(|_| is_first) {
                Some(start) => masked[start..gap.end].fill(b'\n'),
                None => masked[gap.clone()].fill(b' '),
            }
        }
        Tree::parse(String::from_utf8_lossy(&masked).into_owned())
    };
    let mut tree = read(&left_out);
    if !tree.errors.is_empty() && !own_lines.is_empty() {
        tree = read(&own_lines);
        left_out.append(&mut own_lines);
    }
    let placeholders = left_out.into_iter().map(|range| Gap { range, is_placeholder: true });
    let gaps = merged(placeholders.chain(tree.gaps).collect());
    let masked = tree.masked.or(Some(tree.text)).filter(|masked| *masked != text);
    Tree { text, masked, gaps, ..tree }
}
