//! An Sh or Bash script, parsed with a placeholder in place of each expression and of each
//! part that a templating tool fills in.

use std::ops::Range;
use std::sync::Arc;

use crate::model::expression;
use crate::project::{Language, Script};
use crate::syntax::shell::{Program, SpanKind, SyntaxError, name_length};
use crate::syntax::{has_directive, next_placeholder};

/// How a file that Terraform's `templatefile` fills in writes the shell's `${`.
pub(super) const ESCAPED_BRACE: &str = "$${";

/// Its positions are those of the script's value.
#[derive(Debug)]
pub struct Shell {
    pub program: Arc<Program>,
    /// In order. Each is a run of `_` to the parser.
    pub placeholders: Vec<Range<usize>>,
}

impl Shell {
    /// `None` for another language, and where the text that will run cannot be told.
    pub fn of(script: &Script<'_>) -> Option<Self> {
        let text = script.text;
        if !matches!(script.language, Language::Sh | Language::Bash)
            || names_other_language(text)
            || has_directive(text)
            || script.value.node.has_gap()
        {
            return None;
        }
        let mut placeholders = expression::all_outermost(text);
        placeholders.extend(templated_parts(text));
        placeholders.sort_by_key(|span| span.start);
        placeholders.dedup_by(|later, first| {
            let overlaps = later.start < first.end;
            first.end = if overlaps { first.end.max(later.end) } else { first.end };
            overlaps
        });
        let mut filled = String::with_capacity(text.len());
        for span in &placeholders {
            filled += &text[filled.len()..span.start];
            filled.extend(std::iter::repeat_n('_', span.len()));
        }
        filled += &text[filled.len()..];
        if filled.contains(ESCAPED_BRACE) {
            filled = filled.replace(ESCAPED_BRACE, "_${");
        }
        // An expression without its `>` is another rule's finding.
        (!filled.contains("<+")).then(|| Self { program: Program::parse(&filled), placeholders })
    }

    /// Unless it is at an expression, whose text may correct it.
    pub fn error(&self) -> Option<&SyntaxError> {
        self.program.error().filter(|error| self.placeholders_in(&error.range).is_empty())
    }

    /// Those that overlap a range.
    pub fn placeholders_in(&self, range: &Range<usize>) -> &[Range<usize>] {
        let first = self.placeholders.partition_point(|it| it.end <= range.start);
        let rest = &self.placeholders[first..];
        &rest[..rest.partition_point(|it| it.start < range.end)]
    }

    pub(super) fn is_comment(&self, offset: usize) -> bool {
        let last = self.program.spans_in(0..offset).last();
        last.is_some_and(|span| span.kind == SpanKind::Comment && span.range.contains(&offset))
    }

    pub(super) fn text(&self, range: &Range<usize>) -> &str {
        &self.program.text()[range.clone()]
    }

    /// A word without the quotes around it.
    pub(super) fn word(&self, range: &Range<usize>) -> &str {
        self.text(range).trim_matches(['"', '\''])
    }
}

/// What a templating tool fills in, where that cannot be the shell's: `{{ a }}` or `${var.a}`.
fn templated_parts(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut from) = (Vec::new(), 0);
    while let Some(span) = next_placeholder(text, from..text.len()) {
        let written = &text[span.clone()];
        let is_paired = |quote| written.matches(quote).count().is_multiple_of(2);
        let is_templated = match written.strip_prefix("${") {
            Some(inner) => inner[name_length(inner)..].starts_with(['.', '(']),
            None => {
                written.starts_with("{{")
                    && !written.contains('\n')
                    && is_paired('"')
                    && is_paired('\'')
            }
        };
        from = if is_templated { span.end } else { span.start + 2 };
        parts.extend(is_templated.then_some(span));
    }
    parts
}

fn names_other_language(text: &str) -> bool {
    let first_line = text.trim_start().strip_prefix("#!").and_then(|rest| rest.lines().next());
    let is_shell = |word: &str| matches!(word, "sh" | "bash" | "dash" | "ash");
    first_line.is_some_and(|line| !line.split(['/', ' ', '\t']).any(is_shell))
}
