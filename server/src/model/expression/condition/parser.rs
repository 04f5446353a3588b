//! Builds a condition's tree from the lexer's tokens, by JEXL's precedence.

use std::ops::Range;

use super::super::lexer::{Syntax, Token, TokenKind, tokens};
use super::super::parser::{MAX_DEPTH, MAX_TOKENS};
use super::ConditionErrorKind::{self, *};
use super::{Comparator, ConditionError, Embedded, Literal, Term, TermKind};

/// Binary operators from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Ternary,
    Or,
    And,
    Bitwise,
    Compare(Comparator),
    Arithmetic,
    Foreign(&'static str),
}

/// A spelling comes before those that it starts with.
const OPERATORS: &[(&str, Operator)] = {
    use Comparator::*;
    use Operator::*;
    &[
        ("===", Foreign("==")),
        ("!==", Foreign("!=")),
        ("<>", Foreign("!=")),
        ("=>", Foreign(">=")),
        ("=<", Foreign("<=")),
        ("==", Compare(Equal)),
        ("!=", Compare(NotEqual)),
        ("<=", Compare(LessOrEqual)),
        (">=", Compare(GreaterOrEqual)),
        ("\\>=", Compare(GreaterOrEqual)),
        ("=~", Compare(In)),
        ("!~", Compare(NotIn)),
        ("=^", Compare(StartsWith)),
        ("!^", Compare(NotStartsWith)),
        ("=$", Compare(EndsWith)),
        ("!$", Compare(NotEndsWith)),
        ("<", Compare(Less)),
        (">", Compare(Greater)),
        ("\\>", Compare(Greater)),
        ("=", Foreign("==")),
        ("||", Or),
        ("&&", And),
        ("??", Ternary),
        ("?:", Ternary),
        ("?", Ternary),
        (":", Ternary),
        ("|", Bitwise),
        ("&", Bitwise),
        ("^", Bitwise),
        ("+", Arithmetic),
        ("-", Arithmetic),
        ("*", Arithmetic),
        ("/", Arithmetic),
        ("%", Arithmetic),
        ("or", Or),
        ("and", And),
        ("eq", Compare(Equal)),
        ("ne", Compare(NotEqual)),
        ("lt", Compare(Less)),
        ("le", Compare(LessOrEqual)),
        ("gt", Compare(Greater)),
        ("ge", Compare(GreaterOrEqual)),
        ("div", Arithmetic),
        ("mod", Arithmetic),
        ("instanceof", Arithmetic),
        ("in", Foreign("=~")),
        ("OR", Foreign("||")),
        ("Or", Foreign("||")),
        ("AND", Foreign("&&")),
        ("And", Foreign("&&")),
    ]
};

const TIGHTEST: u8 = 5;

impl Operator {
    fn level(self) -> u8 {
        match self {
            Self::Ternary => 0,
            Self::Or => 1,
            Self::And => 2,
            Self::Bitwise => 3,
            Self::Compare(_) => 4,
            Self::Arithmetic | Self::Foreign(_) => TIGHTEST,
        }
    }
}

type Parsed<'a> = Result<Term<'a>, ConditionError>;

/// Reads a `when.condition`, or any one `<+...>`. A script, a text that a templating tool fills in
/// and one with an unclosed `<+` are opaque as a whole.
pub fn parse(text: &str, is_v1: bool) -> Result<Term<'_>, ConditionError> {
    let tokens = tokens(text, Syntax { is_condition: true, is_v1 });
    if tokens.is_empty() || tokens.len() > MAX_TOKENS || !is_readable(text, &tokens) {
        return Ok(Term { kind: TermKind::Opaque(Vec::new()), range: 0..text.len() });
    }
    let mut parser = Parser { text, rest: &tokens, last: 0..0 };
    let term = parser.binary(0)?;
    if parser.rest.is_empty() { Ok(term) } else { Err(parser.unexpected()) }
}

/// Whether a condition is one term, and so means the same in brackets. A script is not.
pub fn is_term(text: &str) -> bool {
    is_readable(text, &tokens(text, Syntax { is_condition: true, is_v1: false }))
        && parse(text, false).is_ok()
}

