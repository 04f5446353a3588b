//! Which Terraform files each folder has, which other files they read, and what must be read again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::is_terraform;
use crate::model::terraform::FileUse;

#[derive(Default)]
pub(super) struct Modules {
    /// The Terraform files of each folder.
    pub files: FxHashMap<Arc<Path>, BTreeSet<Arc<Path>>>,
    pub stale_folders: FxHashSet<Arc<Path>>,
    /// The files that each folder's resources read.
    pub used_by: FxHashMap<Arc<Path>, Vec<Arc<Path>>>,
    /// For each such file, how each Terraform file reads it.
    pub users: FxHashMap<Arc<Path>, BTreeMap<Arc<Path>, FileUse>>,
    pub stale_used: BTreeSet<Arc<Path>>,
}

impl Modules {
    /// Notes that a file has come, changed or gone.
    pub fn note(&mut self, path: &Arc<Path>, exists: bool) {
        if self.users.contains_key(path) {
            self.stale_used.insert(path.clone());
        }
        if let Some(folder) = path.parent().filter(|_| is_terraform(path)).map(Arc::<Path>::from) {
            let files = self.files.entry(folder.clone()).or_default();
            if exists {
                files.insert(path.clone())
            } else {
                files.remove(path)
            };
            self.stale_folders.insert(folder);
        }
    }

    pub fn set_uses(&mut self, folder: &Arc<Path>, uses: Vec<(Arc<Path>, Arc<Path>, FileUse)>) {
        for used in self.used_by.remove(folder).unwrap_or_default() {
            let users = self.users.entry(used.clone()).or_default();
            users.retain(|user, _| user.parent() != Some(folder));
            self.stale_used.insert(used);
        }
        for (used, user, usage) in uses {
            let users = self.users.entry(used.clone()).or_default();
            let usage = users.get(&user).into_iter().fold(usage, FileUse::shared_with);
            users.insert(user, usage);
            self.used_by.entry(folder.clone()).or_default().push(used.clone());
            self.stale_used.insert(used);
        }
    }
}
