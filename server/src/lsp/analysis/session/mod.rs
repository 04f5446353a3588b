//! The server's state: the workspace, the open documents and the work that is left. `events`
//! changes it, `work` brings the findings up to date, and this file is what requests may ask of it.

mod checks;
mod events;
mod shellcheck;
mod work;

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::Url;

use super::documents::{Documents, address};
use super::folders::Folders;
use super::publish::Publisher;
use super::view::{ClientFile, OpenConfig, OtherFile, RequestedFile, View};
use super::{Events, Request};
use crate::lsp::client_support::ClientSupport;
use crate::lsp::disk::Disk;
use crate::lsp::settings::DiagnosticScope;
use crate::project::FileId;
use crate::rules::Finding;
use crate::workspace::{
    ConfigOverrides, Content, FindingFixes, IgnoreUse, Verify, Workspace, is_config, is_terraform,
};
use shellcheck::ShellCheckQueue;

pub struct Session {
    pub client: ClientSupport,
    scope: DiagnosticScope,
    client_watches: bool,
    refresh_annotations: Box<dyn Fn() + Send>,
    events: Events,
    pub(super) waiting: Vec<Request>,
    pub(super) documents: Documents,
    pub(super) folders: Folders,
    pub(super) workspace: Workspace,
    ignore_use: IgnoreUse,
    /// The broken configurations that the user has had a message about.
    announced_configs: FxHashSet<Arc<Path>>,
    publisher: Publisher,
    disk: Disk,
    shellcheck: ShellCheckQueue,
    /// The projects of the files that are open or in a workspace folder. All of each is read.
    roots: BTreeSet<Arc<Path>>,
    backlog: Backlog,
}

/// The work that is left, most urgent first.
#[derive(Default)]
struct Backlog {
    /// Open documents whose text is newer than the workspace's.
    edited: BTreeSet<Arc<Path>>,
    open: BTreeSet<Arc<Path>>,
    from_disk: VecDeque<Vec<(PathBuf, Content)>>,
    /// How many bytes the last batch from the disk affected.
    last_affected_bytes: usize,
    /// Open documents were checked against part of their project.
    provisional: bool,
    /// Another file may have changed an open document's hints or tokens.
    annotations: bool,
    closed: FxHashSet<Arc<Path>>,
    /// The same files, in the order in which they fell due.
    closed_order: VecDeque<Arc<Path>>,
    /// Configurations may have gained or lost an unused ignore.
    ignores: bool,
}

impl Session {
    pub(super) fn new(
        client: ClientSupport,
        disk: Disk,
        events: Events,
        refresh_annotations: Box<dyn Fn() + Send>,
    ) -> Self {
        Self {
            client,
            scope: DiagnosticScope::default(),
            client_watches: false,
            refresh_annotations,
            events,
            waiting: Vec::new(),
            documents: Documents::default(),
            folders: Folders::default(),
            workspace: Workspace::new(ConfigOverrides::default()),
            ignore_use: IgnoreUse::default(),
            announced_configs: FxHashSet::default(),
            publisher: Publisher::default(),
            disk,
            shellcheck: ShellCheckQueue::default(),
            roots: BTreeSet::new(),
            backlog: Backlog::default(),
        }
    }

    pub fn is_indexed(&self) -> bool {
        !self.disk.is_busy()
            && self.backlog.from_disk.is_empty()
            && self.backlog.edited.is_empty()
            && !self.workspace.is_layout_stale()
    }

    /// The file that a request is about, if it is a Harness file that is not excluded.
    pub fn focus(&mut self, uri: &Url) -> Option<Arc<Path>> {
        let path = match self.documents.focus(uri) {
            Some((document, was_behind)) => {
                self.backlog.edited.extend(was_behind.then(|| document.path.clone()));
                document.path.clone()
            }
            None => self.workspace.resolve(&address(uri)),
        };
        self.apply_edits();
        // Its findings are brought up to date ahead of their turn.
        if self.backlog.open.contains(&path) || self.backlog.provisional {
            self.publish(&path);
        }
        self.workspace.project_of(&path).is_some().then_some(path)
    }

    pub fn view(&self, path: &Path) -> Option<(View<'_>, FileId)> {
        let (files, file) = self.workspace.project_of(path)?;
        Some((View::new(self, files), file))
    }

    /// The file that a request is about, with all that the editor features ask for.
    pub fn requested_file(&mut self, uri: &Url) -> Option<RequestedFile<'_>> {
        let path = self.focus(uri)?;
        let (view, file) = self.view(&path)?;
        let settings = self.workspace.config_of(&path)?.settings();
        let (project, text) = (view.project(), view.client_file(file)?.text);
        Some(RequestedFile { view, project, file, text, settings })
    }

    pub fn open_config(&self, uri: &Url) -> Option<OpenConfig> {
        let open = self.documents.at(uri).filter(|open| is_config(&open.path))?;
        Some(OpenConfig {
            file: ClientFile::of(open),
            error: self.workspace.config_file(&open.path).and_then(|file| file.error.clone()),
            diagnostics: open.published.clone().unwrap_or_default(),
        })
    }

    /// For an open document that is not a Harness file, or not yet.
    pub fn other_file(&mut self, uri: &Url) -> Option<OtherFile<'_>> {
        let open = self.documents.at(uri).filter(|it| !is_terraform(&it.path))?;
        let root = self.workspace.find_root(&open.path);
        Some(OtherFile {
            path: &open.path,
            text: open.text.clone(),
            project: root.and_then(|root| self.workspace.project_at(&root)),
        })
    }

    pub fn views(&self) -> impl Iterator<Item = View<'_>> {
        self.workspace.projects().map(|files| View::new(self, files))
    }

    pub fn file_count(&self) -> usize {
        self.workspace.projects().map(|files| files.own_count()).sum()
    }

    pub fn findings(&self, path: &Path) -> Cow<'_, [Finding]> {
        match self.documents.get(path) {
            Some(document) => Cow::Borrowed(&document.findings),
            None => Cow::Owned(self.workspace.check(path).findings),
        }
    }

    /// The text with every safe fix applied, if there is any and the whole project has been read.
    pub fn fixed_text(&self, path: &Path) -> Option<String> {
        let has_safe_fix = |finding: &Finding| finding.fixes.iter().any(|fix| fix.safe);
        if !self.is_indexed() || !self.findings(path).iter().any(has_safe_fix) {
            return None;
        }
        self.workspace.fixed_text(path)
    }

    /// The verified fixes of each of `findings`, which are the file's. Until the whole project has
    /// been read, none can be shown to be safe.
    pub fn fixes(&self, path: &Path, findings: &[Finding]) -> Vec<FindingFixes> {
        let is_indexed = self.is_indexed();
        let files = [(path, findings)];
        self.workspace.verify_fixes(&files, Verify::All, &|_| is_indexed).pop().unwrap_or_default()
    }
}
