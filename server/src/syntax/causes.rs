//! Finds the line that a syntax error comes from, and says in plain words what is wrong with it.

use std::ops::Range;

use itertools::{Itertools, chain};

use super::builder::ParseError;
use super::leniency::{split_line, value_end};
use super::masks::is_odd_space;
use super::text::has_content;
use super::{content_end, indent_at, line_end, line_start, lines};

pub(super) const TABS: &str = "this line is indented with a tab; YAML allows only spaces";
pub(super) const CONFLICT: &str = "this is an unresolved merge conflict";
pub(super) const FENCE: &str =
    "this is a Markdown code fence; remove it, and the other one of the pair";

/// The lines that may hold the mistake, without their outer blanks, likeliest first.
pub(super) fn suspects(text: &str, stop: &ParseError) -> Vec<Range<usize>> {
    let is_content = |&start: &usize| has_content(&text[start..content_end(text, start)]);
    let previous = |&start: &usize| {
        let before =
            text[..start].strip_suffix("\r\n").map_or(start.checked_sub(1), |it| Some(it.len()));
        before.map(|end| line_start(text, end))
    };
    let at_and_before = std::iter::successors(Some(stop.line), previous).filter(is_content).take(2);
    let reached = line_start(text, stop.reached);
    let unread =
        lines(text, reached).map(|(start, _)| start).take_while(|&start| start < stop.line);
    let open_flow = stop.open_flow.map(|at| line_start(text, at));
    let heading = text.starts_with("//").then_some(0);
    let starts = chain!(heading, at_and_before, open_flow, unread.filter(is_content).take(2));
    let trimmed = starts.map(|start| {
        let line = text[start..content_end(text, start)].trim_end_matches([' ', '\t']);
        let content = line.trim_start_matches([' ', '\u{feff}']);
        start + line.len() - content.len()..start + line.len()
    });
    trimmed.unique().sorted_by_key(|line| own_fault(text, line).is_none()).collect()
}

/// What is wrong with a line when it is read alone.
fn own_fault(text: &str, line: &Range<usize>) -> Option<&'static str> {
    let content = &text[line.clone()];
    let (owner, value) = split_line(content);
    let has_key = content[owner..value].contains(':');
    match content.as_bytes().get(value) {
        _ if content.starts_with('\t') || content.starts_with("-\t") => Some(TABS),
        _ if content.starts_with(char::is_control) => {
            Some("this line holds an invisible control character")
        }
        _ if content.starts_with("//") => Some("a comment begins with `#` in YAML, not with `//`"),
        _ if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|it| content.starts_with(it)) => {
            Some(CONFLICT)
        }
        Some(b'"' | b'\'') if value_end(content, value).is_none() => {
            Some("this quoted value is not closed, or text follows its closing quote")
        }
        Some(b'[' | b'{') if value_end(content, value).is_none() => {
            Some("this bracket is not closed, or text follows it")
        }
        Some(b'"' | b'\'' | b'[' | b'{' | b'#') | None => None,
        Some(_) if has_key => {
            let plain = content[value..].split(" #").next().unwrap_or_default();
            (plain.contains(": ") || plain.ends_with(':'))
                .then_some("this value holds a colon, so it needs quotes")
        }
        Some(_) if content.split([':', '-']).skip(1).any(|rest| rest.starts_with(is_odd_space)) => {
            Some(
                "a non-breaking or other special space follows the colon or dash; YAML needs a plain one",
            )
        }
        Some(_) if value > 0 && deeper_lines(text, line).is_none() => None,
        Some(_) => {
            Some("this line is not a `key: value` pair; a colon, or the space after it, is missing")
        }
    }
}

pub(super) fn explain(text: &str, line: &Range<usize>, reason: &str) -> String {
    const MISPLACED: [&str; 4] =
        ["expected key", "expected '-'", "not allowed in this context", "expected <document"];
    match own_fault(text, line) {
        Some(fault) if fault == TABS || !reason.contains("anchor") => fault.to_owned(),
        _ if MISPLACED.iter().any(|it| reason.contains(it)) => {
            "this line does not fit the lines around it; check its indentation".to_owned()
        }
        _ => reason.to_owned(),
    }
}

/// The end of the lines below `line` that are indented deeper than it.
pub(super) fn deeper_lines(text: &str, line: &Range<usize>) -> Option<usize> {
    let indent = indent_at(text, line_start(text, line.start));
    let below = lines(text, line_end(text, line.end)).filter(|(_, line)| has_content(line));
    below
        .take_while(|(_, line)| indent_at(line, 0) > indent)
        .last()
        .map(|(at, line)| at + line.len())
}
