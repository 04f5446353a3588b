//! Every Harness file that the server knows, each in its project.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Content;
use crate::analysis::{Affected, Project};
use crate::model::Document;
use crate::project::FileId;
use crate::workspace::Config;

/// Where a file belongs.
#[derive(Clone)]
pub(super) struct Home {
    /// The project's folder, or the file's own name if it stands alone.
    pub root: Arc<Path>,
    pub config: Arc<Config>,
}

impl PartialEq for Home {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && Arc::ptr_eq(&self.config, &other.config)
    }
}

pub(super) struct File {
    pub home: Home,
    pub state: State,
}

pub(super) enum State {
    Member(FileId),
    /// The text is kept in case the configuration changes.
    Excluded(String),
    TooLarge,
}

#[derive(Default)]
pub(super) struct Members {
    pub project: Project,
    pub paths: FxHashMap<FileId, Arc<Path>>,
}

#[derive(Default)]
pub(super) struct Index {
    files: FxHashMap<Arc<Path>, File>,
    projects: FxHashMap<Arc<Path>, Members>,
    unrefreshed: FxHashSet<Arc<Path>>,
    affected: Vec<(Arc<Path>, Affected)>,
}

impl Index {
    pub(super) fn file(&self, path: &Path) -> Option<&File> {
        self.files.get(path)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.files.keys()
    }

    pub(super) fn projects(&self) -> impl Iterator<Item = &Members> {
        self.projects.values()
    }

    pub(super) fn member(&self, path: &Path) -> Option<(&Members, FileId)> {
        let File { home, state: State::Member(id) } = self.files.get(path)? else { return None };
        Some((self.projects.get(&home.root)?, *id))
    }

    pub(super) fn document(&self, path: &Path) -> Option<&Document> {
        self.member(path).map(|(members, id)| members.project.document(id))
    }

    /// For work that tries changes out and then puts the project back as it was.
    pub(super) fn lend(&mut self, path: &Path) -> Option<(&mut Project, FileId, &Config)> {
        let File { home, state: State::Member(id) } = self.files.get(path)? else { return None };
        self.unrefreshed.insert(home.root.clone());
        Some((&mut self.projects.get_mut(&home.root)?.project, *id, &home.config))
    }

    pub(super) fn put(&mut self, path: &Arc<Path>, home: Home, content: Content) {
        let state = match content {
            Content::Absent => return self.remove(path),
            Content::TooLarge => State::TooLarge,
            Content::Harness(document) if home.config.excludes(path) => {
                State::Excluded(document.text().to_owned())
            }
            Content::Harness(document) => {
                let members = self.projects.entry(home.root.clone()).or_default();
                let id = members.project.insert(&name(path), document);
                members.paths.insert(id, path.clone());
                self.unrefreshed.insert(home.root.clone());
                State::Member(id)
            }
        };
        let project = matches!(state, State::Member(_)).then(|| home.root.clone());
        if let Some(before) = self.files.insert(path.clone(), File { home, state })
            && project.as_ref() != Some(&before.home.root)
        {
            self.withdraw(before);
        }
    }

    /// Gives a file another project or configuration.
    pub(super) fn rehouse(&mut self, path: &Arc<Path>, home: Home) {
        let Some(file) = self.files.get_mut(path) else { return };
        let text = match &file.state {
            State::Excluded(text) if !home.config.excludes(path) => Some(text.clone()),
            State::Member(_) if home.root != file.home.root || home.config.excludes(path) => {
                self.document(path).map(|document| document.text().to_owned())
            }
            _ => return file.home = home,
        };
        self.put(path, home, text.map_or(Content::Absent, |text| Content::parse(text, None)));
    }

    pub(super) fn remove(&mut self, path: &Path) {
        if let Some(file) = self.files.remove(path) {
            self.withdraw(file);
        }
    }

    pub(super) fn refresh(&mut self) {
        for root in self.unrefreshed.drain() {
            if let Some(members) = self.projects.get_mut(&root) {
                self.affected.push((root, members.project.refresh()));
            }
        }
    }

    /// The files whose findings may have changed since this was last asked. The list can be as long
    /// as the project, so a keystroke's own findings go out first.
    pub(super) fn take_affected(&mut self) -> Vec<Arc<Path>> {
        let mut stale = Vec::new();
        for (root, affected) in self.affected.drain(..) {
            if let Some(Members { project, paths }) = self.projects.get(&root) {
                stale.extend(
                    project
                        .affected_files(&affected)
                        .iter()
                        .filter_map(|id| paths.get(id))
                        .cloned(),
                );
            }
        }
        stale
    }

    fn withdraw(&mut self, file: File) {
        if let (State::Member(id), Some(members)) =
            (file.state, self.projects.get_mut(&file.home.root))
        {
            members.project.remove(id);
            members.paths.remove(&id);
            if members.paths.is_empty() {
                self.projects.remove(&file.home.root);
            }
            self.unrefreshed.insert(file.home.root);
        }
    }
}

/// A file's name in its project.
pub(super) fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.to_string_lossy()
}
