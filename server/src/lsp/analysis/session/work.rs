//! Works off the backlog, one small step at a time.

use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use super::Session;
use crate::lsp::analysis::index::Home;
use crate::lsp::analysis::{Content, guarded};
use crate::lsp::settings::DiagnosticScope;
use crate::workspace::{CONFIG_FILE, Layout};

/// Of the text that one step reached, the share that the next takes in. Fixed batches would take
/// quadratic time over a pipeline with thousands of templates, parents or children.
const REACH_PER_BYTE: usize = 3;

impl Session {
    /// Does the most urgent piece of work. Returns whether there was any.
    pub(in crate::lsp::analysis) fn step(&mut self) -> bool {
        if !self.backlog.edited.is_empty() || self.backlog.layout {
            self.catch_up();
        } else if let Some(path) = self.backlog.open.pop_first() {
            self.backlog.annotations = true;
            self.publish(&path);
        } else if !self.backlog.arrivals.is_empty() {
            self.take_in();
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
            self.configs
                .paths()
                .cloned()
                .collect::<Vec<_>>()
                .iter()
                .for_each(|path| self.publish(path));
        } else {
            return false;
        }
        true
    }

    /// Brings the projects level with the open documents, and publishes the edited ones.
    pub(in crate::lsp::analysis) fn catch_up(&mut self) {
        let edited = take(&mut self.backlog.edited);
        let (configs, others): (Vec<_>, Vec<_>) = edited.iter().partition(|path| is_config(path));
        for path in configs {
            self.backlog.layout |= self.configs.load(path, &self.documents);
            self.backlog.ignores = true;
        }
        if take(&mut self.backlog.layout) {
            self.lay_out();
        }
        for path in others {
            let Some(text) = self.documents.get(path).map(|open| open.text.contents()) else {
                continue;
            };
            let content = guarded(|| Content::parse(text, self.index.document(path)));
            self.put(path, content.unwrap_or(Content::Absent));
        }
        self.index.refresh();
        edited.iter().for_each(|path| self.publish(path));
        self.note_affected();
        self.backlog.open.retain(|path| !edited.contains(path));
    }

    /// Brings an open document's findings up to date ahead of their turn.
    pub(super) fn hurry(&mut self, path: &Arc<Path>) {
        if self.backlog.open.contains(path) || self.backlog.provisional {
            self.publish(path);
        }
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
        self.scope == DiagnosticScope::Workspace && self.folders.holding(path).is_some()
    }

    /// Takes one batch of files, or more while each batch makes much other work due again.
    fn take_in(&mut self) {
        let (mut files, mut bytes) = (Vec::new(), 0);
        while bytes <= self.backlog.last_reach / REACH_PER_BYTE
            && let Some(batch) = self.backlog.arrivals.pop_front()
        {
            let size = |(_, content): &(_, Content)| match content {
                Content::Harness(document) => document.text().len(),
                _ => 1,
            };
            bytes += batch.iter().map(size).sum::<usize>();
            files.extend(batch);
        }
        for (path, content) in files {
            let is_news = match &content {
                Content::Harness(new) => {
                    self.index.document(&path).is_none_or(|old| old.text() != new.text())
                }
                Content::TooLarge => true,
                Content::Absent => self.index.file(&path).is_some(),
            };
            if is_news && self.documents.get(&path).is_none() {
                let path = path.into();
                self.put(&path, content);
                self.mark_stale(path);
            }
        }
        self.index.refresh();
        self.backlog.last_reach = self.note_affected();
    }

    fn put(&mut self, path: &Arc<Path>, content: Content) {
        if matches!(content, Content::Absent) {
            return self.index.remove(path);
        }
        let home = self.home(path);
        self.index.put(path, home, content);
        if self.wanted_root(path).is_some_and(|root| self.roots.insert(root)) {
            self.cover_roots();
        }
    }

    fn home(&mut self, path: &Arc<Path>) -> Home {
        let config = path.is_absolute().then(|| self.layout.config_path(path)).flatten();
        Home {
            root: self.root(path).unwrap_or_else(|| path.clone()),
            config: self.configs.in_force(config.as_ref(), &self.documents),
        }
    }

    fn lay_out(&mut self) {
        self.layout = Layout::default();
        self.configs.reload(&self.documents);
        for path in self.index.paths().cloned().collect::<Vec<_>>() {
            let home = self.home(&path);
            if self.index.file(&path).is_some_and(|file| file.home != home) {
                self.index.rehouse(&path, home);
                self.mark_stale(path);
            }
        }
        self.survey_roots();
    }

    /// Returns how many bytes the last changes reach.
    fn note_affected(&mut self) -> usize {
        let affected = self.index.take_affected();
        let documents = affected.iter().filter_map(|path| self.index.document(path));
        let reach = documents.map(|document| document.text().len()).sum();
        for path in affected.into_iter().chain(take(&mut self.configs.changed)) {
            self.mark_stale(path);
        }
        reach
    }

    fn publish(&mut self, path: &Arc<Path>) {
        let wanted = self.documents.get(path).is_some() || self.is_shown(path);
        let (findings, diagnostics) = match wanted {
            true if is_config(path) => (Vec::new(), self.check_config(path)),
            true => guarded(|| self.check(path)).unwrap_or_default(),
            false => Default::default(),
        };
        self.backlog.provisional |= !self.is_indexed();
        self.backlog.ignores |=
            self.index.file(path).is_some_and(|file| file.home.config.has_ignores());
        match self.documents.get_mut(path) {
            Some(document) => {
                document.findings = findings;
                self.publisher.for_open(document, diagnostics);
            }
            None => self.publisher.for_closed(path, || self.folders.uri(path), &diagnostics),
        }
    }
}

fn is_config(path: &Path) -> bool {
    path.is_absolute() && path.ends_with(CONFIG_FILE)
}
