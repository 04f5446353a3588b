//! From the paths that a user named to files, grouped by project, each with its configuration.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Failure, File, NamedConfig, Request};
use crate::workspace::{self, Config, ConfigError, Encoding, Layout};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Named,
    Walked,
    Stdin,
}

/// A file that has not been read yet.
pub struct Candidate {
    pub path: PathBuf,
    pub shown: String,
    pub origin: Origin,
    config: Arc<Config>,
}

impl Candidate {
    pub fn file(&self, encoding: Encoding) -> File {
        let (path, shown, config) = (self.path.clone(), self.shown.clone(), self.config.clone());
        File { path, shown, config, encoding, is_stdin: self.origin == Origin::Stdin }
    }
}

/// The named files of one project.
#[derive(Default)]
pub struct Group {
    pub files: Vec<Candidate>,
    /// The project's root, unless it has none or every file below it is in `files`.
    unwalked_root: Option<Arc<Path>>,
}

pub struct Discovery<'a> {
    request: &'a Request<'a>,
    working_folder: PathBuf,
    layout: Layout,
    /// From `--config`, or else for files that have none above them.
    base_config: Arc<Config>,
    configs: FxHashMap<Arc<Path>, Result<Arc<Config>, ConfigError>>,
    groups: BTreeMap<Option<Arc<Path>>, Group>,
    /// The real paths of the files in `groups`.
    taken: FxHashSet<PathBuf>,
    named_paths: Vec<PathBuf>,
    pub failures: Vec<Failure>,
    pub warnings: Vec<String>,
}

impl<'a> Discovery<'a> {
    pub fn new(request: &'a Request<'a>) -> Result<Self, String> {
        let working_folder = std::env::current_dir().map_err(|error| {
            format!("cannot read the working directory: {}", workspace::reason(&error))
        })?;
        let working_folder = workspace::absolute(&working_folder);
        let mut base_config = match request.config {
            Some(path) => Config::load(&workspace::absolute(path))
                .map_err(|error| config_failure(&error, &working_folder).message)?
                .also_relative_to(&working_folder),
            None => Config::default(),
        };
        base_config.enable(request.enable);
        Ok(Discovery {
            request,
            working_folder,
            layout: Layout::default(),
            base_config: Arc::new(base_config),
            configs: FxHashMap::default(),
            groups: BTreeMap::new(),
            taken: FxHashSet::default(),
            named_paths: Vec::new(),
            failures: Vec::new(),
            warnings: Vec::new(),
        })
    }

    pub fn named(&mut self) -> Vec<Group> {
        match self.request.stdin {
            Some(stdin) => {
                let root = self.layout.root(&stdin.path).filter(|_| stdin.named);
                self.take(stdin.path.clone(), real_path(&stdin.path), root, Origin::Stdin);
            }
            None if self.request.paths.is_empty() => self.take_path(Path::new(".")),
            None => {}
        }
        for path in self.request.paths {
            self.take_path(path);
        }
        std::mem::take(&mut self.groups).into_values().collect()
    }

    fn take_path(&mut self, given: &Path) {
        let path = workspace::absolute(given);
        match given.metadata() {
            Ok(metadata) if metadata.is_dir() => self.take_folder(&path),
            Ok(_) => {
                let root = self.layout.root(&path);
                self.take(path.clone(), real_path(&path), root, Origin::Named);
            }
            Err(error) => {
                let reason = workspace::reason(&error);
                return self.failures.push(Failure::new("read", &given.to_string_lossy(), reason));
            }
        }
        self.named_paths.push(path);
    }

    fn take_folder(&mut self, folder: &Path) {
        let walk = workspace::walk(folder);
        for path in &walk.files {
            let root = self.layout.root(path);
            let walked_whole = root.as_ref().is_some_and(|root| root.starts_with(folder));
            let real = walk.real_path(path).to_owned();
            self.take(path.clone(), real, root.clone(), Origin::Walked);
            if let Some(group) = self.groups.get_mut(&root).filter(|_| walked_whole) {
                group.unwalked_root = None;
            }
        }
        for (path, reason) in &walk.unreadable {
            let failure = Failure::new("read", &shown(path, &self.working_folder), reason);
            let inside = path.join("file.yaml");
            if path == folder {
                self.failures.push(failure);
            } else if !self.config(&inside).is_ok_and(|config| config.excludes(&inside)) {
                self.warnings.push(failure.message);
            }
        }
    }

