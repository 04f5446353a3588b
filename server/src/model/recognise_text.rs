//! Tells Harness files from other YAML by their words, where a syntax error or a limit leaves no
//! tree to ask.

use memchr::memmem;

use super::may_be_harness;
use crate::syntax::lines;

/// A key, and others of which one makes it Harness's. Each file that `recognise` knows has such a pair.
const KEY_PAIRS: [(&str, &[&str]); 7] = [
    ("pipeline", &["stages", "steps", "jobs", "templateRef", "projectIdentifier", "orgIdentifier"]),
    ("template", &["versionLabel", "step", "stage"]),
    ("inputSet", &["identifier", "pipeline"]),
    ("overlayInputSet", &["identifier", "inputSetReferences"]),
    ("trigger", &["pipelineIdentifier", "orgIdentifier", "projectIdentifier", "inputYaml"]),
    ("kind", &["stages"]),
    (
        "identifier",
        &[
            "pipeline",
            "template",
            "stages",
            "stage",
            "step",
            "stepGroup",
            "projectIdentifier",
            "versionLabel",
            "serviceDefinition",
            "environmentRef",
        ],
    ),
];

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
        "serviceDefinition",
        "environmentRef",
    ];
    may_be_harness(text) && has("identifier") && !has("apiVersion") && signs.into_iter().any(has)
}

/// For text past a limit, which may have lost its middle. In doubt it is Harness's, because a
/// refusal is seen and a skipped file is not.
pub fn unread_is_harness(text: &str) -> bool {
    text.split("\n---").any(|document| {
        let has = |key: &&str| has_key(document, key);
        may_be_harness(document)
            && !is_kubernetes(document)
            && KEY_PAIRS.iter().any(|(key, others)| has(key) && others.iter().any(has))
    })
}

/// At any depth, in block or flow style.
fn has_key(text: &str, key: &str) -> bool {
    memmem::find_iter(text.as_bytes(), key).any(|at| {
        !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
            && text[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with(':')
    })
}

/// Only at the root, since a pipeline may hold a manifest.
fn is_kubernetes(text: &str) -> bool {
    let opening = text.trim_start_matches(|c: char| c.is_whitespace() || "{\"".contains(c));
    opening.starts_with("apiVersion") || lines(text, 0).any(|(_, it)| it.starts_with("apiVersion:"))
}
