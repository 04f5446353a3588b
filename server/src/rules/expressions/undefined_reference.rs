//! The rule `undefined-reference`.

use std::ops::Range;

use itertools::Itertools;

use super::{FollowedSites, closed_paths, located};
use crate::analysis::Run;
use crate::analysis::expressions::{
    Listing, Misread, MisreadKind, Missing, Noun, Position, Site, Suggestion,
};
use crate::edit::Op;
use crate::model::expression::Path;
use crate::project::{Flow, UnitKind};
use crate::rules::shape::wording::{described, quoted};
use crate::rules::{Change, Check, FindingBuilder, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "undefined-reference",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An expression names a variable, stage, step, output or field that does not exist.",
    explanation: "Harness puts `null` in place of an expression that it cannot resolve, and runs \
the step. The usual causes are a typo and a path that leaves out the step's group: each group adds \
`GROUP.steps.`, while `parallel` adds nothing. A name with `-` or `.` has to be written `[\"a-b\"]`.

It also reports a near miss of a root, a field or a method of text, any unknown field of \
`pipeline`, `codebase` and `repeat`, and a level that is left out or doubled. It reports `repeat`, \
`env`, `infra`, `service`, `codebase` and a trigger's fields where there is none, a variable that \
reads itself, and an output of a looped unit that is read without a copy's suffix. \
A ShellScript, Http or approval step has only the outputs that it \
declares. A Run step may write others, so there it takes a near miss or a variable that its command sets.

The rule is silent on other roots and outputs, on which suffix a copy has, on computed names, on v1 files, and wherever a template that is \
not in the project, an unfilled insert or an unread line may supply the name. In a template or a \
fragment, whose caller may add variables, it reports only near misses of the names that are there.

Overrides may be kept in Harness alone. So under `serviceVariables`, `env.variables`, `manifests` and \
`artifacts.sidecars` it reports only near misses, and only if the stage's service or environment is in \
the project.

The fixes are unsafe, because they make the expression read another name.",
    bad: &[("pipeline.yaml", "\
pipeline:
  name: network
  identifier: network
  variables:
    - {name: pause, type: String, value: 5m}
  stages:
    - stage:
        name: rest
        identifier: rest
        type: Custom
        spec:
          execution:
            steps:
              - step:
                  type: Wait
                  name: wait
                  identifier: wait
                  spec:
                    duration: <+pipeline.variables.puase>
")],
    correction: &[("<+pipeline.variables.puase>", "<+pipeline.variables.pause>")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let FollowedSites { run, sites } = FollowedSites::of(context);
    for (site, trails) in sites {
        let faults = closed_paths(site, trails).filter_map(|(path, trail)| {
            let missing = trail.missing?;
            let name = path.segments[missing.segment].range.clone();
            let Some((member, quoted)) = run.unquoted_name(site, path, missing) else {
                let suggestions = run.suggestions(site, path, missing);
                return Some((name, path, message(run, path, missing), suggestions));
            };
            let message = format!(
                "`{}` is not read as one name after a dot, so the expression does not resolve",
                member.name
            );
            // An identifier with such a character has a finding of its own.
            matches!(member.noun, Noun::Variable | Noun::Axis | Noun::Deployed(_))
                .then(|| (name.start..quoted.range.end, path, message, vec![quoted]))
        });
        for (range, (_, path, message, suggestions)) in located(site.node, faults, |it| &it.0) {
            suggest(report.at_range(range, message), site, path, &suggestions);
        }
        let found = closed_paths(site, trails).filter(|(_, trail)| trail.missing.is_none());
        let misreads = found.filter_map(|(path, trail)| run.misread(site, path, trail));
        for (range, misread) in located(site.node, misreads, |it| &it.range) {
            report_misread(run, site, range, misread, report);
        }
    }
}

fn report_misread(
    run: &Run<'_>,
    site: &Site<'_>,
    range: Range<usize>,
    misread: Misread,
    report: &mut Reporter<'_>,
) {
    let name = quoted(&site.text[misread.range]);
    let unit = |id: usize| described(&run.units[id]);
    let (fault, help) = match &misread.kind {
        MisreadKind::Root => (format!("no expression starts with {name}"), ""),
        MisreadKind::Field(parent) => (
            format!("`{parent}` has no {name}"),
            "correct the path; a variable is under `variables`",
        ),
        MisreadKind::Dot => {
            ("no name follows this `.`".to_owned(), "add the name, or remove the dot")
        }
        MisreadKind::Hyphen => (format!("{name} is read as a subtraction"), ""),
        MisreadKind::Output(step) => (
            format!("{} declares no output {name}", unit(*step)),
            "declare it there, or correct the name",
        ),
        MisreadKind::Setting(list) => {
            (format!("the step's `{list}` has no {name}"), "declare it there, or correct the name")
        }
        MisreadKind::Method => (format!("text has no method {name}"), ""),
        MisreadKind::NoLoop => (
            format!("no loop around this value gives {name}"),
            "add a `strategy`, or read another value",
        ),
        MisreadKind::NotInStage(stage, thing) => (
            format!("{} has no {thing}", unit(*stage)),
            "read it from the stage that has one, by `pipeline.stages`",
        ),
        MisreadKind::NoCodebase => (
            "the pipeline has no codebase".to_owned(),
            "add `properties.ci.codebase`, or read `trigger`",
        ),
        MisreadKind::NotInEvent(event) => (
            format!("this trigger fires on {event}, which has no {name}"),
            "give a fixed value, or read a field that this event has",
        ),
        MisreadKind::Itself => (
            format!("variable {name} is defined by itself"),
            "give it a value, or read another variable",
        ),
        MisreadKind::NoSuffix(looped) => (
            format!("only the copies of the looped {} have results", unit(*looped)),
            "name a copy by its suffix, such as `_0`",
        ),
    };
    let finding =
        report.at_range(range, format!("{fault}, so the expression does not resolve")).help(help);
    if let MisreadKind::Output(id) | MisreadKind::NoSuffix(id) = misread.kind {
        finding.related(run.units[id].mark, "it is here");
    }
    if let Some((part, text)) = misread.meant {
        let (help, title) = match text.is_empty() {
            true => ("it is written twice".to_owned(), format!("Remove {name}")),
            false => (format!("did you mean `{text}`?"), format!("Change to `{text}`")),
        };
        finding.help(help).unsafe_fix(title, Change::here([Op::patch(site.node, part, text)]));
    }
}

fn message(run: &Run<'_>, path: &Path<'_>, missing: Missing) -> String {
    let name = path.segments[missing.segment].name;
    let fault = match run.listings(missing.position).next() {
        None if missing.position == Position::Start => "this step is in no step group".to_owned(),
        None => format!("`{}` has no `{name}`", path.segments[missing.segment - 1].name),
        Some(Listing::Deployed(_, noun)) => {
            return format!(
                "no {} here is called `{name}`, so the expression becomes null unless an override in Harness defines it",
                noun.word()
            );
        }
        Some(Listing::Axes(_)) => format!("no matrix around this value has an axis `{name}`"),
        Some(Listing::Variables(owner)) => {
            format!("{} has no variable `{name}`", described(&run.units[owner]))
        }
        Some(Listing::Units(owner)) => {
            let owner = &run.units[owner];
            match (owner.kind, run.stage_of(owner)) {
                (_, None) => format!("{} has no stage `{name}`", described(owner)),
                (UnitKind::Flow(Flow::Rollback), Some(stage)) => {
                    format!("{} has no rollback step `{name}`", described(stage))
                }
                (UnitKind::Flow(_), Some(stage)) => {
                    format!("{} has no step `{name}` at its top level", described(stage))
                }
                _ => format!("{} has no step `{name}`", described(owner)),
            }
        }
    };
    format!("{fault}, so the expression becomes null")
}

fn suggest(
    finding: &mut FindingBuilder<'_>,
    site: &Site<'_>,
    path: &Path<'_>,
    suggestions: &[Suggestion<'_>],
) {
    let whole = path.range();
    let spelt = |it: &Suggestion<'_>| {
        let after = site.text.get(it.range.end..whole.end).unwrap_or_default();
        format!("`{}{}{after}`", &site.text[whole.start..it.range.start], it.text)
    };
    finding.help(match suggestions {
        [] => "define it, or correct the path".to_owned(),
        _ => format!("did you mean {}?", suggestions.iter().map(spelt).join(" or ")),
    });
    for choice in suggestions {
        if let Some(member) = choice.member {
            let message = format!("the {} `{}` is here", member.noun.word(), member.name);
            finding.related(member.definition, message);
        }
        finding.offer_part(site.node, choice.range.clone(), &choice.text);
    }
}
