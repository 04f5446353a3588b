//! What a glance at a file's text rules out.

use memchr::{memchr_iter, memmem};

use crate::syntax::lines;

pub struct Sketch {
    /// It is certainly no template, input set or trigger.
    pub is_one_pipeline: bool,
    /// It may have a second `pipeline` key.
    pub may_chain: bool,
    /// It may spell letters as `\x41` or `\u0041`, so its words prove nothing.
    pub has_coded_letters: bool,
}

impl Sketch {
    pub fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let is_coded = |at: usize| match &bytes[at + 1..] {
            [b'x' | b'u' | b'U', a, b, ..] => a.is_ascii_hexdigit() && b.is_ascii_hexdigit(),
            _ => false,
        };
        let mut keys = memmem::find_iter(bytes, "pipeline")
            .filter(|at| bytes.get(at + "pipeline".len()) != Some(&b'.'));
        Self {
            is_one_pipeline: is_one_pipeline(text),
            may_chain: keys.nth(1).is_some(),
            has_coded_letters: memchr_iter(b'\\', bytes).any(is_coded),
        }
    }
}

fn is_one_pipeline(text: &str) -> bool {
    let is_content = |line: &str| !matches!(line.trim_start().bytes().next(), None | Some(b'#'));
    let mut content = lines(text, 0).filter(|(_, line)| is_content(line) && *line != "---");
    let Some(((_, root), (start, first_key))) = content.next().zip(content.next()) else {
        return false;
    };
    let starts_document = |marker| {
        let rest = &text.as_bytes()[start..];
        memmem::find_iter(rest, marker).any(|at| at == 0 || matches!(rest[at - 1], b'\n' | b'\r'))
    };
    root.trim_end() == "pipeline:"
        && first_key.starts_with(' ')
        && !starts_document("---")
        && !starts_document("...")
        && !starts_document("\u{feff}")
}
