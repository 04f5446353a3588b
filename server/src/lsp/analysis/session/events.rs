//! Takes the events of the client and the disk. Each event only notes the work that it causes.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::Session;
use crate::lsp::analysis::documents::{OpenDocument, address};
use crate::lsp::disk::{DiskEvent, Scope};
use crate::lsp::positions::Text;
use crate::lsp::settings::DiagnosticScope;
use crate::workspace::{is_config, is_inside_harness_folder};

impl Session {
    pub fn open(&mut self, item: TextDocumentItem) {
        let path = self.workspace.resolve(&address(&item.uri));
        // `transport` passes the URI's own text as the language.
        let spelling = Some(item.language_id).filter(|it| Url::parse(it).as_ref() == Ok(&item.uri));
        let spelling = spelling.unwrap_or_else(|| item.uri.to_string());
        self.documents.insert(OpenDocument {
            uri: item.uri,
            spelling,
            path: path.clone(),
            version: item.version,
            text: Text::new(&item.text, self.client.encoding),
            findings: Vec::new(),
            published: None,
        });
        // Nothing watches the folders above a project, where its configuration may be.
        self.workspace.recheck_layout(&path);
        self.shellcheck.is_due = true;
        self.backlog.edited.insert(path);
    }

    pub fn change(&mut self, change: DidChangeTextDocumentParams) {
        self.outdate(&change.text_document.uri);
        let Some((document, _)) = self.documents.focus(&change.text_document.uri) else { return };
        for change in change.content_changes {
            document.text.change(change.range, &change.text);
        }
        document.version = change.text_document.version;
        document.published = None;
        self.backlog.edited.insert(document.path.clone());
    }

    pub fn save(&mut self, uri: &Url) {
        let path = self.workspace.resolve(&address(uri));
        self.workspace.recheck_layout(&path);
        self.shellcheck.is_due = true;
        if is_config(&path) {
            self.mark_stale(path);
        }
    }

    pub fn close(&mut self, uri: &Url) {
        self.outdate(uri);
        let Some(document) = self.documents.remove(uri) else { return };
        let path = document.path.clone();
        if self.documents.get(&path).is_some() {
            self.publisher.clear(&document);
            self.backlog.edited.insert(path);
            return;
        }
        self.backlog.edited.remove(&path);
        self.workspace.discard_unsaved(&path);
        if self.is_shown(&path) {
            self.publisher.on_close(document);
        } else {
            self.publisher.clear(&document);
        }
        if self.workspace.find_root(&path).as_ref() != self.workspace.folder_holding(&path) {
            self.update_roots();
        }
        if path.is_absolute() {
            self.disk.reread(vec![path.to_path_buf()]);
        }
        self.mark_stale(path);
    }

    pub fn reread(&mut self, uris: &[Url]) {
        let paths = uris.iter().map(address).filter(|path| path.is_absolute());
        self.disk.reread(paths.collect());
    }

    pub fn change_folders(&mut self, added: &[Url], removed: &[Url]) {
        removed.iter().for_each(|uri| self.folders.remove(uri));
        added.iter().for_each(|uri| self.folders.add(uri));
        self.workspace.set_folders(self.folders.paths().cloned().collect());
        self.scan_roots();
        self.mark_all_stale();
    }

    pub fn rely_on_client_watches(&mut self) {
        self.client_watches = true;
        self.scan_roots();
    }

    pub fn set_scope(&mut self, scope: DiagnosticScope) {
        if std::mem::replace(&mut self.scope, scope) != scope {
            self.mark_all_stale();
        }
    }

    pub fn on_disk_event(&mut self, event: DiskEvent) {
        match event {
            DiskEvent::Files(files) => self.backlog.from_disk.push_back(files),
            DiskEvent::LayoutChanged => self.workspace.invalidate_layout(),
            DiskEvent::Done(jobs) => self.disk.done(jobs),
        }
    }

    /// Finds the projects that are still wanted. The files of the others are let go.
    pub(super) fn update_roots(&mut self) {
        let roots = self.workspace.paths().filter_map(|path| self.wanted_root(path)).collect();
        if roots != self.roots {
            self.roots = roots;
            self.scan_roots();
        }
    }

    /// Has the rest of a file's project read, if that is wanted.
    pub(super) fn add_root_of(&mut self, path: &Path) {
        // An empty file's starters take their values from there.
        let root = self.wanted_root(path).or_else(|| {
            let is_new =
                self.documents.get(path)?.text.is_blank() && is_inside_harness_folder(path);
            is_new.then(|| self.workspace.find_root(path))?
        });
        if root.is_some_and(|root| self.roots.insert(root)) {
            self.scan_roots();
        }
    }

    /// The project that must be read, besides the workspace folders, for the sake of this file.
    fn wanted_root(&self, path: &Path) -> Option<Arc<Path>> {
        let root = self.workspace.root_of(path)?;
        let reaches_out = || {
            self.workspace.folder_holding(path).is_some()
                && self.workspace.folder_holding(root).is_none()
        };
        (**root != *path && (self.documents.get(path).is_some() || reaches_out()))
            .then(|| root.clone())
    }

    pub(super) fn scan_roots(&mut self) {
        let included = self.workspace.included_folders();
        let scopes = self.folders.paths().chain(&self.roots).chain(&included).map(|folder| Scope {
            folder: folder.to_path_buf(),
            watched: !self.client_watches || self.workspace.folder_holding(folder).is_none(),
        });
        self.disk.cover(scopes.collect());
    }

    fn mark_all_stale(&mut self) {
        let paths = self.workspace.paths().chain(self.workspace.config_paths());
        for path in paths.cloned().collect_vec() {
            self.mark_stale(path);
        }
    }
}
