//! One configuration file, `.harnesslint.yaml`: its settings, excludes and ignores.

mod field;
mod findings;
mod fixes;
mod include;
mod inherit;
mod input;
mod parse;
mod patterns;
mod policies;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::baseline::Baseline;
use crate::analysis::Project;
use crate::policy::Policy;
use crate::project::FileId;
use crate::rules::{self, Finding, Rule, Settings};
use crate::syntax::LineIndex;
pub use findings::ConfigFinding;
pub use fixes::ConfigFix;
pub use include::Include;
pub(super) use input::Input;
use patterns::{PatternIndex, Patterns};

pub const CONFIG_FILE: &str = ".harnesslint.yaml";

/// Gives the text that an editor holds for a configuration file.
type Unsaved<'a> = dyn Fn(&Path) -> Option<String> + 'a;

/// The default is what applies where there is no configuration file.
#[derive(Default)]
pub struct Config {
    path: PathBuf,
    pub text: String,
    /// Where patterns start for a file outside the configuration's folder.
    fallback_base: Option<PathBuf>,
    settings: Settings,
    /// Its own, then those that it inherits, the nearest first.
    excludes: Vec<Exclude>,
    pub(super) include: Vec<Include>,
    ignores: Vec<Ignore>,
    ignores_by_path: PatternIndex,
    attempts: Vec<Attempt>,
    /// That it does not extend the configuration above it, which enforces rules.
    pub(super) evasion: Option<ConfigFinding>,
    /// With the place in `text` that names it, or names the file that does.
    baseline_path: Option<(PathBuf, Range<usize>)>,
    baseline: Option<Arc<Baseline>>,
    /// For each policy, the place in `text` that names it, or names the file that does.
    policy_places: Vec<Range<usize>>,
    /// The files besides its own that it was made from.
    pub(super) inputs: Vec<Input>,
    /// The files that it extends, directly or not, each with the one that names it.
    extended: Vec<(PathBuf, PathBuf)>,
}

/// The `exclude` of one configuration file.
struct Exclude {
    file: Arc<Path>,
    patterns: Patterns,
    /// The enforced rules still check its files, since it is not part of what enforces them.
    spares_enforced: bool,
}

/// A setting that would lower or silence an enforced rule.
struct Attempt {
    message: String,
    range: Range<usize>,
}

