//! The rule `invalid-value`.

use itertools::Itertools;

use super::scalars::{self, LONGEST_LABEL};
use super::scan::{Field, lists_choices};
use super::undetermined::is_partly_read;
use super::wording::{did_you_mean_or, one_of, quoted};
use super::{formats, scan, spelling, unknown_type};
use crate::model::catalogue::{Completeness, Scalar, Value};
use crate::model::format::Format;
use crate::model::input::INPUT;
use crate::rules::{Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::Kind;

pub static RULE: Rule = Rule {
    name: "invalid-value",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A value is of the wrong kind, is not among those allowed, or breaks its grammar.",
    explanation: "This covers a list where a mapping belongs and the like, a value outside a fixed \
set, a misspelt IaCM `command`, and identifiers, names and variable names that break Harness's \
rules. It is an error in the structure of a pipeline and in a Queue, and a warning elsewhere, where \
Harness may have added values since its schema was read.

It also warns of text that breaks its own grammar: an image or a tag, a Kubernetes name, an amount \
of CPU or memory, a user ID, a cron expression, a time zone, a polling interval, a regular \
expression, a URL and a path in the File Store; and of a placeholder such as `YOUR_BUCKET` in any of \
these. The default of a runtime input is held to the same grammar.

Expressions and `<+input>` pass everywhere but in an identifier. In v1 only a near miss is reported. \
Correcting a slip in a value is a safe fix, unless it is an IaCM command that would then \
change infrastructure. Changing an identifier is unsafe, since expressions may refer to it.",
    bad: &[("steps.yaml", "- step:\n    type: Queue\n    identifier: lock\n    spec: {key: network, scope: stage}\n")],
    correction: &[("stage", "Stage")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    for (format, field) in &scan(context).formatted {
        if !matches!(format, Format::Reference(_)) {
            formats::check(*format, field.node, report);
        }
    }
    for field in
        scan(context).suspect_values.iter().filter(|field| !unknown_type::applies_to(field))
    {
        let is_v1 = field.owner.form.shape.is_v1();
        match field.expected.scalar.as_ref().zip(field.node.text()) {
            Some((Scalar::Duration, _)) => {}
            Some((
                kind @ (Scalar::OneOf(_) | Scalar::Usually(_) | Scalar::Variant | Scalar::Boolean),
                text,
            )) => {
                not_allowed(field, kind, text, report);
            }
            _ if is_v1 => {}
            Some((kind @ (Scalar::Identifier | Scalar::Name | Scalar::VariableName), text)) => {
                illegal_label(field, kind, text, report);
            }
            _ if is_partly_read(field.node) => {}
            _ if field.node.text().is_some_and(|it| lists_choices(field.key, it)) => {
                restricted_input(field, report)
            }
            _ => wrong_kind(field, report),
        }
    }
}

fn not_allowed<'a>(field: &Field<'a>, kind: &'a Scalar, text: &str, report: &mut Reporter<'_>) {
    let shape = field.owner.form.shape;
    let values: Vec<_> = field.owner.form.values(kind).collect();
    let near = spelling::nearest(text, values.iter().copied());
    let is_open = matches!(kind, Scalar::Usually(_));
    let is_tolerated = match near.first() {
        // Harness's own v1 samples vary the case of a value.
        Some(value) => shape.is_v1() && value.eq_ignore_ascii_case(text),
        // Harness's editor writes "" for a choice that was not made.
        None => is_open || shape.is_v1() || (text.is_empty() && !field.key.required),
    };
    if is_tolerated {
        return;
    }
    let adjective = if is_open { "known" } else { "valid" };
    let message = format!("{} is not a {adjective} value of `{}`", quoted(text), field.key.name);
    let finding =
        report.at_node(field.node, message).warning_unless(shape.certain && !shape.is_v1());
    finding.help(did_you_mean_or(&near, &format!("use {}", one_of(&values))));
    // A misspelt `destroy` does nothing today, and `--fix` must not be what arms it.
    let is_harmless = !is_open
        || near.iter().all(|it| {
            ["init", "validate", "fmt", "plan", "detect"].iter().any(|verb| it.starts_with(verb))
        });
    finding.offer_words(field.node, &near, is_harmless);
}

fn illegal_label(field: &Field<'_>, kind: &Scalar, text: &str, report: &mut Reporter<'_>) {
    let (noun, rule) = match kind {
        Scalar::Identifier => {
            ("identifier", "start with a letter or `_`, and go on with letters, digits and `_`")
        }
        Scalar::Name => ("name", "use letters, digits, spaces, `_`, `-` and `.`"),
        _ => (
            "variable name",
            "start with a letter or `_`, and go on with letters, digits, `_`, `-` and `.`",
        ),
    };
    let is_structural =
        field.owner.form.shape.certain && field.owner.completeness != Completeness::Sparse;
    let shown = quoted(text);
    if text.contains("<+") {
        if is_structural {
            report
                .at_node(field.node, format!("the {noun} {shown} holds an expression"))
                .severity(Severity::Warning)
                .help("Harness needs identifiers before the run starts; write fixed text");
        }
        return;
    }
    if scalars::is_reserved(kind, text) {
        let finding = report.at_node(field.node, format!("the {noun} {shown} is a reserved word"));
        finding
            .severity(Severity::Warning)
            .help("expressions that refer to it may not resolve; pick another");
        return;
    }
    let problem = match scalars::first_illegal(kind, text) {
        Some((0, c)) => format!("the {noun} {shown} may not start with {c:?}"),
        Some((_, c)) => format!("the {noun} {shown} may not contain {c:?}"),
        None if text.is_empty() && !field.owner.requires(field.key) => return,
        None if text.is_empty() => format!("the {noun} is empty"),
        None => format!("the {noun} {shown} is longer than {LONGEST_LABEL} characters"),
    };
    let finding = report.at_node(field.node, problem);
    // Files that Harness accepted hold names that its schema refuses.
    finding.warning_unless(is_structural && *kind == Scalar::Identifier).help(rule);
    let legal = scalars::legal_form(kind, text);
    if legal != "_" {
        finding.offer_value(field.node, &legal);
    }
}

fn restricted_input(field: &Field<'_>, report: &mut Reporter<'_>) {
    let (key, kinds) = (&field.key.name, kinds(field.expected));
    let message = format!("`{key}` takes {kinds} of settings, and this input admits only text");
    report
        .at_node(field.node, message)
        .severity(Severity::Warning)
        .help(format!("write `{INPUT}` without a list of values or a pattern"))
        .offer_value(field.node, INPUT);
}

fn wrong_kind(field: &Field<'_>, report: &mut Reporter<'_>) {
    let found = match field.node.kind() {
        Kind::Scalar => quoted(field.node.text().unwrap_or_default()),
        Kind::Mapping => "a mapping".to_owned(),
        Kind::Sequence => "a list".to_owned(),
    };
    let is_item = !std::ptr::eq(field.expected, &field.key.value);
    let place = if is_item { "each item of " } else { "" };
    let message =
        format!("{place}`{}` must be {}, not {found}", field.key.name, kinds(field.expected));
    let finding = report.at_node(field.node, message);
    finding.warning_unless(field.owner.form.shape.certain).help(match field.node.kind() {
        _ if field.expected.list.is_some() => "start each item with `- `",
        Kind::Sequence if field.expected.map.is_some() => "write its keys without `- `",
        Kind::Scalar if field.expected.map.is_some() => {
            "write its keys on the lines below, or use `<+input>`"
        }
        Kind::Scalar => "write a number, an expression or `<+input>`",
        _ => "if it is meant as text, put it in quotes",
    });
}

fn kinds(expected: &Value) -> String {
    let scalar = expected.scalar.as_ref().map(|kind| match kind {
        Scalar::Boolean => "`true` or `false`",
        Scalar::Number => "a number",
        Scalar::Duration => "a duration",
        _ => "text",
    });
    let map = expected.map.as_ref().map(|_| "a mapping");
    let list = expected.list.as_ref().map(|_| "a list");
    [scalar, map, list].iter().flatten().join(" or ")
}
