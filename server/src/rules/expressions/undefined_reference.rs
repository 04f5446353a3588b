use super::{FollowedSites, closed_paths, located};
use crate::analysis::Run;
use crate::analysis::expressions::{Listing, Missing, Noun, Position, Site, Suggestion};
use crate::edit::Op;
use crate::model::expression::Path;
use crate::project::{Flow, Unit, UnitKind};
use crate::rules::{Change, Check, FindingBuilder, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "undefined-reference",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An expression names a variable, stage, step or matrix axis that does not exist.",
    explanation: "Harness puts `null` in place of an expression that it cannot resolve, and runs \
the step. The usual causes are a typo and a path that leaves out the step's group: each group adds \
`GROUP.steps.`, while `parallel` adds nothing. A name with `-` or `.` has to be written `[\"a-b\"]`.

The rule is silent on roots that the file does not define (`service`, `secrets`, `trigger`), on a \
step's outputs, on a loop's suffixes, on computed names, on v1 files, and wherever a template that is \
not in the project, an unfilled insert or an unread line may supply the name. In a template or a \
fragment, whose caller may add variables, it reports only near misses of the names that are there.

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
    good: &[("pipeline.yaml", "\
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
                    duration: <+pipeline.variables.pause>
")],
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
                return Some((name, (path, message(run, path, missing), suggestions)));
            };
            let message = format!(
                "`{}` is not read as one name after a dot, so the expression does not resolve",
                member.name
            );
            // An identifier with such a character has a finding of its own.
            matches!(member.noun, Noun::Variable | Noun::Axis)
                .then(|| (name.start..quoted.range.end, (path, message, vec![quoted])))
        });
        for (range, (path, message, suggestions)) in located(site, faults) {
            suggest(report.at_range(range, message), site, path, &suggestions);
        }
    }
}

fn message(run: &Run<'_>, path: &Path<'_>, missing: Missing) -> String {
    let name = path.segments[missing.segment].name;
    let described = |unit: &Unit<'_>| match (unit.kind, unit.identifier) {
        (UnitKind::Root, _) => "the pipeline".to_owned(),
        (_, Some(identifier)) => format!("{} `{identifier}`", Noun::of(unit).word()),
        (_, None) => format!("this {}", Noun::of(unit).word()),
    };
    let fault = match run.listings(missing.position).next() {
        None if missing.position == Position::Start => "this step is in no step group".to_owned(),
        None => format!("`{}` has no `{name}`", path.segments[missing.segment - 1].name),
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
    let choices: Vec<_> = suggestions.iter().map(spelt).collect();
    match choices.is_empty() {
        true => finding.help("define it, or correct the path"),
        false => finding.help(format!("did you mean {}?", choices.join(" or "))),
    };
    for choice in suggestions {
        if let Some(member) = choice.member {
            let message = format!("the {} `{}` is here", member.noun.word(), member.name);
            finding.related(member.definition, message);
        }
        let title = format!("Change to `{}`", choice.text);
        let change = Change::here([Op::patch(site.node, choice.range.clone(), &choice.text)]);
        finding.unsafe_fix(title, change);
    }
}
