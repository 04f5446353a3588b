//! Each finding in its source lines.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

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
    for batch in by_cause(&report.diagnostics).chunks(BATCH) {
        let rendered: Vec<_> =
            batch.par_iter().map(|alike| render(alike[0], &alike[1..], &renderer)).collect();
        rendered.iter().try_for_each(|finding| writeln!(out, "{finding}\n"))?;
    }
    Ok(())
}

/// Findings that say the same and point at the same other places have one cause.
fn by_cause<'d, 'a>(diagnostics: &'d [Diagnostic<'a>]) -> Vec<Vec<&'d Diagnostic<'a>>> {
    let (mut causes, mut positions) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for it in diagnostics {
        let places: Vec<_> = it.related.iter().map(|(_, at)| (&at.file.path, &at.range)).collect();
        let cause =
            (!places.is_empty()).then_some((it.rule.name, it.severity, &it.message, places));
        let next = causes.len();
        let position = cause.map_or(next, |cause| *positions.entry(cause).or_insert(next));
        match causes.get_mut(position) {
            Some(alike) => alike.push(it),
            None => causes.push(vec![it]),
        }
    }
    causes
}

fn render(diagnostic: &Diagnostic, alike: &[&Diagnostic], renderer: &Renderer) -> String {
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
    if !alike.is_empty() {
        let places = alike.iter().map(|it| &it.place).join("\n");
        let more = format!("the same in {}:\n{places}", count(alike.len(), "more place"));
        group = group.element(Level::NOTE.message(more));
    }
    if !diagnostic.help.is_empty() {
        group = group.element(Level::HELP.message(printable(&diagnostic.help)));
    }
    for fix in &diagnostic.fixes {
        let label = Level::HELP.with_name(if fix.is_safe() { "fix" } else { "unsafe fix" });
        group = group.element(label.message(printable(&fix.title)));
    }
    // The renderer heads a snippet that has no path of its own with a bare `:::`.
    let rendered = renderer.render(&[group]);
    let is_bare = |line: &str| line.contains(":::") && strip_str(line).to_string().trim() == ":::";
    rendered.split('\n').filter(|line| !is_bare(line)).join("\n")
}
