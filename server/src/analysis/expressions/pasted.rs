//! Whether the text that a path reads ends up in its expression's result.

use std::ops::Range;

use super::Site;
use crate::model::expression::{self, Path, Segment, SegmentKind};

/// They give a number or a boolean.
const MEASURES: [&str; 15] = [
    "isResolved",
    "isUnresolved",
    "length",
    "size",
    "empty",
    "isEmpty",
    "contains",
    "containsKey",
    "startsWith",
    "endsWith",
    "equals",
    "equalsIgnoreCase",
    "matches",
    "indexOf",
    "hashCode",
];
const COMPARISONS: [&str; 6] = ["==", "!=", "=~", "!~", "=^", "=$"];

impl Site<'_> {
    /// Each expression that is not inside another, with the paths in it.
    pub(super) fn by_expression(&self) -> impl Iterator<Item = (Range<usize>, &[Path<'_>])> {
        let mut rest = &self.expressions.paths[..];
        expression::all_outermost(self.text).into_iter().map(move |span| {
            let ending_by = |end| rest.iter().take_while(|path| path.range().end <= end).count();
            let (first, last) = (ending_by(span.start), ending_by(span.end));
            let own = &rest[first..last];
            rest = &rest[last..];
            (span, own)
        })
    }
}

/// For the first of `paths`. The others follow it in the expression at `span`, and may hold it.
pub(super) fn is_pasted(text: &str, span: &Range<usize>, paths: &[Path<'_>]) -> bool {
    let own = paths[0].range();
    let holds = |range: &Range<usize>| range.start <= own.start && own.end <= range.end;
    paths.iter().filter(|path| holds(&path.range())).all(|path| {
        let at = path.segments.iter().position(|it| it.whole != own && holds(&it.whole));
        // It only says which value to take, as in `variables.get(<+a>)`.
        let is_key = at.is_some_and(|at| {
            let Segment { kind, name, .. } = path.segments[at];
            (at > 0 && kind == SegmentKind::Computed) || name == "getValue"
        });
        let mut calls = path.segments[at.unwrap_or(0)..].iter();
        !is_key && !calls.any(|it| drops_text(text, it)) && !is_compared(text, span, &path.range())
    })
}

fn drops_text(text: &str, call: &Segment<'_>) -> bool {
    let arguments = text.get(call.range.end..call.whole.end).unwrap_or_default();
    // As in `replaceAll("[^a-z0-9]", "-")`, which keeps only the characters that it lists.
    let keeps_listed = || {
        let class = arguments.split_once("[^").and_then(|(_, rest)| rest.split_once(']'));
        class.is_some_and(|(class, _)| !class.contains(['$', '`', '"', '\'', ';', '&', '|']))
    };
    call.kind == SegmentKind::Method
        && (MEASURES.contains(&call.name) || call.name == "replaceAll" && keeps_listed())
}

fn is_compared(text: &str, span: &Range<usize>, path: &Range<usize>) -> bool {
    let before = text[span.start..path.start].trim_end_matches(['<', '+', '(', '"', '\'', ' ']);
    let after = text[path.end..span.end].trim_start_matches(['>', ')', '"', '\'', ' ']);
    COMPARISONS.iter().any(|sign| before.ends_with(sign) || after.starts_with(sign))
}