    /// Under a broken configuration nothing is checked, since its excludes are not known.
    fn take(&mut self, path: PathBuf, real: PathBuf, root: Option<Arc<Path>>, origin: Origin) {
        match self.config(&path) {
            Ok(config) if !config.excludes(&path) && self.taken.insert(real) => {
                let candidate = self.candidate(path, config, origin);
                let empty = || Group { files: Vec::new(), unwalked_root: root.clone() };
                self.groups.entry(root.clone()).or_insert_with(empty).files.push(candidate);
            }
            Ok(_) => {}
            Err(error) => self.failures.push(config_failure(&error, &self.working_folder)),
        }
    }

    /// The other files of a group's project.
    pub fn context(&mut self, group: &Group) -> Vec<Candidate> {
        let Some(root) = &group.unwalked_root else { return Vec::new() };
        let walk = workspace::walk(root);
        let named: FxHashSet<_> = group.files.iter().map(|file| real_path(&file.path)).collect();
        let mut context = Vec::new();
        for path in &walk.files {
            if !named.contains(walk.real_path(path))
                && self.layout.root(path).as_ref() == Some(root)
                && let Ok(config) = self.config(path)
                && !config.excludes(path)
            {
                context.push(self.candidate(path.clone(), config, Origin::Walked));
            }
        }
        context
    }

    /// Findings land only in what was named, and that holds for a configuration too.
    pub fn named_configs(&mut self) -> Vec<NamedConfig> {
        let mut configs: Vec<_> = self.configs.values().flatten().cloned().collect();
        configs.push(self.base_config.clone());
        let mut named = Vec::new();
        for config in configs.into_iter().filter(|config| config.has_ignores()) {
            let widest = (self.named_paths.iter())
                .filter(|path| config.path().starts_with(path))
                .min_by_key(|path| path.as_os_str().len());
            let Some(widest) = widest else { continue };
            let scope = match self.request.config {
                Some(_) if config.path().starts_with(&self.working_folder) => {
                    self.working_folder.clone()
                }
                _ => config.path().parent().unwrap_or(widest).to_owned(),
            };
            let left_out = match scope.starts_with(widest) {
                true => Vec::new(),
                false => self.left_out(&scope, &config),
            };
            let shown = shown(config.path(), &self.working_folder);
            named.push(NamedConfig { config, shown, left_out });
        }
        named
    }

    fn left_out(&mut self, folder: &Path, config: &Arc<Config>) -> Vec<PathBuf> {
        let walk = workspace::walk(folder);
        let is_left_out = |path: &&PathBuf| {
            !self.taken.contains(walk.real_path(path))
                && !config.excludes(path)
                && self.config(path).is_ok_and(|own| Arc::ptr_eq(&own, config))
        };
        walk.files.iter().filter(is_left_out).cloned().collect()
    }

    fn candidate(&self, path: PathBuf, config: Arc<Config>, origin: Origin) -> Candidate {
        Candidate { shown: shown(&path, &self.working_folder), path, origin, config }
    }

    fn config(&mut self, file: &Path) -> Result<Arc<Config>, ConfigError> {
        let closest = self.layout.config_path(file).filter(|_| self.request.config.is_none());
        let Some(path) = closest else { return Ok(self.base_config.clone()) };
        let load = |path: &Arc<Path>| {
            let mut config = Config::load(path)?;
            config.enable(self.request.enable);
            Ok(Arc::new(config))
        };
        self.configs.entry(path).or_insert_with_key(load).clone()
    }
}

fn config_failure(error: &ConfigError, working_folder: &Path) -> Failure {
    let path = shown(&error.path, working_folder);
    Failure { message: ConfigError { path: (&path).into(), ..error.clone() }.to_string(), path }
}

/// Only the last part of an absolute path can still be a link.
fn real_path(path: &Path) -> PathBuf {
    let destination = path.is_symlink().then(|| dunce::canonicalize(path).ok()).flatten();
    destination.unwrap_or_else(|| path.to_owned())
}

fn shown(path: &Path, working_folder: &Path) -> String {
    let outside;
    let relative = match path.strip_prefix(working_folder) {
        Ok(inside) if inside.as_os_str().is_empty() => Path::new("."),
        Ok(inside) => inside,
        Err(_) => {
            outside = pathdiff::diff_paths(path, working_folder);
            outside.as_deref().unwrap_or(path)
        }
    };
    relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
