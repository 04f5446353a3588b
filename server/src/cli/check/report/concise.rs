//! One line a finding, in the shape that editors and CI logs make links of.

use std::io::{self, Write};

use super::{CheckResult, Diagnostic};
use crate::cli::output::{BOLD, printable, severity_style, styled};

pub fn write(out: &mut dyn Write, report: &CheckResult, color: bool) -> io::Result<()> {
    let bold = styled(BOLD, color);
    for Diagnostic { rule, severity, message, place, .. } in &report.diagnostics {
        let style = styled(severity_style(*severity), color);
        let (severity, rule, message) = (severity.name(), rule.name, printable(message));
        writeln!(out, "{bold}{place}{bold:#}: {style}{severity}[{rule}]{style:#}: {message}")?;
    }
    Ok(())
}
