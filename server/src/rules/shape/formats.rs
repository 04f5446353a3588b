//! Reports a text that breaks its format, for `invalid-value` and `invalid-reference`.

use std::ops::Range;

use super::wording::quoted;
use crate::edit::Op;
use crate::model::format::Format;
use crate::rules::{Change, Reporter, Severity};
use crate::syntax::Node;

/// Says whether there was a fault.
pub fn check(format: Format, scalar: Node<'_>, report: &mut Reporter<'_>) -> bool {
    check_part(format, scalar, 0..scalar.text().map_or(0, str::len), report)
}

/// The same for a part of the scalar's value.
pub fn check_part(
    format: Format,
    scalar: Node<'_>,
    part: Range<usize>,
    report: &mut Reporter<'_>,
) -> bool {
    let value = scalar.text().unwrap_or_default();
    let Some((text, fault)) = format.check(&value[part.clone()]) else { return false };
    let fault = fault.shifted(part.start);
    let message = format!("{} is not {}: {}", quoted(text), format.noun(), fault.reason);
    let finding = report.at_range(scalar.source_range(fault.range.clone()), message);
    finding.severity(Severity::Warning).help(fault.help);
    if let Some(new) = fault.replacement {
        let old = value.get(fault.range.clone()).unwrap_or_default();
        let title =
            if new.is_empty() { format!("Remove `{old}`") } else { format!("Change to `{new}`") };
        finding.unsafe_fix(title, Change::here([Op::patch(scalar, fault.range, new)]));
    }
    true
}
