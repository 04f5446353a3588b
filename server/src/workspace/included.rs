//! The folders and files of other checkouts that one project sees.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::config::Config;
use crate::project::FileId;

/// What one project includes.
#[derive(Default)]
pub(super) struct Included {
    pub folders: BTreeSet<Arc<Path>>,
    /// Every file must be looked at again.
    pub has_other_folders: bool,
    pub files: FxHashMap<Arc<Path>, FileId>,
}

impl Included {
    pub fn holds(&self, path: &Path) -> bool {
        self.folders.iter().any(|folder| path.starts_with(folder))
    }

    pub fn add_folders_of(&mut self, config: &Config) {
        for include in &config.include {
            self.has_other_folders |= self.folders.insert(include.folder.clone());
        }
    }
}
