//! Finds the paths in a value's expressions. Operators are passed over, and nothing is an error
//! but a missing `>`.

use std::ops::Range;

use super::lexer::{Syntax, Token, TokenKind, tokens};

/// What lies deeper in expressions and brackets than this is not read.
pub(super) const MAX_DEPTH: usize = 64;
/// Nor is a value with more words and signs in its expressions, which would take gigabytes.
pub(super) const MAX_TOKENS: usize = 500_000;

/// All ranges are bytes of the value.
#[derive(Debug, Default)]
pub struct Expressions<'a> {
    /// Inner paths come before the paths that hold them.
    pub paths: Vec<Path<'a>>,
    /// Each `<+` that lacks its `>`, with the path that follows it.
    pub unclosed: Vec<Range<usize>>,
}

#[derive(Debug)]
pub struct Path<'a> {
    /// Never empty.
    pub segments: Vec<Segment<'a>>,
    /// Whether the expression around it has its `>`.
    pub is_closed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment<'a> {
    pub kind: SegmentKind,
    /// Empty after a trailing dot. For a computed segment, the literal text that it starts with.
    pub name: &'a str,
    /// Where `name` stands.
    pub range: Range<usize>,
    /// With its dot, brackets or arguments.
    pub whole: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SegmentKind {
    Field,
    /// `["a-b"]`, `.get("a-b")` or `."a-b"`.
    Quoted,
    Method,
    /// Holds an expression, an index or a placeholder.
    Computed,
}

impl Segment<'_> {
    /// Whether it spells out the name of a member.
    pub fn is_name(&self) -> bool {
        matches!(self.kind, SegmentKind::Field | SegmentKind::Quoted) && !self.name.is_empty()
    }
}

impl Path<'_> {
    pub fn range(&self) -> Range<usize> {
        self.segments[0].whole.start..self.segments[self.segments.len() - 1].whole.end
    }
}

pub fn parse(text: &str, syntax: Syntax) -> Expressions<'_> {
    let tokens = Some(tokens(text, syntax)).filter(|it| it.len() <= MAX_TOKENS).unwrap_or_default();
    let mut parser =
        Parser { text, rest: &tokens, end: 0, depth: 0, found: Expressions::default() };
    while !parser.rest.is_empty() {
        if syntax.is_condition {
            parser.operands(TokenKind::Close);
            parser.bump();
        } else {
            parser.expression();
        }
    }
    parser.found
}

struct Parser<'a, 't> {
    text: &'a str,
    rest: &'t [Token],
    /// Where the last token taken ends.
    end: usize,
    depth: usize,
    found: Expressions<'a>,
}

