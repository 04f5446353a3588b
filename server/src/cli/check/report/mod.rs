//! The result of `check`, and the formats that it is written in.

mod concise;
mod excerpt;
mod full;
mod github;
mod gitlab;
mod json;
mod junit;
mod markdown;
mod masking;
mod sarif;
pub mod statistics;
mod text;

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::ValueEnum;
use itertools::{Itertools, chain};

use crate::cli::inputs::Failure;
use crate::cli::output::{count, printable};
use crate::fix::Fixes;
use crate::rules::{Rule, Severity};
use crate::syntax::TextEdit;
use crate::workspace::{self, VerifiedFix};
pub use text::{Position, Text};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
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
    /// A Code Quality report for GitLab
    Gitlab,
    /// Markdown, for a comment on a pull request
    Markdown,
}

/// A report to write to a file.
#[derive(Clone)]
pub struct Output {
    pub format: Format,
    pub path: PathBuf,
}

impl FromStr for Output {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, path) = (text.split_once('=').filter(|(_, path)| !path.is_empty()))
            .ok_or("give a format and a file, as in `sarif=report.sarif`")?;
        let format = Format::from_str(name, false).map_err(|_| {
            let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
            let known = known.map(|it| it.get_name().to_owned()).join(", ");
            format!("the format must be one of {known}")
        })?;
        Ok(Output { format, path: path.into() })
    }
}

pub struct CheckResult<'a> {
    /// One for each stage that could not be checked.
    pub unchecked: Vec<crate::analysis::Obstacle>,
    /// The paths of the Harness files that were checked, sorted.
    pub checked: Vec<&'a str>,
    /// Sorted by path and position.
    pub diagnostics: Vec<Diagnostic<'a>>,
    pub failures: &'a [Failure],
    pub hidden: Hidden,
    /// What the paths are relative to.
    pub working_folder: &'a Path,
}

/// How many findings are not shown because they are old.
#[derive(Default)]
pub struct Hidden {
    pub in_baseline: usize,
    pub at_revision: usize,
    /// Entries of the baseline that match no finding.
    pub stale_entries: usize,
}

impl Hidden {
    pub fn sentences(&self) -> Vec<String> {
        let [in_baseline, at_revision] =
            [self.in_baseline, self.at_revision].map(|it| count(it, "finding"));
        let stale = match self.stale_entries {
            1 => "1 entry of the baseline matches no finding; --prune-baseline removes it.".into(),
            n => format!(
                "{n} entries of the baseline match no finding; --prune-baseline removes them."
            ),
        };
        let sentences = [
            (self.in_baseline, format!("The baseline hides {in_baseline}.")),
            (self.at_revision, format!("--since hides {at_revision}.")),
            (self.stale_entries, stale),
        ];
        sentences.into_iter().filter(|(number, _)| *number > 0).map(|(_, it)| it).collect()
    }
}

impl CheckResult<'_> {
    /// As in `2 errors, 1 warning`, or `no findings`.
    pub fn tally(&self) -> String {
        let part = |(number, severity): (usize, Severity)| match severity {
            Severity::Info => format!("{number} info"),
            _ => count(number, severity.name()),
        };
        let severities = self.diagnostics.iter().map(|it| it.severity).sorted().rev();
        let tally = severities.dedup_with_count().map(part).join(", ");
        if tally.is_empty() { "no findings".into() } else { tally }
    }

    /// A path of the report as a code host wants it: from the root of the repository.
    fn in_repository(&self, shown: &str) -> String {
        let path = workspace::absolute(&self.working_folder.join(shown));
        let around =
            workspace::repository_of(self.working_folder).filter(|it| path.starts_with(it));
        let root = around.or_else(|| workspace::repository_of(&path));
        root.map_or_else(|| shown.to_owned(), |root| workspace::relative_name(&path, root))
    }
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
    /// Its identity's hash, and its number among those that share it. Empty if no format has it.
    pub fingerprint: String,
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
        write!(f, "{}:{line}:{column}", printable(&self.file.path))
    }
}

impl Diagnostic<'_> {
    /// The message, the related places and the help as printable lines.
    fn description(&self) -> String {
        let related =
            self.related.iter().map(|(why, place)| format!("{place}: {}", printable(why)));
        let help = (!self.help.is_empty()).then(|| format!("help: {}", printable(&self.help)));
        chain!([printable(&self.message).into_owned()], related, help).join("\n")
    }
}

impl Format {
    /// Whether the output holds every fix, and not just a count of what can be fixed.
    pub fn shows_fixes(self) -> bool {
        matches!(self, Format::Json | Format::Sarif | Format::Full)
    }

    pub fn has_fingerprints(self) -> bool {
        matches!(self, Format::Sarif | Format::Gitlab)
    }

    pub fn write(self, out: &mut dyn Write, report: &CheckResult, color: bool) -> io::Result<()> {
        match self {
            Format::Full => full::write(out, report, color),
            Format::Concise => concise::write(out, report, color),
            Format::Json => json::write(out, report),
            Format::Sarif => sarif::write(out, report),
            Format::Github => github::write(out, report),
            Format::Junit => junit::write(out, report),
            Format::Gitlab => gitlab::write(out, report),
            Format::Markdown => markdown::write(out, report),
        }
    }
}
