//! The configuration files in use, each with the last of its versions that was valid.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::baseline::Baseline;
use super::config::{CONFIG_FILE, Config, ConfigError, Include, Input};
use super::file;
use crate::rules::Rule;

/// What the command line says in place of the configuration files.
#[derive(Default)]
pub struct ConfigOverrides {
    /// Replaces the configuration closest to each file.
    pub config: Option<Config>,
    /// Rules to turn on whatever the configuration says.
    pub enable: Vec<&'static Rule>,
    pub baseline: BaselineChoice,
    /// Besides those of each configuration.
    pub include: Vec<Include>,
}

#[derive(Clone, Default)]
pub enum BaselineChoice {
    /// Each configuration has the one that it names.
    #[default]
    Configured,
    Given(Option<Arc<Baseline>>),
}

impl BaselineChoice {
    /// `read` reads the baseline that a configuration names.
    fn apply(
        &self,
        config: Config,
        read: impl FnOnce(&Input) -> Result<Arc<Baseline>, String>,
    ) -> Result<Config, ConfigError> {
        match self {
            Self::Configured => config.read_baseline(read),
            Self::Given(baseline) => Ok(config.with_baseline(baseline.clone())),
        }
    }

    /// For a configuration that replaces those on disk.
    pub fn give_to(&self, config: Config) -> Result<Config, ConfigError> {
        self.apply(config, |input| Baseline::read(&input.path).map(Arc::new))
    }
}

#[derive(Default)]
pub struct ConfigFile {
    /// `None` if it cannot be read.
    pub text: Option<String>,
    pub last_valid: Option<Arc<Config>>,
    /// What is wrong with `text`.
    pub error: Option<ConfigError>,
    pub(super) is_unsaved: bool,
}

#[derive(Default)]
pub(super) struct Configs {
    pub files: FxHashMap<Arc<Path>, ConfigFile>,
    /// For the files that have no valid configuration above them, or for all if `is_overridden`.
    pub base: Arc<Config>,
    pub is_overridden: bool,
    /// Less its `config`, which is `base`.
    overrides: ConfigOverrides,
    /// Many configurations may inherit one.
    baselines: Vec<(Input, Arc<Baseline>)>,
    /// The files that were read anew or dropped.
    pub changed: Vec<Arc<Path>>,
}

pub fn is_config(path: &Path) -> bool {
    path.is_absolute() && path.ends_with(CONFIG_FILE)
}

impl Configs {
    pub fn new(mut overrides: ConfigOverrides) -> Self {
        let is_overridden = overrides.config.is_some();
        let default = || overrides.baseline.give_to(Config::default()).unwrap_or_default();
        let base = overrides.config.take().unwrap_or_else(default);
        let base = Arc::new(base.adding(&overrides.enable, &overrides.include));
        Self { base, is_overridden, overrides, ..Self::default() }
    }

    /// What applies to a file whose closest configuration is at `path`, which is read if it is
    /// new, and what is wrong with that configuration now.
    pub fn in_force(&mut self, path: Option<&Arc<Path>>) -> (Arc<Config>, Option<&ConfigError>) {
        let path = path.filter(|_| !self.is_overridden);
        if let Some(path) = path.filter(|path| !self.files.contains_key(*path)) {
            self.read(path);
        }
        let file = path.and_then(|path| self.files.get(path));
        let config = file.and_then(|file| file.last_valid.as_ref()).unwrap_or(&self.base);
        (config.clone(), file.and_then(|file| file.error.as_ref()))
    }

    pub fn unsaved(&self) -> Vec<Arc<Path>> {
        let unsaved = self.files.iter().filter(|(_, file)| file.is_unsaved);
        unsaved.map(|(path, _)| path.clone()).collect()
    }

