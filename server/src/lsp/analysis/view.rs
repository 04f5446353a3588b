//! A project as the client sees it: files have URIs and versions, and offsets are positions.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tower_lsp::lsp_types::{Diagnostic, Location, Url};

use super::Session;
use super::documents::OpenDocument;
use crate::analysis::Project;
use crate::ide::Outsider;
use crate::lsp::positions::Text;
use crate::project::FileId;
use crate::rules::Settings;
use crate::workspace::{self, ConfigError, ProjectFiles, name_in_project};

#[derive(Clone)]
pub struct ClientFile {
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
pub struct OpenConfig {
    pub file: ClientFile,
    pub error: Option<ConfigError>,
    pub diagnostics: Vec<Diagnostic>,
}

/// An open document that is not a Harness file, with the project that it would join.
pub struct OtherFile<'a> {
    pub path: &'a Path,
    pub text: Text,
    pub project: Option<&'a Project>,
}

pub struct RequestedFile<'a> {
    pub view: View<'a>,
    pub project: &'a Project,
    pub file: FileId,
    pub text: Text,
    pub settings: &'a Settings,
}

pub struct View<'a> {
    pub session: &'a Session,
    files: &'a ProjectFiles,
    client_files: RefCell<FxHashMap<FileId, Option<ClientFile>>>,
}

impl<'a> View<'a> {
    pub(super) fn new(session: &'a Session, files: &'a ProjectFiles) -> Self {
        Self { session, files, client_files: RefCell::default() }
    }

    pub fn project(&self) -> &'a Project {
        &self.files.project
    }

    /// Whether a file is another checkout's, and so must not be edited.
    pub fn is_included(&self, file: FileId) -> bool {
        self.session.workspace.is_context_in(self.files, file)
    }

    pub fn client_file(&self, file: FileId) -> Option<ClientFile> {
        self.client_files.borrow_mut().entry(file).or_insert_with(|| self.locate(file)).clone()
    }

    pub fn location(&self, file: FileId, range: &Range<usize>) -> Option<Location> {
        self.client_file(file).map(|it| Location::new(it.uri, it.text.range(range)))
    }

    /// The Harness files that are known, and that are not in this project.
    pub fn outsiders(&self) -> Vec<Outsider<'a>> {
        let outsider = |(path, document): (&Arc<Path>, _)| {
            let why = match self.session.workspace.project_of(path) {
                Some(_) => "in another project",
                None => "excluded",
            };
            let description = format!("{} ({why})", self.shorten(path));
            Outsider { name: name_in_project(path).into(), description, document }
        };
        let known: FxHashSet<_> = self.files.paths.values().collect();
        let all = self.session.workspace.documents();
        all.filter(|(path, _)| !known.contains(path)).map(outsider).collect()
    }

    pub fn short_name(&self, file: FileId) -> String {
        self.shorten(&self.files.paths[&file])
    }

    /// From the name of its project's folder on.
    fn shorten(&self, path: &Path) -> String {
        let above = self.session.workspace.root_of(path).and_then(|root| root.parent());
        above.and_then(|it| path.strip_prefix(it).ok()).unwrap_or(path).display().to_string()
    }

    /// The name and the text of a file's configuration, of those that it extends, and of its baseline.
    pub fn settings(&self, file: FileId) -> Vec<(String, String)> {
        let workspace = &self.session.workspace;
        let Some(config) = workspace.config_of(&self.files.paths[&file]) else { return Vec::new() };
        let read = |path: &Path| {
            let held = workspace.config_file(path).and_then(|it| it.text.clone());
            let text = held.or_else(|| Some(workspace::read(path).ok()?.text))?;
            let name =
                path.strip_prefix(config.path().parent()?).map(|it| it.display().to_string());
            Some((name.unwrap_or_else(|_| self.shorten(path)), text))
        };
        config.files_with_names().filter_map(read).collect()
    }

    fn locate(&self, file: FileId) -> Option<ClientFile> {
        let path = self.files.paths.get(&file)?;
        let Session { documents, folders, workspace, client, .. } = self.session;
        documents.get(path).map(ClientFile::of).or_else(|| {
            let text = Text::new(self.project().document(file).text(), client.encoding);
            Some(ClientFile { uri: folders.uri(path, workspace)?, version: None, text })
        })
    }
}
