//! Reports a text that breaks its format, for `invalid-value` and `invalid-reference`.

use super::wording::quoted;
use crate::edit::Op;
use crate::model::format::{Fault, Format};
use crate::rules::{Change, Reporter, Severity};
use crate::syntax::Node;

/// Says whether there was a fault.
pub fn check(format: Format, scalar: Node<'_>, report: &mut Reporter<'_>) -> bool {
    let found = scalar.text().and_then(|text| format.check(text));
    found.map(|(text, fault)| report_fault(format, scalar, text, fault, report)).is_some()
}

/// `text` is the part of the scalar that has the format.
pub fn report_fault(
    format: Format,
    scalar: Node<'_>,
    text: &str,
    fault: Fault,
    report: &mut Reporter<'_>,
) {
    let message = format!("{} is not {}: {}", quoted(text), format.noun(), fault.reason);
    let finding = report.at_range(scalar.source_range(fault.range.clone()), message);
    finding.severity(Severity::Warning).help(fault.help);
    if let Some(new) = fault.replacement {
        let old = scalar.text().and_then(|it| it.get(fault.range.clone())).unwrap_or_default();
        let title =
            if new.is_empty() { format!("Remove `{old}`") } else { format!("Change to `{new}`") };
        finding.unsafe_fix(title, Change::here([Op::patch(scalar, fault.range, new)]));
    }
}
