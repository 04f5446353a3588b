//! The part of `invalid-expression` about delimiters that are wrong, and JEXL that cannot parse.

use super::{is_condition, located};
use crate::analysis::expressions::Site;
use crate::edit::Op;
use crate::model::expression::condition::{self, ConditionError, ConditionErrorKind::*};
use crate::model::expression::{outermost, slips};
use crate::rules::shape::invalid_condition::report_error;
use crate::rules::shape::wording::quoted;
use crate::rules::{Change, Reporter};
use crate::syntax::{Node, has_placeholder};

/// A value with this slip may hold no expression, and so be no site.
pub fn lacking_plus(scalar: Node<'_>, report: &mut Reporter<'_>) {
    let text = scalar.text().unwrap_or_default();
    let found: Vec<_> = slips::lacking_plus(text).collect();
    let ranges: Vec<_> = found.iter().map(|it| it.range.clone()).collect();
    if found.is_empty() {
        return;
    }
    for (range, slip) in scalar.source_ranges(&ranges).into_iter().zip(found) {
        let meant = format!("<+{}>", &text[slip.path]);
        report
            .at_range(
                range,
                format!(
                    "{} does not start with `<+`, so it stays plain text",
                    quoted(&text[slip.range.clone()])
                ),
            )
            .help(format!("write `{meant}`"))
            .unsafe_fix(
                format!("Change to `{meant}`"),
                Change::here([Op::patch(scalar, slip.range, meant)]),
            );
    }
}

pub fn check(site: &Site<'_>, report: &mut Reporter<'_>) {
    if outermost(site.text).all(|it| slips::is_plain(site.text, &it)) {
        return;
    }
    let early = located(site, slips::early_closers(site.text).map(|it| (it, ())));
    for (range, ()) in &early {
        report
            .at_range(range.clone(), "this `>` ends the expression, and compares nothing")
            .help("inside `<+...>`, write `gt` for `>` and `ge` for `>=`");
    }
    if !early.is_empty() || !site.expressions.unclosed.is_empty() || site.syntax.is_v1 {
        return;
    }
    let is_script = site
        .keys()
        .next()
        .is_some_and(|key| key == "script" || key.to_ascii_lowercase().ends_with("command"));
    for (range, slip) in located(site, slips::misuses(site.text, is_script)) {
        let (message, help) = match slip {
            slips::Misuse::Unquoted => (
                "the secret's identifier has no quotes, so it is read as an undefined variable",
                "put it in double quotes",
            ),
            slips::Misuse::ShellVariable => (
                "Harness evaluates this expression before the shell sets its variable",
                "use a Harness variable here",
            ),
            slips::Misuse::EmbeddedInput => (
                "a runtime input has to be the whole value, so Harness asks for none here",
                "put the input in a variable, and read that",
            ),
        };
        report.at_range(range, message).help(help);
    }
    // `invalid-condition` reads a condition whole.
    if !is_condition(site) && !unparsable(site, report) {
        for (range, part) in
            located(site, slips::surplus_closers(site.text, is_script).map(|it| (it.clone(), it)))
        {
            report
                .at_range(range, "this `>` closes no expression, so it becomes part of the value")
                .help("remove it")
                .unsafe_fix("Remove `>`", Change::here([Op::patch(site.node, part, "")]));
        }
    }
}

/// Harness also fills in text that is no JEXL, as in `<+<+a>/<+b>>`, so only some errors count.
fn unparsable(site: &Site<'_>, report: &mut Reporter<'_>) -> bool {
    let first_error = outermost(site.text).find_map(|part| {
        let text = &site.text[part.clone()];
        if !text.contains(['"', '\'', '(', ')', '='])
            || text.contains(['\\', '\n'])
            || has_placeholder(text)
            || !slips::starts_as_path(text)
        {
            return None;
        }
        let ConditionError { kind, range } = condition::parse(text, false).err()?;
        let is_sure = match kind {
            UnclosedString | UnclosedBracket | UnopenedBracket => true,
            ForeignOperator(_) => text[range.end..].starts_with([' ', '"', '\'']),
            StrayCharacter => text[range.clone()].contains(['“', '”', '‘', '’']),
            MissingOperand | MissingOperator => false,
        };
        is_sure.then_some(ConditionError {
            kind,
            range: part.start + range.start..part.start + range.end,
        })
    });
    first_error.map(|error| _ = report_error(site.node, "this expression", error, report)).is_some()
}
