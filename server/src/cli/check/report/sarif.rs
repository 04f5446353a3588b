//! Writes the findings as SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::{Value, json};

use super::{CheckResult, Diagnostic, FileSpan};
use crate::cli::inputs::Failure;
use crate::cli::output::write_json;
use crate::rules::{self, Risk, Rule, Severity};
use crate::workspace::VerifiedFix;

pub fn write(out: &mut dyn Write, report: &CheckResult) -> io::Result<()> {
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "harnesslint",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(rules::grouped().map(descriptor)),
            }},
            "invocations": [{
                "executionSuccessful": report.failures.is_empty(),
                "toolExecutionNotifications": Value::from_iter(report.failures.iter().map(|it| notice(it, report))),
            }],
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
        }],
    });
    // Moved in, because `json!` would copy them.
    log["runs"][0]["results"] = report.diagnostics.iter().map(|it| result(it, report)).collect();
    write_json(out, &log)
}

fn descriptor((group, rule): (&str, &Rule)) -> Value {
    let explanation = without_placeholders(rule.explanation.trim());
    let properties = match rules::risk(rule) {
        Some(Risk { score, weakness }) => json!({
            "tags": [group, format!("external/cwe/cwe-{weakness:03}")],
            "security-severity": format!("{score:.1}"),
        }),
        None => json!({"tags": [group]}),
    };
    json!({
        "id": rule.name,
        "shortDescription": message(rule.summary),
        "fullDescription": message(rule.summary),
        "help": {"text": explanation, "markdown": explanation},
        "defaultConfiguration": {"enabled": rule.on_by_default, "level": level(rule.severity)},
        "properties": properties,
    })
}

fn notice(failure: &Failure, report: &CheckResult) -> Value {
    json!({
        "level": "error",
        "message": message(&failure.message),
        "locations": [{"physicalLocation": {"artifactLocation": artifact(&failure.path, report)}}],
    })
}

fn result(diagnostic: &Diagnostic, report: &CheckResult) -> Value {
    let Diagnostic { rule, severity, place, related, fixes, fingerprint, .. } = diagnostic;
    // GitHub shows a related place only if the message links to it.
    let links = related.iter().zip(1..).map(|((why, _), id)| format!("[{}]({id})", link_text(why)));
    let own = format!("{}\n{}", diagnostic.message, diagnostic.help);
    let own = if related.is_empty() { plain(own.trim_end()) } else { link_text(own.trim_end()) };
    let mut result = json!({
        "ruleId": rule.name,
        "ruleIndex": rules::all().position(|known| known.name == rule.name).map_or(-1, |i| i as i64),
        "level": level(*severity),
        "message": {"text": std::iter::once(own).chain(links).join("\n")},
        "partialFingerprints": {"harnesslint/v1": fingerprint},
        "locations": [{"physicalLocation": location(place, report)}],
    });
    if !related.is_empty() {
        let numbered = related.iter().zip(1..).map(|((why, place), id)| {
            json!({"id": id, "message": message(why), "physicalLocation": location(place, report)})
        });
        result["relatedLocations"] = numbered.collect();
    }
    if !fixes.is_empty() {
        result["fixes"] = fixes.iter().map(|verified| fix(verified, place, report)).collect();
    }
    result
}

fn fix(verified: &VerifiedFix, place: &FileSpan, report: &CheckResult) -> Value {
    let replacements = verified.edits.iter().map(|edit| {
        json!({
            "deletedRegion": region(&place.of_edit(edit)),
            "insertedContent": {"text": edit.text},
        })
    });
    json!({
        "description": message(&verified.title),
        "artifactChanges": [{
            "artifactLocation": artifact(&place.file.path, report),
            "replacements": Value::from_iter(replacements),
        }],
        "properties": {"safe": verified.is_safe()},
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    }
}

fn location(place: &FileSpan, report: &CheckResult) -> Value {
    json!({"artifactLocation": artifact(&place.file.path, report), "region": region(place)})
}

fn region(place: &FileSpan) -> Value {
    let (start, end) = (place.start(), place.end());
    json!({
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    })
}

/// A URI reference, relative to the root of the repository.
fn artifact(path: &str, report: &CheckResult) -> Value {
    let encoded = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    json!({"uri": report.in_repository(path).bytes().map(encoded).collect::<String>()})
}

fn message(text: &str) -> Value {
    json!({"text": plain(text)})
}

/// Even in plain text, SARIF reads `[text](target)` as a link.
fn plain(text: &str) -> String {
    if text.contains("](") { link_text(text) } else { without_placeholders(text) }
}

/// For text in a link, or in a message that has one.
fn link_text(text: &str) -> String {
    without_placeholders(text).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]")
}

/// `{0}` is a placeholder, so a literal brace is doubled.
fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_is_neither_a_link_nor_a_placeholder() {
        assert_eq!(message("[a](b) {0}")["text"], r"\[a\](b) {{0}}");
        assert_eq!(message("steps[0]")["text"], "steps[0]");
    }
}
