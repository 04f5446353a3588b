//! Converts byte offsets to the lines and columns that reports give.

use std::ops::Range;
use std::sync::OnceLock;

use crate::model::secrets;
use crate::syntax::LineIndex;

/// Characters are counted ahead at this spacing, so a column costs the same on any line.
const STRIDE: usize = 256;

/// A file that a report may point into. It is indexed only if one does.
pub struct Text<'a> {
    pub path: String,
    /// Never to be printed.
    pub(super) unmasked: &'a str,
    masked: OnceLock<String>,
    index: OnceLock<Index>,
}

struct Index {
    lines: LineIndex,
    chars_before_stride: Vec<usize>,
}

/// Both count from 1, the column in characters.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl<'a> Text<'a> {
    pub fn new(path: String, content: &'a str) -> Self {
        Text { path, unmasked: content, masked: OnceLock::new(), index: OnceLock::new() }
    }

    /// With `*` for each byte of a secret.
    pub fn content(&self) -> &str {
        self.masked.get_or_init(|| secrets::masked(self.unmasked).into_owned())
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.unmasked.len());
        let (line, bytes) = self.index().lines.position(self.unmasked, offset);
        let column = self.chars_before(offset) - self.chars_before(offset - bytes);
        Position { line: line + 1, column: column + 1 }
    }

    /// The bytes of a line, counted from 1, without its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        self.index().lines.line_range(self.unmasked, line - 1)
    }

    fn chars_before(&self, offset: usize) -> usize {
        let stride = offset / STRIDE;
        let rest = &self.unmasked.as_bytes()[stride * STRIDE..offset];
        self.index().chars_before_stride[stride] + count_chars(rest)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let totals = self.unmasked.as_bytes().chunks(STRIDE).scan(0, |total, chunk| {
                *total += count_chars(chunk);
                Some(*total)
            });
            let chars_before_stride = std::iter::once(0).chain(totals).collect();
            Index { lines: LineIndex::new(self.unmasked), chars_before_stride }
        })
    }
}

/// Counts the bytes that begin a character, so `bytes` may be cut anywhere.
fn count_chars(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_across_strides() {
        let content = format!("é\r\n{}", "a😀é".repeat(300));
        let text = Text::new("a.yaml".into(), &content);
        for (index, (offset, _)) in content[4..].char_indices().enumerate() {
            let Position { line, column } = text.position(4 + offset);
            assert_eq!((line, column), (2, index + 1));
        }
        assert_eq!(text.position(content.len()).column, 901);
    }
}
