//! Hands tokens to brush-parser.

use std::ops::Range;
use std::sync::Arc;

use brush_parser::{ParserOptions, SourcePosition, SourceSpan, ast};

use super::lexer::{Token, TokenKind};
use super::words::assigned_name;
use super::{Rejection, blocks};

/// An error counts only if brush-parser refuses the tokens too.
pub(super) fn check(text: &str, tokens: &[Token]) -> Result<(), Rejection> {
    blocks::check(text, tokens).map_err(|rejection| match rejection {
        Rejection::Invalid(_)
            if blocks::is_shallow(text, tokens) && ask_brush(text, tokens).is_none() =>
        {
            rejection
        }
        _ => Rejection::Unreadable,
    })
}

/// The words of the result are stand-ins: read them from the script, by [`range_of`].
pub(super) fn parse(text: &str, tokens: &[Token]) -> Option<ast::Program> {
    blocks::check(text, tokens).ok().and_then(|()| ask_brush(text, tokens))
}

pub(super) fn range_of(word: &ast::Word) -> Option<Range<usize>> {
    word.loc.as_ref().map(|span| span.start.index..span.end.index)
}

fn ask_brush(text: &str, tokens: &[Token]) -> Option<ast::Program> {
    use brush_parser::Token::{Operator, Word};
    let position = |index| Arc::new(SourcePosition { index, ..SourcePosition::default() });
    let (mut converted, mut previous) = (Vec::with_capacity(tokens.len()), "");
    for Token { kind, range } in tokens {
        let span = SourceSpan { start: position(range.start), end: position(range.end) };
        let written = &text[range.clone()];
        match (kind, written) {
            // The lexer has read the body, so a here-document is a file by the name of its tag.
            (TokenKind::Operator, "<<" | "<<-") => converted.push(Operator("<".into(), span)),
            (TokenKind::Operator, _) => converted.push(Operator(written.into(), span)),
            (TokenKind::Arithmetic, _) if previous != "for" => {
                let parenthesis = |it: &str| Operator(it.into(), span.clone());
                converted.extend(["(", "(", ")", ")"].map(parenthesis));
            }
            _ => converted.push(Word(stand_in(written).into(), span)),
        }
        previous = written;
    }
    brush_parser::parse_tokens(&converted, &ParserOptions::default()).ok()
}

/// A word that plays the same part in the grammar, with nothing in it to parse.
fn stand_in(word: &str) -> &str {
    match word {
        _ if assigned_name(word).is_some() => "name=",
        _ if word.len() > "function".len() => "word",
        _ => word,
    }
}
