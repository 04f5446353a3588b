//! Writes scalars: chooses their quotes, and replaces all or part of a value.

use std::ops::Range;

use super::layout::is_json;
use crate::syntax::{Node, Style, TextEdit};

/// Whether YAML 1.1, which Harness reads, takes this plain text for a string.
pub fn reads_as_string(text: &str) -> bool {
    const WORDS: [&str; 9] = ["", "~", "null", "true", "false", "yes", "no", "on", "off"];
    !is_number_or_date(text) && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_number_or_date(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']).replace(['_', ':'], "").to_ascii_lowercase();
    let mut unprefixed = ["0x", "0o", "0b"].iter().filter_map(|prefix| digits.strip_prefix(prefix));
    let is_prefixed = unprefixed.any(|it| u128::from_str_radix(it, 16).is_ok());
    let date = text.split(['T', 't', ' ']).next().unwrap_or_default();
    let is_date = date.find('-') == Some(4)
        && date.split('-').map(|part| part.parse::<u16>().is_ok()).eq([true; 3]);
    let is_decimal = digits.contains(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok();
    is_decimal || is_prefixed || is_date || matches!(&*digits, ".inf" | ".nan")
}

fn can_be_plain(text: &str, in_flow: bool) -> bool {
    let first = |c: char| !c.is_whitespace() && !"-?:,[]{}#&*!|>'\"%@`".contains(c);
    text.starts_with(first)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(|c: char| c.is_control() || (in_flow && ",[]{}".contains(c)))
}

pub(super) fn double_quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Writes a text, quoted if need be, so that it is read as that string.
pub fn string(text: &str, in_flow: bool) -> String {
    let plain = can_be_plain(text, in_flow) && reads_as_string(text);
    if plain { text.to_owned() } else { double_quoted(text) }
}

pub(super) fn set(scalar: Node<'_>, value: &str) -> TextEdit {
    let in_flow = scalar.parent().is_some_and(Node::is_flow);
    let was_literal = scalar.text().is_some_and(|old| !reads_as_string(old));
    let is_boolean = matches!(value, "true" | "false");
    let text = match scalar.style() {
        Style::DoubleQuoted => double_quoted(value),
        Style::SingleQuoted if !value.contains(char::is_control) => {
            format!("'{}'", value.replace('\'', "''"))
        }
        _ if in_flow && reads_as_string(value) && is_json(scalar.tree()) => double_quoted(value),
        _ if (was_literal || is_boolean) && can_be_plain(value, in_flow) => value.to_owned(),
        _ => string(value, in_flow),
    };
    let (tree, range) = (scalar.tree(), scalar.range());
    let text = match tree.comments_in(range.clone()) {
        [after_header] => format!("{text} {}", &tree.text()[after_header.clone()]),
        _ if range.is_empty() => format!(" {text}"),
        _ => text,
    };
    TextEdit { text, range }
}

pub(super) fn patch(scalar: Node<'_>, patches: Vec<(Range<usize>, &str)>) -> Vec<TextEdit> {
    let escaped = |text: &str| match scalar.style() {
        Style::SingleQuoted => text.replace('\'', "''"),
        Style::DoubleQuoted => {
            let quoted = double_quoted(text);
            quoted[1..quoted.len() - 1].to_owned()
        }
        _ => text.to_owned(),
    };
    let (parts, texts): (Vec<_>, Vec<_>) = patches.into_iter().unzip();
    let placed = scalar.source_ranges(&parts).into_iter().zip(texts);
    placed.map(|(range, text)| TextEdit { range, text: escaped(text) }).collect()
}
