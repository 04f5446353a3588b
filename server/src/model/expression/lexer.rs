//! Splits the expressions in a value into tokens. As in Harness, `<+` and `>` count even inside
//! quotes and brackets.

use std::ops::Range;

const KEYWORDS: [&str; 21] = [
    "and",
    "or",
    "not",
    "eq",
    "ne",
    "lt",
    "gt",
    "le",
    "ge",
    "div",
    "mod",
    "in",
    "true",
    "false",
    "null",
    "new",
    "var",
    "return",
    "if",
    "else",
    "instanceof",
];

#[derive(Clone, Copy, Debug, Default)]
pub struct Syntax {
    /// The whole value is an expression, as a `when.condition` is.
    pub is_condition: bool,
    /// `${{ }}` is an expression too, and names may hold `-`.
    pub is_v1: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Open,
    /// Empty for an expression that is not closed.
    Close,
    Word,
    Keyword,
    Number,
    /// A string literal with its quotes, or a part of one beside a nested expression.
    Text,
    /// Filled in by a templating tool.
    Placeholder,
    Symbol(u8),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

/// Each `Open` has its `Close`. An expression that is never closed ends at its first blank.
pub fn tokens(text: &str, syntax: Syntax) -> Vec<Token> {
    let (tokens, unclosed) = Lexer::run(text, syntax, &[]);
    if unclosed.is_empty() { tokens } else { Lexer::run(text, syntax, &unclosed).0 }
}

#[derive(Clone, Copy, PartialEq)]
enum Closer {
    Angle,
    Braces,
    Blank,
    EndOfText,
}

struct Level {
    start: usize,
    closer: Closer,
    quote: Option<u8>,
}

struct Lexer<'t> {
    text: &'t [u8],
    at: usize,
    is_v1: bool,
    levels: Vec<Level>,
    tokens: Vec<Token>,
}

impl<'t> Lexer<'t> {
    /// Also gives the starts of the expressions that were still open at the end.
    fn run(text: &'t str, syntax: Syntax, unclosed: &[usize]) -> (Vec<Token>, Vec<usize>) {
        let (text, tokens) = (text.as_bytes(), Vec::with_capacity(16));
        let mut lexer = Self { text, at: 0, is_v1: syntax.is_v1, levels: Vec::new(), tokens };
        if syntax.is_condition {
            lexer.levels.push(Level { start: 0, closer: Closer::EndOfText, quote: None });
        }
        while lexer.at < text.len() {
            lexer.advance(unclosed);
        }
        let open = lexer.levels.iter().filter(|level| level.closer != Closer::EndOfText);
        let open: Vec<_> = open.map(|level| level.start).collect();
        open.iter().for_each(|_| lexer.take(TokenKind::Close, 0));
        (lexer.tokens, open)
    }

    fn advance(&mut self, unclosed: &[usize]) {
        if let Some((width, closer)) = self.opener(self.at) {
            let is_unclosed = unclosed.binary_search(&self.at).is_ok();
            let closer = if is_unclosed { Closer::Blank } else { closer };
            self.levels.push(Level { start: self.at, closer, quote: None });
            return self.take(TokenKind::Open, width);
        }
        let Some(&Level { quote, .. }) = self.levels.last() else {
            let rest = &self.text[self.at + 1..];
            self.at += 1 + memchr::memchr2(b'<', b'$', rest).unwrap_or(rest.len());
            return;
        };
        if let Some(width) = self.closer(self.at) {
            self.levels.pop();
            return self.take(TokenKind::Close, width);
        }
        match (quote, &self.text[self.at..]) {
            (Some(quote), _) => self.string(quote, 0),
            (_, &[quote @ (b'"' | b'\''), ..]) => self.string(quote, 1),
            (_, [b'$' | b'%' | b'{', b'{', ..]) => self.placeholder(),
            (_, [byte, ..]) if byte.is_ascii_whitespace() => self.at += 1,
            (_, &[byte, ..]) if !is_word_byte(byte) => self.take(TokenKind::Symbol(byte), 1),
            _ => self.word(),
        }
    }

    fn opener(&self, at: usize) -> Option<(usize, Closer)> {
        match self.text[at..] {
            [b'<', b'+', ..] => Some((2, Closer::Angle)),
            [b'$', b'{', b'{', ..] if self.is_v1 => Some((3, Closer::Braces)),
            _ => None,
        }
    }

    /// The width of what ends the innermost expression here.
    fn closer(&self, at: usize) -> Option<usize> {
        match (self.levels.last()?.closer, &self.text[at..]) {
            (Closer::Angle, [b'>', ..]) if self.text[at - 1] != b'\\' => Some(1),
            (Closer::Braces, [b'}', b'}', ..]) => Some(2),
            (Closer::Blank, [byte, ..]) if byte.is_ascii_whitespace() => Some(0),
            _ => None,
        }
    }

    fn take(&mut self, kind: TokenKind, width: usize) {
        self.tokens.push(Token { kind, range: self.at..self.at + width });
        self.at += width;
    }

    fn string(&mut self, quote: u8, opening: usize) {
        let (mut end, mut is_open, mut is_escaped) = (self.at + opening, true, false);
        while is_open
            && end < self.text.len()
            && self.opener(end).is_none()
            && self.closer(end).is_none()
        {
            is_open = is_escaped || self.text[end] != quote;
            is_escaped = !is_escaped && self.text[end] == b'\\';
            end += 1;
        }
        if let Some(level) = self.levels.last_mut() {
            level.quote = is_open.then_some(quote);
        }
        self.take(TokenKind::Text, end - self.at);
    }

    fn placeholder(&mut self) {
        let rest = &self.text[self.at..];
        let inside = rest.iter().take_while(|byte| !b"}<>".contains(byte)).count();
        let closing = if rest[0] == b'{' { 2 } else { 1 };
        let closing = rest[inside..].iter().take(closing).take_while(|&&it| it == b'}').count();
        self.take(TokenKind::Placeholder, inside + closing);
    }

    fn word(&mut self) {
        let rest = &self.text[self.at..];
        let is_member = self.tokens.last().is_some_and(|it| it.kind == TokenKind::Symbol(b'.'));
        let continues = |at: usize| match rest[at..] {
            [b'$', b'{', ..] => false,
            [b'-', next, ..] => self.is_v1 && is_member && next.is_ascii_alphanumeric(),
            [byte, ..] => is_word_byte(byte),
            [] => false,
        };
        let letters = rest.iter().take_while(|it| it.is_ascii_alphabetic()).count();
        let width = (letters.max(1)..rest.len()).find(|&at| !continues(at)).unwrap_or(rest.len());
        let is_glued = self.tokens.last().is_some_and(|last| {
            last.range.end == self.at
                && matches!(last.kind, TokenKind::Close | TokenKind::Placeholder)
        });
        let kind = match &rest[..width] {
            _ if is_member || is_glued => TokenKind::Word,
            [first, ..] if first.is_ascii_digit() => TokenKind::Number,
            word if KEYWORDS.iter().any(|it| it.as_bytes() == word) => TokenKind::Keyword,
            _ => TokenKind::Word,
        };
        self.take(kind, width);
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}
