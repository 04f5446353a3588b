//! The rule `invalid-expression`.

use std::ops::Range;

use super::{FollowedSites, located, slips};
use crate::analysis::expressions::Site;
use crate::edit::Op;
use crate::model::expression::runtime_input::{self, Call, Fault, METHODS, Refusal, RuntimeInput};
use crate::model::format::Format;
use crate::model::input::INPUT;
use crate::model::nearest::nearest;
use crate::rules::typos::Typo;
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};
use crate::syntax::has_placeholder;

pub static RULE: Rule = Rule {
    name: "invalid-expression",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An expression or a runtime input is malformed.",
    explanation: "Harness leaves a `<+` without its `>` in the value as plain text, or closes it at \
the next `>` that it finds, and runs the step all the same. A runtime input is `<+input>` followed by \
`.default()`, `.allowedValues()`, `.selectOneFrom()`, `.selectManyFrom()`, `.regex()` or \
`.executionInput()`, and its default has to be among its allowed values.

The rule also reports a missing `+`, a surplus `>`, a `>` that is meant to compare but ends the \
expression, an open string or bracket, `=` for `==`, a secret's identifier without quotes, a shell \
variable inside an expression, and `<+input>` inside a longer value.

The rule is silent on a `<+` that no path follows, as in a regular expression, and in descriptions. \
The safe fixes correct a method's name and move methods out of `<+input ...>`. Adding the `>` and \
changing a default are unsafe.",
    bad: &[("steps.yaml", "\
- step:
    type: Wait
    name: pause
    identifier: pause
    spec:
      duration: <+input>.default(5m).allowedValues(10m,30m)
")],
    correction: &[("<+input>.default(5m", "<+input>.default(10m")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    for scalar in context.run.entity.values_with("<", |after| !after.starts_with('+')) {
        slips::lacking_plus(scalar, report);
    }
    for (site, _) in &FollowedSites::of(context).sites {
        unclosed(site, report);
        if let Some(input) = runtime_input::parse(site.text) {
            if !malformed(site, &input, report) && !misused(site, &input, report) {
                default_outside_choices(site, &input, report);
            }
        } else {
            methods_inside(site, report);
            slips::check(site, report);
        }
    }
}

fn patch(site: &Site<'_>, part: Range<usize>, text: impl Into<String>) -> Option<Change> {
    Change::here([Op::patch(site.node, part, text)])
}

fn unclosed(site: &Site<'_>, report: &mut Reporter<'_>) {
    let is_meant = |head: &&Range<usize>| {
        let path = &site.text[head.start + 2..head.end];
        let wraps_another = path.is_empty() && site.text[head.end..].starts_with("<+");
        let has_member = path.split_once('.').is_some_and(|(_, member)| !member.is_empty());
        has_member || path == "input" || wraps_another
    };
    let heads = site.expressions.unclosed.iter().filter(is_meant);
    for (range, head) in located(site.node, heads.cloned(), |head| head) {
        let written = &site.text[head.clone()];
        let end = head.start
            + if written.starts_with("<+input.") { INPUT.len() - 1 } else { written.len() };
        let closed = format!("{}>", &site.text[head.start..end]);
        let closing = patch(site, head.start..end, closed);
        let message = format!("`{written}` has no closing `>`, so Harness does not resolve it");
        report
            .at_range(range, message)
            .help("close the expression with `>`")
            .unsafe_fix("Add `>`", closing.filter(|_| written != "<+"));
    }
}

/// `<+input.default(x)>`.
fn methods_inside(site: &Site<'_>, report: &mut Reporter<'_>) {
    let inner = site.text.strip_prefix("<+input.").and_then(|rest| rest.strip_suffix('>'));
    let Some(corrected) = inner.map(|methods| format!("{INPUT}.{methods}")) else { return };
    let is_input = runtime_input::parse(&corrected).is_some_and(|input| {
        input.fault.is_none() && input.calls.iter().all(|call| METHODS.contains(&call.name))
    });
    if is_input {
        let whole = 0..site.text.len();
        report
            .at_range(
                site.node.source_range(whole.clone()),
                "the methods of a runtime input stand inside `<+input>`, so Harness asks for no value",
            )
            .help(format!("write `{corrected}`"))
            .safe_fix("Move the methods after `>`", patch(site, whole, corrected));
    }
}

fn malformed(site: &Site<'_>, input: &RuntimeInput<'_>, report: &mut Reporter<'_>) -> bool {
    let at = |part: &Range<usize>| site.node.source_range(part.clone());
    let text = |part: &Range<usize>| &site.text[part.clone()];
    if let Some(call) = input.calls.iter().find(|call| !METHODS.contains(&call.name)) {
        let message = format!("a runtime input has no method `{}`", call.name);
        let finding = report.at_range(at(&call.name_range), message);
        match nearest(call.name, METHODS)[..] {
            [name] => finding.help(format!("did you mean `{name}`?")).typo_fixes(
                Typo { node: site.node, written: call.name, is_likely: true },
                &[name],
                |name| patch(site, call.name_range.clone(), name),
            ),
            _ => finding.help(format!("use one of `{}`", METHODS.join("`, `"))),
        };
        return true;
    }
    let (part, message, help) = match &input.fault {
        _ if has_placeholder(site.text) => return false,
        Some(Fault::NoArguments(name)) => {
            (name, format!("`{}` lacks its brackets", text(name)), "add `()`, with the argument")
        }
        Some(Fault::Unclosed(name)) => {
            (name, format!("`{}(` has no closing `)`", text(name)), "close it with `)`")
        }
        Some(Fault::Trailing(rest)) if lacks_dot(text(rest)) => {
            (rest, "this method of a runtime input has no `.` before it".to_owned(), "add the `.`")
        }
        // Text after a bare `<+input>` is a script or a longer value that starts with one.
        Some(Fault::Trailing(rest)) if !input.calls.is_empty() => (
            rest,
            "text follows the methods of a runtime input, which has to be the whole value"
                .to_owned(),
            "remove it, or put the input in a variable",
        ),
        _ => return false,
    };
    report.at_range(at(part), message).help(help);
    true
}

fn lacks_dot(rest: &str) -> bool {
    rest.split_once('(').is_some_and(|(name, _)| METHODS.contains(&name))
}

/// A method that is spelt well but cannot work as it is called.
fn misused(site: &Site<'_>, input: &RuntimeInput<'_>, report: &mut Reporter<'_>) -> bool {
    let fault = |(index, call): (usize, &Call<'_>)| {
        let is_repeat = input.calls[..index].iter().any(|earlier| earlier.name == call.name);
        let (problem, help) = match (call.name, call.argument.trim()) {
            _ if is_repeat => ("is given twice", "keep one"),
            ("executionInput", "") if site.keys().take(2).eq(["condition", "when"]) => {
                ("is not allowed in a condition", "remove it, or ask for a variable with it")
            }
            ("regex", pattern) if Format::Pattern.check(pattern).is_some() => {
                ("is given no valid regular expression", "check its brackets; any text is `.*`")
            }
            ("default", value) if value.starts_with('*') => {
                ("starts with `*`, which fails the run", "put the value in double quotes")
            }
            ("executionInput", "") | ("default" | "regex", _) => return None,
            ("executionInput", _) => ("takes no argument", "write `.executionInput()`"),
            (_, "") => ("lists no value to choose", "list some, or remove it"),
            _ => return None,
        };
        Some((call.name_range.clone(), format!("`{}` {problem}", call.name), help))
    };
    let Some((name, message, help)) = input.calls.iter().enumerate().find_map(fault) else {
        return false;
    };
    report.at_range(site.node.source_range(name), message).help(help);
    true
}

fn default_outside_choices(site: &Site<'_>, input: &RuntimeInput<'_>, report: &mut Reporter<'_>) {
    let Some(default) = input.call("default") else { return };
    let Some(refusal) = input.refuses(default.argument) else { return };
    let range = site.node.source_range(default.argument_range.clone());
    let (Refusal::Outside { value: wrong, allowed }, Some(choices)) = (refusal, input.choices())
    else {
        let message =
            format!("the default `{}` does not match the pattern of `regex`", default.argument);
        report.at_range(range, message).help("change one of them");
        return;
    };
    let message = format!("the default `{wrong}` is not among the values of `{}`", choices.name);
    let finding = report.at_range(range, message);
    finding.help("choose one of those values, or add this one to them");
    for near in nearest(wrong, allowed).into_iter().filter(|_| wrong == default.argument) {
        let change = patch(site, default.argument_range.clone(), near);
        finding.unsafe_fix(format!("Change the default to `{near}`"), change);
    }
}
