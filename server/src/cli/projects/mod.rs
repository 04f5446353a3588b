//! Loads the projects that some paths belong to. Every subcommand that reads pipelines starts here.

mod discover;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::output::INTERNAL_ERROR;
use super::progress::Progress;
use super::stdin::Stdin;
use crate::analysis::{FILES_PER_TASK, Project};
use crate::model::catalogue::Catalogue;
use crate::model::{self, Document};
use crate::project::{FileId, Shelf, Shelved};
use crate::rules::Rule;
use crate::workspace::{self, Config, Encoding, ReadError, Source};
use discover::{Candidate, Discovery, Group, Origin};

#[derive(Default)]
pub struct Request<'a> {
    /// Files and folders. With none, and no standard input, the working directory.
    pub paths: &'a [PathBuf],
    pub stdin: Option<&'a Stdin>,
    /// Replaces the configuration closest to each file.
    pub config: Option<&'a Path>,
    /// Rules to turn on whatever the configuration says.
    pub enable: &'a [&'static Rule],
    /// Parse each project whole, not only what bears on the findings of the files named.
    pub whole: bool,
}

pub struct Loaded {
    /// Those that hold a Harness file that was named.
    pub projects: Vec<LoadedProject>,
    /// What could not be done. Print each with `output::error`, and exit with 2.
    pub failures: Vec<Failure>,
    pub warnings: Vec<String>,
    /// The configurations with `ignore:` entries that were named or lie in a named folder.
    pub named_configs: Vec<NamedConfig>,
}

pub struct NamedConfig {
    pub config: Arc<Config>,
    pub shown: String,
    /// The files under this configuration that are not part of the run.
    pub left_out: Vec<PathBuf>,
}

pub struct LoadedProject {
    /// Refreshed and ready to be checked.
    pub project: Project,
    /// The Harness files that were named, or lie in a named folder. The rest are context.
    pub targets: Vec<FileId>,
    pub files: FxHashMap<FileId, File>,
    shelf: Shelf<File>,
}

pub struct File {
    pub path: PathBuf,
    /// Relative to the working directory, with `/`. Not yet safe for a terminal.
    pub shown: String,
    pub config: Arc<Config>,
    pub encoding: Encoding,
    pub is_stdin: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure {
    pub path: String,
    /// A whole sentence that names the path.
    pub message: String,
}

impl Failure {
    pub fn new(action: &str, path: &str, reason: impl std::fmt::Display) -> Failure {
        Failure { path: path.to_owned(), message: format!("cannot {action} {path}: {reason}") }
    }
}

/// The error is for a `--config` or a working directory that cannot be used.
pub fn load(request: &Request, progress: &Progress) -> Result<Loaded, String> {
    // These take a tenth of a small run, and another core can do them meanwhile.
    rayon::spawn(|| {
        workspace::prepare_walk();
        Catalogue::builtin().prepare();
    });
    let mut discovery = Discovery::new(request)?;
    let groups = discovery.named();

    progress.begin("Reading", groups.iter().map(|group| group.files.len()).sum());
    let parsed: Vec<_> = groups.par_iter().map(|group| parse(group, request, progress)).collect();

    let mut failures = Vec::new();
    let mut plans = Vec::new();
    for (group, results) in groups.iter().zip(parsed) {
        let mut targets = Vec::new();
        for result in results {
            match result {
                Ok(target) => targets.push(target),
                Err(failure) => failures.push(failure),
            }
        }
        if !targets.is_empty() {
            plans.push((targets, discovery.context(group)));
        }
    }
    let projects = (plans.into_par_iter())
        .map(|(targets, context)| assemble(targets, context, request.whole))
        .collect();

    let named_configs = discovery.named_configs();
    failures.append(&mut discovery.failures);
    failures.sort();
    failures.dedup();
    Ok(Loaded { projects, failures, warnings: discovery.warnings, named_configs })
}

type Parsed = (File, Document);

/// Files that are not Harness's are left out in silence.
fn parse(group: &Group, request: &Request, progress: &Progress) -> Vec<Result<Parsed, Failure>> {
    let parse_one = |candidate: &Candidate| {
        let source = match request.stdin {
            Some(stdin) if candidate.origin == Origin::Stdin => stdin.source(),
            _ => workspace::read(&candidate.path),
        };
        let parsed = catch_unwind(AssertUnwindSafe(|| parse_target(candidate, source)));
        progress.advance();
        parsed.unwrap_or_else(|_| Err(Failure::new("check", &candidate.shown, INTERNAL_ERROR)))
    };
    group
        .files
        .par_iter()
        .with_max_len(FILES_PER_TASK)
        .filter_map(|candidate| parse_one(candidate).transpose())
        .collect()
}

fn parse_target(
    candidate: &Candidate,
    source: Result<Source, ReadError>,
) -> Result<Option<Parsed>, Failure> {
    let Source { text, encoding } = match source {
        Ok(source) => source,
        Err(error) if error.is_missing() && candidate.origin == Origin::Walked => return Ok(None),
        Err(ReadError::TooLarge { is_harness: false }) => return Ok(None),
        Err(error) => return Err(Failure::new("read", &candidate.shown, error)),
    };
    let Some(document) = harness_document(text) else { return Ok(None) };
    match document.refusal() {
        Some(limit) => Err(Failure::new("check", &candidate.shown, limit)),
        None => Ok(Some((candidate.file(encoding), document))),
    }
}

fn harness_document(text: String) -> Option<Document> {
    model::may_be_harness(&text).then(|| Document::new(text)).filter(Document::is_harness)
}

fn assemble(targets: Vec<Parsed>, context: Vec<Candidate>, whole: bool) -> LoadedProject {
    // A file that was not named and cannot be read is no failure: it is just not seen.
    let shelve = |candidate: Candidate| {
        let Source { text, encoding } = workspace::read(&candidate.path).ok()?;
        let file = model::may_be_harness(&text).then(|| candidate.file(encoding))?;
        Some(Shelved::new(file.name(), text, file))
    };
    let mut loaded = LoadedProject {
        project: Project::default(),
        targets: Vec::new(),
        files: FxHashMap::default(),
        shelf: Shelf::new(context.into_par_iter().filter_map(shelve).collect()),
    };
    for (file, document) in targets {
        let id = loaded.project.insert(&file.name(), document);
        loaded.files.insert(id, file);
        loaded.targets.push(id);
    }
    if whole {
        loaded.complete();
    } else {
        loaded.shelf.take_context(&mut loaded.project, &loaded.targets);
        loaded.files.extend(loaded.shelf.taken.drain(..));
    }
    loaded
}

impl LoadedProject {
    pub fn is_complete(&self) -> bool {
        self.shelf.is_empty()
    }

    /// Parses the files that do not bear on the targets as they stand.
    pub fn complete(&mut self) {
        self.shelf.take_all(&mut self.project);
        self.files.extend(self.shelf.taken.drain(..));
    }
}

impl File {
    /// Its name in the `Project`: the same from any working directory, so results are too.
    fn name(&self) -> String {
        match self.path.to_str() {
            Some(name) => name.to_owned(),
            None => format!("{:?}", self.path),
        }
    }
}
