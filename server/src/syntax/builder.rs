//! Builds the tree's nodes from the events of yaml-rust2, and enforces the limits.

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::cursor::Cursor;
use super::limits::{self, BYTES_PER_ALIAS_NODE, HALF_DEPTH, MAX_DEPTH, MAX_MEMBERS, MAX_NODES};
use super::tree::{NodeData, Parsed, STREAM};
use super::{NodeId, Style, line_end};

#[derive(Debug)]
pub(super) enum Failure {
    Syntax(ParseError),
    Limit(String),
}

/// Where and why the parser gave up.
#[derive(Debug)]
pub(super) struct ParseError {
    pub reason: String,
    /// The start of the line that the parser names.
    pub line: usize,
    /// The start of the first token that did not reach the tree.
    pub reached: usize,
    pub open_flow: Option<usize>,
    /// The nodes read so far.
    pub partial: Box<Parsed>,
}

/// A node's size and height once its aliases are expanded.
#[derive(Clone, Copy)]
struct ExpandedSize {
    nodes: usize,
    height: usize,
}

const LEAF: ExpandedSize = ExpandedSize { nodes: 1, height: 1 };

struct Open {
    id: NodeId,
    children: usize,
    anchor: usize,
    expanded: ExpandedSize,
}

struct Builder<'a> {
    text: &'a str,
    cursor: Cursor<'a>,
    marks: Marks<'a>,
    parsed: Parsed,
    open: Vec<Open>,
    anchors: Vec<Option<(NodeId, ExpandedSize)>>,
    alias_nodes: usize,
}

/// Builds the nodes of `text`. The parser reads `input`, which is `text` with at most more
/// indentation, other escapes in quotes, or a colon that it lacks.
pub(super) fn build(text: &str, input: &str) -> Result<Parsed, Failure> {
    let bom = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
    let input = &input[bom..];
    let mut builder = Builder {
        text,
        cursor: Cursor::new(text, bom),
        marks: Marks { rest: input, line: 1, column: 0 },
        parsed: Parsed::empty(),
        open: vec![Open { id: STREAM, children: 0, anchor: 0, expanded: LEAF }],
        anchors: Vec::new(),
        alias_nodes: 0,
    };
    builder.parsed.nodes.reserve(text.len().min(1 << 20) / 16);
    let mut parser = Parser::new_from_str(input);
    loop {
        match parser.next_token() {
            Ok((Event::StreamEnd, _)) => {
                builder.cursor.skip_document_markers();
                return Ok(builder.finish());
            }
            Ok((event, mark)) => builder.event(event, mark).map_err(Failure::Limit)?,
            Err(error) if error.info().contains("recursion limit") => {
                return Err(Failure::Limit(limits::too_deep()));
            }
            Err(error) => return Err(builder.stop(error.info(), error.marker().line())),
        }
    }
}

/// Builds one item or entry of a block collection, which reads the same alone as in its file for as
/// long as its lines stay deeper than `column`. `None` where only the whole file can tell.
pub(super) fn build_member(
    source: &str,
    column: usize,
    is_item: bool,
    is_last: bool,
) -> Result<Option<Parsed>, Failure> {
    let (style, width, empty_member) =
        if is_item { (Style::BlockSequence, 1, "-") } else { (Style::BlockMapping, 2, "k:") };
    let margin = &*" ".repeat(column);
    // A block scalar reads differently at the end of input, so an empty member follows it.
    let text = if is_last {
        [margin, source].concat()
    } else {
        [margin, source, margin, empty_member].concat()
    };
    let mut part = build(&text, &text)?;
    let size = |id: usize| part.nodes.get(id).map(|node| node.size as usize);
    let Some(past) = (0..width).try_fold(2, |id, _| Some(id + size(id)?)) else { return Ok(None) };
    let is_one_member = part.nodes[1].style == style
        && size(1) == Some(part.nodes.len() - 1)
        && part.nodes.len() == past + if is_last { 0 } else { width };
    let fits = is_one_member && !part.needs_full_parse && !part.nests_deeper_than(HALF_DEPTH);
    part.nodes.truncate(past);
    Ok(fits.then_some(part))
}

impl Parsed {
    pub(super) fn empty() -> Self {
        Self { nodes: vec![NodeData::new(Style::BlockSequence, 0, STREAM)], ..Self::default() }
    }
}

impl NodeData {
    pub(super) fn new(style: Style, start: usize, parent: NodeId) -> Self {
        let start = start as u32;
        Self {
            start,
            end: start,
            parent,
            size: 1,
            link: 0,
            style,
            decoded: false,
            is_key: false,
            is_aliased: false,
        }
    }
}

