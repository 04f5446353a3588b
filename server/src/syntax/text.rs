//! Lines, edits and errors of plain text. A line ends at LF, CRLF or a lone CR, as in YAML and LSP.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub range: Range<usize>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

impl TextEdit {
    /// The same edit for the part of the text that begins at `start`.
    pub fn counted_from(&self, start: usize) -> Self {
        Self { range: self.range.start - start..self.range.end - start, text: self.text.clone() }
    }
}

/// Applies edits that are sorted and do not overlap.
pub fn apply(text: &str, edits: &[TextEdit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(&text[copied..edit.range.start]);
        result.push_str(&edit.text);
        copied = edit.range.end;
    }
    result + &text[copied..]
}

/// The first start of a character at or after `offset`, or else the end of the text.
pub(super) fn next_boundary(text: &str, offset: usize) -> usize {
    (offset..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())
}

pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(0, |at| at + 1)
}

/// Where the line ends, before its line break.
pub fn content_end(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

/// Where the line ends, after its line break.
pub fn line_end(text: &str, offset: usize) -> usize {
    let end = content_end(text, offset);
    let width = if text[end..].starts_with("\r\n") { 2 } else { 1 };
    (end + width).min(text.len())
}

/// The number of spaces at `offset`.
pub fn indent_at(text: &str, offset: usize) -> usize {
    // Half of a pipeline is indentation, so this takes eight bytes a step.
    let (words, rest) = text.as_bytes()[offset..].as_chunks();
    for (index, &word) in words.iter().enumerate() {
        let other = u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8]);
        if other != 0 {
            return index * 8 + other.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| byte == b' ').count()
}

/// The lines from `offset` on, each with its start and without its line break.
pub fn lines(text: &str, mut offset: usize) -> impl Iterator<Item = (usize, &str)> {
    std::iter::from_fn(move || {
        let start = offset;
        (start < text.len()).then(|| {
            let end = content_end(text, start);
            offset = line_end(text, end);
            (start, &text[start..end])
        })
    })
}

/// Whether a line holds more than blanks and a comment.
pub(super) fn has_content(line: &str) -> bool {
    !matches!(line.trim_start_matches([' ', '\t']).bytes().next(), None | Some(b'#'))
}

pub struct LineIndex {
    starts: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        Self { starts: std::iter::once(0).chain(breaks.map(|at| at + 1)).collect() }
    }

    /// The line, from 0, and the column in bytes.
    pub fn position(&self, text: &str, offset: usize) -> (usize, usize) {
        let offset = offset.min(text.len());
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        (line, offset - self.starts[line])
    }

    /// A line without its line break; empty, at the end of the text, past the last line.
    pub fn line_range(&self, text: &str, line: usize) -> Range<usize> {
        let start = self.starts.get(line).copied().unwrap_or(text.len());
        let next = self.starts.get(line + 1).copied().unwrap_or(text.len());
        start..start + text[start..next].trim_end_matches(['\n', '\r']).len()
    }
}

/// A character that a terminal would obey, that reorders what is shown, or that XML forbids.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}
