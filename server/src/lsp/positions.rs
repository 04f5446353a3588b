//! Converts between byte offsets and the client's lines and columns.

use std::ops::Range;

use ropey::Rope;
use tower_lsp::lsp_types::{self as lsp, Position};

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
}

/// A text as the client addresses it. Cloning is cheap.
///
/// A position past the end of its line or of the text means that end, and one inside a character
/// means the character's start.
#[derive(Clone)]
pub(super) struct Text {
    rope: Rope,
    encoding: Encoding,
}

impl Text {
    pub(super) fn new(text: &str, encoding: Encoding) -> Self {
        Self { rope: Rope::from_str(text), encoding }
    }

    pub(super) fn contents(&self) -> String {
        String::from(&self.rope)
    }

    /// Applies one change; with no range it replaces everything.
    pub(super) fn change(&mut self, range: Option<lsp::Range>, text: &str) {
        let Some(range) = range else {
            self.rope = Rope::from_str(text);
            return;
        };
        let (one, other) = (self.char_at(range.start), self.char_at(range.end));
        self.rope.remove(one.min(other)..one.max(other));
        self.rope.insert(one.min(other), text);
    }

    pub(super) fn offset(&self, position: Position) -> usize {
        self.rope.char_to_byte(self.char_at(position))
    }

    pub(super) fn offsets(&self, range: lsp::Range) -> Range<usize> {
        let (one, other) = (self.offset(range.start), self.offset(range.end));
        one.min(other)..one.max(other)
    }

    /// The whole lines that a range touches, without the last line's ending.
    pub(super) fn lines(&self, range: lsp::Range) -> Range<usize> {
        let (first, last) = (range.start.min(range.end).line, range.start.max(range.end).line);
        self.offset(Position::new(first, 0))..self.offset(Position::new(last, u32::MAX))
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let char = self.rope.byte_to_char(offset.min(self.rope.len_bytes()));
        let line = self.rope.char_to_line(char);
        let column = self.units_before(char) - self.units_before(self.rope.line_to_char(line));
        Position::new(line as u32, column as u32)
    }

    pub(super) fn range(&self, offsets: &Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    pub(super) fn is_blank(&self) -> bool {
        self.rope.chars().all(|c| c.is_whitespace() || c == '\u{feff}')
    }

    /// What starts a new line in the text's own way, indented as the line of `position` is.
    pub(super) fn line_break_with_indent(&self, position: Position) -> String {
        let at = self.char_at(position);
        let line = self.rope.char_to_line(at);
        let model = self.rope.line(line.saturating_sub(1)).to_string();
        let ending = ["\r\n", "\r"].into_iter().find(|it| model.ends_with(it)).unwrap_or("\n");
        let before = self.rope.slice(self.rope.line_to_char(line)..at).chars();
        ending.chars().chain(before.take_while(|c| matches!(c, ' ' | '\t'))).collect()
    }

    fn char_at(&self, position: Position) -> usize {
        let line = position.line as usize;
        if line >= self.rope.len_lines() {
            return self.rope.len_chars();
        }
        let start = self.rope.line_to_char(line);
        let mut end = self.rope.line_to_char(line + 1);
        while end > start && matches!(self.rope.char(end - 1), '\r' | '\n') {
            end -= 1;
        }
        let units = self.units_before(start).saturating_add(position.character as usize);
        let units = units.min(self.units_before(end));
        match self.encoding {
            Encoding::Utf8 => self.rope.byte_to_char(units),
            Encoding::Utf16 => self.rope.utf16_cu_to_char(units),
        }
    }

    fn units_before(&self, char: usize) -> usize {
        match self.encoding {
            Encoding::Utf8 => self.rope.char_to_byte(char),
            Encoding::Utf16 => self.rope.char_to_utf16_cu(char),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "é🚀x\r\na\u{2028}\u{85}\u{c}b\rc\n";

    #[test]
    fn counts_columns_in_the_negotiated_unit() {
        let x = SAMPLE.find('x').unwrap();
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3)] {
            let text = Text::new(SAMPLE, encoding);
            assert_eq!(text.position(x), Position::new(0, column));
            assert_eq!(text.offset(Position::new(0, column)), x);
        }
    }

    #[test]
    fn breaks_lines_only_where_the_protocol_does() {
        let text = Text::new(SAMPLE, Encoding::Utf16);
        assert_eq!(text.position(SAMPLE.find('b').unwrap()), Position::new(1, 4));
        assert_eq!(text.position(SAMPLE.find('c').unwrap()), Position::new(2, 0));
    }

    #[test]
    fn clamps_positions_that_do_not_exist() {
        for encoding in [Encoding::Utf8, Encoding::Utf16] {
            let text = Text::new(SAMPLE, encoding);
            assert_eq!(text.offset(Position::new(0, u32::MAX)), SAMPLE.find('\r').unwrap());
            assert_eq!(text.offset(Position::new(3, 1)), SAMPLE.len());
            assert_eq!(text.offset(Position::new(u32::MAX, 0)), SAMPLE.len());
            let inside_the_rocket = if encoding == Encoding::Utf8 { 4 } else { 2 };
            assert_eq!(text.offset(Position::new(0, inside_the_rocket)), "é".len());
        }
    }

    #[test]
    fn reads_a_backwards_range_forwards() {
        let mut text = Text::new("one\ntwo", Encoding::Utf16);
        text.change(Some(lsp::Range::new(Position::new(1, 1), Position::new(0, 1))), "-");
        assert_eq!(text.contents(), "o-wo");
    }
}
