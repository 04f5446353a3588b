//! The format for scripts. Within a version, fields may be added but none changes.

use std::io::{self, Write};

use serde::Serialize;

use super::{CheckResult, Diagnostic, FileSpan, Position};
use crate::cli::output::write_json;

#[derive(Serialize)]
struct Root<'a> {
    version: u32,
    files_checked: usize,
    stages_not_checked: usize,
    diagnostics: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    span: Span<'a>,
    related: Vec<Related<'a>>,
    fixes: Vec<Fix<'a>>,
}

#[derive(Serialize)]
struct Span<'a> {
    path: &'a str,
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    span: Span<'a>,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safe: bool,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    #[serde(flatten)]
    span: Span<'a>,
    text: &'a str,
}

pub fn write(out: &mut dyn Write, report: &CheckResult) -> io::Result<()> {
    let diagnostics = report.diagnostics.iter().map(finding).collect();
    let (files_checked, stages_not_checked) = (report.checked.len(), report.unchecked.len());
    write_json(out, &Root { version: 1, files_checked, stages_not_checked, diagnostics })
}

fn finding<'a>(diagnostic: &'a Diagnostic) -> Finding<'a> {
    let Diagnostic { rule, severity, message, help, place, related, fixes, .. } = diagnostic;
    let related = related.iter().map(|(message, place)| Related { message, span: span(place) });
    let fixes = fixes.iter().map(|fix| Fix {
        title: &fix.title,
        safe: fix.is_safe(),
        edits: (fix.edits.iter())
            .map(|edit| Edit { span: span(&place.of_edit(edit)), text: &edit.text })
            .collect(),
    });
    Finding {
        rule: rule.name,
        severity: severity.name(),
        message,
        help,
        span: span(place),
        related: related.collect(),
        fixes: fixes.collect(),
    }
}

fn span<'a>(place: &FileSpan<'a>) -> Span<'a> {
    Span { path: &place.file.path, start: place.start(), end: place.end() }
}
