//! One configuration file, `.harnesslint.yaml`: its settings, excludes and ignores.

mod field;
mod fixes;
mod parse;
mod patterns;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::analysis::Project;
use crate::project::FileId;
use crate::rules::{self, Finding, Rule, Settings, Severity};
use crate::syntax::LineIndex;
pub use fixes::ConfigFix;
use patterns::{PatternIndex, Patterns};

pub const CONFIG_FILE: &str = ".harnesslint.yaml";

/// The default is what applies where there is no configuration file.
#[derive(Default)]
pub struct Config {
    path: PathBuf,
    text: String,
    /// Where patterns start for a file outside the configuration's folder.
    fallback_base: Option<PathBuf>,
    settings: Settings,
    exclude: Patterns,
    ignores: Vec<Ignore>,
    ignores_by_path: PatternIndex,
}

/// One rule of one entry under `ignore:`. An absent condition holds for everything.
struct Ignore {
    rule: &'static Rule,
    paths: Option<Patterns>,
    identifiers: Option<Vec<String>>,
    /// The rule's name in the configuration's text.
    range: Range<usize>,
}

/// An `ignore:` entry that silenced nothing. It lands in the configuration's own text.
pub struct UnusedIgnore {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    pub help: &'static str,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    pub path: PathBuf,
    /// Bytes of the configuration's text.
    pub range: Range<usize>,
    /// Counted from 1, the column in characters.
    pub line: usize,
    pub column: usize,
    pub message: String,
    /// The word that was probably meant in `range`.
    pub suggestion: Option<String>,
}

impl ConfigError {
    fn new(path: &Path, text: &str, range: Range<usize>, message: String) -> ConfigError {
        let (line, bytes) = LineIndex::new(text).position(text, range.start);
        let column = text[range.start - bytes..range.start].chars().count();
        ConfigError {
            path: path.to_owned(),
            range,
            line: line + 1,
            column: column + 1,
            message,
            suggestion: None,
        }
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.path.display(), self.line, self.column, self.message)
    }
}

impl Config {
    /// Reads the file at the absolute `path`.
    pub fn load(path: &Path) -> Result<Config, ConfigError> {
        let source = super::file::read(path).map_err(|error| {
            ConfigError::new(path, "", 0..0, format!("cannot read the configuration: {error}"))
        })?;
        Config::parse(path, &source.text)
    }

    /// Reads `text` as if it were saved at the absolute `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Config, ConfigError> {
        parse::parse(path, text)
    }

    /// For a configuration kept apart from the files that it is used on.
    pub fn also_relative_to(self, folder: &Path) -> Config {
        Config { fallback_base: Some(folder.to_owned()), ..self }
    }

    /// Turns on those of `rules` that are off, at their usual severity.
    pub(super) fn enabling(mut self, rules: &[&'static Rule]) -> Config {
        for rule in rules {
            if !self.settings.is_on(rule) {
                self.settings.levels.remove(rule.name);
                self.settings.enabled.push(rule.name);
            }
        }
        self
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder whose files it is meant for.
    pub(super) fn scope(&self) -> &Path {
        let around = self.fallback_base.as_deref().filter(|base| self.path.starts_with(base));
        around.or(self.path.parent()).unwrap_or(&self.path)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// An excluded file is neither checked nor seen by the rules that look across files.
    pub(super) fn excludes(&self, file: &Path) -> bool {
        self.matches(&self.exclude, file)
    }

    pub fn has_ignores(&self) -> bool {
        !self.ignores.is_empty()
    }

    /// The findings of the file saved at `path`, less those that the configuration ignores, and
    /// the positions of the ignores that the file needs.
    pub(super) fn check(
        &self,
        project: &Project,
        file: FileId,
        path: &Path,
    ) -> (Vec<Finding>, Vec<usize>) {
        let mut findings = rules::check(project, file, &self.settings);
        // What an ignore is there for may lie in a part that was not read or not reported.
        let is_cut_short = findings.last().is_some_and(|it| it.rule.name == "too-many-findings");
        let partial = is_cut_short || !project.document(file).tree().errors().is_empty();
        if findings.is_empty() && !partial {
            return (findings, Vec::new());
        }
        let is_used =
            |&index: &usize| partial || findings.iter().any(|it| self.ignores[index].silences(it));
        let used: Vec<_> = self.ignores_for(path).filter(is_used).collect();
        findings.retain(|it| !used.iter().any(|&index| self.ignores[index].silences(it)));
        (findings, used)
    }

    /// Reports each ignore of a rule that is on, except those at the `used` positions.
    pub(super) fn ignores_except(&self, used: &FxHashSet<usize>) -> Vec<UnusedIgnore> {
        let rule = &rules::UNUSED_IGNORE;
        let Some(severity) = self.severity(rule) else { return Vec::new() };
        (self.ignores.iter().enumerate())
            .filter(|(index, ignore)| !used.contains(index) && self.settings.is_on(ignore.rule))
            .map(|(_, ignore)| UnusedIgnore {
                rule,
                severity,
                message: format!("this ignore of `{}` matches no finding", ignore.rule.name),
                help: "remove it, or correct its paths and identifiers",
                range: ignore.range.clone(),
            })
            .collect()
    }

    fn severity(&self, rule: &Rule) -> Option<Severity> {
        let usual = self.settings.is_on(rule).then_some(rule.severity);
        self.settings.levels.get(rule.name).copied().unwrap_or(usual)
    }

    /// The positions of the ignores whose paths hold a file.
    pub(super) fn ignores_for(&self, file: &Path) -> impl Iterator<Item = usize> {
        self.ignores_by_path.candidates(file).filter(move |&index| {
            self.ignores[index].paths.as_ref().is_none_or(|paths| self.matches(paths, file))
        })
    }

    fn matches(&self, patterns: &Patterns, file: &Path) -> bool {
        let mut bases = self.path.parent().into_iter().chain(self.fallback_base.as_deref());
        !patterns.is_empty()
            && bases
                .find_map(|base| file.strip_prefix(base).ok())
                .is_some_and(|relative| patterns.matches(relative))
    }
}

impl Ignore {
    fn silences(&self, finding: &Finding) -> bool {
        let owns = |names: &Vec<String>| finding.owners.iter().any(|owner| names.contains(owner));
        self.rule == finding.rule && self.identifiers.as_ref().is_none_or(owns)
    }
}
