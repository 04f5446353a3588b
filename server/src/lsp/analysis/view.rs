//! A project as the client sees it: files have URIs and versions, and offsets are positions.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::{Location, Url};

use super::documents::Documents;
use super::folders::Folders;
use super::index::Members;
use crate::analysis::Project;
use crate::lsp::capabilities::Abilities;
use crate::lsp::positions::Text;
use crate::project::FileId;
use crate::rules::Settings;

#[derive(Clone)]
pub(in crate::lsp) struct Place {
    pub uri: Url,
    /// `None` for a file that is not open.
    pub version: Option<i32>,
    pub text: Text,
}

pub(in crate::lsp) struct Subject<'a> {
    pub view: View<'a>,
    pub project: &'a Project,
    pub file: FileId,
    pub text: Text,
    pub settings: &'a Settings,
}

pub(in crate::lsp) struct View<'a> {
    pub abilities: Abilities,
    members: &'a Members,
    documents: &'a Documents,
    folders: &'a Folders,
    places: RefCell<FxHashMap<FileId, Option<Place>>>,
}

impl<'a> View<'a> {
    pub(super) fn new(
        members: &'a Members,
        documents: &'a Documents,
        folders: &'a Folders,
        abilities: Abilities,
    ) -> Self {
        Self { abilities, members, documents, folders, places: RefCell::default() }
    }

    pub(in crate::lsp) fn project(&self) -> &'a Project {
        &self.members.project
    }

    pub(in crate::lsp) fn place(&self, file: FileId) -> Option<Place> {
        self.places.borrow_mut().entry(file).or_insert_with(|| self.locate(file)).clone()
    }

    pub(in crate::lsp) fn location(&self, file: FileId, range: &Range<usize>) -> Option<Location> {
        self.place(file).map(|place| Location::new(place.uri, place.text.range(range)))
    }

    fn locate(&self, file: FileId) -> Option<Place> {
        let path = self.members.paths.get(&file)?;
        Some(match self.documents.get(path) {
            Some(open) => Place {
                uri: open.uri.clone(),
                version: Some(open.version),
                text: open.text.clone(),
            },
            None => Place {
                uri: self.folders.uri(path)?,
                version: None,
                text: Text::new(self.project().document(file).text(), self.abilities.encoding),
            },
        })
    }
}
