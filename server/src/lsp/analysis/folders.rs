//! The client's workspace folders, and the URIs by which it knows the files in them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp::lsp_types::Url;

use super::documents::address;
use crate::workspace::{self, Workspace};

struct Folder {
    /// As the client knows it.
    shown: PathBuf,
    /// With links resolved.
    real: Arc<Path>,
}

#[derive(Default)]
pub(super) struct Folders(Vec<Folder>);

impl Folders {
    pub(super) fn add(&mut self, uri: &Url) {
        let shown = address(uri);
        if shown.is_absolute() {
            self.0.push(Folder { real: workspace::absolute(&shown).into(), shown });
        }
    }

    pub(super) fn remove(&mut self, uri: &Url) {
        let shown = address(uri);
        self.0.retain(|folder| folder.shown != shown);
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.0.iter().map(|folder| &folder.real)
    }

    /// The URI by which the client would open a file.
    pub(super) fn uri(&self, path: &Path, workspace: &Workspace) -> Option<Url> {
        let holding = workspace.folder_holding(path);
        let shown = match self.0.iter().find(|folder| Some(&folder.real) == holding) {
            Some(folder) => &folder.shown.join(path.strip_prefix(&folder.real).ok()?),
            None => path,
        };
        Url::from_file_path(shown).ok()
    }
}
