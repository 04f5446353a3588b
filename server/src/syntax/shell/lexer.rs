//! Splits a script into words and operators, and finds its quotes and substitutions.

use std::ops::Range;

use super::SyntaxErrorKind::{Unclosed, UnclosedHeredoc};
use super::words::{is_redirection, name_length, precedes_command};
use super::{MAX_DEPTH, Rejection, Span, SpanKind};

/// Longer ones first.
const OPERATORS: [&str; 24] = [
    "\n", ";;&", "<<<", "<<-", "&>>", "&&", "||", ";;", ";&", "|&", "&>", "<<", ">>", "<&", ">&",
    "<>", ">|", "&", "|", ";", "(", ")", "<", ">",
];

#[derive(Debug, Default)]
pub(super) struct Lexed {
    pub spans: Vec<Span>,
    /// The script's own is the last.
    pub lists: Vec<TokenList>,
}

/// The tokens of the script, or of one substitution.
#[derive(Debug)]
pub(super) struct TokenList {
    pub tokens: Vec<Token>,
    /// Where that substitution starts.
    pub substitution: Option<usize>,
    /// In backquotes or a here-document, which Bash parses only when it gets there.
    pub is_read_late: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// A word where a command may start.
    FirstWord,
    Word,
    Operator,
    /// `((...))`.
    Arithmetic,
}

/// A token as it is written; empty past the end.
pub(super) fn token_text<'t>(text: &'t str, tokens: &[Token], index: usize) -> &'t str {
    tokens.get(index).map_or("", |token| &text[token.range.clone()])
}

/// The first word of the command that these tokens end in.
pub(super) fn last_command<'t>(text: &'t str, tokens: &[Token]) -> &'t str {
    let first = tokens.iter().rfind(|token| token.kind == TokenKind::FirstWord);
    first.map_or("", |token| &text[token.range.clone()])
}

type Step = Result<(), Rejection>;

struct Lexer<'t> {
    /// Cut short while a part of it is read by itself.
    text: &'t str,
    at: usize,
    depth: usize,
    found: Lexed,
    /// The tags of the here-documents that start on the next line, and whether tabs may indent them.
    heredocs: Vec<(Range<usize>, bool)>,
}

pub(super) fn lex(text: &str) -> Result<Lexed, Rejection> {
    let mut lexer = Lexer { text, at: 0, depth: 0, found: Lexed::default(), heredocs: Vec::new() };
    lexer.list(None).and_then(|()| lexer.heredoc_bodies(0, false))?;
    Ok(lexer.found)
}

