//! Finds text that is not YAML: a templating tool's placeholders, merge-conflict markers, and
//! what comes along when a pipeline is pasted from a web page or a chat.

use std::ops::Range;

use super::{content_end, lines};

const OPENERS: [&str; 4] = ["${", "%{", "{{", "{%"];

/// Whether text holds a part that Terraform's `templatefile`, Go or Jinja templates fill in.
pub fn has_placeholder(text: &str) -> bool {
    text.contains('{') && OPENERS.iter().any(|opener| text.contains(opener))
}

/// Whether text opens, divides or closes a templating tool's condition or loop.
pub fn has_directive(text: &str) -> bool {
    const KEYWORDS: [&str; 9] =
        ["if", "for", "range", "with", "else", "elif", "end", "endif", "endfor"];
    let mut openers = ["%{", "{{", "{%"].into_iter().flat_map(|opener| text.match_indices(opener));
    text.contains('{') && openers.any(|(at, _)| KEYWORDS.contains(&keyword(&text[at..])))
}

/// What a placeholder inside a value is overwritten with.
pub(super) const FILLER: char = '_';

/// Whether a value of a masked tree holds a placeholder, as written or overwritten.
pub fn may_be_masked(value: &str) -> bool {
    has_placeholder(value) || value.contains(&FILLER.to_string().repeat("${x}".len()))
}

#[derive(Default)]
pub(super) struct Placeholders {
    /// Lines to leave out: directives, `else` branches, and placeholders that stand for whole lines.
    pub lines: Vec<Range<usize>>,
    /// Placeholders inside a value whose punctuation would be read as YAML's.
    pub inline: Vec<Range<usize>>,
}

pub(super) fn placeholders(text: &str) -> Placeholders {
    let mut found = Placeholders::default();
    // For each open condition or loop, whether its `else` has begun.
    let mut branches: Vec<bool> = Vec::new();
    let mut else_depth = 0;
    let mut resume = 0;
    for (start, line) in lines(text, 0) {
        if start < resume {
            continue;
        }
        let mut left_out = else_depth > 0;
        let mut end = start + line.len();
        let mut at = start;
        let content = start + line.len() - line.trim_start().len();
        let has_flow = has_placeholder(line) && (line.contains('[') || line.contains(" {"));
        while let Some(span) = next_placeholder(text, at..end) {
            if span.end > end {
                end = content_end(text, span.end);
            }
            let stands_alone = span.start == content && !text[span.end..end].contains(':');
            left_out |= stands_alone;
            match keyword(&text[span.clone()]) {
                "if" | "for" | "range" | "with" => branches.push(false),
                "else" | "elif" => {
                    if let Some(in_else @ false) = branches.last_mut() {
                        (*in_else, else_depth) = (true, else_depth + 1);
                    }
                }
                "end" | "endif" | "endfor" => {
                    else_depth -= usize::from(branches.pop() == Some(true))
                }
                _ => {}
            }
            let is_directive = !text[span.clone()].starts_with('$');
            left_out |=
                span.start == content && is_directive && !text[span.clone()].starts_with("{{");
            if has_flow || is_directive || text[span.clone()].contains([':', '#', '"', '\'', '\n'])
            {
                found.inline.push(span.clone());
            }
            at = span.end;
        }
        if left_out {
            found.lines.push(content..end);
        }
        resume = end;
    }
    found
}

/// The first placeholder that starts in `within`. It may end on a later line.
pub fn next_placeholder(text: &str, within: Range<usize>) -> Option<Range<usize>> {
    const LONGEST: usize = 2_000;
    let bytes = text.as_bytes();
    let brace = memchr::memchr_iter(b'{', &bytes[within.clone()])
        .map(|at| within.start + at)
        .find(|&at| {
            (at > within.start && matches!(bytes[at - 1], b'$' | b'%'))
                || matches!(bytes.get(at + 1), Some(b'{' | b'%'))
        })?;
    let has_sigil = brace > within.start && matches!(bytes[brace - 1], b'$' | b'%');
    let mut depth = 0;
    let length = bytes[brace..].iter().take(LONGEST).position(|&byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    Some(brace - usize::from(has_sigil)..brace + length + 1)
}

fn keyword(placeholder: &str) -> &str {
    let inner = placeholder.trim_start_matches(['%', '{', '~', '-', ' ']);
    inner.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

pub(super) struct Conflict {
    pub marker: Range<usize>,
    /// The other side, with the markers around it.
    pub theirs: Range<usize>,
}

pub(super) fn conflicts(text: &str) -> Vec<Conflict> {
    let mut found = Vec::new();
    let (mut marker, mut divider) = (None, None);
    for (start, line) in lines(text, 0) {
        let end = start + line.len();
        if line.starts_with("<<<<<<<") {
            (marker, divider) = (Some(start..end), None);
        } else if line.starts_with("=======") || line.starts_with("|||||||") {
            divider.get_or_insert(start);
        } else if line.starts_with(">>>>>>>")
            && let Some(marker) = marker.take()
        {
            found.push(Conflict { marker, theirs: divider.unwrap_or(start)..end });
        }
    }
    found
}

pub(super) fn fences(text: &str) -> Vec<Range<usize>> {
    let fences = lines(text, 0).filter(|(_, line)| line.starts_with("```"));
    fences.map(|(start, line)| start..start + line.len()).collect()
}

/// Looks like a space, or like nothing, but is text to YAML.
pub(super) fn is_odd_space(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || character == '\u{200b}')
}

/// The first odd space of each line that has one in its indentation.
pub(super) fn odd_indentation(text: &str) -> Vec<(usize, char)> {
    let odd = memchr::memchr3_iter(0xc2, 0xe2, 0xe3, text.as_bytes()).filter_map(|at| {
        let space = text[at..].chars().next().filter(|&it| is_odd_space(it))?;
        let before = text[..at].trim_end_matches(' ');
        (before.is_empty() || before.ends_with(['\n', '\r'])).then_some((at, space))
    });
    odd.collect()
}