/// One rule of one entry under `ignore:`. An absent condition holds for everything.
struct Ignore {
    rule: &'static Rule,
    paths: Option<Patterns>,
    identifiers: Option<Vec<String>>,
    /// The configuration file that has it, and where the rule's name starts there.
    file: Arc<Path>,
    offset: usize,
    /// The rule's name in the configuration's text, or the `extends` item that brings it.
    range: Range<usize>,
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
        let (line, column) = (line + 1, text[range.start - bytes..range.start].chars().count() + 1);
        ConfigError { path: path.to_owned(), range, line, column, message, suggestion: None }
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
        parse::parse(path, text, &[], &|_| None)
    }

    /// The same among an editor's texts, and held against the configuration above it.
    pub(super) fn parse_among(
        path: &Path,
        text: &str,
        unsaved: &Unsaved<'_>,
    ) -> Result<Config, ConfigError> {
        Ok(parse::parse(path, text, &[], unsaved)?.compare_with_outer(unsaved))
    }

    /// For a configuration kept apart from the files that it is used on.
    pub fn also_relative_to(self, folder: &Path) -> Config {
        Config { fallback_base: Some(folder.to_owned()), ..self }
    }

    /// Turns on those of `rules` that are off, at their usual severity, and includes more folders.
    pub(super) fn adding(mut self, rules: &[&'static Rule], include: &[Include]) -> Config {
        rules.iter().for_each(|rule| self.settings.turn_on(rule));
        self.include.extend_from_slice(include);
        self
    }

    /// Gives it `baseline` in place of the one that it names.
    pub(super) fn with_baseline(self, baseline: Option<Arc<Baseline>>) -> Config {
        Config { baseline, ..self }
    }

    /// Gives it the baseline that it names.
    pub(super) fn read_baseline(
        mut self,
        read: impl FnOnce(&Input) -> Result<Arc<Baseline>, String>,
    ) -> Result<Config, ConfigError> {
        let Some((path, range)) = &self.baseline_path else { return Ok(self) };
        let input = Input::of(path);
        let baseline = read(&input).map_err(|why| {
            let name = path.file_name().unwrap_or_default().display();
            let message = format!("cannot use the baseline `{name}`: {why}");
            ConfigError::new(&self.path, &self.text, range.clone(), message)
        })?;
        self.inputs.push(input);
        Ok(self.with_baseline(Some(baseline)))
    }

    /// Whatever the command line puts in its place.
    pub fn named_baseline(&self) -> Option<&Path> {
        self.baseline_path.as_ref().map(|(path, _)| &**path)
    }

    pub fn baseline(&self) -> Option<&Baseline> {
        self.baseline.as_deref()
    }

    /// The files of its settings that may hold identifiers: its own, those whose ignores it inherits,
    /// and its baseline.
    pub fn files_with_names(&self) -> impl Iterator<Item = &Path> {
        let ignoring = self.ignores.iter().map(|it| &*it.file).filter(|it| *it != self.path);
        let others: BTreeSet<_> = ignoring.chain(self.baseline().map(|it| &*it.path)).collect();
        [&*self.path].into_iter().chain(others)
    }

    /// Whether a change to `path` may be a change to one of its inputs.
    pub(super) fn is_made_from(&self, path: &Path) -> bool {
        let is_policy = path.extension().is_some_and(|end| end == "rego");
        self.inputs.iter().any(|it| it.path == path || (is_policy && path.starts_with(&it.path)))
    }

    /// Whether a file lies in a folder that it includes, as a submodule may. To include a folder of
    /// one's own repository is no way around an enforced rule.
    pub(super) fn makes_read_only(&self, file: &Path) -> bool {
        let binds = |it: &&Include| it.is_other_checkout || self.settings.enforced.is_empty();
        let mut binding = self.include.iter().filter(binds);
        binding.any(|it| !it.holds_includer && file.starts_with(&it.folder))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn extended_files(&self) -> impl Iterator<Item = &Path> {
        self.extended.iter().map(|(path, _)| &**path)
    }

    /// The folder whose files it is meant for.
    pub(super) fn scope(&self) -> &Path {
        let around = self.fallback_base.as_deref().filter(|base| self.path.starts_with(base));
        around.or(self.path.parent()).unwrap_or(&self.path)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// An excluded file is neither checked nor seen by the rules that look across files.
    pub(super) fn excludes(&self, file: &Path) -> bool {
        self.exclusion(file).is_some_and(|exclude| !exclude.spares_enforced)
    }

    /// What excludes a file, unless a nearer configuration takes it back.
    fn exclusion(&self, file: &Path) -> Option<&Exclude> {
        let verdicts = self.excludes.iter().filter_map(|exclude| {
            Some((exclude, exclude.patterns.verdict(self.relative(file, &exclude.file)?)?))
        });
        let matching = verdicts.take_while(|(_, is_excluded)| *is_excluded);
        matching.map(|(exclude, _)| exclude).min_by_key(|exclude| exclude.spares_enforced)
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
        let (mut findings, used) = self.unsilenced(project, file, path);
        if !self.settings.enforced.is_empty()
            && !findings.iter().any(|it| rules::SYNTAX_RULES.contains(&it.rule))
        {
            findings.extend(rules::silenced_syntax_error(project, file, &self.settings));
            findings.sort_by_key(|it| it.range.start);
        }
        (findings, used)
    }

    fn unsilenced(
        &self,
        project: &Project,
        file: FileId,
        path: &Path,
    ) -> (Vec<Finding>, Vec<usize>) {
        let mut findings = rules::check(project, file, &self.settings);
        if self.exclusion(path).is_some() {
            findings.retain(|it| self.settings.is_enforced(it.rule) || it.rule.hides_findings());
            for finding in &mut findings {
                let note = "this file is under `exclude`, which enforced rules do not heed";
                finding.help = format!("{}; {note}", finding.help).trim_start_matches("; ").into();
                finding.fixes.clear();
            }
        }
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

    /// Where `origin` has the ignores at these positions, for those that it is the origin of.
    pub(super) fn offsets_in(
        &self,
        origin: &Config,
        positions: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = usize> {
        let ignores = positions.filter_map(|position| self.ignores.get(position));
        ignores.filter(|it| *it.file == origin.path).map(|it| it.offset)
    }

    fn add_policy(&mut self, policy: Arc<Policy>, place: Range<usize>) {
        if self.settings.policies.iter().all(|known| known.path != policy.path) {
            self.settings.policies.push(policy);
            self.policy_places.push(place);
        }
    }

    /// The positions of the ignores whose paths hold a file.
    pub(super) fn ignores_for(&self, file: &Path) -> impl Iterator<Item = usize> {
        self.ignores_by_path.candidates(file).filter(move |&index| {
            let Ignore { paths, file: origin, .. } = &self.ignores[index];
            let matches =
                |paths: &Patterns| self.relative(file, origin).is_some_and(|it| paths.matches(it));
            paths.as_ref().is_none_or(matches)
        })
    }

    /// A file's path from where the patterns of the configuration at `origin` start.
    fn relative<'p>(&self, file: &'p Path, origin: &Path) -> Option<&'p Path> {
        let extender = |path: &&Path| Some(&*self.extended.iter().find(|it| it.0 == *path)?.1);
        let folders = std::iter::successors(Some(origin), extender).filter_map(Path::parent);
        folders.chain(self.fallback_base.as_deref()).find_map(|base| file.strip_prefix(base).ok())
    }
}

impl Ignore {
    fn silences(&self, finding: &Finding) -> bool {
        let owns = |names: &Vec<String>| finding.owners.iter().any(|owner| names.contains(owner));
        self.rule == finding.rule && self.identifiers.as_ref().is_none_or(owns)
    }
}