impl<'t> Lexer<'t> {
    fn peek(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn skip(&mut self, bytes: usize) {
        self.at = (self.at + bytes).min(self.text.len());
    }

    /// Reads commands to the end of the text, or to the `)` of a substitution.
    fn list(&mut self, substitution: Option<usize>) -> Step {
        let has_closer = substitution.is_some_and(|start| self.text.as_bytes()[start] != b'`');
        let (mut tokens, own_heredocs) = (Vec::<Token>::new(), self.heredocs.len());
        let (mut parentheses, mut cases, mut in_test, mut is_first) =
            (0_usize, 0_usize, false, true);
        while let Some(byte) = self.peek(0) {
            let start = self.at;
            let previous = tokens.last().map_or("", |token| &self.text[token.range.clone()]);
            let is_regex = in_test && previous == "=~";
            let kind = match (byte, self.peek(1)) {
                (b' ' | b'\t', _) | (b'\\', Some(b'\n')) => {
                    self.skip(1 + usize::from(byte == b'\\'));
                    continue;
                }
                (b'#', _) => {
                    self.skip(memchr::memchr(b'\n', self.rest()).unwrap_or(usize::MAX - start));
                    self.found.spans.push(Span { kind: SpanKind::Comment, range: start..self.at });
                    continue;
                }
                (b')', _) if has_closer && parentheses == 0 && cases == 0 => break,
                (b'(', Some(b'('))
                    if !in_test && (is_first || previous == "for") && self.is_arithmetic(0) =>
                {
                    self.span(SpanKind::Arithmetic, |it| it.group(start..start + 2, "))"))?;
                    is_first = true;
                    TokenKind::Arithmetic
                }
                // Bash ends without a word at a broken `for ((`.
                (b'(', Some(b'(')) if previous == "for" => return Err(Rejection::Unreadable),
                _ if self.word(is_regex)? => {
                    let word = &self.text[start..self.at];
                    let kind = if is_first { TokenKind::FirstWord } else { TokenKind::Word };
                    match word {
                        _ if matches!(previous, "<<" | "<<-") => {
                            self.heredocs.push((start..self.at, previous == "<<-"));
                        }
                        "case" if is_first => cases += 1,
                        "esac" if is_first => cases = cases.saturating_sub(1),
                        "[[" if is_first => in_test = true,
                        "]]" => in_test = false,
                        _ => {}
                    }
                    is_first = previous == "function" || (is_first && precedes_command(word));
                    kind
                }
                _ => {
                    let operator =
                        OPERATORS.iter().find(|it| self.rest().starts_with(it.as_bytes()));
                    let operator = operator.ok_or(Rejection::Unreadable)?;
                    self.skip(operator.len());
                    is_first = !in_test && !is_redirection(operator);
                    parentheses += usize::from(byte == b'(');
                    parentheses = parentheses.saturating_sub(usize::from(byte == b')'));
                    TokenKind::Operator
                }
            };
            tokens.push(Token { kind, range: start..self.at });
            if byte == b'\n' {
                self.heredoc_bodies(own_heredocs, has_closer)?;
            }
        }
        if let Some(start) = substitution.filter(|_| has_closer) {
            self.close(start..start + 2, ")")?;
        }
        self.found.lists.push(TokenList { tokens, substitution, is_read_late: false });
        Ok(())
    }

    /// Says whether a word starts here.
    fn word(&mut self, is_regex: bool) -> Result<bool, Rejection> {
        let start = self.at;
        while let Some(byte) = self.peek(0) {
            let at = self.at;
            match byte {
                b'<' | b'>' if self.peek(1) == Some(b'(') => self.substitution()?,
                b'(' if is_regex || self.text[start..at].ends_with(['@', '!', '?', '+', '*']) => {
                    self.nested(|it| it.group(at..at + 1, ")"))?;
                }
                b'|' if is_regex => self.skip(1),
                b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>' => break,
                b'\\'
                    if self.peek(1) == Some(b'\n')
                        && self.peek(2).is_none_or(|next| b" \t\n;&|)".contains(&next)) =>
                {
                    break;
                }
                b'\\' | b'\'' | b'"' | b'`' | b'$' => self.piece(false)?,
                _ => self.at += 1,
            }
        }
        Ok(self.at > start)
    }

    /// Reads one byte, or the escape, quotes or expansion that it starts.
    fn piece(&mut self, in_quotes: bool) -> Step {
        let start = self.at;
        match self.rest() {
            [b'\\', ..] | [b'$', b'$', ..] => self.skip(2),
            [b'\'', ..] if !in_quotes => return self.single_quotes(1),
            [b'$', b'\'', ..] if !in_quotes => return self.single_quotes(2),
            [b'"', ..] if !in_quotes => return self.double_quotes(),
            [b'`', ..] => return self.backquotes(),
            [b'$', b'(', b'(', ..] if self.is_arithmetic(1) => {
                return self.span(SpanKind::Arithmetic, |it| it.group(start..start + 3, "))"));
            }
            // Bash reads it as arithmetic first, and as commands only when it gets there.
            [b'$', b'(', b'(', ..] => return Err(Rejection::Unreadable),
            [b'$', b'(', ..] => return self.substitution(),
            [b'$', b'{', ..] => return self.parameter(in_quotes),
            [b'$', ..] => {
                let length = name_length(&self.text[start + 1..]);
                self.skip(1 + length);
                let span = Span { kind: SpanKind::Parameter, range: start..self.at };
                self.found.spans.extend((length > 0).then_some(span));
            }
            _ => self.skip(1),
        }
        Ok(())
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Step) -> Step {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { Err(Rejection::Unreadable) } else { read(self) };
        self.depth -= 1;
        result
    }

    fn span(&mut self, kind: SpanKind, read: impl FnOnce(&mut Self) -> Step) -> Step {
        let index = self.found.spans.len();
        self.found.spans.push(Span { kind, range: self.at..self.at });
        self.nested(read)?;
        self.found.spans[index].range.end = self.at;
        Ok(())
    }

    /// Takes the byte that ends a construct, unless the text has ended.
    fn close(&mut self, opener: Range<usize>, closer: &'static str) -> Step {
        if self.peek(0).is_some() {
            self.at += 1;
            return Ok(());
        }
        Err(match self.runaway_quote() {
            Some((at, quote)) => Rejection::at(at..at + 1, Unclosed(quote)),
            None => Rejection::at(opener, Unclosed(closer)),
        })
    }

    /// A quote that lacks its partner takes the next one, on a later line and right before a word.
    /// What is open at the end is then only a consequence.
    fn runaway_quote(&self) -> Option<(usize, &'static str)> {
        self.found.spans.iter().find_map(|Span { kind, range }| {
            let quote = match (kind, self.text.as_bytes().get(range.start)?) {
                (SpanKind::DoubleQuotes, _) => "\"",
                (SpanKind::SingleQuotes, b'\'') => "'",
                _ => return None,
            };
            let is_word = |next: char| !next.is_whitespace() && !";&|)<>'\"".contains(next);
            let is_runaway = self.text.get(range.clone())?.contains('\n')
                && self.text[range.end..].starts_with(is_word);
            is_runaway.then_some((range.start, quote))
        })
    }

    fn single_quotes(&mut self, width: usize) -> Step {
        let opener = self.at..self.at + width;
        self.span(SpanKind::SingleQuotes, |it| {
            it.skip(width);
            while let Some(byte) = it.peek(0).filter(|&byte| byte != b'\'') {
                it.skip(if byte == b'\\' { width } else { 1 });
            }
            it.close(opener, "'")
        })
    }

    fn double_quotes(&mut self) -> Step {
        let opener = self.at..self.at + 1;
        self.span(SpanKind::DoubleQuotes, |it| {
            it.skip(1);
            while it.peek(0).is_some_and(|byte| byte != b'"') {
                it.piece(true)?;
            }
            it.close(opener, "\"")
        })
    }

    fn parameter(&mut self, in_quotes: bool) -> Step {
        let opener = self.at..self.at + 2;
        self.span(SpanKind::Parameter, |it| {
            it.skip(2);
            while let Some(byte) = it.peek(0).filter(|&byte| byte != b'}') {
                // Shells disagree on a lone `'` here.
                let next_stop = || it.rest()[1..].iter().find(|next| matches!(next, b'\'' | b'\n'));
                let is_text = in_quotes && byte == b'\'' && next_stop() != Some(&b'\'');
                it.piece(is_text)?;
            }
            it.close(opener, "}")
        })
    }

    fn substitution(&mut self) -> Step {
        let start = self.at;
        self.span(SpanKind::Substitution, |it| {
            it.skip(2);
            it.list(Some(start))
        })
    }

    fn backquotes(&mut self) -> Step {
        let start = self.at;
        self.span(SpanKind::Substitution, |it| {
            it.skip(1);
            while let Some(byte) = it.peek(0).filter(|&byte| byte != b'`') {
                it.skip(1 + usize::from(byte == b'\\'));
            }
            it.read_late(start + 1..it.at, |it| it.list(Some(start)))?;
            it.close(start..start + 1, "`")
        })
    }

    /// Reads a part by itself, and forgets what it found there if that has an error.
    fn read_late(&mut self, part: Range<usize>, read: impl FnOnce(&mut Self) -> Step) -> Step {
        let (text, found) = (&self.text[..part.end], Lexed::default());
        let mut inner =
            Lexer { text, at: part.start, depth: self.depth, found, heredocs: Vec::new() };
        match read(&mut inner) {
            Ok(()) => {
                self.found.spans.append(&mut inner.found.spans);
                let lists = inner.found.lists.into_iter();
                self.found.lists.extend(lists.map(|it| TokenList { is_read_late: true, ..it }));
            }
            Err(Rejection::Invalid(_)) => {}
            Err(unreadable) => return Err(unreadable),
        }
        Ok(())
    }

    /// Whether the `((` so far ahead ends in `))`, and so is not one subshell inside another.
    fn is_arithmetic(&self, ahead: usize) -> bool {
        let (inner, mut depth) = (&self.rest()[ahead + 1..], 0);
        let end = inner.iter().position(|&byte| {
            depth += usize::from(byte == b'(');
            depth -= usize::from(byte == b')');
            depth == 0 || depth > MAX_DEPTH
        });
        end.is_none_or(|end| depth > 0 || inner.get(end + 1) == Some(&b')'))
    }

    /// Reads parentheses that hold no commands.
    fn group(&mut self, opener: Range<usize>, closer: &'static str) -> Step {
        self.at = opener.end;
        let mut depth = closer.len();
        while let Some(byte) = self.peek(0).filter(|&byte| byte != b')' || depth > 1) {
            depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
            self.piece(false)?;
        }
        self.close(opener, closer)
    }

    fn heredoc_bodies(&mut self, first: usize, in_substitution: bool) -> Step {
        for (tag, allows_tabs) in self.heredocs.split_off(first) {
            let written = &self.text[tag.clone()];
            let end_tag = written.replace(['\'', '"', '\\'], "");
            let (start, mut near_miss) = (self.at, None);
            let end = loop {
                let Some(line) = self.text[self.at..].split_inclusive('\n').next() else {
                    return Err(Rejection::at(tag, UnclosedHeredoc { near_miss }));
                };
                let line_start = self.at;
                self.skip(line.len());
                let content = if allows_tabs { line.trim_start_matches('\t') } else { line };
                match content.strip_prefix(&end_tag) {
                    Some("" | "\n") => break line_start,
                    Some(rest) if in_substitution && rest.trim_start().starts_with(')') => {
                        self.at -= rest.len();
                        break line_start;
                    }
                    _ if near_miss.is_none() && line.trim() == end_tag => {
                        let at = self.at - line.trim_start().len();
                        near_miss = Some(at..at + end_tag.len());
                    }
                    _ => {}
                }
            };
            let expands = end_tag.len() == written.len();
            let kind = SpanKind::Heredoc { expands, tag: tag.start };
            self.found.spans.push(Span { kind, range: start..end });
            self.read_late(start..end, |it| {
                while expands && it.peek(0).is_some() {
                    it.piece(true)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