impl<'a> Parser<'a, '_> {
    fn peek(&self) -> Option<TokenKind> {
        self.rest.first().map(|token| token.kind)
    }

    /// The next token, if no blank comes before it.
    fn touching(&self) -> Option<TokenKind> {
        self.rest.first().filter(|token| token.range.start == self.end).map(|token| token.kind)
    }

    fn bump(&mut self) -> Range<usize> {
        let Some((token, rest)) = self.rest.split_first() else { return self.end..self.end };
        (self.rest, self.end) = (rest, token.range.end);
        token.range.clone()
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.rest = &[];
        } else {
            read(self);
        }
        self.depth -= 1;
    }

    fn expression(&mut self) {
        let open = self.bump();
        self.nested(|this| {
            let first = (this.peek() == Some(TokenKind::Word)).then(|| this.chain()).flatten();
            let head = open.start..this.end;
            // Two operands in a row: the `>` that Harness finds was meant for something else.
            let runs_on = first.is_some_and(|it| this.found.paths[it].segments.len() > 1)
                && matches!(this.peek(), Some(TokenKind::Word | TokenKind::Text | TokenKind::Open));
            let others = this.found.paths.len();
            this.operands(TokenKind::Close);
            let lacks_end = this.peek().is_some() && this.bump().is_empty();
            if lacks_end || runs_on {
                this.found.unclosed.extend((open.len() == "<+".len()).then_some(head));
                let own = this.found.paths[first.unwrap_or(others)..].iter_mut();
                own.for_each(|path| path.is_closed = false);
            }
        });
    }

    /// Reads up to `closer` or the end of the expression, and takes neither.
    fn operands(&mut self, closer: TokenKind) {
        use TokenKind::*;
        while let Some(next) = self.peek().filter(|&next| next != closer && next != Close) {
            if matches!(next, Word | Open | Placeholder | Text | Symbol(b'(' | b'[')) {
                self.chain();
            } else {
                self.bump();
            }
        }
    }

    fn brackets(&mut self, closer: u8) {
        self.bump();
        self.nested(|this| this.operands(TokenKind::Symbol(closer)));
        if self.peek() == Some(TokenKind::Symbol(closer)) {
            self.bump();
        }
    }

    /// Reads an operand with its members, and gives its position if it is a path.
    fn chain(&mut self) -> Option<usize> {
        let start = self.rest.first()?.range.start;
        self.end = start;
        let root = match self.peek()? {
            TokenKind::Symbol(opener) => {
                self.brackets(if opener == b'(' { b')' } else { b']' });
                self.computed(start)
            }
            TokenKind::Text => {
                self.bump();
                self.computed(start)
            }
            _ => self.member(start),
        };
        let mut segments = Vec::with_capacity(8);
        segments.push(root);
        loop {
            let start = self.end;
            segments.push(match self.touching() {
                Some(TokenKind::Symbol(b'.')) => {
                    self.bump();
                    self.after_dot(start)
                }
                Some(TokenKind::Symbol(b'[')) => self.index(start, b']'),
                _ => break,
            });
        }
        if segments.len() == 1 && segments[0].name.is_empty() {
            return None;
        }
        self.found.paths.push(Path { segments, is_closed: true });
        Some(self.found.paths.len() - 1)
    }

    fn computed(&self, start: usize) -> Segment<'a> {
        let (kind, whole) = (SegmentKind::Computed, start..self.end);
        Segment { kind, name: "", range: start..start, whole }
    }

    /// JEXL allows a blank after the dot, and a string literal for the name.
    fn after_dot(&mut self, start: usize) -> Segment<'a> {
        match self.rest {
            [word, ..] if word.kind == TokenKind::Word => self.end = word.range.start,
            [literal, ..] if self.touching() == Some(TokenKind::Text) => {
                if let Some(segment) = self.literal(literal, start..literal.range.end) {
                    self.bump();
                    return segment;
                }
            }
            _ => {}
        }
        self.member(start)
    }

    /// A name, which may be put together from words and expressions, and its arguments.
    fn member(&mut self, start: usize) -> Segment<'a> {
        let is_word = self.touching() == Some(TokenKind::Word);
        let range = if is_word { self.bump() } else { self.end..self.end };
        let name = &self.text[range.clone()];
        let mut kind = SegmentKind::Field;
        loop {
            match self.touching() {
                Some(TokenKind::Open) => self.expression(),
                Some(TokenKind::Word | TokenKind::Placeholder) => drop(self.bump()),
                _ => break,
            }
            kind = SegmentKind::Computed;
        }
        if self.touching() == Some(TokenKind::Symbol(b'(')) {
            if name == "get" {
                return self.index(start, b')');
            }
            kind = SegmentKind::Method;
            self.brackets(b')');
        }
        Segment { kind, name, range, whole: start..self.end }
    }

    /// What stands between brackets: a plain string literal, or something computed.
    fn index(&mut self, start: usize, closer: u8) -> Segment<'a> {
        if let [_, literal, last, rest @ ..] = self.rest
            && last.kind == TokenKind::Symbol(closer)
            && let Some(segment) = self.literal(literal, start..last.range.end)
        {
            (self.end, self.rest) = (last.range.end, rest);
            return segment;
        }
        self.brackets(closer);
        self.computed(start)
    }

    fn literal(&self, token: &Token, whole: Range<usize>) -> Option<Segment<'a>> {
        let source = &self.text[token.range.clone()];
        let name = ['"', '\''].iter().find_map(|&it| source.strip_prefix(it)?.strip_suffix(it))?;
        let range = token.range.start + 1..token.range.end - 1;
        let segment = Segment { kind: SegmentKind::Quoted, name, range, whole };
        (!name.contains(['{', '\\'])).then_some(segment)
    }
}
