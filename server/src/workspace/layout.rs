//! Finds which project a file belongs to, and which configuration file applies to it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::config::CONFIG_FILE;
use super::paths::absolute;

const HARNESS_FOLDER: &str = ".harness";

/// Remembers what it saw of each folder: make a new one when the disk may have changed.
///
/// The files need not exist. A path that is not absolute has no project and no configuration.
#[derive(Default)]
pub struct Layout {
    folders: FxHashMap<OsString, Markers>,
    /// They count whether or not they are on disk.
    unsaved_configs: Vec<Arc<Path>>,
}

/// The closest of each, at or above a folder.
#[derive(Clone, Default)]
struct Markers {
    git_root: Option<Arc<Path>>,
    marked_root: Option<Arc<Path>>,
    config: Option<Arc<Path>>,
}

impl Layout {
    pub fn new(unsaved_configs: Vec<Arc<Path>>) -> Self {
        Self { folders: FxHashMap::default(), unsaved_configs }
    }

    /// The git root above `file`, else the folder that holds `.harness/` or the configuration.
    ///
    /// With none, the project is whatever the user named or opened.
    pub fn root(&mut self, file: &Path) -> Option<Arc<Path>> {
        let markers = self.markers(file.parent().filter(|folder| folder.is_absolute())?);
        markers.git_root.or(markers.marked_root)
    }

    /// The closest configuration file above `file`.
    pub fn config_path(&mut self, file: &Path) -> Option<Arc<Path>> {
        self.markers(file.parent().filter(|folder| folder.is_absolute())?).config
    }

    fn markers(&mut self, folder: &Path) -> Markers {
        if let Some(known) = self.folders.get(folder.as_os_str()) {
            return known.clone();
        }
        let mut found = folder.parent().map(|parent| self.markers(parent)).unwrap_or_default();
        if folder.join(".git").exists() {
            found.git_root = Some(folder.into());
        }
        let config = folder.join(CONFIG_FILE);
        let has_config = config.symlink_metadata().is_ok()
            || self.unsaved_configs.iter().any(|it| **it == config);
        if has_config {
            found.config = Some(config.into());
        }
        if found.git_root.is_none() {
            if folder.ends_with(HARNESS_FOLDER) {
                let root = folder.parent().filter(|it| !is_home(it)).unwrap_or(folder);
                found.marked_root = Some(root.into());
            } else if !is_inside_harness_folder(folder) && (has_config || holds_pipelines(folder)) {
                found.marked_root = Some(folder.into());
            }
        }
        self.folders.insert(folder.into(), found.clone());
        found
    }
}

/// Whether a change to `path` can give files another project or configuration.
pub fn decides_layout(path: &Path) -> bool {
    [".git", HARNESS_FOLDER, CONFIG_FILE].iter().any(|name| path.ends_with(name))
}

pub fn is_inside_harness_folder(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str() == HARNESS_FOLDER)
}

fn holds_pipelines(folder: &Path) -> bool {
    folder.join(HARNESS_FOLDER).is_dir() && !is_home(folder)
}

/// A `~/.harness` must not make the whole home folder one project.
fn is_home(folder: &Path) -> bool {
    std::env::home_dir().is_some_and(|home| absolute(&home) == folder)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn the_git_root_wins_over_the_other_marks() {
        let scratch = tempfile::tempdir().unwrap();
        let top = scratch.path();
        for folder in ["git/.git", "git/a/.harness", "plain/.harness/team", "configured", "bare"] {
            fs::create_dir_all(top.join(folder)).unwrap();
        }
        for folder in ["git/a", "plain/.harness/team", "configured"] {
            fs::write(top.join(folder).join(CONFIG_FILE), "").unwrap();
        }
        let mut layout = Layout::default();
        let mut root = |file| layout.root(&top.join(file)).map(|root| root.to_path_buf());

        assert_eq!(root("git/a/.harness/p.yaml"), Some(top.join("git")));
        assert_eq!(root("plain/.harness/team/p.yaml"), Some(top.join("plain")));
        assert_eq!(root("plain/other/p.yaml"), Some(top.join("plain")));
        assert_eq!(root("configured/deep/p.yaml"), Some(top.join("configured")));
        assert_eq!(root("bare/p.yaml"), None);
    }
}
