//! Writes the findings as a GitLab Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{CheckResult, Diagnostic};
use crate::cli::output::write_json;
use crate::rules::Severity;

pub fn write(out: &mut dyn Write, report: &CheckResult) -> io::Result<()> {
    let issue = |diagnostic: &Diagnostic| {
        let Diagnostic { rule, severity, message, place, fingerprint, .. } = diagnostic;
        json!({
            "check_name": rule.name,
            "description": message,
            "fingerprint": fingerprint,
            "severity": match severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Info => "info",
            },
            "location": {
                "path": report.in_repository(&place.file.path),
                "lines": {"begin": place.start().line, "end": place.end().line},
            },
        })
    };
    write_json(out, &Value::from_iter(report.diagnostics.iter().map(issue)))
}
