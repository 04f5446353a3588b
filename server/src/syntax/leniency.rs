//! Accepts what libyaml-family parsers, Harness's among them, accept and yaml-rust2 does not.

use super::cursor::{is_blank, quoted_end};
use super::text::has_content;
use super::{TextEdit, content_end, indent_at, line_end, lines};

/// Indentation to add to quoted and flow values that continue no deeper than their key, and a
/// blank between such a value and its comment.
pub(super) fn padding(text: &str) -> Vec<TextEdit> {
    let mut padding = Vec::new();
    let mut start = 0;
    // Lines deeper than this continue a plain or block scalar.
    let mut scalar_indent = None;
    // A value that never closes is searched for once, not once for each line that opens one.
    let mut unclosed = 0;
    while start < text.len() && unclosed < 8 {
        let line = &text[start..content_end(text, start)];
        let mut resume = start;
        if has_content(line) && scalar_indent.is_none_or(|limit| indent_at(line, 0) <= limit) {
            let (owner, value) = split_line(line);
            scalar_indent = None;
            match line.as_bytes().get(value) {
                Some(b'"' | b'\'' | b'[' | b'{') => match value_end(text, start + value) {
                    Some(end) => {
                        let rest = lines(&text[..end], start).skip(1);
                        let shallow = rest.filter(|(_, line)| {
                            indent_at(line, 0) <= owner + 1 && !line.trim().is_empty()
                        });
                        let pad = |(at, _)| TextEdit { range: at..at, text: " ".repeat(owner + 2) };
                        padding.extend(shallow.map(pad));
                        let has_tight_comment = text[end..].starts_with('#');
                        padding.extend(
                            has_tight_comment
                                .then(|| TextEdit { range: end..end, text: " ".into() }),
                        );
                        resume = end;
                    }
                    None => unclosed += 1,
                },
                Some(b'#' | b'&' | b'!') | None => {}
                Some(_) => scalar_indent = Some(owner),
            }
        }
        start = line_end(text, resume);
    }
    padding
}

/// The column of the key or dash that owns a line's value, and where that value starts.
pub(super) fn split_line(line: &str) -> (usize, usize) {
    let after_blanks = |at: usize| line.len() - line[at..].trim_start_matches([' ', '\t']).len();
    let mut at = after_blanks(0);
    let mut owner = at;
    while line[at..].starts_with("- ") || &line[at..] == "-" {
        (owner, at) = (at, after_blanks(at + 1));
    }
    let bytes = line.as_bytes();
    let key_from = match bytes.get(at) {
        Some(b'"' | b'\'') => quoted_end(bytes, at).unwrap_or(line.len()),
        Some(b'[' | b'{') => line.len(),
        _ => at,
    };
    let visible = line[key_from..].find(" #").map_or(line.len(), |comment| key_from + comment);
    let colon = (key_from..visible)
        .find(|&at| bytes[at] == b':' && bytes.get(at + 1).is_none_or(|&next| is_blank(next)));
    colon.map_or((owner, at), |colon| (at, after_blanks(colon + 1)))
}

/// The end of the quoted or flow value at `start`, if it closes and ends its line.
pub(super) fn value_end(text: &str, start: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let (mut at, mut depth, mut previous) = (start, 0usize, b',');
    loop {
        let byte = *bytes.get(at)?;
        at = match byte {
            b'"' | b'\'' if b"[{,:".contains(&previous) => quoted_end(bytes, at)?,
            b'#' if is_blank(bytes[at - 1]) => content_end(text, at),
            _ => at + 1,
        };
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return (!has_content(&text[at..content_end(text, at)])).then_some(at);
        }
        if !is_blank(byte) && byte != b'#' {
            previous = byte;
        }
    }
}

/// The tabs that separate a colon or a dash from its value.
pub(super) fn separating_tabs(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    // After a lone dash or colon, a tab would indent the block collection that follows.
    let indents = |at: usize| {
        let rest = || text[at..content_end(text, at)].trim_start_matches([' ', '\t']);
        text[..at - 1].bytes().next_back().is_none_or(is_blank)
            && text[..at - 1].trim_end_matches([' ', '-']).bytes().next_back().is_none_or(is_blank)
            && split_line(rest()).1 > 0
    };
    let separates = |&at: &usize| at > 0 && matches!(bytes[at - 1], b':' | b'-') && !indents(at);
    memchr::memchr_iter(b'\t', bytes).filter(separates).collect()
}

/// JSON writers write 🚀 as `\ud83d\ude80`. Each edit turns such a pair into YAML's one escape.
pub(super) fn surrogate_pairs(text: &str) -> Vec<TextEdit> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let pair = |(at, _): (usize, &str)| {
        let is_escaped =
            text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        let character = char::decode_utf16([unit(at)?, unit(at + 6)?]).next()?.ok()?;
        let text = format!("\\U{:08X}", u32::from(character));
        (character.len_utf16() == 2 && !is_escaped).then_some(TextEdit { range: at..at + 12, text })
    };
    text.match_indices("\\u").filter_map(pair).collect()
}
