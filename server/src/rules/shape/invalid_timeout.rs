//! The rule `invalid-timeout`.

use super::scalars::{self, SHORTEST_TIMEOUT};
use super::scan;
use super::scan::Field;
use super::wording::{did_you_mean, quoted};
use crate::edit::Op;
use crate::model::catalogue::{Role, Scalar};
use crate::model::duration::Duration;
use crate::model::informal_duration::{meant, normalise};
use crate::rules::{Change, Check, FileContext, Reporter, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-timeout",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A duration is written in a way that Harness refuses.",
    explanation: "A duration is whole numbers, each followed at once by `s`, `m`, `h`, `d` or `w`, \
with at most one space between two parts: `90s`, `1h 30m`. Harness's schema lets `1.5h` through, and \
its server then refuses it. Rewriting a duration whose meaning is plain is a safe fix, and \
the other rules read it as it is meant.

A timeout under 10 seconds, and `executionInput()` on the timeout of a step or stage, are warnings: \
only the schema is known to refuse them.",
    bad: &[("steps.yaml", "- step:\n    type: Wait\n    identifier: pause\n    timeout: 1.5h\n    spec: {duration: 10 minutes}\n")],
    correction: &[("1.5h\n    spec: {duration: 10 minutes", "1h 30m\n    spec: {duration: 10m")],
    check: Check::File(check),
};

const GRAMMAR: &str =
    "write whole numbers with the units `s`, `m`, `h`, `d` and `w`, as in `1h 30m`";

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    for field in &scan(context).suspect_values {
        let (Some(Scalar::Duration), Some(text)) = (&field.expected.scalar, field.node.text())
        else {
            continue;
        };
        match Duration::parse(text) {
            Some(duration) => too_short(field, duration, report),
            None if text.contains("<+") => match scalars::bad_default(text) {
                Some(default) => malformed_default(field, text, default, report),
                None => asked_mid_run(field, report),
            },
            None => malformed(field, text, report),
        }
    }
}

fn malformed(field: &Field<'_>, text: &str, report: &mut Reporter<'_>) {
    let is_bare_number = text.parse::<u32>().is_ok_and(|number| number > 0);
    let readings: Vec<_> = if is_bare_number {
        ["m", "s"].iter().filter_map(|unit| normalise(&format!("{text}{unit}"))).collect()
    } else {
        normalise(text).into_iter().collect()
    };
    let readings: Vec<_> = readings.iter().map(String::as_str).collect();
    let is_certain =
        matches!(&*field.key.name, "timeout" | "duration") && !field.owner.form.shape.is_v1();
    let message =
        format!("Harness cannot read {} as the duration of `{}`", quoted(text), field.key.name);
    let finding = report.at_node(field.node, message).warning_unless(is_certain);
    finding.help(if readings.is_empty() {
        GRAMMAR.to_owned()
    } else {
        format!("{} {GRAMMAR}", did_you_mean(&readings))
    });
    for reading in readings {
        let title = format!("Change to `{reading}`");
        let change = Change::here([Op::set(field.node, reading)]);
        match meant(text) {
            Some(_) => finding.safe_fix(title, change),
            None => finding.unsafe_fix(title, change),
        };
    }
}

fn malformed_default(field: &Field<'_>, text: &str, default: &str, report: &mut Reporter<'_>) {
    let start = default.as_ptr().addr() - text.as_ptr().addr();
    let part = start..start + default.len();
    let message = format!("Harness cannot read the default {} as a duration", quoted(default));
    let finding = report.at_range(field.node.source_range(part.clone()), message);
    finding.severity(Severity::Warning).help(GRAMMAR);
    if let Some(reading) = normalise(default) {
        let change = Change::here([Op::patch(field.node, part, &reading)]);
        finding.unsafe_fix(format!("Change the default to `{reading}`"), change);
    }
}

fn too_short(field: &Field<'_>, duration: Duration, report: &mut Reporter<'_>) {
    if &*field.key.name != "timeout" || field.owner.form.shape.is_v1() {
        return;
    }
    let shortest = SHORTEST_TIMEOUT.to_string();
    let finding =
        report.at_node(field.node, format!("Harness's schema refuses a timeout below {shortest}"));
    finding.severity(Severity::Warning);
    if duration.seconds == 0 {
        finding.help(
            "zero does not mean no limit: the server would use 10h; write the limit that you want",
        );
    } else {
        finding.help(format!("use {shortest} or more")).offer_value(field.node, &shortest);
    }
}

fn asked_mid_run(field: &Field<'_>, report: &mut Reporter<'_>) {
    if matches!(field.owner.role(), Role::Step | Role::Stage) {
        report
            .at_node(field.node, "the timeout of a step or stage cannot use `executionInput()`")
            .severity(Severity::Warning)
            .help("remove `.executionInput()`, so that the value is asked for when the run starts");
    }
}
