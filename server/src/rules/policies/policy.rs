//! The rule that reports a policy's denials, each on what its message names.

use itertools::Itertools;

use super::verdicts::{entity_mark, verdicts};
use crate::analysis::Run;
use crate::project::{Unit, UnitKind};
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "policy",
    severity: Severity::Error,
    on_by_default: true,
    summary: "One of the configuration's Rego policies denies a pipeline or a template.",
    explanation: "Each policy under `policies` in the configuration is evaluated on each pipeline \
and template as Harness would see it on save, with its templates expanded. `harnesslint expand \
FILE` prints that document.

A denial lands on the stage, step group or step that its message names, or on the call of the \
template that holds it. Otherwise it lands on the entity's identifier.",
    bad: &[],
    correction: &[],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for (policy, verdict) in verdicts(context) {
        for message in verdict.iter().flatten() {
            let named = named_unit(run, message).and_then(|unit| unit.identifier_value);
            let mark = named.unwrap_or_else(|| entity_mark(run));
            let message = match message.split_whitespace().join(" ") {
                empty if empty.is_empty() => {
                    format!("policy `{}` denies `{}`", policy.name, run.label())
                }
                message => format!("{message} (policy `{}`)", policy.name),
            };
            // Not `at`: the template's own findings come from other policies, and excuse no caller.
            let finding = report.at_range(run.own_location(mark).range, message);
            finding.related(mark, "the template has it here").policy(policy);
        }
    }
}

/// The innermost unit that a message names, if that leaves no doubt. Names in quotes come first,
/// since a step called `deploy` is not meant by every message with that word.
fn named_unit<'r, 'a>(run: &'r Run<'a>, message: &str) -> Option<&'r Unit<'a>> {
    let named = |is_quoted| -> Vec<&Unit<'_>> {
        let is_named = |unit: &&Unit<'_>| {
            let mut names = unit.identifier.into_iter().chain(unit.name());
            matches!(unit.kind, UnitKind::Stage | UnitKind::Group | UnitKind::Step)
                && unit.identifier.is_some()
                && names.any(|name| mentions(message, name, unit.kind, is_quoted))
        };
        run.units.iter().filter(is_named).collect()
    };
    let named = Some(named(true)).filter(|it| !it.is_empty()).unwrap_or_else(|| named(false));
    let is_named = |unit: &&Unit<'_>| named.binary_search_by_key(&unit.id, |it| it.id).is_ok();
    let depth = |unit: &&Unit<'a>| run.ancestors(unit).filter(is_named).count();
    let best = named.iter().copied().max_set_by_key(depth).into_iter();
    let common = best.reduce(|a, b| run.common_ancestor(a, b))?;
    run.ancestors(common).find(is_named)
}

/// Without quotes, a name that is an ordinary word must follow the word for its kind.
fn mentions(message: &str, name: &str, kind: UnitKind, is_quoted: bool) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let noun = match kind {
        UnitKind::Stage => "stage",
        UnitKind::Group => "group",
        _ => "step",
    };
    message.match_indices(name).any(|(start, _)| {
        let (before, after) = (&message[..start], &message[start + name.len()..]);
        let label = before.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let is_other = |other: &&str| *other != noun && label.ends_with(other);
        if ["pipeline", "template", "type", "stage", "group"].iter().any(is_other)
            || (kind == UnitKind::Stage && label.ends_with("step"))
        {
            return false;
        }
        if is_quoted {
            let pairs = [('\'', '\''), ('"', '"'), ('`', '`'), ('[', ']'), ('(', ')')];
            return pairs
                .iter()
                .any(|&(open, close)| before.ends_with(open) && after.starts_with(close));
        }
        let is_ordinary = name.chars().skip(1).all(|c| c.is_lowercase());
        let is_introduced = label.ends_with(noun) || label.is_empty() || after.is_empty();
        !before.ends_with(is_word) && !after.starts_with(is_word) && (!is_ordinary || is_introduced)
    })
}
