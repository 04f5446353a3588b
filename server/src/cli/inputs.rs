//! Loads the paths given on the command line, and words what went wrong. Every subcommand that
//! reads pipelines starts here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::output::INTERNAL_ERROR;
use super::progress::Progress;
use crate::ide::graph::input_sets;
use crate::model::catalogue::Catalogue;
use crate::project::FileId;
use crate::rules::Rule;
use crate::workspace::{
    self, BaselineChoice, Config, ConfigError, ConfigOverrides, Include, LoadProblem, NamedFiles,
    PipedFile, ProjectFiles, Workspace,
};

#[derive(clap::Args)]
pub struct IncludeArgs {
    /// Read another checkout's templates and locks too; it gets no finding and no edit
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub include: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Request<'a> {
    /// Files and folders. With none, and no standard input, the working directory.
    pub paths: &'a [PathBuf],
    pub stdin: Option<&'a PipedFile>,
    /// Replaces the configuration closest to each file.
    pub config: Option<&'a Path>,
    /// Rules to turn on whatever the configuration says.
    pub enable: &'a [&'static Rule],
    pub baseline: BaselineChoice,
    /// Folders of read-only context, besides those of each configuration.
    pub include: &'a [PathBuf],
}

pub struct Loaded {
    pub workspace: Workspace,
    /// The Harness files that were named, or lie in a named folder. The rest are context.
    pub targets: Vec<Arc<Path>>,
    /// The configurations whose unused ignores are reported.
    pub named_configs: Vec<Arc<Config>>,
    /// What could not be done. Print each with `output::error`, and exit with 2.
    pub failures: Vec<Failure>,
    pub warnings: Vec<String>,
    pub working_folder: PathBuf,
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

/// The error is for a `--config`, an `--include` or a working directory that cannot be used.
pub fn load(request: &Request, progress: &Progress) -> Result<Loaded, String> {
    // Another core can do this while the files are found.
    rayon::spawn(|| Catalogue::builtin().prepare());
    let working_folder = std::env::current_dir().map_err(|error| {
        format!("cannot read the working directory: {}", workspace::reason(&error))
    })?;
    let working_folder = workspace::absolute(&working_folder);
    let read = |path| request.baseline.give_to(Config::load(&workspace::absolute(path))?);
    let config = (request.config.map(read).transpose())
        .map_err(|error| config_failure(error, &working_folder).message)?
        .map(|config| config.also_relative_to(&working_folder));
    let include = request.include.iter().map(|given| {
        let failure = |why| Failure::new("include", &given.to_string_lossy(), why).message;
        Include::new(given, &working_folder).map_err(failure)
    });
    let mut workspace = Workspace::new(ConfigOverrides {
        config,
        enable: request.enable.to_vec(),
        baseline: request.baseline.clone(),
        include: include.collect::<Result<_, _>>()?,
    });

    let here = [PathBuf::from(".")];
    let paths =
        if request.paths.is_empty() && request.stdin.is_none() { &here } else { request.paths };
    let (on_found, on_read) = (|files| progress.begin("Reading", files), || progress.advance());
    let NamedFiles { targets, configs: named_configs, problems } =
        workspace.load(paths, request.stdin, &on_found, &on_read);

    let (mut failures, mut warnings) = (Vec::new(), Vec::new());
    let failure =
        |action, path: &Path, why: &str| Failure::new(action, &shown(path, &working_folder), why);
    for problem in problems {
        failures.push(match problem {
            LoadProblem::UnreadableSubfolder(path, why) => {
                warnings.push(failure("read", &path, &why).message);
                continue;
            }
            LoadProblem::TrackedUnknown(path, why) => {
                let action = "find the ignored files that Git tracks in";
                warnings.push(failure(action, &path, &why).message);
                continue;
            }
            LoadProblem::BadPath(given, why) => Failure::new("read", &given.to_string_lossy(), why),
            LoadProblem::Unreadable(path, why) => failure("read", &path, &why),
            LoadProblem::PastLimit(path, why) => failure("check", &path, &why),
            LoadProblem::Panicked(path) => failure("check", &path, INTERNAL_ERROR),
            LoadProblem::Config(error) => config_failure(error, &working_folder),
        });
    }
    failures.sort();
    failures.dedup();
    Ok(Loaded { workspace, targets, named_configs, failures, warnings, working_folder })
}

/// For a subcommand that takes one file. `refusal` words a reason as its error.
pub fn load_file(
    path: &PathBuf,
    context: &IncludeArgs,
    refusal: impl Fn(&str) -> String,
) -> Result<Loaded, String> {
    if path.is_dir() {
        return Err(refusal("it is a folder; name one file"));
    }
    let paths = std::slice::from_ref(path);
    let request = Request { paths, include: &context.include, ..Request::default() };
    let loaded = load(&request, &Progress::new(true))?;
    loaded.warnings.iter().for_each(|warning| super::output::warning(warning));
    loaded.failures.first().map(|failure| failure.message.clone()).map_or(Ok(loaded), Err)
}

impl Loaded {
    /// The file that `load_file` was given, which must have `input_set`. The error is a reason.
    pub fn only_file(&self, input_set: Option<&str>) -> Result<(&ProjectFiles, FileId), String> {
        let target = self.targets.first().and_then(|path| self.workspace.project_of(path));
        let (files, id) =
            target.ok_or("it is not a Harness file, or the configuration excludes it")?;
        let known = input_sets(&files.project, id);
        if let Some(name) = input_set.filter(|name| !known.contains(name)) {
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(format!("it has no input set `{name}`; it has {known}"));
        }
        Ok((files, id))
    }

    /// Relative to the working directory, with `/`. Not yet safe for a terminal.
    pub fn shown(&self, path: &Path) -> String {
        shown(path, &self.working_folder)
    }

    /// The configurations that apply to a target, each once.
    pub fn configs(&self) -> Vec<&Arc<Config>> {
        let of_targets = self.targets.iter().filter_map(|path| self.workspace.config_of(path));
        let mut seen = FxHashSet::default();
        of_targets.chain(&self.named_configs).filter(|it| seen.insert(Arc::as_ptr(it))).collect()
    }

    /// Each project, with its targets.
    pub fn projects(&self) -> impl Iterator<Item = (&ProjectFiles, Vec<FileId>)> {
        let named: FxHashSet<_> = self.targets.iter().collect();
        self.workspace.projects().map(move |files| {
            let targets = files.paths.iter().filter(|(id, path)| {
                named.contains(path) && !self.workspace.is_context_in(files, **id)
            });
            (files, targets.map(|(&id, _)| id).sorted_unstable().collect())
        })
    }
}

fn config_failure(error: ConfigError, working_folder: &Path) -> Failure {
    let path = shown(&error.path, working_folder);
    Failure { message: ConfigError { path: (&path).into(), ..error }.to_string(), path }
}

fn shown(path: &Path, working_folder: &Path) -> String {
    let name = workspace::relative_name(path, working_folder);
    if name.is_empty() { ".".into() } else { name }
}
