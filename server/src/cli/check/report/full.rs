//! Each finding in its source lines.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;

use super::excerpt::excerpts;
use super::{CheckResult, Diagnostic, FileSpan};
use crate::cli::output::{count, printable};
use crate::rules::Severity;

/// The machine formats give them all.
const MAX_RELATED: usize = 4;
/// Findings rendered at a time, which bounds memory and lets a closed pipe end the work.
const BATCH: usize = 512;
/// Wide enough that the renderer never cuts what `excerpts` kept.
const NO_WRAP: usize = 4096;

pub fn write(out: &mut dyn Write, report: &CheckResult, color: bool) -> io::Result<()> {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() }.term_width(NO_WRAP);
    for batch in report.diagnostics.chunks(BATCH) {
        let rendered: Vec<_> = batch.par_iter().map(|finding| render(finding, &renderer)).collect();
        rendered.iter().try_for_each(|finding| writeln!(out, "{finding}\n"))?;
    }
    Ok(())
}

fn render(diagnostic: &Diagnostic, renderer: &Renderer) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let title = level.primary_title(printable(&diagnostic.message)).id(diagnostic.rule.name);
    let mut group = Group::with_title(title);

    let (related, unshown) = diagnostic.related.split_at(diagnostic.related.len().min(MAX_RELATED));
    let places: Vec<&FileSpan> =
        std::iter::once(&diagnostic.place).chain(related.iter().map(|(_, place)| place)).collect();
    for excerpt in excerpts(&places) {
        let lead = places[excerpt.marks[0].0];
        let (path, start) = (printable(&lead.file.path), lead.start());
        let marks = excerpt.marks.into_iter().map(|(index, span)| match index.checked_sub(1) {
            None => AnnotationKind::Primary.span(span),
            Some(index) => AnnotationKind::Context.span(span).label(printable(&related[index].0)),
        });
        let snippet = Snippet::source(excerpt.text).line_start(excerpt.first_line).fold(false);
        let snippet = snippet.annotations(marks);
        group = if excerpt.shifted {
            let origin = Origin::path(path).line(start.line).char_column(start.column);
            group.element(origin).element(snippet)
        } else {
            group.element(snippet.path(path))
        };
    }

    if !unshown.is_empty() {
        let more = format!("and {}", count(unshown.len(), "more related place"));
        group = group.element(Level::NOTE.message(more));
    }
    if !diagnostic.help.is_empty() {
        group = group.element(Level::HELP.message(printable(&diagnostic.help)));
    }
    for fix in &diagnostic.fixes {
        let label = Level::HELP.with_name(if fix.is_safe() { "fix" } else { "unsafe fix" });
        group = group.element(label.message(printable(&fix.title)));
    }
    renderer.render(&[group])
}
