//! Finds the ends of the scalars that need no decoding. `None` means that the parser must look.

use crate::syntax::cursor::is_blank;
use crate::syntax::{Style, content_end, indent_at, line_end};

/// YAML allows an implicit key 1,024 characters.
const MAX_KEY_BYTES: usize = 1_000;

/// Where the plain key at `start` has its colon.
pub(super) fn key_end(text: &str, start: usize) -> Option<usize> {
    let end = plain_end(text.as_bytes(), start)?;
    (text.as_bytes().get(end) == Some(&b':') && end - start < MAX_KEY_BYTES).then_some(end)
}

/// A value that reads as it is written, and where it ends on its first line.
pub(super) fn inline(text: &str, start: usize) -> Option<(Style, usize)> {
    let bytes = text.as_bytes();
    let quoted = |quote: u8, style| {
        let is_special = |&byte: &u8| byte == quote || byte == b'\\' || byte < b' ';
        let end = start + 1 + bytes[start + 1..].iter().position(is_special)?;
        (bytes[end] == quote).then_some((style, end + 1))
    };
    match bytes[start..] {
        [b'{', b'}', ..] => Some((Style::FlowMapping, start + 2)),
        [b'[', b']', ..] => Some((Style::FlowSequence, start + 2)),
        [b'"', ..] => quoted(b'"', Style::DoubleQuoted),
        [b'\'', ..] => quoted(b'\'', Style::SingleQuoted),
        _ => Some((Style::Plain, plain_end(bytes, start)?)),
    }
}

/// Plain text stops at `: `, ` #`, a line's end or a control character, without its last spaces.
fn plain_end(bytes: &[u8], start: usize) -> Option<usize> {
    match *bytes.get(start)? {
        first if first.is_ascii_alphanumeric() => {}
        b'<' | b'$' | b'/' | b'_' | b'(' | b'+' | b'~' => {}
        _ => return None,
    }
    let mut at = start;
    loop {
        at +=
            bytes[at..].iter().take_while(|&&byte| byte >= b' ' && !b":#".contains(&byte)).count();
        match bytes.get(at) {
            Some(b':') if bytes.get(at + 1).is_some_and(|&next| !is_blank(next)) => at += 1,
            Some(b'#') if bytes[at - 1] != b' ' => at += 1,
            _ => return Some(start + bytes[start..at].trim_ascii_end().len()),
        }
    }
}

/// The value of the `|` or `|-` at `start`, its end, and the start of the line after it.
pub(super) fn literal(text: &str, start: usize, column: usize) -> Option<(String, usize, usize)> {
    let header = &text[start..content_end(text, start)];
    let mut at = line_end(text, start + header.len());
    let indent = indent_at(text, at);
    let begins_with_text = text.as_bytes().get(at + indent).is_some_and(|&byte| byte > b' ');
    if !matches!(header, "|" | "|-") || indent <= column || !begins_with_text {
        return None;
    }
    let (mut value, mut length, mut end) = (String::new(), 0, at);
    while at < text.len() {
        let line = &text[at..content_end(text, at)];
        let margin = indent_at(line, 0).min(indent);
        if margin < indent && margin < line.len() {
            break;
        }
        if at + line.len() == text.len() {
            return None;
        }
        value.push_str(&line[margin..]);
        if margin < line.len() {
            length = value.len();
        }
        value.push('\n');
        if !line.bytes().rev().all(is_blank) {
            end = at + line.len();
        }
        at = line_end(text, at + line.len());
    }
    value.truncate(length + usize::from(header == "|"));
    Some((value, end, at))
}
