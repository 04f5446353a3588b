//! The rule `invalid-condition`.

use super::scan;
use super::wording::{place, quoted};
use crate::model::expression::condition::{self, ConditionError, ConditionErrorKind::*};
use crate::model::expression::slips;
use crate::model::format::Format;
use crate::model::input::is_input;
use crate::rules::{Check, FileContext, FindingBuilder, Reporter, Rule, Severity};
use crate::syntax::Node;

pub static RULE: Rule = Rule {
    name: "invalid-condition",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A condition is not valid JEXL, or assigns where it should compare.",
    explanation: "This covers `when.condition`, `strategy.when`, a trigger's `jexlCondition`, an Http step's \
`assertion` and an approval's JEXL criteria. A string or a bracket that is left open is an error. \
These are warnings: `=` for `==`, another language's operator such as `OR` or `===`, an operator or \
an operand that is missing, and a stray character such as a typographic quote.

Scripts, v1's `if`, and conditions that a templating tool fills in are not read. Changing an operator is an \
unsafe fix, because the step may then run where it did not.",
    bad: &[("steps.yaml", "\
- step:
    type: Wait
    identifier: pause
    spec: {duration: 5m}
    when:
      stageStatus: Success
      condition: <+trigger.event> = \"PR\"
")],
    correction: &[("<+trigger.event> = ", "<+trigger.event> == ")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    for (_, field) in scan(context).formatted.iter().filter(|it| it.0 == Format::Condition) {
        let (scalar, text) = (field.node, field.node.text().unwrap_or_default());
        // `invalid-expression` names the cause of these.
        let has_slip = || {
            slips::lacking_plus(text).next().is_some()
                || slips::early_closers(text).next().is_some()
        };
        if !is_input(text)
            && !scalar.is_damaged()
            && let Err(error) = condition::parse(text, false)
            && !has_slip()
        {
            let is_certain = matches!(error.kind, UnclosedString | UnclosedBracket);
            report_error(scalar, &place(scalar), error, report).warning_unless(is_certain);
        }
    }
}

/// `subject` names the condition or the expression that has the error.
pub fn report_error<'r, 'a>(
    scalar: Node<'_>,
    subject: &str,
    error: ConditionError,
    report: &'r mut Reporter<'a>,
) -> &'r mut FindingBuilder<'a> {
    let written = scalar.text().and_then(|it| it.get(error.range.clone())).unwrap_or_default();
    let shown = quoted(written);
    let (problem, help) = match error.kind {
        UnclosedString => (format!("the string {shown} is not closed"), "add its closing quote"),
        UnclosedBracket => (format!("this {shown} is not closed"), "add its closing bracket"),
        UnopenedBracket => (format!("this {shown} closes nothing"), "remove it, or open it"),
        ForeignOperator(_) if written == "=" => ("`=` assigns, and compares nothing".into(), ""),
        ForeignOperator(_) => (format!("JEXL has no operator {shown}"), ""),
        MissingOperand => (format!("{shown} lacks a value on one side"), "add one, or remove it"),
        MissingOperator
            if matches!(written, "startsWith" | "endsWith" | "contains" | "matches") =>
        {
            (format!("{shown} is no operator"), "call it as a method, as in `<+x>.contains(\"y\")`")
        }
        MissingOperator => {
            (format!("no operator stands before {shown}"), "add one such as `==` or `&&`")
        }
        StrayCharacter => (format!("JEXL cannot read {shown}"), "put text in plain double quotes"),
    };
    let range = scalar.source_range(error.range.clone());
    let finding = report.at_range(range, format!("in {subject}, {problem}")).help(help);
    if let ForeignOperator(meant) = error.kind {
        finding.help(format!("write `{meant}`")).offer_part(scalar, error.range, meant);
    }
    finding
}
