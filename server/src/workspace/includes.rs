//! Other checkouts: a project sees the files of the folders that its configurations include.
//!
//! Such a file still belongs to a project of its own, and is only ever checked or edited there.

use std::collections::BTreeSet;
use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use super::config::CONFIG_FILE;
use super::state::{File, ProjectFiles, Workspace, name_in_project};
use crate::project::FileId;

impl Workspace {
    pub fn included_folders(&self) -> BTreeSet<Arc<Path>> {
        self.projects().flat_map(|files| &files.included.folders).cloned().collect()
    }

    /// Whether `included_folders` may have changed since this was last asked.
    pub fn take_includes_changed(&mut self) -> bool {
        take(&mut self.have_includes_changed)
    }

    pub fn is_read_only(&self, path: &Path) -> bool {
        self.config_of(path).is_some_and(|config| config.makes_read_only(path))
            || self.configs.files.len() > 1 && self.is_included_from_above(path)
    }

    /// An included folder may have a configuration of its own.
    fn is_included_from_above(&self, path: &Path) -> bool {
        let above = path.ancestors().filter_map(|it| self.config_file(&it.join(CONFIG_FILE)));
        let enforces = self.config_of(path).is_some_and(|it| !it.settings().enforced.is_empty());
        let is_context = |files: &ProjectFiles| {
            files.included.files.contains_key(path) || !enforces && files.included.holds(path)
        };
        above.filter_map(|it| it.last_valid.as_ref()).any(|it| it.makes_read_only(path))
            && self.projects().any(is_context)
    }

    /// Whether a file of this project is only there to be read.
    pub fn is_context_in(&self, files: &ProjectFiles, id: FileId) -> bool {
        let Some(path) = files.paths.get(&id) else { return false };
        files.included.files.contains_key(path) || self.is_read_only(path)
    }

    /// For when configurations have changed.
    pub(super) fn reassign_includes(&mut self) {
        for files in self.projects.values_mut() {
            files.included.has_other_folders |= !take(&mut files.included.folders).is_empty();
        }
        for file in self.files.values().filter(|file| file.id.is_some()) {
            if let Some(files) = self.projects.get_mut(&file.root) {
                files.included.add_folders_of(&file.config);
            }
        }
    }

    /// Gives each project the present state of the files that it includes.
    pub(super) fn share_included(&mut self) {
        let touched = take(&mut self.touched);
        for (root, files) in &mut self.projects {
            let has_other_folders = take(&mut files.included.has_other_folders);
            if has_other_folders || !files.included.folders.is_empty() {
                let all = self.files.keys().filter(|_| has_other_folders);
                for path in all.chain(&touched) {
                    share(files, path, self.files.get(path).filter(|file| file.root != *root));
                }
            }
            self.have_includes_changed |= has_other_folders;
            // Those under another configuration may have become read-only, or ceased to be.
            self.changed.extend(self.files.keys().filter(|_| has_other_folders).cloned());
        }
    }
}

fn share(files: &mut ProjectFiles, path: &Arc<Path>, file: Option<&File>) {
    let file = file.filter(|file| file.id.is_some() && files.included.holds(path));
    if let Some(document) = file.and_then(|it| it.content.document()) {
        let id = files.project.insert(&name_in_project(path), document.clone());
        files.included.files.insert(path.clone(), id);
        files.paths.insert(id, path.clone());
    } else {
        let Some(id) = files.included.files.remove(path) else { return };
        files.project.remove(id);
        files.paths.remove(&id);
    }
    files.needs_refresh = true;
}
