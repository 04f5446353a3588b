//! A project as the client sees it: files have URIs and versions, and offsets are positions.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp::lsp_types::{Diagnostic, Location, Url};

use super::documents::{Documents, OpenDocument};
use super::folders::Folders;
use crate::analysis::Project;
use crate::ide::Outsider;
use crate::lsp::client_support::ClientSupport;
use crate::lsp::positions::Text;
use crate::project::FileId;
use crate::rules::Settings;
use crate::workspace::{self, ConfigError, ProjectFiles, Workspace, name_in_project};

#[derive(Clone)]
pub(in crate::lsp) struct ClientFile {
    pub uri: Url,
    /// `None` for a file that is not open.
    pub version: Option<i32>,
    pub text: Text,
}

impl ClientFile {
    pub(super) fn of(open: &OpenDocument) -> Self {
        Self { uri: open.uri.clone(), version: Some(open.version), text: open.text.clone() }
    }
}

/// A `.harnesslint.yaml` that the client has open.
pub(in crate::lsp) struct OpenConfig {
    pub file: ClientFile,
    pub error: Option<ConfigError>,
    pub diagnostics: Vec<Diagnostic>,
}

/// An open document that is not a Harness file, with the project that it would join.
pub(in crate::lsp) struct OtherFile<'a> {
    pub path: &'a Path,
    pub text: Text,
    pub project: Option<&'a Project>,
}

pub(in crate::lsp) struct RequestedFile<'a> {
    pub view: View<'a>,
    pub project: &'a Project,
    pub file: FileId,
    pub text: Text,
    pub settings: &'a Settings,
}

pub(in crate::lsp) struct View<'a> {
    pub client: ClientSupport,
    workspace: &'a Workspace,
    files: &'a ProjectFiles,
    documents: &'a Documents,
    folders: &'a Folders,
    client_files: RefCell<FxHashMap<FileId, Option<ClientFile>>>,
}

impl<'a> View<'a> {
    pub(super) fn new(
        workspace: &'a Workspace,
        files: &'a ProjectFiles,
        documents: &'a Documents,
        folders: &'a Folders,
        client: ClientSupport,
    ) -> Self {
        Self { client, workspace, files, documents, folders, client_files: RefCell::default() }
    }

    pub(in crate::lsp) fn project(&self) -> &'a Project {
        &self.files.project
    }

    /// Whether a file is another checkout's, and so must not be edited.
    pub(in crate::lsp) fn is_included(&self, file: FileId) -> bool {
        self.workspace.is_context_in(self.files, file)
    }

    pub(in crate::lsp) fn client_file(&self, file: FileId) -> Option<ClientFile> {
        self.client_files.borrow_mut().entry(file).or_insert_with(|| self.locate(file)).clone()
    }

    pub(in crate::lsp) fn location(&self, file: FileId, range: &Range<usize>) -> Option<Location> {
        self.client_file(file).map(|it| Location::new(it.uri, it.text.range(range)))
    }

    /// The Harness files that are known, and that are not in this project.
    pub(in crate::lsp) fn outsiders(&self) -> Vec<Outsider<'a>> {
        let outsider = |(path, document): (&Arc<Path>, _)| {
            let why = match self.workspace.project_of(path) {
                Some(_) => "in another project",
                None => "excluded",
            };
            let description = format!("{} ({why})", self.shorten(path));
            Outsider { name: name_in_project(path).into(), description, document }
        };
        let known: FxHashSet<_> = self.files.paths.values().collect();
        self.workspace.documents().filter(|(path, _)| !known.contains(path)).map(outsider).collect()
    }

    pub(in crate::lsp) fn short_name(&self, file: FileId) -> String {
        self.shorten(&self.files.paths[&file])
    }

    /// From the name of its project's folder on.
    fn shorten(&self, path: &Path) -> String {
        let above = self.workspace.root_of(path).and_then(|root| root.parent());
        above.and_then(|it| path.strip_prefix(it).ok()).unwrap_or(path).display().to_string()
    }

    /// The name and the text of a file's configuration, of those that it extends, and of its baseline.
    pub(in crate::lsp) fn settings(&self, file: FileId) -> Vec<(String, String)> {
        let Some(config) = self.workspace.config_of(&self.files.paths[&file]) else {
            return Vec::new();
        };
        let read = |path: &Path| {
            let held = self.workspace.config_file(path).and_then(|it| it.text.clone());
            let text = held.or_else(|| Some(workspace::read(path).ok()?.text))?;
            let name =
                path.strip_prefix(config.path().parent()?).map(|it| it.display().to_string());
            Some((name.unwrap_or_else(|_| self.shorten(path)), text))
        };
        config.files_with_names().filter_map(read).collect()
    }

    fn locate(&self, file: FileId) -> Option<ClientFile> {
        let path = self.files.paths.get(&file)?;
        Some(match self.documents.get(path) {
            Some(open) => ClientFile::of(open),
            None => ClientFile {
                uri: self.folders.uri(path, self.workspace)?,
                version: None,
                text: Text::new(self.project().document(file).text(), self.client.encoding),
            },
        })
    }
}
