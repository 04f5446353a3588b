//! Turns a file's text into what the workspace keeps of it: a parsed Harness document, or nothing.

use std::path::Path;

use super::encoding::{Encoding, Source};
use super::file::{self, MAX_FILE_SIZE, ReadError};
use crate::model::{self, Document};

pub enum Content {
    Harness(Document, Encoding),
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
            Ok(source) => Self::parse(source, None),
            Err(ReadError::TooLarge { is_harness: true }) => Self::TooLarge,
            Err(_) => Self::Absent,
        }
    }

    /// Parses only what differs from `before`, where that is sound.
    pub(super) fn unsaved(text: String, before: Option<&Document>) -> Self {
        if text.len() as u64 <= MAX_FILE_SIZE {
            Self::parse(Source { text, encoding: Encoding::default() }, before)
        } else if model::may_be_harness(&text) && model::unread_is_harness(&text) {
            Self::TooLarge
        } else {
            Self::Absent
        }
    }

    pub(super) fn parse(Source { text, encoding }: Source, before: Option<&Document>) -> Self {
        if !model::may_be_harness(&text) {
            return Self::Absent;
        }
        let document = match before {
            Some(before) => before.edited(text),
            None => Document::new(text),
        };
        if document.is_harness() { Self::Harness(document, encoding) } else { Self::Absent }
    }

    pub(super) fn encoding(&self) -> Encoding {
        match self {
            Self::Harness(_, encoding) => *encoding,
            _ => Encoding::default(),
        }
    }

    pub fn document(&self) -> Option<&Document> {
        match self {
            Self::Harness(document, _) => Some(document),
            _ => None,
        }
    }
}
