//! Tells Harness files from other YAML by their words, where a syntax error or a limit leaves no
//! tree to ask.

use memchr::memmem;

use super::{may_be_harness, recognise};
use crate::syntax::{Tree, lines};

/// For text with a syntax error.
pub(super) fn reads_like_harness(text: &str) -> bool {
    let opening = text.trim_start();
    let is_flow = opening.starts_with(['{', '[']) && !opening.starts_with("{{");
    let is_padding = |c: char| {
        !matches!(c, '\n' | '\r') && (c.is_whitespace() || "\u{feff}\u{200b}{\"".contains(c))
    };
    let has = |key: &str| {
        memmem::find_iter(text.as_bytes(), key).any(|at| {
            let begins_entry = || {
                let before = text[..at].trim_end_matches(is_padding).chars().next_back();
                before.is_none_or(|c| {
                    matches!(c, '\n' | '\r') || is_flow && matches!(c, '[' | ',' | ':')
                })
            };
            text[at + key.len()..].trim_start_matches('"').starts_with(':') && begins_entry()
        })
    };
    let signs = [
        "projectIdentifier",
        "versionLabel",
        "- stage",
        "- step",
        "- \"stage",
        "- \"step",
        "stage",
        "inputSet",
    ];
    may_be_harness(text) && has("identifier") && !has("apiVersion") && signs.into_iter().any(has)
}

/// For text past a limit, which may have lost its middle.
pub fn unread_is_harness(text: &str) -> bool {
    begins_like_harness(text) || text.split("\n---").any(reads_like_harness)
}

/// Whether the first lines, by themselves, are a Harness file.
fn begins_like_harness(text: &str) -> bool {
    let short_lines =
        lines(text, 0).take(200).map(|(_, line)| line.split('[').next().unwrap_or(line));
    let head: Vec<_> = short_lines.take_while(|line| line.len() < 1_000).collect();
    Tree::parse(head.join("\n")).documents().any(|root| recognise::entity(root).is_some())
}
