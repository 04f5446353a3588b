//! The result of `check`, and the formats that it is written in.

mod concise;
mod excerpt;
mod full;
mod github;
mod json;
mod junit;
mod masking;
mod sarif;
mod text;

use std::io::{self, Write};
use std::ops::Range;

use crate::cli::inputs::Failure;
use crate::fix::Fixes;
use crate::rules::{Rule, Severity};
use crate::syntax::TextEdit;
use crate::workspace::VerifiedFix;
pub use text::{Position, Text};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding in its source lines
    Full,
    /// One line a finding
    Concise,
    /// For scripts, with related places and fixes
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// JUnit XML, for the Tests tab of Harness CI
    Junit,
}

pub struct CheckResult<'a> {
    /// One for each stage that could not be checked.
    pub unchecked: Vec<crate::analysis::Obstacle>,
    /// The paths of the Harness files that were checked, sorted.
    pub checked: Vec<&'a str>,
    /// Sorted by path and position.
    pub diagnostics: Vec<Diagnostic<'a>>,
    pub failures: &'a [Failure],
}

pub struct Diagnostic<'a> {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    pub help: String,
    pub place: FileSpan<'a>,
    pub related: Vec<(String, FileSpan<'a>)>,
    /// Only fixes that were verified.
    pub fixes: Vec<VerifiedFix>,
    /// The weakest flag that would fix it.
    pub fixed_by: Option<Fixes>,
}

#[derive(Clone)]
pub struct FileSpan<'a> {
    pub file: &'a Text<'a>,
    pub range: Range<usize>,
}

impl<'a> FileSpan<'a> {
    pub fn start(&self) -> Position {
        self.file.position(self.range.start)
    }

    pub fn end(&self) -> Position {
        self.file.position(self.range.end)
    }

    fn of_edit(&self, edit: &TextEdit) -> FileSpan<'a> {
        FileSpan { file: self.file, range: edit.range.clone() }
    }
}

/// `path:line:column`, safe to print.
impl std::fmt::Display for FileSpan<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Position { line, column } = self.start();
        write!(f, "{}:{line}:{column}", crate::cli::output::printable(&self.file.path))
    }
}

impl Diagnostic<'_> {
    /// The message, the related places and the help as printable lines.
    fn description(&self) -> String {
        let printable = crate::cli::output::printable;
        let mut lines = vec![printable(&self.message).into_owned()];
        lines
            .extend(self.related.iter().map(|(why, place)| format!("{place}: {}", printable(why))));
        if !self.help.is_empty() {
            lines.push(format!("help: {}", printable(&self.help)));
        }
        lines.join("\n")
    }
}

impl Format {
    /// Whether the output holds every fix, and not just a count of what can be fixed.
    pub fn shows_fixes(self) -> bool {
        matches!(self, Format::Json | Format::Sarif | Format::Full)
    }

    pub fn write(self, out: &mut dyn Write, report: &CheckResult, color: bool) -> io::Result<()> {
        match self {
            Format::Full => full::write(out, report, color),
            Format::Concise => concise::write(out, report, color),
            Format::Json => json::write(out, report),
            Format::Sarif => sarif::write(out, report),
            Format::Github => github::write(out, report),
            Format::Junit => junit::write(out, report),
        }
    }
}
