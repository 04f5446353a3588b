//! Finds what Bash has and a POSIX shell such as dash lacks.

use std::ops::Range;

use itertools::Itertools;

use super::lexer::{Token, TokenKind, last_command, token_text};
use super::words::{is_name, name_length};
use super::{Program, Span, SpanKind};

#[derive(Debug)]
pub struct Bashism {
    pub range: Range<usize>,
    /// What to call it in a sentence.
    pub name: String,
    /// Whether BusyBox's `sh` has it too.
    pub is_in_busybox: bool,
}

impl Program {
    /// In the order of the text.
    pub fn bashisms(&self) -> Vec<Bashism> {
        let lists = self.lexed.lists.iter().map(|list| &list.tokens);
        let of_tokens = lists.flat_map(|it| (0..it.len()).filter_map(|at| self.of_token(it, at)));
        let of_spans = self.lexed.spans.iter().filter_map(|span| self.of_span(span));
        of_tokens.chain(of_spans).sorted_by_key(|it| it.range.start).collect()
    }

    fn of_token(&self, tokens: &[Token], index: usize) -> Option<Bashism> {
        let at = |index| token_text(&self.text, tokens, index);
        let Token { kind, range } = tokens[index].clone();
        let quoted = |text| format!("`{text}`");
        let is_in_test = || {
            let earlier = (index.saturating_sub(3)..index).map(at);
            earlier.take(2).any(|word| matches!(word, "[" | "test" | "-a" | "-o"))
        };
        let command = || last_command(&self.text, &tokens[..index]);
        let (name, is_in_busybox) = match (kind, at(index)) {
            // A pattern of a `case`, or a function that the script defines.
            (TokenKind::FirstWord, _)
                if matches!(at(index + 1), ")" | "|" | "(") && !at(index).ends_with('=') =>
            {
                return None;
            }
            (TokenKind::FirstWord, word @ ("[[" | "function" | "source" | "let")) => {
                (quoted(word), true)
            }
            (
                TokenKind::FirstWord,
                word @ ("declare" | "typeset" | "shopt" | "mapfile" | "readarray" | "pushd"
                | "popd"),
            ) => (quoted(word), false),
            (TokenKind::Word, "ERR") if command() == "trap" => ("a trap on `ERR`".into(), true),
            (TokenKind::Word, "-a" | "-ra") if command() == "read" => (quoted("read -a"), false),
            (TokenKind::Word, word) if is_brace_range(word) => ("a range in braces".into(), false),
            (TokenKind::Word, "==") if is_in_test() => ("`==` in a test".into(), true),
            (TokenKind::Operator, operator @ ("&>" | "&>>")) => (quoted(operator), true),
            (TokenKind::Operator, operator @ ("<<<" | "|&" | ";;&")) => (quoted(operator), false),
            (TokenKind::Arithmetic, _) => (quoted("(( ))"), false),
            (TokenKind::FirstWord | TokenKind::Word, word)
                if word.ends_with('=') && self.text[range.end..].starts_with('(') =>
            {
                let range = range.start..range.end + 1;
                return Some(Bashism { range, name: "an array".into(), is_in_busybox: false });
            }
            (TokenKind::FirstWord, word)
                if word.split_once("+=").is_some_and(|it| is_name(it.0)) =>
            {
                (quoted("+="), false)
            }
            _ => return None,
        };
        Some(Bashism { range, name, is_in_busybox })
    }

    fn of_span(&self, Span { kind, range }: &Span) -> Option<Bashism> {
        let text = &self.text[range.clone()];
        let (name, is_in_busybox) = match kind {
            SpanKind::Substitution if text.starts_with(['<', '>']) => {
                ("process substitution", true)
            }
            SpanKind::Parameter => {
                let inner = text.strip_prefix("${")?;
                match inner.as_bytes().split_at(name_length(inner)) {
                    ([], [b'!', next, ..]) if *next != b'}' => ("`${!name}`", false),
                    ([], _) | (_, [b':', b'-' | b'=' | b'?' | b'+', ..]) => return None,
                    (_, [b':', ..]) => ("`${name:offset}`", true),
                    (_, [b'/', ..]) => ("`${name/old/new}`", true),
                    (_, [b'^' | b',', ..]) => ("changing case in `${ }`", false),
                    (_, [b'[', ..]) => ("an array", false),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Bashism { range: range.clone(), name: name.into(), is_in_busybox })
    }
}

/// Such as `{1..3}`.
fn is_brace_range(word: &str) -> bool {
    let ends = word.strip_prefix('{').and_then(|it| it.strip_suffix('}')?.split_once(".."));
    ends.is_some_and(|(first, last)| first.parse::<i64>().is_ok() && last.parse::<i64>().is_ok())
}
