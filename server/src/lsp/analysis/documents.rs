//! The documents that the client has open.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Diagnostic, Url};

use crate::lsp::positions::Text;
use crate::rules::Finding;

/// One value for every percent-encoding of a URI: its path, or for a document that is not on disk
/// the URI itself, which no absolute path equals.
pub(super) fn address(uri: &Url) -> PathBuf {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
    path.unwrap_or_else(|| uri.as_str().into())
}

pub(super) struct OpenDocument {
    pub uri: Url,
    /// The URI exactly as the client wrote it.
    pub spelling: String,
    /// The file's one name in the index, with links resolved.
    pub path: Arc<Path>,
    pub version: i32,
    pub text: Text,
    pub findings: Vec<Finding>,
    /// What the client was told about this version, if it was.
    pub published: Option<Vec<Diagnostic>>,
}

/// Through links one file can be open twice, with two texts. The one used last stands for it.
#[derive(Default)]
pub(super) struct Documents {
    by_address: FxHashMap<PathBuf, OpenDocument>,
    active: FxHashMap<Arc<Path>, PathBuf>,
}

impl Documents {
    pub(super) fn insert(&mut self, document: OpenDocument) {
        let address = address(&document.uri);
        self.active.insert(document.path.clone(), address.clone());
        self.by_address.insert(address, document);
    }

    pub(super) fn remove(&mut self, uri: &Url) -> Option<OpenDocument> {
        let closed = self.by_address.remove(&address(uri))?;
        match self.by_address.iter().find(|(_, twin)| twin.path == closed.path) {
            Some((twin, _)) => self.active.insert(closed.path.clone(), twin.clone()),
            None => self.active.remove(&closed.path),
        };
        Some(closed)
    }

    /// Makes a document stand for its file. The flag says that another did until now.
    pub(super) fn focus(&mut self, uri: &Url) -> Option<(&mut OpenDocument, bool)> {
        let address = address(uri);
        let document = self.by_address.get_mut(&address)?;
        let before = self.active.insert(document.path.clone(), address.clone());
        Some((document, before != Some(address)))
    }

    pub(super) fn at(&self, uri: &Url) -> Option<&OpenDocument> {
        self.by_address.get(&address(uri))
    }

    pub(super) fn get(&self, path: &Path) -> Option<&OpenDocument> {
        self.by_address.get(self.active.get(path)?)
    }

    pub(super) fn get_mut(&mut self, path: &Path) -> Option<&mut OpenDocument> {
        self.by_address.get_mut(self.active.get(path)?)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.active.keys()
    }
}