impl Builder<'_> {
    fn event(&mut self, event: Event, mark: Marker) -> Result<(), String> {
        match event {
            Event::DocumentStart => self.cursor.skip_document_markers(),
            Event::Scalar(value, style, anchor, tag) => {
                let after_indicator = self.enter(anchor, tag.is_some());
                let nodes = 1 + value.len() / BYTES_PER_ALIAS_NODE;
                let id = self.parsed.nodes.len() as NodeId;
                self.scalar(value, style, after_indicator);
                self.complete(id, anchor, ExpandedSize { nodes, ..LEAF });
            }
            Event::Alias(anchor) => self.alias(anchor)?,
            Event::SequenceStart(anchor, tag) => {
                self.enter(anchor, tag.is_some());
                let is_flow = self.cursor.peek() == Some(b'[');
                let style = if is_flow { Style::FlowSequence } else { Style::BlockSequence };
                self.begin(style, anchor)?;
            }
            Event::MappingStart(anchor, tag) => {
                self.enter(anchor, tag.is_some());
                // A brace may also open the first key of a block mapping; only the mark tells.
                let style = if self.cursor.peek() == Some(b'{') && self.marks.is_at_brace(mark) {
                    Style::FlowMapping
                } else if self.top().1 == Style::FlowSequence {
                    self.parsed.needs_full_parse = true;
                    Style::FlowPair
                } else if self.top().1 == Style::FlowMapping && self.top().0.children == 0 {
                    self.reopen_as_key()
                } else {
                    Style::BlockMapping
                };
                self.begin(style, anchor)?;
            }
            Event::SequenceEnd | Event::MappingEnd => self.end(),
            _ => {}
        }
        self.check_size()
    }

    fn check_size(&self) -> Result<(), String> {
        let children = self.open[self.open.len() - 1].children;
        if children > MAX_MEMBERS && (self.top().1.is_sequence() || children > 2 * MAX_MEMBERS) {
            return Err(limits::too_many_members());
        }
        let nodes = self.parsed.nodes.len() + self.alias_nodes;
        if nodes > MAX_NODES { Err(limits::too_many_nodes()) } else { Ok(()) }
    }

    /// In `[{a: b}: c]` the brace that seemed to open the item opens its key.
    fn reopen_as_key(&mut self) -> Style {
        let id = self.top().0.id as usize;
        let pair = &mut self.parsed.nodes[id];
        pair.style = Style::FlowPair;
        self.cursor.rewind(pair.start as usize);
        self.parsed.needs_full_parse = true;
        Style::FlowMapping
    }

    fn top(&self) -> (&Open, Style) {
        let top = &self.open[self.open.len() - 1];
        (top, self.parsed.nodes[top.id as usize].style)
    }

    /// Steps over the indicators and properties before a node, and gives where they end.
    fn enter(&mut self, anchor: usize, tagged: bool) -> usize {
        let (top, style) = self.top();
        let (in_stream, is_value) = (top.id == STREAM, top.children % 2 == 1);
        let mut end = self.cursor.at;
        let cursor = &mut self.cursor;
        let moved = match style {
            _ if in_stream => false,
            Style::BlockSequence => cursor.eat(b'-'),
            Style::FlowSequence => cursor.eat(b','),
            Style::BlockMapping if is_value => cursor.eat_indicator(b':'),
            Style::FlowMapping | Style::FlowPair if is_value => cursor.eat(b':'),
            Style::FlowMapping => cursor.eat(b',') | cursor.eat_indicator(b'?'),
            _ => cursor.eat_indicator(b'?'),
        };
        // What a `?` key lacks is placed by the tokens that follow, however far out they stand.
        self.parsed.needs_full_parse |= moved && style == Style::BlockMapping && !is_value;
        // An empty key stands at its colon, not at the end of the entry before it.
        if moved || (style == Style::BlockMapping && !is_value) {
            end = cursor.at;
        }
        for _ in 0..usize::from(anchor > 0) + usize::from(tagged) {
            cursor.skip_property();
            end = cursor.at;
            self.parsed.needs_full_parse = true;
        }
        end
    }

    fn push(&mut self, style: Style, start: usize) -> &mut NodeData {
        let (top, parent_style) = self.top();
        let is_key = !parent_style.is_sequence() && top.children % 2 == 0;
        let node = NodeData { is_key, ..NodeData::new(style, start, top.id) };
        self.parsed.nodes.push(node);
        let last = self.parsed.nodes.len() - 1;
        &mut self.parsed.nodes[last]
    }

    fn scalar(&mut self, value: String, style: TScalarStyle, after_indicator: usize) {
        if value.is_empty() && style == TScalarStyle::Plain {
            self.push(Style::Plain, after_indicator);
            return;
        }
        self.cursor.peek();
        let start = self.cursor.at;
        let (style, verbatim, end) = match style {
            TScalarStyle::Plain => (Style::Plain, self.cursor.plain(&value), self.cursor.at),
            TScalarStyle::SingleQuoted | TScalarStyle::DoubleQuoted => {
                self.cursor.quoted();
                let inner = self.text.get(start + 1..self.cursor.at.saturating_sub(1));
                let single = style == TScalarStyle::SingleQuoted;
                let style = if single { Style::SingleQuoted } else { Style::DoubleQuoted };
                (style, inner == Some(&value), self.cursor.at)
            }
            _ => (Style::BlockScalar, false, self.cursor.block_scalar(&value)),
        };
        let link = self.parsed.values.len() as u32;
        let node = self.push(style, start);
        node.end = end as u32;
        if !verbatim {
            (node.decoded, node.link) = (true, link);
            self.parsed.values.push(value.into());
        }
    }

    fn alias(&mut self, anchor: usize) -> Result<(), String> {
        let Some(&Some((target, expanded))) = self.anchors.get(anchor) else {
            return Err("an alias stands inside its own anchor, so it expands without limit".into());
        };
        self.alias_nodes += expanded.nodes;
        if self.open.len() + expanded.height > MAX_DEPTH + 2 {
            return Err(limits::too_deep());
        }
        self.enter(0, false);
        self.cursor.peek();
        let start = self.cursor.at;
        self.cursor.skip_property();
        let end = self.cursor.at as u32;
        let node = self.push(Style::Alias, start);
        (node.end, node.link) = (end, target);
        self.parsed.has_aliases = true;
        self.parsed.nodes[target as usize].is_aliased = true;
        self.complete(self.parsed.nodes.len() as NodeId - 1, 0, expanded);
        Ok(())
    }

    fn begin(&mut self, style: Style, anchor: usize) -> Result<(), String> {
        if self.open.len() > MAX_DEPTH {
            return Err(limits::too_deep());
        }
        let id = self.parsed.nodes.len() as NodeId;
        self.push(style, self.cursor.at);
        self.cursor.at += usize::from(style.is_bracketed());
        self.open.push(Open { id, children: 0, anchor, expanded: LEAF });
        Ok(())
    }

    fn end(&mut self) {
        let (top, style) = self.top();
        let id = top.id as usize;
        if style.is_bracketed() {
            self.cursor.eat(b',');
            self.cursor.eat(if style == Style::FlowMapping { b'}' } else { b']' });
            self.parsed.nodes[id].end = self.cursor.at as u32;
        }
        self.close();
    }

    fn close(&mut self) {
        let Some(open) = self.open.pop_if(|open| open.id != STREAM) else { return };
        self.parsed.nodes[open.id as usize].size = self.parsed.nodes.len() as u32 - open.id;
        self.complete(open.id, open.anchor, open.expanded);
    }

    fn complete(&mut self, id: NodeId, anchor: usize, expanded: ExpandedSize) {
        if anchor > 0 {
            self.anchors.resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some((id, expanded));
        }
        let last = self.open.len() - 1;
        let parent = &mut self.open[last];
        parent.children += 1;
        parent.expanded.nodes += expanded.nodes;
        parent.expanded.height = parent.expanded.height.max(expanded.height + 1);
        let end = self.parsed.nodes[id as usize].end;
        let parent = &mut self.parsed.nodes[parent.id as usize];
        parent.end = parent.end.max(end);
    }

    fn finish(mut self) -> Parsed {
        while self.open.len() > 1 {
            let (top, style) = self.top();
            if !style.is_sequence() && top.children % 2 == 1 {
                self.push(Style::Plain, self.parsed.nodes[top.id as usize].end as usize);
            }
            self.close();
        }
        self.parsed.nodes[0].size = self.parsed.nodes.len() as u32;
        self.parsed.nodes.shrink_to_fit();
        Parsed { comments: self.cursor.comments, ..self.parsed }
    }

    fn stop(mut self, reason: &str, line: usize) -> Failure {
        self.cursor.peek();
        let mut open = self.open.iter().map(|open| &self.parsed.nodes[open.id as usize]);
        Failure::Syntax(ParseError {
            reason: reason.to_owned(),
            line: (1..line).fold(0, |start, _| line_end(self.text, start)),
            reached: self.cursor.at,
            open_flow: open.rfind(|node| node.style.is_bracketed()).map(|node| node.start as usize),
            partial: Box::new(self.finish()),
        })
    }
}

/// Follows the parser's marks forward, so that one long line is read once.
struct Marks<'a> {
    rest: &'a str,
    line: usize,
    column: usize,
}

impl Marks<'_> {
    fn is_at_brace(&mut self, mark: Marker) -> bool {
        while self.line < mark.line() {
            self.rest = &self.rest[line_end(self.rest, 0)..];
            (self.line, self.column) = (self.line + 1, 0);
        }
        if (mark.line(), mark.col()) < (self.line, self.column) {
            // Only a brace that is part of a key is marked behind an earlier mark.
            return true;
        }
        let mut characters = self.rest.chars();
        characters.by_ref().take(mark.col() - self.column).for_each(drop);
        (self.rest, self.column) = (characters.as_str(), mark.col());
        self.rest.starts_with('{')
    }
}
