//! The server's state. `events` changes it, `work` brings the findings up to date with it, and
//! this file is what requests may ask of it.

mod checks;
mod events;
mod work;

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::Url;

use super::configs::Configs;
use super::documents::{Documents, address};
use super::folders::Folders;
use super::index::{self, Index};
use super::publish::Publisher;
use super::{Content, Subject, View};
use crate::lsp::capabilities::Abilities;
use crate::lsp::disk::{self, Disk};
use crate::lsp::settings::DiagnosticScope;
use crate::project::FileId;
use crate::rules::Finding;
use crate::workspace::{self, Layout};

pub(in crate::lsp) struct Session {
    abilities: Abilities,
    scope: DiagnosticScope,
    client_watches: bool,
    refresh_annotations: Box<dyn Fn() + Send>,
    documents: Documents,
    folders: Folders,
    layout: Layout,
    configs: Configs,
    index: Index,
    publisher: Publisher,
    disk: Disk,
    /// The projects of the files that are open or in a workspace folder. All of each is read.
    roots: BTreeSet<Arc<Path>>,
    backlog: Backlog,
}

/// The work that is left, most urgent first.
#[derive(Default)]
struct Backlog {
    /// Open documents whose text is newer than the index.
    edited: BTreeSet<Arc<Path>>,
    /// Files may have changed project or configuration.
    layout: bool,
    open: BTreeSet<Arc<Path>>,
    arrivals: VecDeque<Vec<(PathBuf, Content)>>,
    /// How many bytes the last arrivals bore on.
    last_reach: usize,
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
        abilities: Abilities,
        disk: Disk,
        refresh_annotations: Box<dyn Fn() + Send>,
    ) -> Self {
        Self {
            abilities,
            scope: DiagnosticScope::default(),
            client_watches: false,
            refresh_annotations,
            documents: Documents::default(),
            folders: Folders::default(),
            layout: Layout::default(),
            configs: Configs::default(),
            index: Index::default(),
            publisher: Publisher::default(),
            disk,
            roots: BTreeSet::new(),
            backlog: Backlog::default(),
        }
    }

    pub(in crate::lsp) fn is_indexed(&self) -> bool {
        !self.disk.is_busy()
            && self.backlog.arrivals.is_empty()
            && self.backlog.edited.is_empty()
            && !self.backlog.layout
    }

    /// The file that a request is about, if it is a Harness file that is not excluded.
    pub(in crate::lsp) fn focus(&mut self, uri: &Url) -> Option<Arc<Path>> {
        let path = match self.documents.focus(uri) {
            Some((document, was_behind)) => {
                self.backlog.edited.extend(was_behind.then(|| document.path.clone()));
                document.path.clone()
            }
            None => self.resolve(uri),
        };
        self.catch_up();
        self.hurry(&path);
        self.index.member(&path).is_some().then_some(path)
    }

    pub(in crate::lsp) fn view(&self, path: &Path) -> Option<(View<'_>, FileId)> {
        let (members, file) = self.index.member(path)?;
        Some((View::new(members, &self.documents, &self.folders, self.abilities), file))
    }

    /// The file that a request is about, with all that the editor features ask for.
    pub(in crate::lsp) fn subject(&mut self, uri: &Url) -> Option<Subject<'_>> {
        let path = self.focus(uri)?;
        let (view, file) = self.view(&path)?;
        let settings = self.index.file(&path)?.home.config.settings();
        Some(Subject {
            project: view.project(),
            text: view.place(file)?.text,
            view,
            file,
            settings,
        })
    }

    pub(in crate::lsp) fn views(&self) -> impl Iterator<Item = View<'_>> {
        self.index
            .projects()
            .map(|members| View::new(members, &self.documents, &self.folders, self.abilities))
    }

    pub(in crate::lsp) fn file_count(&self) -> usize {
        self.index.projects().map(|members| members.paths.len()).sum()
    }

    pub(in crate::lsp) fn findings(&self, path: &Path) -> Cow<'_, [Finding]> {
        match self.documents.get(path) {
            Some(document) => Cow::Borrowed(&document.findings),
            None => Cow::Owned(self.check(path).0),
        }
    }

    /// The text with every safe fix applied, if there is any and the whole project has been read.
    pub(in crate::lsp) fn fixed_text(&mut self, path: &Path) -> Option<String> {
        let has_safe_fix = |finding: &Finding| finding.fixes.iter().any(|fix| fix.safe);
        if !self.is_indexed() || !self.findings(path).iter().any(has_safe_fix) {
            return None;
        }
        let (project, file, config) = self.index.lend(path)?;
        crate::fix::fixed_text(project, &index::name(path), file, &|project, file| {
            config.check(project, file, path)
        })
    }

    /// The one name of the file behind a URI.
    fn resolve(&mut self, uri: &Url) -> Arc<Path> {
        let address = address(uri);
        if !address.is_absolute() {
            return address.into();
        }
        let path = workspace::absolute(&address);
        let root = self.root(&path);
        root.and_then(|root| disk::same_file_within(&path, &root)).unwrap_or(path).into()
    }

    /// The folder of a file's project, as `check` on the workspace folder would choose it.
    fn root(&mut self, path: &Path) -> Option<Arc<Path>> {
        let marked = path.is_absolute().then(|| self.layout.root(path))?;
        marked.or_else(|| self.folders.holding(path).cloned())
    }
}
