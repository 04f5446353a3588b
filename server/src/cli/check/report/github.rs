//! Workflow commands, which GitHub Actions turns into annotations.

use std::io::{self, Write};

use super::CheckResult;
use crate::cli::output::printable;
use crate::rules::Severity;

pub fn write(out: &mut dyn Write, report: &CheckResult) -> io::Result<()> {
    for diagnostic in &report.diagnostics {
        let level = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "notice",
        };
        let place = &diagnostic.place;
        let (file, start, end) =
            (property(&report.in_repository(&place.file.path)), place.start(), place.end());
        write!(out, "::{level} title=harnesslint ({}),file={file}", diagnostic.rule.name)?;
        write!(out, ",line={},endLine={}", start.line, end.line)?;
        // GitHub refuses columns on an annotation of several lines.
        if start.line == end.line {
            write!(out, ",col={},endColumn={}", start.column, end.column)?;
        }
        // The log shows the message alone, so it repeats the place.
        writeln!(out, "::{}", data(&format!("{place}: {}", diagnostic.description())))?;
    }
    for failure in report.failures {
        let (file, message) =
            (property(&report.in_repository(&failure.path)), data(&printable(&failure.message)));
        writeln!(out, "::error title=harnesslint,file={file}::{message}")?;
    }
    Ok(())
}

fn data(printable_lines: &str) -> String {
    printable_lines.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}
