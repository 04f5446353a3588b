//! Holds a text with the repairs that recovery has made, and parses it as leniently as Harness does.

use std::borrow::Cow;
use std::ops::Range;

use itertools::chain;

use super::builder::{Failure, build};
use super::leniency::{padding, surrogate_pairs};
use super::tree::Parsed;
use super::{Style, TextEdit, Tree, apply, block_parser, incremental};

#[derive(Clone)]
pub(super) struct RepairedText<'a> {
    pub text: Cow<'a, str>,
    /// Where keys lack their colon.
    pub colons: Vec<usize>,
}

impl RepairedText<'_> {
    /// Overwrites all but line breaks, so that every offset stays.
    pub fn overwrite(&mut self, range: Range<usize>, filler: char) {
        let fill = |byte: u8| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { filler };
        let filled: String = self.text[range.clone()].bytes().map(fill).collect();
        self.text.to_mut().replace_range(range, &filled);
    }

    pub fn parse(&self, base: Option<&Tree>) -> Result<Parsed, Failure> {
        let base = base.filter(|_| self.colons.is_empty());
        let quick = base.and_then(|base| incremental::reparse(base, &self.text));
        let mut outcome = quick.unwrap_or_else(|| self.parse_with(Vec::new()));
        let (mut indents, mut escapes) = (Vec::new(), Vec::new());
        while let Err(Failure::Syntax(stop)) = &outcome {
            let (reason, known) = (&stop.reason, indents.len() + escapes.len());
            if reason.starts_with("invalid indentation") || reason.starts_with("comments must") {
                indents = padding(&self.text);
            } else if reason.contains("invalid Unicode character escape") {
                escapes = surrogate_pairs(&self.text);
            }
            if indents.len() + escapes.len() == known {
                break;
            }
            outcome = self.parse_with_escapes(&indents, &escapes);
        }
        outcome
    }

    /// A pair is an escape only within double quotes. Stand-ins of its own length show which are.
    fn parse_with_escapes(
        &self,
        indents: &[TextEdit],
        escapes: &[TextEdit],
    ) -> Result<Parsed, Failure> {
        let stand_in =
            |it: &TextEdit| TextEdit { range: it.range.clone(), text: r"\uFFFD".repeat(2) };
        let trial =
            self.parse_with(chain(indents.to_vec(), escapes.iter().map(stand_in)).collect())?;
        if escapes.is_empty() {
            return Ok(trial);
        }
        let is_quoted = |it: &&TextEdit| {
            trial.scalar_at(it.range.start).is_some_and(|it| it.style == Style::DoubleQuoted)
        };
        self.parse_with(chain(indents, escapes.iter().filter(is_quoted)).cloned().collect())
    }

    fn parse_with(&self, mut changes: Vec<TextEdit>) -> Result<Parsed, Failure> {
        changes.extend(self.colons.iter().map(|&at| TextEdit { range: at..at, text: ":".into() }));
        if changes.is_empty() {
            return block_parser::read(&self.text)
                .map_or_else(|| build(&self.text, &self.text), Ok);
        }
        changes.sort_by_key(|change| (change.range.start, change.range.end));
        let parsed = build(&self.text, &apply(&self.text, &changes))?;
        Ok(Parsed { needs_full_parse: true, ..parsed })
    }
}
