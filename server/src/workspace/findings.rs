//! Checks a file of the workspace, and tells from such checks which configured ignores are unused.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{Config, UnusedIgnore};
use super::content::Content;
use super::file::ReadError;
use super::state::Workspace;
use crate::rules::Finding;

#[derive(Default)]
pub struct FileCheck {
    /// Less those that are ignored.
    pub findings: Vec<Finding>,
    /// The ignores of the file's configuration that it needs, by their positions.
    pub used_ignores: Vec<usize>,
}

/// `used_ignores` from the latest check of each file.
pub type IgnoreUse = FxHashMap<Arc<Path>, Vec<usize>>;

impl Workspace {
    pub fn check(&self, path: &Path) -> FileCheck {
        let (Some((files, id)), Some(config)) = (self.project_of(path), self.config_of(path))
        else {
            return FileCheck::default();
        };
        let (findings, used_ignores) = config.check(&files.project, id, path);
        FileCheck { findings, used_ignores }
    }

    /// Why a Harness file is not checked: the limit that it is past.
    pub fn refusal(&self, path: &Path) -> Option<String> {
        let file = self.files.get(path)?;
        match file.content {
            Content::TooLarge if !file.config.excludes(path) => {
                Some(ReadError::TooLarge { is_harness: true }.to_string())
            }
            _ => self.document(path)?.refusal(),
        }
    }

    /// The ignores that no checked file uses, and that no other file could.
    pub fn unused_ignores(&self, config: &Arc<Config>, checked: &IgnoreUse) -> Vec<UnusedIgnore> {
        let mut used = FxHashSet::default();
        for (path, _) in self.files.iter().filter(|(_, file)| Arc::ptr_eq(&file.config, config)) {
            match checked.get(path) {
                Some(ignores) => used.extend(ignores),
                None if config.excludes(path) => {}
                None => used.extend(config.ignores_for(path)),
            }
        }
        config.ignores_except(&used)
    }
}
