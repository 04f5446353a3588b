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
    for (range, slip) in located(scalar, slips::lacking_plus(text), |it| &it.range) {
        let (written, meant) =
            (quoted(&text[slip.range.clone()]), format!("<+{}>", &text[slip.path]));
        report
            .at_range(range, format!("{written} does not start with `<+`, so it stays plain text"))
            .help(format!("write `{meant}`"))
            .offer_part(scalar, slip.range, &meant);
    }
}

pub fn check(site: &Site<'_>, report: &mut Reporter<'_>) {
    if outermost(site.text).all(|it| slips::is_plain(site.text, &it)) {
        return;
    }
    let early = located(site.node, slips::early_closers(site.text), |it| it);
    for (range, _) in &early {
        report
            .at_range(range.clone(), "this `>` ends the expression, and compares nothing")
            .help("inside `<+...>`, write `gt` for `>` and `ge` for `>=`");
    }
    if !early.is_empty() || !site.expressions.unclosed.is_empty() || site.syntax.is_v1 {
        return;
    }
    let key = site.keys().next().unwrap_or_default();
    let is_script = key == "script" || key.to_ascii_lowercase().ends_with("command");
    for (range, (_, slip)) in located(site.node, slips::misuses(site.text, is_script), |it| &it.0) {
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
        let closers = slips::surplus_closers(site.text, is_script);
        for (range, part) in located(site.node, closers, |it| it) {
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
        let range = part.start + range.start..part.start + range.end;
        is_sure.then_some(ConditionError { kind, range })
    });
    first_error.map(|error| _ = report_error(site.node, "this expression", error, report)).is_some()
}
