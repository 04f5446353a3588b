//! Fills a workspace from the paths that a user named, and from the rest of their projects.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::config::{Config, ConfigError};
use super::content::Content;
use super::file::{self, ReadError, reason};
use super::paths::absolute;
use super::state::Workspace;
use super::walk::{find_sources, has_extension, is_terraform, real_path};
use crate::project::FILES_PER_TASK;

/// Bytes that take the place of the file at `path`.
pub struct PipedFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Without it the text gets the configuration at `path`, but not the project.
    pub joins_project: bool,
}

#[derive(Default)]
pub struct NamedFiles {
    /// The Harness files that were named, or lie in a named folder. The others are context.
    pub targets: Vec<Arc<Path>>,
    /// The configurations with `ignore:` entries that were named, or lie in a named folder.
    pub configs: Vec<Arc<Config>>,
    pub problems: Vec<LoadProblem>,
}

/// The strings are reasons.
pub enum LoadProblem {
    /// The path is as the user gave it.
    BadPath(PathBuf, String),
    Unreadable(Arc<Path>, String),
    UnreadableSubfolder(PathBuf, String),
    /// Git could not list what it tracks in this folder.
    TrackedUnknown(PathBuf, String),
    PastLimit(Arc<Path>, String),
    Panicked(Arc<Path>),
    /// Nothing under it is loaded, since its excludes are not known.
    Config(ConfigError),
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Named,
    InFolder,
    Piped,
}

/// A file that has not been read yet.
struct Candidate {
    path: Arc<Path>,
    /// Empty where nothing marks a project: all such files that are named make one.
    root: Arc<Path>,
    config: Arc<Config>,
    origin: Origin,
}

struct Loader<'w> {
    workspace: &'w mut Workspace,
    named: NamedFiles,
    named_paths: Vec<PathBuf>,
    candidates: Vec<Candidate>,
    /// The real paths of the candidates.
    seen: FxHashSet<PathBuf>,
    /// The projects that lie wholly in a named folder.
    whole_roots: FxHashSet<Arc<Path>>,
}

impl Workspace {
    /// Leaves the workspace refreshed. Files that are not Harness's are left out in silence.
    /// `on_found` is told how many files there are to read, and `on_read` is called after each.
    pub fn load(
        &mut self,
        paths: &[PathBuf],
        piped: Option<&PipedFile>,
        on_found: &dyn Fn(usize),
        on_read: &(dyn Fn() + Sync),
    ) -> NamedFiles {
        let (named, named_paths, candidates, seen, whole_roots) = Default::default();
        let mut loader =
            Loader { workspace: self, named, named_paths, candidates, seen, whole_roots };
        if let Some(PipedFile { path, joins_project, .. }) = piped {
            let root = loader.workspace.layout.root(path).filter(|_| *joins_project);
            loader.add(path, real_path(path), root, Origin::Piped);
        }
        paths.iter().for_each(|path| loader.add_named(path));
        on_found(loader.candidates.len());
        loader.read_targets(piped.map_or(&[], |piped| &piped.bytes), on_read);
        loader.read_context();
        loader.read_included();
        loader.find_named_configs();
        loader.workspace.refresh();
        loader.finish()
    }
}

