//! What the client and the disk report. Each event only notes the work that it causes.

use std::path::Path;
use std::sync::Arc;

use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::Session;
use crate::lsp::analysis::documents::{OpenDocument, address};
use crate::lsp::disk::{Report, Scope};
use crate::lsp::positions::Text;
use crate::lsp::settings::DiagnosticScope;
use crate::workspace::{CONFIG_FILE, Layout};

impl Session {
    pub(in crate::lsp::analysis) fn open(&mut self, item: TextDocumentItem, spelling: String) {
        let path = self.resolve(&item.uri);
        self.documents.insert(OpenDocument {
            uri: item.uri,
            spelling,
            path: path.clone(),
            version: item.version,
            text: Text::new(&item.text, self.abilities.encoding),
            findings: Vec::new(),
            published: None,
        });
        self.look_above(&path);
        self.backlog.edited.insert(path);
    }

    pub(in crate::lsp::analysis) fn change(&mut self, change: DidChangeTextDocumentParams) {
        let Some((document, _)) = self.documents.focus(&change.text_document.uri) else { return };
        for change in change.content_changes {
            document.text.change(change.range, &change.text);
        }
        document.version = change.text_document.version;
        document.published = None;
        self.backlog.edited.insert(document.path.clone());
    }

    pub(in crate::lsp::analysis) fn save(&mut self, uri: &Url) {
        let path = self.resolve(uri);
        self.look_above(&path);
        if path.ends_with(CONFIG_FILE) {
            self.mark_stale(path);
        }
    }

    pub(in crate::lsp::analysis) fn close(&mut self, uri: &Url) {
        let Some(document) = self.documents.remove(uri) else { return };
        let path = document.path.clone();
        if self.documents.get(&path).is_some() {
            self.publisher.clear(&document);
            self.backlog.edited.insert(path);
            return;
        }
        self.backlog.edited.remove(&path);
        self.backlog.layout |= path.ends_with(CONFIG_FILE);
        if self.is_shown(&path) {
            self.publisher.hand_over(document);
        } else {
            self.publisher.clear(&document);
        }
        if self.root(&path).as_ref() != self.folders.holding(&path) {
            self.survey_roots();
        }
        if path.is_absolute() {
            self.disk.reread(vec![path.to_path_buf()]);
        } else {
            self.index.remove(&path);
        }
        self.mark_stale(path);
    }

    pub(in crate::lsp::analysis) fn reread(&mut self, uris: &[Url]) {
        let paths = uris.iter().map(address).filter(|path| path.is_absolute());
        self.disk.reread(paths.collect());
    }

    pub(in crate::lsp::analysis) fn change_folders(&mut self, added: &[Url], removed: &[Url]) {
        removed.iter().for_each(|uri| self.folders.remove(uri));
        added.iter().for_each(|uri| self.folders.add(uri));
        self.backlog.layout = true;
        self.cover_roots();
        self.mark_all_stale();
    }

    pub(in crate::lsp::analysis) fn rely_on_client_watches(&mut self) {
        self.client_watches = true;
        self.cover_roots();
    }

    pub(in crate::lsp::analysis) fn set_scope(&mut self, scope: DiagnosticScope) {
        if std::mem::replace(&mut self.scope, scope) != scope {
            self.mark_all_stale();
        }
    }

    pub(in crate::lsp::analysis) fn take_report(&mut self, report: Report) {
        match report {
            Report::Files(files) => self.backlog.arrivals.push_back(files),
            Report::Landmark => self.backlog.layout = true,
            Report::Done(jobs) => self.disk.done(jobs),
        }
    }

    /// Finds the projects that are still wanted. The files of the others are let go.
    pub(super) fn survey_roots(&mut self) {
        let roots = self.index.paths().filter_map(|path| self.wanted_root(path)).collect();
        if roots != self.roots {
            self.roots = roots;
            self.cover_roots();
        }
    }

    /// The project that must be read, besides the workspace folders, for the sake of this file.
    pub(super) fn wanted_root(&self, path: &Path) -> Option<Arc<Path>> {
        let root = &self.index.file(path)?.home.root;
        let reaches_out =
            || self.folders.holding(path).is_some() && self.folders.holding(root).is_none();
        (**root != *path && (self.documents.get(path).is_some() || reaches_out()))
            .then(|| root.clone())
    }

    pub(super) fn cover_roots(&mut self) {
        let scopes = self.folders.paths().chain(&self.roots).map(|folder| Scope {
            folder: folder.to_path_buf(),
            watched: !self.client_watches || self.folders.holding(folder).is_none(),
        });
        self.disk.cover(scopes.collect());
    }

    /// Nothing watches the folders above a project, where its configuration may be.
    fn look_above(&mut self, path: &Path) {
        if path.is_absolute() {
            let mut fresh = Layout::default();
            let config = fresh.config_path(path);
            self.backlog.layout |= config != self.layout.config_path(path)
                || fresh.root(path) != self.layout.root(path);
            if let Some(config) = config.filter(|config| self.configs.get_mut(config).is_some()) {
                self.backlog.layout |= self.configs.load(&config, &self.documents);
            }
        }
    }

    fn mark_all_stale(&mut self) {
        for path in self.index.paths().chain(self.configs.paths()).cloned().collect::<Vec<_>>() {
            self.mark_stale(path);
        }
    }
}
