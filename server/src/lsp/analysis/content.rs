//! What a file holds, as far as the analysis cares.

use std::path::Path;

use crate::model::{self, Document};
use crate::workspace::{self, MAX_FILE_SIZE, ReadError};

pub(in crate::lsp) enum Content {
    Harness(Document),
    /// A Harness file over the size limit.
    TooLarge,
    /// Gone, unreadable, or some other YAML.
    Absent,
}

impl Content {
    pub(in crate::lsp) fn read(path: &Path) -> Self {
        match workspace::read(path) {
            Ok(source) => Self::parse(source.text, None),
            Err(ReadError::TooLarge { is_harness: true }) => Self::TooLarge,
            Err(_) => Self::Absent,
        }
    }

    /// Parses only what differs from `before`, where that is sound.
    pub(super) fn parse(text: String, before: Option<&Document>) -> Self {
        if !model::may_be_harness(&text) {
            return Self::Absent;
        }
        if text.len() as u64 > MAX_FILE_SIZE {
            return if model::unread_is_harness(&text) { Self::TooLarge } else { Self::Absent };
        }
        let document = match before {
            Some(before) => before.edited(text),
            None => Document::new(text),
        };
        if document.is_harness() { Self::Harness(document) } else { Self::Absent }
    }
}