impl Loader<'_> {
    fn add_named(&mut self, given: &Path) {
        let path = absolute(given);
        match given.metadata() {
            Ok(metadata) if metadata.is_dir() => self.add_folder(&path),
            Ok(_) => {
                let root = self.workspace.layout.root(&path);
                self.add(&path, real_path(&path), root, Origin::Named);
            }
            Err(error) => {
                self.named.problems.push(LoadProblem::BadPath(given.into(), reason(&error)));
                return;
            }
        }
        self.named_paths.push(path);
    }

    fn add_folder(&mut self, folder: &Path) {
        let found = find_sources(folder);
        let unknown = found.git_error.map(|why| LoadProblem::TrackedUnknown(folder.into(), why));
        self.named.problems.extend(unknown);
        for (path, real) in found.files {
            let root = self.workspace.layout.root(&path);
            self.whole_roots.extend(root.clone().filter(|root| root.starts_with(folder)));
            self.add(&path, real, root, Origin::InFolder);
        }
        for (path, reason) in found.unreadable {
            if path == folder {
                self.named.problems.push(LoadProblem::Unreadable(path.into(), reason));
            } else if !matches!(self.config(&path.join("file.yaml")), Ok(None)) {
                self.named.problems.push(LoadProblem::UnreadableSubfolder(path, reason));
            }
        }
    }

    fn add(&mut self, path: &Path, real: PathBuf, root: Option<Arc<Path>>, origin: Origin) {
        match self.config(path) {
            Ok(Some(config)) if self.seen.insert(real) => {
                let root = root.unwrap_or_else(|| Path::new("").into());
                self.candidates.push(Candidate { path: path.into(), root, config, origin });
            }
            Ok(_) => {}
            Err(error) => self.named.problems.push(LoadProblem::Config(error)),
        }
    }

    /// A file's configuration, unless that excludes it.
    fn config(&mut self, file: &Path) -> Result<Option<Arc<Config>>, ConfigError> {
        match self.workspace.config_for(file) {
            (_, Some(error)) => Err(error.clone()),
            (config, None) => Ok(Some(config).filter(|config| !config.excludes(file))),
        }
    }

    fn read_targets(&mut self, piped: &[u8], on_read: &(dyn Fn() + Sync)) {
        let siblings = self.modules_of_named_files();
        let contents: Vec<_> = (self.candidates.par_iter().with_max_len(FILES_PER_TASK))
            .map(|candidate| read(candidate, piped))
            .inspect(|_| on_read())
            .collect();
        for (Candidate { path, root, config, origin }, read) in
            self.candidates.drain(..).zip(contents)
        {
            if origin == Origin::Piped {
                self.workspace.unsaved.insert(path.clone(), None);
            }
            match read {
                Ok(Content::Absent) => {}
                Ok(content) => {
                    self.named.targets.push(path.clone());
                    self.workspace.insert(path, root, config, content);
                }
                Err(problem) => self.named.problems.push(problem),
            }
        }
        self.read_as_context(siblings);
        self.workspace.read_modules();
    }

    /// The other Terraform files beside those that were named, whether or not a project is marked.
    fn modules_of_named_files(&mut self) -> Vec<Candidate> {
        let named = self.candidates.iter().filter(|it| {
            it.origin != Origin::InFolder
                && (is_terraform(&it.path) || has_extension(&it.path, &["tftpl", "tpl"]))
        });
        let folders: BTreeMap<_, _> =
            named.filter_map(|it| Some((it.path.parent()?.to_owned(), it.root.clone()))).collect();
        let mut siblings = Vec::new();
        for (folder, root) in folders {
            for path in folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()) {
                if is_terraform(&path)
                    && let Ok(Some(config)) = self.config(&path)
                    && self.seen.insert(real_path(&path))
                {
                    let (path, root) = (path.into(), root.clone());
                    siblings.push(Candidate { path, root, config, origin: Origin::InFolder });
                }
            }
        }
        siblings
    }

    /// A broken configuration in another checkout is not ours to report, and hides nothing.
    fn read_included(&mut self) {
        let mut context = Vec::new();
        for folder in self.workspace.included_folders() {
            let found = find_sources(&folder);
            for (path, why) in found.unreadable {
                self.named.problems.push(LoadProblem::UnreadableSubfolder(path, why));
            }
            for (path, real) in found.files {
                let path = Arc::<Path>::from(path);
                if !self.workspace.files.contains_key(&path) && self.seen.insert(real) {
                    let (config, _) = self.workspace.config_for(&path);
                    let root = self.workspace.layout.root(&path).unwrap_or_else(|| folder.clone());
                    context.push(Candidate { path, root, config, origin: Origin::InFolder });
                }
            }
        }
        self.read_as_context(context);
    }

    /// Only now is it known which files Terraform makes Harness's.
    fn finish(self) -> NamedFiles {
        let Self { workspace, mut named, named_paths, .. } = self;
        let known: FxHashSet<_> = named.targets.iter().cloned().collect();
        let is_named = |path: &Path| named_paths.iter().any(|it| path.starts_with(it));
        let used = workspace.modules.users.keys().filter(|it| is_named(it) && !known.contains(*it));
        named.targets.extend(used.cloned().collect::<BTreeSet<_>>());
        named.targets.retain(|path| match workspace.refusal(path) {
            _ if workspace.is_read_only(path) => false,
            Some(limit) => {
                named.problems.push(LoadProblem::PastLimit(path.clone(), limit));
                false
            }
            None => workspace.document(path).is_some(),
        });
        named.problems.retain(|problem| match problem {
            LoadProblem::PastLimit(path, _) | LoadProblem::Unreadable(path, _) => {
                !workspace.config_for(path).0.makes_read_only(path) && !workspace.is_read_only(path)
            }
            _ => true,
        });
        named
    }

    /// The other files of the targets' projects.
    fn read_context(&mut self) {
        let roots: Vec<_> = self.workspace.projects.keys().cloned().collect();
        let mut context = Vec::new();
        for root in roots {
            if root.is_absolute() && !self.whole_roots.contains(&root) {
                context.extend(self.unnamed_below(&root).into_iter().filter(|it| it.root == root));
            }
        }
        self.read_as_context(context);
    }

    /// A file that cannot be read is just not seen.
    fn read_as_context(&mut self, context: Vec<Candidate>) {
        let contents: Vec<_> =
            context.par_iter().with_max_len(FILES_PER_TASK).map(|it| read(it, &[])).collect();
        for (Candidate { path, root, config, .. }, content) in context.into_iter().zip(contents) {
            if let Some(content) = content.ok().filter(|it| !matches!(it, Content::Absent)) {
                self.workspace.insert(path, root, config, content);
            }
        }
    }

    /// Findings land only in what was named, and that holds for a configuration too.
    fn find_named_configs(&mut self) {
        let configs = &self.workspace.configs;
        let valid = configs.files.values().filter_map(|file| file.last_valid.as_ref());
        let may_have_findings = |it: &&Arc<Config>| it.has_ignores() || !it.findings().is_empty();
        for config in valid.chain([&configs.base]).filter(may_have_findings).cloned().collect_vec()
        {
            let is_named = |path: &Path| self.named_paths.iter().any(|it| path.starts_with(it));
            // It may exclude the very files that were named.
            let is_in_the_way = config.evasion.is_some()
                && self.named_paths.iter().any(|it| it.starts_with(config.scope()));
            if !is_named(config.path()) && !is_in_the_way {
                continue;
            }
            // The files that were not named may need its ignores, so the workspace must know them.
            if !is_named(config.scope()) {
                for Candidate { path, root, config, .. } in self.unnamed_below(config.scope()) {
                    if !self.workspace.files.contains_key(&path) {
                        self.workspace.insert(path, root, config, Content::Unread);
                    }
                }
            }
            self.named.configs.push(config);
        }
    }

    fn unnamed_below(&mut self, folder: &Path) -> Vec<Candidate> {
        let mut unnamed = Vec::new();
        for (path, real) in find_sources(folder).files {
            if !self.seen.contains(&real)
                && let Ok(Some(config)) = self.config(&path)
            {
                let root = self.workspace.layout.root(&path).unwrap_or_else(|| folder.into());
                let path = path.into();
                unnamed.push(Candidate { path, root, config, origin: Origin::InFolder });
            }
        }
        unnamed
    }
}

fn read(Candidate { path, origin, .. }: &Candidate, piped: &[u8]) -> Result<Content, LoadProblem> {
    let source = if *origin == Origin::Piped { file::read_from(piped) } else { file::read(path) };
    let source = match source {
        Ok(source) => source,
        Err(error) if error.is_missing() && *origin == Origin::InFolder => {
            return Ok(Content::Absent);
        }
        Err(ReadError::TooLarge { is_harness: false }) => return Ok(Content::Absent),
        Err(error) => return Err(LoadProblem::Unreadable(path.clone(), error.to_string())),
    };
    let content = catch_unwind(AssertUnwindSafe(|| Content::parse(path, source, None)))
        .map_err(|_| LoadProblem::Panicked(path.clone()))?;
    match content.document().and_then(|document| document.refusal()) {
        Some(limit) => Err(LoadProblem::PastLimit(path.clone(), limit)),
        None => Ok(content),
    }
}
