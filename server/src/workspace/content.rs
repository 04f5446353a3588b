//! Turns a file's text into what the workspace keeps of it: a parsed Harness document, or nothing.

use std::path::Path;
use std::sync::Arc;

use super::encoding::{Encoding, Source};
use super::file::{self, MAX_FILE_SIZE, ReadError};
use super::walk::{has_extension, is_terraform};
use crate::model::terraform::{FileUse, Module, TerraformFile};
use crate::model::{self, Document};

#[derive(Clone)]
pub enum Content {
    Harness(Document, Encoding),
    /// Terraform with no Harness YAML, whose values the other files of its folder may read.
    Terraform(Arc<TerraformFile>, Encoding),
    /// A Harness file over the size limit.
    TooLarge,
    /// A file of any kind that is known to exist, and was not read.
    Unread,
    /// Gone, unreadable, or some other YAML.
    Absent,
}

impl Content {
    pub fn read(path: &Path) -> Self {
        match file::read(path) {
            Ok(source) => Self::parse(path, source, None),
            Err(ReadError::TooLarge { is_harness: true }) => Self::TooLarge,
            Err(_) => Self::Absent,
        }
    }

    /// Parses only what differs from `before`, where that is sound.
    pub(super) fn unsaved(path: &Path, text: String, before: Option<&Document>) -> Self {
        if text.len() as u64 <= MAX_FILE_SIZE {
            Self::parse(path, Source { text, encoding: Encoding::default() }, before)
        } else if file::is_harness_unread(&text) {
            Self::TooLarge
        } else {
            Self::Absent
        }
    }

    pub(super) fn parse(path: &Path, source: Source, before: Option<&Document>) -> Self {
        let Source { text, encoding } = source;
        let is_unnamed = path.extension().is_none();
        if is_terraform(path) || is_unnamed && TerraformFile::declares_harness_resource(&text) {
            return Self::parse_terraform(path, text, encoding, before);
        }
        let document = match before.filter(|it| it.terraform_file().is_none()) {
            Some(before) if before.usage().is_some() => before.edited(text),
            _ if !model::may_be_harness(&text) => return Self::Absent,
            _ if has_extension(path, &["tftpl"]) => Document::used(text, FileUse::template()),
            // Other tools call their templates so too.
            _ if has_extension(path, &["tpl"]) && !text.contains("{{") => {
                let template = Document::used(text.clone(), FileUse::template());
                if template.tree().is_host_broken() { Document::new(text) } else { template }
            }
            Some(before) if !before.tree().is_hosted() => before.edited(text),
            _ => Document::new(text),
        };
        if document.is_harness() { Self::Harness(document, encoding) } else { Self::Absent }
    }

    /// Reads it alone, or with the module that `before` had. A refresh brings in the present one.
    fn parse_terraform(
        path: &Path,
        text: String,
        encoding: Encoding,
        before: Option<&Document>,
    ) -> Self {
        if !TerraformFile::may_matter(&text) {
            return Self::Absent;
        }
        let document = match before.filter(|it| it.terraform_file().is_some()) {
            Some(before) => before.edited(text),
            None if TerraformFile::declares_harness_resource(&text) => {
                let file = TerraformFile::new(text);
                let module = Module::new(path.parent().unwrap_or(path), vec![file.clone()]);
                Document::terraform(&file, &module, module.contents_of(&file))
            }
            None => return Self::Terraform(TerraformFile::new(text), encoding),
        };
        Self::of_terraform(document, encoding)
    }

    pub(super) fn of_terraform(document: Document, encoding: Encoding) -> Self {
        match document.terraform_file() {
            Some(file) if !document.is_harness() => Self::Terraform(file.clone(), encoding),
            _ => Self::Harness(document, encoding),
        }
    }

    pub(super) fn encoding(&self) -> Encoding {
        match self {
            Self::Harness(_, encoding) | Self::Terraform(_, encoding) => *encoding,
            _ => Encoding::default(),
        }
    }

    pub(super) fn terraform(&self) -> Option<&Arc<TerraformFile>> {
        match self {
            Self::Terraform(file, _) => Some(file),
            _ => self.document()?.terraform_file(),
        }
    }

    pub fn document(&self) -> Option<&Document> {
        match self {
            Self::Harness(document, _) => Some(document),
            _ => None,
        }
    }
}
