//! Finds the exact range of each token, by moving through the source in step with the parser's
//! events, whose own marks are too loose for that.

use std::ops::Range;

use super::content_end;
use super::text::next_boundary;

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

pub(super) struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
    pub comments: Vec<Range<usize>>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        Self { text, at, comments: Vec::new() }
    }

    pub fn rewind(&mut self, to: usize) {
        self.comments.retain(|comment| comment.start < to);
        self.at = to;
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Skips blanks and comments, and gives the byte after them.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            self.at += self.rest().iter().take_while(|&&byte| is_blank(byte)).count();
            match self.rest().first() {
                Some(b'#') => self.comment(),
                next => return next.copied(),
            }
        }
    }

    fn comment(&mut self) {
        let end = content_end(self.text, self.at);
        self.comments.push(self.at..end);
        self.at = end;
    }

    pub fn eat(&mut self, wanted: u8) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    /// Takes a byte that is an indicator only where a blank follows.
    pub fn eat_indicator(&mut self, wanted: u8) -> bool {
        self.peek() == Some(wanted)
            && self.rest().get(1).is_none_or(|&next| is_blank(next))
            && self.eat(wanted)
    }

    fn skip_until(&mut self, stop: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| !stop(byte)).count();
    }

    /// Skips an anchor, an alias or a tag.
    pub fn skip_property(&mut self) {
        self.peek();
        if self.rest().starts_with(b"!<") {
            self.skip_until(|byte| byte == b'>');
        }
        let start = self.at;
        self.skip_until(|byte| is_blank(byte) || b",[]{}".contains(&byte));
        // A byte-order mark ends a name too.
        let name = &self.text.as_bytes()[start..self.at];
        self.at = start + memchr::memmem::find(name, "\u{feff}".as_bytes()).unwrap_or(name.len());
    }

    /// Skips `...`, directives and one `---`.
    pub fn skip_document_markers(&mut self) {
        while let Some(first) = self.peek() {
            let is_marker = (self.rest().starts_with(b"---") || self.rest().starts_with(b"..."))
                && self.rest().get(3).is_none_or(|&next| is_blank(next))
                && self.text[..self.at]
                    .chars()
                    .next_back()
                    .is_none_or(|c| "\n\r\u{feff}".contains(c));
            if first == b'%' {
                let line = &self.text[self.at..content_end(self.text, self.at)];
                self.at += line.find(" #").unwrap_or(line.len());
            } else if is_marker {
                self.at += 3;
                if first == b'-' {
                    return;
                }
            } else {
                return;
            }
        }
    }

    /// Steps over a plain scalar, and says whether the source equals its value.
    pub fn plain(&mut self, value: &str) -> bool {
        let verbatim = self.rest().starts_with(value.as_bytes());
        if verbatim {
            self.at += value.len();
        } else {
            // yaml-rust2 lets a comment that follows a tab interrupt the value.
            for word in value.split([' ', '\t', '\n']).filter(|word| !word.is_empty()) {
                self.peek();
                self.skip_visible_bytes_of(word);
            }
        }
        verbatim
    }

    pub fn quoted(&mut self) {
        self.at = quoted_end(self.text.as_bytes(), self.at).unwrap_or(self.text.len());
    }

    /// Steps over a block scalar and gives its end.
    pub fn block_scalar(&mut self, value: &str) -> usize {
        self.skip_until(|byte| is_blank(byte) || byte == b'#');
        let header_end = self.at;
        self.skip_until(|byte| byte != b' ' && byte != b'\t');
        if self.rest().first() == Some(&b'#') {
            self.comment();
        }
        if value.bytes().all(is_blank) {
            return header_end;
        }
        self.skip_visible_bytes_of(value);
        self.at = content_end(self.text, self.at);
        self.at
    }

    /// Folding changes blanks only, so the source holds as many other bytes as the value.
    fn skip_visible_bytes_of(&mut self, value: &str) {
        let mut left = value.bytes().filter(|&byte| !is_blank(byte)).count();
        for &byte in self.rest() {
            if left == 0 {
                break;
            }
            left -= usize::from(!is_blank(byte));
            self.at += 1;
        }
        self.at = next_boundary(self.text, self.at);
    }
}

/// The position after the quote that closes the one at `start`.
pub(super) fn quoted_end(bytes: &[u8], start: usize) -> Option<usize> {
    let quote = *bytes.get(start)?;
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(quote, b'\\', bytes.get(at..)?)?;
        match (quote, bytes[at], bytes.get(at + 1)) {
            (b'"', b'\\', _) | (b'\'', b'\'', Some(b'\'')) => at += 2,
            (_, b'\\', _) => at += 1,
            _ => return Some(at + 1),
        }
    }
}
