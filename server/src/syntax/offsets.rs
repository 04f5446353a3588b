//! Maps the bytes of a scalar's value back to the source, through escapes and folded lines.

use std::ops::Range;

use super::cursor::is_blank;
use super::text::next_boundary;
use super::{Node, PositionMap, Style, content_end};

/// From the value to the text of the scalar's own tree.
pub(super) fn value_map(scalar: Node<'_>) -> PositionMap {
    if let Some(map) = scalar.hosted_value_map() {
        return map;
    }
    let data = scalar.data();
    let text = scalar.tree.parsed_text();
    let value = scalar.text().unwrap_or_default().as_bytes();
    let (start, end) = (data.start as usize, data.end as usize);
    let (mut at, end) = match data.style {
        Style::SingleQuoted | Style::DoubleQuoted => (start + 1, end - 1),
        Style::BlockScalar => (content_end(text, start).min(end), end),
        _ => (start, end),
    };
    let mut map = PositionMap::default();
    if !data.decoded {
        map.copy(at..end);
        return map;
    }
    let source = &text.as_bytes()[..end];
    while let rest @ [byte, ..] = &value[map.inner_length()..] {
        at = skip_folding(source, at, data.style, is_blank(*byte));
        let (read, written) = unit(source, at, data.style, rest);
        let next = (at + read).min(end);
        match (next - at, written) {
            (1, 1) => map.copy(at..next),
            _ => map.replace(at..next, written.min(rest.len())),
        }
        at = next;
    }
    map.copy(at..at);
    map
}

/// Skips source text that adds nothing to the value: indentation and escaped line breaks.
fn skip_folding(source: &[u8], mut at: usize, style: Style, keep_blanks: bool) -> usize {
    loop {
        match source[at..] {
            [b'\\', b'\n' | b'\r', ..] if style == Style::DoubleQuoted => {
                at += 1 + source[at + 1..].iter().take_while(|&&byte| is_blank(byte)).count();
            }
            [b'#', ..]
                if style == Style::Plain
                    && !keep_blanks
                    && source[..at].last().copied().is_some_and(is_blank) =>
            {
                at += source[at..].iter().take_while(|byte| !b"\n\r".contains(byte)).count();
            }
            [byte, ..] if is_blank(byte) && !keep_blanks => at += 1,
            _ => return at,
        }
    }
}

/// How many source bytes give how many bytes at the start of `value`.
fn unit(source: &[u8], at: usize, style: Style, value: &[u8]) -> (usize, usize) {
    match (style, &source[at..]) {
        (Style::DoubleQuoted, [b'\\', escape, ..]) => {
            let digits = match escape {
                b'x' => 2,
                // A surrogate pair.
                b'u' if value[0] >= 0xf0 => 10,
                b'u' => 4,
                b'U' => 8,
                _ => 0,
            };
            (2 + digits, (value[0].leading_ones() as usize).max(1))
        }
        (_, [byte, ..]) if is_blank(value[0]) => (usize::from(is_blank(*byte)), 1),
        (Style::SingleQuoted, [b'\'', b'\'', ..]) => (2, 1),
        _ => (1, 1),
    }
}

/// In text that does not parse, a value may be out of step with its source.
pub(super) fn whole_characters(range: Range<usize>, text: &str) -> Range<usize> {
    next_boundary(text, range.start)..next_boundary(text, range.end)
}