fn is_readable(text: &str, tokens: &[Token]) -> bool {
    const STATEMENTS: [&str; 8] =
        ["var", "if", "else", "return", "new", "for", "while", "function"];
    // Comments, pattern literals, ranges and lambdas.
    const SIGNS: [&str; 6] = ["//", "/*", "##", "~/", "..", "->"];
    let mut depth = 0_usize;
    tokens.iter().all(|token| match token.kind {
        TokenKind::Open | TokenKind::Symbol(b'(' | b'[') => {
            depth += 1;
            depth <= MAX_DEPTH
        }
        TokenKind::Close | TokenKind::Symbol(b')' | b']') => {
            depth = depth.saturating_sub(1);
            !token.range.is_empty()
        }
        TokenKind::Placeholder | TokenKind::Symbol(b';' | b'{' | b'`') => false,
        TokenKind::Symbol(_) => !SIGNS.iter().any(|it| text[token.range.start..].starts_with(it)),
        TokenKind::Keyword | TokenKind::Word => {
            text[..token.range.start].ends_with('.')
                || !STATEMENTS.contains(&&text[token.range.clone()])
        }
        TokenKind::Number | TokenKind::Text => true,
    })
}

struct Parser<'a, 't> {
    text: &'a str,
    rest: &'t [Token],
    /// The last token or operator taken.
    last: Range<usize>,
}

