//! The configuration files in use, each with the last of its versions that was sound.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::documents::Documents;
use crate::workspace::{self, Config, ConfigError};

#[derive(Default)]
pub(super) struct ConfigFile {
    /// `None` if it cannot be read.
    pub text: Option<String>,
    pub last_good: Option<Arc<Config>>,
    pub error: Option<ConfigError>,
    /// The user has had a message since it broke.
    pub announced: bool,
}

#[derive(Default)]
pub(super) struct Configs {
    files: FxHashMap<Arc<Path>, ConfigFile>,
    fallback: Arc<Config>,
    /// The files whose diagnostics may have changed.
    pub changed: Vec<Arc<Path>>,
}

impl Configs {
    /// The configuration in force at `path`, which is read if it is new.
    pub(super) fn in_force(
        &mut self,
        path: Option<&Arc<Path>>,
        documents: &Documents,
    ) -> Arc<Config> {
        let good = path.and_then(|path| {
            if !self.files.contains_key(path) {
                self.load(path, documents);
            }
            self.files.get(path)?.last_good.clone()
        });
        good.unwrap_or_else(|| self.fallback.clone())
    }

    pub(super) fn get_mut(&mut self, path: &Path) -> Option<&mut ConfigFile> {
        self.files.get_mut(path)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.files.keys()
    }

    /// Reads one again, from the editor if it is open there. Returns whether it has changed.
    pub(super) fn load(&mut self, path: &Arc<Path>, documents: &Documents) -> bool {
        let text = match documents.get(path) {
            Some(open) => Some(open.text.contents()),
            None if path.symlink_metadata().is_err() => {
                self.changed.push(path.clone());
                return self.files.remove(path).is_some();
            }
            None => workspace::read(path).ok().map(|source| source.text),
        };
        if self.files.get(path).is_some_and(|known| known.text == text) {
            return false;
        }
        let file = self.files.entry(path.clone()).or_default();
        match text.as_ref().map_or_else(|| Config::load(path), |text| Config::parse(path, text)) {
            Ok(config) => {
                *file = ConfigFile { last_good: Some(Arc::new(config)), ..Default::default() }
            }
            Err(error) => file.error = Some(error),
        }
        file.text = text;
        self.changed.push(path.clone());
        true
    }

    pub(super) fn reload(&mut self, documents: &Documents) {
        for path in self.files.keys().cloned().collect::<Vec<_>>() {
            self.load(&path, documents);
        }
    }
}