    /// Reads one from the disk, unless it has unsaved text. Returns whether it has changed.
    pub fn read(&mut self, path: &Arc<Path>) -> bool {
        if let Some(file) = self.files.get(path).filter(|file| file.is_unsaved) {
            return self.update(path, file.text.clone(), true);
        }
        if path.symlink_metadata().is_err() {
            self.changed.push(path.clone());
            let was_known = self.files.remove(path).is_some();
            self.update_dependants(path, false);
            return was_known;
        }
        self.update(path, file::read(path).ok().map(|source| source.text), false)
    }

    /// Reads again those that may be made from the file at `path`. Returns whether any has changed.
    pub fn read_users_of(&mut self, path: &Path) -> bool {
        let users = self.files.iter().filter(|(_, file)| {
            // A broken one may be waiting for a file that it names.
            file.error.is_some() || file.last_valid.as_ref().is_some_and(|it| it.is_made_from(path))
        });
        let users: Vec<_> = users.map(|(path, _)| path.clone()).collect();
        users.iter().fold(false, |has_changed, path| self.read(path) | has_changed)
    }

    /// Returns whether it has changed, by its own text or by a file that it is made from.
    pub fn update(&mut self, path: &Arc<Path>, text: Option<String>, is_unsaved: bool) -> bool {
        let mut is_new = self.files.get(path).is_none_or(|known| known.text != text);
        let mut file = self.files.remove(path).unwrap_or_default();
        let is_edited = is_unsaved || file.text.is_some();
        file.is_unsaved = is_unsaved;
        let is_outdated = |config: &Arc<Config>| config.inputs.iter().any(Input::has_changed);
        if is_new || file.error.is_some() || file.last_valid.as_ref().is_some_and(is_outdated) {
            let error =
                self.parse(path, text.as_deref()).map(|it| file.last_valid = Some(it)).err();
            is_new |= error.is_none() || error != file.error;
            (file.text, file.error) = (text, error);
        }
        self.files.insert(path.clone(), file);
        if is_new {
            self.changed.push(path.clone());
            self.update_dependants(path, is_edited);
        }
        is_new
    }

    /// Parses again the configurations that extend one, or lie below it. `is_edited` says that it
    /// may have changed although its file has not.
    fn update_dependants(&mut self, outer: &Path, is_edited: bool) {
        let depends = |path: &Path, config: &Config| {
            outer.parent().is_some_and(|it| path.starts_with(it)) || config.is_made_from(outer)
        };
        let dependants = self.files.iter().filter(|(path, file)| {
            ***path != *outer
                && file.error.is_none()
                && file.last_valid.as_ref().is_some_and(|it| depends(path, it))
        });
        let dependants: Vec<_> =
            dependants.map(|(path, it)| (path.clone(), it.text.clone())).collect();
        for (path, text) in dependants {
            if let (Ok(config), Some(file)) =
                (self.parse(&path, text.as_deref()), self.files.get_mut(&path))
                && (is_edited
                    || file.last_valid.as_ref().is_none_or(|it| it.inputs != config.inputs))
            {
                file.last_valid = Some(config);
                self.changed.push(path);
            }
        }
    }

    fn parse(&mut self, path: &Path, text: Option<&str>) -> Result<Arc<Config>, ConfigError> {
        let unsaved = |other: &Path| self.files.get(other).filter(|it| it.is_unsaved)?.text.clone();
        let config = match text {
            Some(text) => Config::parse_among(path, text, &unsaved)?,
            None => Config::load(path)?,
        };
        let read = |input: &Input| {
            self.baselines.retain(|(known, _)| known.path != input.path || known == input);
            if let Some((_, known)) = self.baselines.iter().find(|(known, _)| known == input) {
                return Ok(known.clone());
            }
            let baseline = Arc::new(Baseline::read(&input.path)?);
            self.baselines.push((input.clone(), baseline.clone()));
            Ok(baseline)
        };
        let ConfigOverrides { enable, include, baseline, .. } = &self.overrides;
        baseline.apply(config.adding(enable, include), read).map(Arc::new)
    }
}
