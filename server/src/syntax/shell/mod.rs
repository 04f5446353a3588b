//! Sh and Bash scripts: their quoting, their commands and their first syntax error.
//!
//! brush-parser has the grammar: it builds the commands, and no error in their order is reported
//! unless it agrees. It is slow, gives no position inside a word, and takes exponential time on
//! nested quotes, so `lexer` makes its tokens and `blocks` decides whether it needs asking.

mod bashisms;
mod blocks;
mod commands;
mod grammar;
mod lexer;
mod quoting;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use quick_cache::Weighter;
use quick_cache::sync::Cache;

pub use commands::{Command, Pipeline};
use lexer::Lexed;
pub use quoting::Quoting;
pub use words::{assigned_name, is_name, name_length, parameter};

/// Of quotes and substitutions, and again of compound commands. A deeper script is not read.
const MAX_DEPTH: usize = 24;
const CACHE_BYTES: u64 = 8 << 20;

/// All ranges are bytes of the script.
#[derive(Debug)]
pub struct Program {
    text: Arc<str>,
    lexed: Lexed,
    verdict: Result<(), Rejection>,
    pipelines: OnceLock<Option<Vec<Pipeline>>>,
}

/// A part of a script with its own rules of quoting, delimiters included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub kind: SpanKind,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpanKind {
    /// `'...'` or `$'...'`.
    SingleQuotes,
    DoubleQuotes,
    /// `$(...)`, backquotes, `<(...)` or `>(...)`.
    Substitution,
    /// `$NAME` or `${...}`.
    Parameter,
    Arithmetic,
    Comment,
    /// The body, and where the word after its `<<` starts.
    Heredoc {
        expands: bool,
        tag: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub range: Range<usize>,
    pub kind: SyntaxErrorKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SyntaxErrorKind {
    /// What is marked lacks this text.
    Unclosed(&'static str),
    /// A here-document's tag, and a later line that would end it but for blanks.
    UnclosedHeredoc {
        near_miss: Option<Range<usize>>,
    },
    /// What is marked needs a command or a word after it.
    Incomplete,
    Unexpected,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Rejection {
    Invalid(SyntaxError),
    /// Too deep, or with a construct that brush-parser lacks.
    Unreadable,
}

impl Rejection {
    fn at(range: Range<usize>, kind: SyntaxErrorKind) -> Self {
        Self::Invalid(SyntaxError { range, kind })
    }
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<Arc<str>, Arc<Program>> for ByMemory {
    fn weight(&self, text: &Arc<str>, _: &Arc<Program>) -> u64 {
        // Tokens and spans take several times the room of their text.
        512 + 8 * text.len() as u64
    }
}

impl Program {
    /// Recent scripts are kept, so a keystroke reads only the one that it changes.
    pub fn parse(text: &str) -> Arc<Self> {
        static RECENT: LazyLock<Cache<Arc<str>, Arc<Program>, ByMemory>> =
            LazyLock::new(|| Cache::with_weighter(256, CACHE_BYTES, ByMemory));
        RECENT.get(text).unwrap_or_else(|| {
            let program = Arc::new(Self::new(text));
            RECENT.insert(program.text.clone(), program.clone());
            program
        })
    }

    fn new(text: &str) -> Self {
        let (lexed, verdict) = match lexer::lex(text) {
            Ok(lexed) => {
                let mut lists = lexed.lists.iter().filter(|list| !list.is_read_late);
                let verdict = lists.try_for_each(|list| grammar::check(text, &list.tokens));
                (lexed, verdict)
            }
            Err(rejection) => (Lexed::default(), Err(rejection)),
        };
        Self { text: text.into(), lexed, verdict, pipelines: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn error(&self) -> Option<&SyntaxError> {
        if let Err(Rejection::Invalid(error)) = &self.verdict { Some(error) } else { None }
    }

    /// Those that start in a range, in order: each before those inside it.
    pub fn spans_in(&self, range: Range<usize>) -> &[Span] {
        let spans = &self.lexed.spans;
        let index = |offset| spans.partition_point(|span| span.range.start < offset);
        &spans[index(range.start)..index(range.end)]
    }

    /// Those of substitutions too, in the order of the text. `None` if the script cannot be read.
    pub fn pipelines(&self) -> Option<&[Pipeline]> {
        let read = || self.verdict.as_ref().ok().and_then(|()| commands::pipelines(self));
        self.pipelines.get_or_init(read).as_deref()
    }

    /// A word without the quotes around it or the folders before it.
    pub fn base_name(&self, word: &Range<usize>) -> &str {
        let word = self.text[word.clone()].trim_matches(['"', '\'', '\\']);
        word.rsplit('/').next().unwrap_or(word)
    }
}
