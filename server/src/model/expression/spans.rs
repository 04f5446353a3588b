//! Finds expressions as Harness does: by counting `<+` and `>`, blind to quotes and brackets.

use std::ops::Range;

/// Each closed expression that is not inside another, delimiters included.
pub fn outermost(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut from = 0;
    std::iter::from_fn(move || {
        let (mut start, mut depth) = (0, 0);
        for at in memchr::memchr2_iter(b'<', b'>', &bytes[from..]).map(|at| at + from) {
            if bytes[at..].starts_with(b"<+") {
                start = if depth == 0 { at } else { start };
                depth += 1;
            } else if bytes[at] == b'>' && depth > 0 && bytes[at - 1] != b'\\' {
                depth -= 1;
                if depth == 0 {
                    from = at + 1;
                    return Some(start..at + 1);
                }
            }
        }
        None
    })
}

/// The same with v1's `${{ }}` among them, in order.
pub fn all_outermost(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = outermost(text).collect();
    let mut from = 0;
    while let Some(start) = text[from..].find("${{").map(|at| from + at)
        && let Some(length) = text[start..].find("}}")
    {
        from = start + length + "}}".len();
        spans.push(start..from);
    }
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|inner, outer| inner.start < outer.end);
    spans
}
