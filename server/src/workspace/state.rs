//! The [`Workspace`]: every Harness file that is known, with its project and its configuration.
//!
//! A change only notes its work. [`Workspace::refresh`] does it, and must come before a check.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::config::{Config, ConfigError};
use super::configs::{ConfigFile, ConfigOverrides, Configs, is_config};
use super::content::Content;
use super::file::MAX_FILE_SIZE;
use super::included::Included;
use super::layout::Layout;
use super::module_files::Modules;
use super::paths::{absolute, name_below};
use super::revision::EarlierProject;
use super::walk::link_target_within;
use crate::analysis::{Affected, Project};
use crate::model::Document;
use crate::project::FileId;

/// A file's path is absolute. Any other path names text that has no place on disk.
#[derive(Default)]
pub struct Workspace {
    pub(super) layout: Layout,
    /// Files may have changed project or configuration.
    is_layout_stale: bool,
    /// Where nothing on disk marks a project, the outermost of these is one.
    folders: Vec<Arc<Path>>,
    pub(super) configs: Configs,
    pub(super) files: FxHashMap<Arc<Path>, File>,
    /// The files whose text on disk does not count. The text of one that is not Harness's by itself
    /// is kept here, in case a Terraform resource reads it.
    pub(super) unsaved: FxHashMap<Arc<Path>, Option<String>>,
    pub(super) modules: Modules,
    /// By root.
    pub(super) projects: BTreeMap<Arc<Path>, ProjectFiles>,
    /// The projects at the revision that findings are compared with, by root.
    pub(super) earlier: FxHashMap<Arc<Path>, EarlierProject>,
    pub(super) differences: Vec<super::revision::Difference>,
    /// The files that were added, removed or given another project or configuration.
    pub(super) changed: Vec<Arc<Path>>,
    /// Those, and the files with a new text, until the projects that include them have been told.
    pub(super) touched: Vec<Arc<Path>>,
    pub(super) have_includes_changed: bool,
}

pub(super) struct File {
    /// The project's folder, or the file's own path if it stands alone.
    pub root: Arc<Path>,
    pub config: Arc<Config>,
    /// That of an excluded file is kept in case the configuration changes.
    pub content: Content,
    /// Its place in its project, if it is a Harness file that is not excluded.
    pub id: Option<FileId>,
}

#[derive(Default)]
pub struct ProjectFiles {
    pub project: Project,
    /// Of the included files too.
    pub paths: FxHashMap<FileId, Arc<Path>>,
    pub(super) included: Included,
    pub(super) needs_refresh: bool,
    affected: Vec<Affected>,
}

impl ProjectFiles {
    /// How many files it has, those that it includes aside.
    pub fn own_count(&self) -> usize {
        self.paths.len() - self.included.files.len()
    }
}

impl Workspace {
    pub fn new(overrides: ConfigOverrides) -> Self {
        Self { configs: Configs::new(overrides), ..Self::default() }
    }