impl<'a> Parser<'a, '_> {
    fn peek(&self) -> Option<TokenKind> {
        self.rest.first().map(|token| token.kind)
    }

    fn next_range(&self) -> Range<usize> {
        self.rest.first().map_or(self.last.end..self.last.end, |token| token.range.clone())
    }

    fn next_text(&self) -> &'a str {
        &self.text[self.next_range()]
    }

    fn touching(&self) -> Option<TokenKind> {
        self.peek().filter(|_| self.next_range().start == self.last.end)
    }

    fn bump(&mut self) -> Range<usize> {
        self.last = self.next_range();
        self.rest = self.rest.get(1..).unwrap_or_default();
        self.last.clone()
    }

    fn term(&self, start: usize, kind: TermKind<'a>) -> Term<'a> {
        Term { kind, range: start..self.last.end }
    }

    /// The binary operator that comes next, and where it stands.
    fn operator(&self) -> Option<(Operator, Range<usize>)> {
        let start = self.next_range().start;
        let is_next = |spelling: &str| match self.peek() {
            Some(TokenKind::Word | TokenKind::Keyword) => self.next_text() == spelling,
            // Each sign is a token of its own: in `a==<+b>` the `<` is not one.
            Some(TokenKind::Symbol(_)) => {
                let is_sign = |it: &Token| !matches!(it.kind, TokenKind::Open | TokenKind::Close);
                self.text[start..].starts_with(spelling)
                    && self.rest.iter().take(spelling.len()).all(is_sign)
            }
            _ => false,
        };
        let (spelling, operator) = OPERATORS.iter().find(|(spelling, _)| is_next(spelling))?;
        Some((*operator, start..start + spelling.len()))
    }

    fn binary(&mut self, level: u8) -> Parsed<'a> {
        let operand =
            |this: &mut Self| if level < TIGHTEST { this.binary(level + 1) } else { this.unary() };
        let first = operand(self)?;
        let (mut others, mut last) = (Vec::new(), None);
        while let Some((operator, range)) = self.operator().filter(|it| it.0.level() == level) {
            if let Operator::Foreign(meant) = operator {
                return Err(error(ForeignOperator(meant), range));
            }
            while !self.rest.is_empty() && self.next_range().start < range.end {
                self.bump();
            }
            (self.last, last) = (range, Some(operator));
            others.push(operand(self)?);
        }
        let Some(operator) = last else { return Ok(first) };
        let start = first.range.start;
        others.insert(0, first);
        let kind = match operator {
            Operator::Or => TermKind::Or(others),
            Operator::And => TermKind::And(others),
            Operator::Compare(comparator) => others
                .try_into()
                .map_or_else(TermKind::Opaque, |sides| TermKind::Comparison(comparator, sides)),
            _ => TermKind::Opaque(others),
        };
        Ok(self.term(start, kind))
    }

    fn unary(&mut self) -> Parsed<'a> {
        let start = self.next_range().start;
        let (mut negations, mut is_opaque) = (0, false);
        loop {
            match self.next_text() {
                "!" if self.operator().is_none() => negations += 1,
                "not" => negations += 1,
                "-" | "+" | "~" | "empty" | "size" => is_opaque = true,
                "NOT" => return Err(error(ForeignOperator("!"), self.next_range())),
                _ => break,
            }
            self.bump();
        }
        let mut term = self.postfix()?;
        if is_opaque {
            return Ok(self.term(start, TermKind::Opaque(vec![term])));
        }
        // Of a long row of `!`, the last one or two say it all.
        for _ in 0..negations.min(2 - negations % 2) {
            term = self.term(start, TermKind::Not(Box::new(term)));
        }
        Ok(term)
    }

    /// An operand with its members, indexes and calls.
    fn postfix(&mut self) -> Parsed<'a> {
        use TokenKind::{Keyword, Number, Open, Symbol, Text, Word};
        let first = self.primary()?;
        let (range, is_path) = (first.range.clone(), matches!(first.kind, TermKind::Word(_)));
        let mut parts = Vec::new();
        loop {
            let follows_dot = &self.text[self.last.clone()] == ".";
            let is_glued = self.touching().is_some() && self.operator().is_none();
            match self.peek() {
                Some(Symbol(b'.')) => drop(self.bump()),
                Some(Symbol(b'?')) if self.text[self.next_range().end..].starts_with('.') => {
                    self.bump();
                }
                Some(Symbol(b'(')) => parts.extend(self.items(b')')?),
                Some(Symbol(b'[')) => parts.extend(self.items(b']')?),
                Some(Word | Keyword | Number) if follows_dot => drop(self.bump()),
                Some(Text) if follows_dot => parts.push(self.primary()?),
                // A name may be put together from words and expressions, but not from a string.
                Some(Word | Open)
                    if is_glued && !self.text[..self.last.end].ends_with(['"', '\'']) =>
                {
                    parts.push(self.primary()?);
                }
                _ => break,
            }
        }
        if self.last.end == range.end {
            return Ok(first);
        }
        let range = range.start..self.last.end;
        if let Some(kind) = self.text_method(&first, &parts) {
            return Ok(Term { kind, range });
        }
        let text = &self.text[range.clone()];
        let kind = match (&first.kind, text.parse()) {
            _ if is_path => TermKind::Embedded(Embedded { path: text, range: range.clone() }),
            (TermKind::Literal(Literal::Number(_)), Ok(number)) => {
                TermKind::Literal(Literal::Number(number))
            }
            _ => TermKind::Opaque([first].into_iter().chain(parts).collect()),
        };
        Ok(Term { kind, range })
    }

    /// `a.contains("x")` and its like, as a comparison. The parser stands just after it.
    fn text_method(&self, first: &Term<'a>, parts: &[Term<'a>]) -> Option<TermKind<'a>> {
        let [argument @ Term { kind: TermKind::Literal(Literal::Text(_)), .. }] = parts else {
            return None;
        };
        let call =
            self.text[first.range.start..argument.range.start].trim_end().strip_suffix('(')?;
        let (path, method) = call.rsplit_once('.')?;
        let comparator = match method {
            _ if self.text[argument.range.end..self.last.end].trim() != ")" => return None,
            "equals" => Comparator::Equal,
            "contains" => Comparator::Contains,
            "startsWith" => Comparator::StartsWith,
            "endsWith" => Comparator::EndsWith,
            _ => return None,
        };
        let range = first.range.start..first.range.start + path.len();
        let receiver = match first.kind {
            TermKind::Word(_) => {
                Term { kind: TermKind::Embedded(Embedded { path, range: range.clone() }), range }
            }
            _ if range == first.range => first.clone(),
            _ => return None,
        };
        Some(TermKind::Comparison(comparator, Box::new([receiver, argument.clone()])))
    }

    fn primary(&mut self) -> Parsed<'a> {
        let (start, word) = (self.next_range().start, self.next_text());
        let kind = match self.peek() {
            Some(TokenKind::Open) => return self.embedded(),
            Some(TokenKind::Text) => return self.string(),
            Some(TokenKind::Symbol(b'[')) => {
                let items = self.items(b']')?;
                return Ok(self.term(start, TermKind::List(items)));
            }
            Some(TokenKind::Symbol(b'(')) => {
                let kind = match <[_; 1]>::try_from(self.items(b')')?) {
                    Ok([inner]) => TermKind::Brackets(Box::new(inner)),
                    Err(items) => TermKind::Opaque(items),
                };
                return Ok(self.term(start, kind));
            }
            Some(TokenKind::Number) => word
                .parse()
                .map_or(TermKind::Opaque(Vec::new()), |it| TermKind::Literal(Literal::Number(it))),
            Some(TokenKind::Keyword) if word == "null" => TermKind::Literal(Literal::Null),
            Some(TokenKind::Keyword) if matches!(word, "true" | "false") => {
                TermKind::Literal(Literal::Boolean(word == "true"))
            }
            Some(TokenKind::Word) if !word.is_ascii() => {
                return Err(error(StrayCharacter, self.next_range()));
            }
            Some(TokenKind::Word) => TermKind::Word(word),
            _ => return Err(self.missing_operand()),
        };
        self.bump();
        Ok(self.term(start, kind))
    }

    /// The terms between a pair of brackets, separated by commas.
    fn items(&mut self, closer: u8) -> Result<Vec<Term<'a>>, ConditionError> {
        let opener = self.bump();
        let mut items = Vec::new();
        loop {
            match self.peek() {
                Some(TokenKind::Symbol(sign)) if sign == closer => break,
                None | Some(TokenKind::Close | TokenKind::Symbol(b')' | b']')) => {
                    return Err(error(UnclosedBracket, opener));
                }
                _ if items.is_empty() => {}
                Some(TokenKind::Symbol(b',')) => drop(self.bump()),
                _ => return Err(self.unexpected()),
            }
            items.push(self.binary(0)?);
        }
        self.bump();
        Ok(items)
    }

    fn embedded(&mut self) -> Parsed<'a> {
        let start = self.bump().start;
        let inner = self.binary(0)?;
        if self.peek() != Some(TokenKind::Close) {
            return Err(self.unexpected());
        }
        self.bump();
        let kind = match inner.kind {
            TermKind::Word(path) => TermKind::Embedded(Embedded { path, range: inner.range }),
            TermKind::Embedded(path) => TermKind::Embedded(path),
            _ => TermKind::Brackets(Box::new(inner)),
        };
        Ok(self.term(start, kind))
    }

    fn string(&mut self) -> Parsed<'a> {
        let start = self.next_range().start;
        let quote = char::from(self.text.as_bytes()[start]);
        let (mut parts, mut is_closed) = (Vec::new(), false);
        while !is_closed {
            match self.peek() {
                Some(TokenKind::Open) => parts.push(self.embedded()?),
                Some(TokenKind::Text) => {
                    let mut range = self.bump();
                    range.start = range.start.max(start + 1);
                    let is_escaped =
                        |body: &str| (body.len() - body.trim_end_matches('\\').len()) % 2 == 1;
                    let body = self.text[range.clone()].strip_suffix(quote);
                    is_closed = body.is_some_and(|body| !is_escaped(body));
                    range.end -= usize::from(is_closed);
                    if !range.is_empty() || (is_closed && parts.is_empty()) {
                        let kind = TermKind::Literal(Literal::Text(&self.text[range.clone()]));
                        parts.push(Term { kind, range });
                    }
                }
                _ => return Err(error(UnclosedString, start..self.last.end)),
            }
        }
        let kind = match &parts[..] {
            [Term { kind: kind @ TermKind::Literal(_), .. }] => kind.clone(),
            _ => TermKind::Interpolated(parts),
        };
        Ok(self.term(start, kind))
    }

    /// Blames the operator before the gap or, at the start, the one after it.
    fn missing_operand(&mut self) -> ConditionError {
        let next = self.operator().map(|(_, range)| range);
        match (self.peek(), next) {
            (_, Some(next)) if self.last.is_empty() => error(MissingOperand, next),
            (Some(TokenKind::Symbol(sign)), None) if !b")],".contains(&sign) => self.unexpected(),
            _ if self.last.is_empty() => error(StrayCharacter, self.next_range()),
            _ => error(MissingOperand, self.last.clone()),
        }
    }

    /// For a token that can neither go on with what was read nor end it.
    fn unexpected(&mut self) -> ConditionError {
        let mut range = self.next_range();
        let kind = match self.peek() {
            Some(TokenKind::Symbol(b')' | b']')) => UnopenedBracket,
            Some(TokenKind::Symbol(b'!')) => MissingOperator,
            Some(TokenKind::Symbol(_)) => StrayCharacter,
            Some(TokenKind::Text | TokenKind::Word | TokenKind::Open) => match self.primary() {
                Ok(term) => {
                    range = term.range;
                    MissingOperator
                }
                Err(inner) => return inner,
            },
            _ => MissingOperator,
        };
        error(kind, range)
    }
}

fn error(kind: ConditionErrorKind, range: Range<usize>) -> ConditionError {
    ConditionError { kind, range }
}
