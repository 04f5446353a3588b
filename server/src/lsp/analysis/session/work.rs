//! Works off the session's backlog, one small step at a time.

use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use super::Session;
use crate::lsp::settings::DiagnosticScope;
use crate::lsp::threads::guarded;
use crate::workspace::is_config;

/// Of the text that one step affected, the share that the next takes in. Fixed batches would take
/// quadratic time over a pipeline with thousands of templates, parents or children.
const AFFECTED_PER_BYTE: usize = 3;

impl Session {
    /// Does the most urgent piece of work. Returns whether there was any.
    pub fn step(&mut self) -> bool {
        if !self.backlog.edited.is_empty() || self.workspace.is_layout_stale() {
            self.apply_edits();
        } else if let Some(path) = self.backlog.open.pop_first() {
            self.backlog.annotations = true;
            self.publish(&path);
        } else if self.shellcheck.is_due && !self.shellcheck.is_running {
            self.start_shellcheck();
        } else if !self.backlog.from_disk.is_empty() {
            self.apply_disk_batch();
        } else if !self.is_indexed() {
            return false;
        } else if take(&mut self.backlog.provisional) {
            self.backlog.open.extend(self.documents.paths().cloned());
        } else if take(&mut self.backlog.annotations) {
            (self.refresh_annotations)();
        } else if let Some(path) = self.backlog.closed_order.pop_front() {
            self.backlog.closed.remove(&path);
            self.publish(&path);
        } else if take(&mut self.backlog.ignores) {
            for path in self.workspace.config_paths().cloned().collect::<Vec<_>>() {
                self.publish(&path);
            }
        } else {
            return false;
        }
        true
    }

    /// Gives the workspace the text of the edited documents, and publishes their findings.
    pub fn apply_edits(&mut self) {
        let edited = take(&mut self.backlog.edited);
        for path in &edited {
            let Some(text) = self.documents.get(path).map(|open| open.text.contents()) else {
                continue;
            };
            // After a panic the workspace must not keep the older text: edits would be misplaced.
            if guarded(|| self.workspace.set_unsaved(path, text)).is_none() {
                self.workspace.set_unsaved(path, String::new());
            }
        }
        let was_layout_stale = self.workspace.is_layout_stale();
        self.refresh();
        if was_layout_stale {
            self.update_roots();
        }
        edited.iter().for_each(|path| self.add_root_of(path));
        edited.iter().filter(|path| !is_config(path)).for_each(|path| self.publish(path));
        self.mark_affected_stale();
        // Only now is it known which files must be checked before an ignore can be called unused.
        edited.iter().filter(|path| is_config(path)).for_each(|path| self.publish(path));
        self.backlog.open.retain(|path| !edited.contains(path));
    }

    pub(super) fn mark_stale(&mut self, path: Arc<Path>) {
        if self.documents.get(&path).is_some() {
            self.backlog.open.insert(path);
        } else if self.backlog.closed.insert(path.clone()) {
            self.backlog.closed_order.push_back(path);
        }
    }

    /// Whether the file's diagnostics are published while it is closed.
    pub(super) fn is_shown(&self, path: &Path) -> bool {
        is_config(path) || self.is_checked_while_closed(path)
    }

    pub(super) fn is_checked_while_closed(&self, path: &Path) -> bool {
        self.scope == DiagnosticScope::Workspace && self.workspace.folder_holding(path).is_some()
    }

    /// Takes one batch of files, or more while each batch makes much other work due again.
    fn apply_disk_batch(&mut self) {
        let mut bytes = 0;
        while bytes <= self.backlog.last_affected_bytes / AFFECTED_PER_BYTE
            && let Some(batch) = self.backlog.from_disk.pop_front()
        {
            for (path, content) in batch {
                let path = Arc::<Path>::from(path);
                bytes += content.document().map_or(1, |document| document.text().len());
                self.workspace.set_saved(path.clone(), content);
                self.add_root_of(&path);
            }
        }
        self.refresh();
        self.backlog.last_affected_bytes = self.mark_affected_stale();
    }

    fn refresh(&mut self) {
        self.workspace.refresh();
        if self.workspace.take_includes_changed() {
            self.scan_roots();
        }
    }

    /// Returns the size of the files that the last changes affect.
    fn mark_affected_stale(&mut self) -> usize {
        let mut bytes = 0;
        for path in self.workspace.take_affected() {
            bytes += self.workspace.document(&path).map_or(0, |document| document.text().len());
            self.mark_stale(path);
        }
        bytes
    }

    pub(super) fn publish(&mut self, path: &Arc<Path>) {
        self.backlog.ignores |= self.ignore_use.remove(path).is_some();
        let wanted = self.documents.get(path).is_some() || self.is_shown(path);
        let (findings, diagnostics) = match wanted {
            true if is_config(path) => (Vec::new(), self.check_config(path)),
            true => guarded(|| self.check(path)).unwrap_or_default(),
            false => Default::default(),
        };
        self.backlog.provisional |= !self.is_indexed();
        self.backlog.ignores |= self.workspace.config_of(path).is_some_and(|it| it.has_ignores());
        match self.documents.get_mut(path) {
            Some(document) => {
                document.findings = findings;
                self.publisher.for_open(document, diagnostics);
            }
            None => {
                let uri = || self.folders.uri(path, &self.workspace);
                self.publisher.for_closed(path, uri, &diagnostics);
            }
        }
    }
}
