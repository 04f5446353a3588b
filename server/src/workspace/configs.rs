//! The configuration files in use, each with the last of its versions that was valid.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::config::{CONFIG_FILE, Config, ConfigError};
use super::file;
use crate::rules::Rule;

/// What the command line says in place of the configuration files.
#[derive(Default)]
pub struct ConfigOverrides {
    /// Replaces the configuration closest to each file.
    pub config: Option<Config>,
    /// Rules to turn on whatever the configuration says.
    pub enable: Vec<&'static Rule>,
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

pub(super) struct Configs {
    pub files: FxHashMap<Arc<Path>, ConfigFile>,
    /// For the files that have no valid configuration above them, or for all if `is_overridden`.
    pub base: Arc<Config>,
    pub is_overridden: bool,
    enable: Vec<&'static Rule>,
    /// The files that were read anew or dropped.
    pub changed: Vec<Arc<Path>>,
}

pub fn is_config(path: &Path) -> bool {
    path.is_absolute() && path.ends_with(CONFIG_FILE)
}

impl Configs {
    pub fn new(ConfigOverrides { config, enable }: ConfigOverrides) -> Self {
        Self {
            files: FxHashMap::default(),
            is_overridden: config.is_some(),
            base: Arc::new(config.unwrap_or_default().enabling(&enable)),
            enable,
            changed: Vec::new(),
        }
    }

    /// What applies to a file whose closest configuration is at `path`, which is read if it is
    /// new, and what is wrong with that configuration now.
    pub fn in_force(&mut self, path: Option<&Arc<Path>>) -> (Arc<Config>, Option<&ConfigError>) {
        let file = path.filter(|_| !self.is_overridden).and_then(|path| {
            if !self.files.contains_key(path) {
                self.read(path);
            }
            Some(path).filter(|path| self.files.contains_key(*path))
        });
        let file = file.map(|path| &self.files[path]);
        let config = file.and_then(|file| file.last_valid.as_ref()).unwrap_or(&self.base);
        (config.clone(), file.and_then(|file| file.error.as_ref()))
    }

    pub fn unsaved(&self) -> Vec<Arc<Path>> {
        self.files
            .iter()
            .filter(|(_, file)| file.is_unsaved)
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// Reads one from the disk, unless it has unsaved text. Returns whether it has changed.
    pub fn read(&mut self, path: &Arc<Path>) -> bool {
        if self.files.get(path).is_some_and(|file| file.is_unsaved) {
            return false;
        }
        if path.symlink_metadata().is_err() {
            self.changed.push(path.clone());
            return self.files.remove(path).is_some();
        }
        self.update(path, file::read(path).ok().map(|source| source.text), false)
    }

    /// Returns whether the text is new.
    pub fn update(&mut self, path: &Arc<Path>, text: Option<String>, is_unsaved: bool) -> bool {
        let is_new = self.files.get(path).is_none_or(|known| known.text != text);
        let file = self.files.entry(path.clone()).or_default();
        file.is_unsaved = is_unsaved;
        if is_new {
            let parsed =
                text.as_ref().map_or_else(|| Config::load(path), |text| Config::parse(path, text));
            file.error = parsed
                .map(|config| file.last_valid = Some(Arc::new(config.enabling(&self.enable))))
                .err();
            file.text = text;
            self.changed.push(path.clone());
        }
        is_new
    }
}