    /// The files that are known, excluded and refused ones too.
    pub fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.files.keys()
    }

    pub fn projects(&self) -> impl Iterator<Item = &ProjectFiles> {
        self.projects.values()
    }

    pub fn project_at(&self, root: &Path) -> Option<&Project> {
        self.projects.get(root).map(|files| &files.project)
    }

    /// For a Harness file that is not excluded.
    pub fn project_of(&self, path: &Path) -> Option<(&ProjectFiles, FileId)> {
        let file = self.files.get(path)?;
        Some((self.projects.get(&file.root)?, file.id?))
    }

    pub fn document(&self, path: &Path) -> Option<&Document> {
        self.project_of(path).map(|(files, id)| files.project.document(id))
    }

    /// Those of every project, and the excluded ones.
    pub fn documents(&self) -> impl Iterator<Item = (&Arc<Path>, &Document)> {
        self.files.iter().filter_map(|(path, file)| Some((path, file.content.document()?)))
    }

    pub fn root_of(&self, path: &Path) -> Option<&Arc<Path>> {
        self.files.get(path).map(|file| &file.root)
    }

    /// A file's path from the root of its project.
    pub(super) fn name_from_root(&self, path: &Path) -> String {
        name_below(self.root_of(path).map_or(path, |root| root), path)
    }

    pub fn config_of(&self, path: &Path) -> Option<&Arc<Config>> {
        self.files.get(path).map(|file| &file.config)
    }

    pub fn config_paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.configs.files.keys()
    }

    pub fn config_file(&self, path: &Path) -> Option<&ConfigFile> {
        self.configs.files.get(path)
    }

    /// The outermost of the folders at or above `path`.
    pub fn folder_holding(&self, path: &Path) -> Option<&Arc<Path>> {
        let holding = self.folders.iter().filter(|folder| path.starts_with(folder));
        holding.min_by_key(|folder| folder.as_os_str().len())
    }

    /// The one path of a file, however it was spelt or linked to.
    pub fn resolve(&mut self, path: &Path) -> Arc<Path> {
        if !path.is_absolute() {
            return path.into();
        }
        let path = absolute(path);
        let root = self.find_root(&path);
        root.and_then(|root| link_target_within(&path, &root)).unwrap_or(path).into()
    }

    /// The folder of the project that a file at `path` would belong to.
    pub fn find_root(&mut self, path: &Path) -> Option<Arc<Path>> {
        self.layout.root(path).or_else(|| self.folder_holding(path).cloned())
    }

    pub fn set_folders(&mut self, folders: Vec<Arc<Path>>) {
        self.folders = folders;
        self.is_layout_stale = true;
    }

    /// Takes what was read from the disk, unless the file has unsaved text.
    pub fn set_saved(&mut self, path: Arc<Path>, content: Content) {
        // It has findings of its own, even with no Harness file below it.
        if is_config(&path) {
            self.is_layout_stale |= self.configs.read(&path);
        }
        if content.document().is_none() {
            self.is_layout_stale |= self.configs.read_users_of(&path);
        }
        let both = content.document().zip(self.document(&path));
        let is_same = both.is_some_and(|(new, old)| new.text() == old.text());
        if !is_same && !self.unsaved.contains_key(&path) {
            self.put(path, content);
        }
    }

    /// Lets `text` stand for a file or a configuration, whatever the disk holds.
    pub fn set_unsaved(&mut self, path: &Arc<Path>, text: String) {
        if is_config(path) {
            self.is_layout_stale |= self.configs.update(path, Some(text), true);
        } else {
            let before = self.document(path);
            let kept =
                (before.is_none() && text.len() as u64 <= MAX_FILE_SIZE).then(|| text.clone());
            let content = Content::unsaved(path, text, before);
            self.unsaved.insert(path.clone(), kept);
            self.put(path.clone(), content);
        }
    }

    /// The text stays until `set_saved` gives that on disk, if the file has a place there.
    pub fn discard_unsaved(&mut self, path: &Arc<Path>) {
        self.unsaved.remove(path);
        if let Some(config) = self.configs.files.get_mut(path) {
            config.is_unsaved = false;
            self.is_layout_stale = true;
        } else if !path.is_absolute() {
            self.remove(path);
        }
    }

    /// For when something has changed on disk that `decides_layout`.
    pub fn invalidate_layout(&mut self) {
        self.is_layout_stale = true;
    }

    /// Looks for such a change in the folders above one file.
    pub fn recheck_layout(&mut self, path: &Path) {
        let mut fresh = Layout::new(self.configs.unsaved());
        let config = fresh.config_path(path);
        self.is_layout_stale |=
            config != self.layout.config_path(path) || fresh.root(path) != self.layout.root(path);
        if let Some(config) = config.filter(|config| self.configs.files.contains_key(config)) {
            self.is_layout_stale |= self.configs.read(&config);
        }
    }

    pub fn is_layout_stale(&self) -> bool {
        self.is_layout_stale
    }

    pub fn refresh(&mut self) {
        if take(&mut self.is_layout_stale) {
            self.reassign_files();
            self.reassign_includes();
        }
        self.read_modules();
        self.share_included();
        let stale: Vec<_> = self.projects.values_mut().filter(|it| it.needs_refresh).collect();
        let refresh = |files: &mut ProjectFiles| {
            files.needs_refresh = false;
            files.affected.push(files.project.refresh());
        };
        // A keystroke changes one project, and should wake no other thread.
        match stale.len() {
            0 | 1 => stale.into_iter().for_each(refresh),
            _ => stale.into_par_iter().for_each(refresh),
        }
    }

    /// The files and configurations whose findings may have changed since this was last asked.
    /// It is apart from `refresh` because the list can be as long as the project.
    pub fn take_affected(&mut self) -> Vec<Arc<Path>> {
        let mut paths = take(&mut self.changed);
        paths.append(&mut self.configs.changed);
        for files in self.projects.values_mut() {
            for affected in take(&mut files.affected) {
                let ids = files.project.affected_files(&affected);
                paths.extend(ids.iter().filter_map(|id| files.paths.get(id)).cloned());
            }
        }
        paths
    }

    fn put(&mut self, path: Arc<Path>, content: Content) {
        if matches!(content, Content::Absent) {
            return self.remove(&path);
        }
        let (root, config) = self.root_and_config(&path);
        self.insert(path, root, config, content);
    }

    /// Gives a known file another content, in the same project and under the same configuration.
    pub(super) fn replace(&mut self, path: &Arc<Path>, content: Content) {
        let File { root, config, .. } = &self.files[path];
        self.insert(path.clone(), root.clone(), config.clone(), content);
    }

    /// The one way by which a file enters a project.
    pub(super) fn insert(
        &mut self,
        path: Arc<Path>,
        root: Arc<Path>,
        config: Arc<Config>,
        content: Content,
    ) {
        let id = content.document().filter(|_| !config.excludes(&path)).map(|document| {
            let files = self.projects.entry(root.clone()).or_default();
            let id = files.project.insert(&name_in_project(&path), document.clone());
            files.paths.insert(id, path.clone());
            files.included.files.remove(&path);
            files.included.add_folders_of(&config);
            files.needs_refresh = true;
            id
        });
        self.modules.note(&path, true);
        self.touched.push(path.clone());
        let joined = id.map(|_| root.clone());
        match self.files.insert(path.clone(), File { root, config, content, id }) {
            Some(before) if before.id.is_some() && joined.as_ref() == Some(&before.root) => {}
            before => {
                before.into_iter().for_each(|before| self.leave_project(&before));
                self.changed.push(path);
            }
        }
    }

    pub(super) fn remove(&mut self, path: &Arc<Path>) {
        self.modules.note(path, false);
        if let Some((path, file)) = self.files.remove_entry(path) {
            self.touched.push(path.clone());
            self.leave_project(&file);
            self.changed.push(path);
        }
    }

    fn leave_project(&mut self, file: &File) {
        if let (Some(id), Some(files)) = (file.id, self.projects.get_mut(&file.root)) {
            files.project.remove(id);
            files.paths.remove(&id);
            files.needs_refresh = true;
            if files.own_count() == 0 {
                self.have_includes_changed |= !files.paths.is_empty();
                self.projects.remove(&file.root);
            }
        }
    }

    pub(super) fn root_and_config(&mut self, path: &Arc<Path>) -> (Arc<Path>, Arc<Config>) {
        let root = self.find_root(path).unwrap_or_else(|| path.clone());
        (root, self.config_for(path).0)
    }

    /// What applies to a file at `path`, and what is wrong with its closest configuration.
    pub(super) fn config_for(&mut self, path: &Path) -> (Arc<Config>, Option<&ConfigError>) {
        self.configs.in_force(self.layout.config_path(path).as_ref())
    }

    /// Finds each file's project and configuration again.
    fn reassign_files(&mut self) {
        self.layout = Layout::new(self.configs.unsaved());
        for path in self.config_paths().cloned().collect::<Vec<_>>() {
            self.configs.read(&path);
        }
        for path in self.paths().cloned().collect::<Vec<_>>() {
            let (root, config) = self.root_and_config(&path);
            let Some(file) = self.files.get_mut(&path) else { continue };
            if file.root == root && Arc::ptr_eq(&file.config, &config) {
                continue;
            }
            if file.root == root && file.config.excludes(&path) == config.excludes(&path) {
                file.config = config;
                self.changed.push(path);
            } else {
                let content = std::mem::replace(&mut file.content, Content::Absent);
                self.insert(path, root, config, content);
            }
        }
    }

    /// The project of a workspace that has one at most.
    #[cfg(test)]
    pub fn into_project(self) -> Project {
        self.projects.into_values().next().unwrap_or_default().project
    }
}

/// The same from any working directory, so results are too.
pub fn name_in_project(path: &Path) -> Cow<'_, str> {
    path.to_str().map_or_else(|| format!("{path:?}").into(), Cow::Borrowed)
}
