//! The rule `reference-before-run`.

use super::{FollowedSites, closed_paths, located};
use crate::analysis::Order;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "reference-before-run",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An expression reads the output of a step or stage that has not finished yet.",
    explanation: "A step's outputs and status exist only once it has run. Read from an earlier \
step, from a parallel one, or from the `when`, loop, service or environment of the stage around it, \
they become `null`, and the pipeline goes on. So does an `image` on Kubernetes that reads a step of \
its own pod.

The rule is silent on what comes from the definition (`name`, `identifier`, `variables`, `spec`), and \
in values that are evaluated later: pipeline, stage and group variables, notification rules, failure \
strategies, rollback steps and a chained pipeline's outputs. There is no fix, because only you know \
which of the two should move.",
    bad: &[("steps.yaml", "\
- step:
    type: Wait
    name: first
    identifier: first
    when:
      stageStatus: Success
      condition: <+execution.steps.second.status> == \"SUCCEEDED\"
    spec: {duration: 5m}
- step: {type: Wait, name: second, identifier: second, spec: {duration: 5m}}
")],
    correction: &[
        ("- step: {type: Wait, name: second, identifier: second, spec: {duration: 5m}}\n", ""),
        ("- step:\n", "- step: {type: Wait, name: second, identifier: second, spec: {duration: 5m}}
- step:\n"),
    ],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let FollowedSites { run, sites } = FollowedSites::of(context);
    for (site, trails) in sites {
        let faults = closed_paths(site, trails).filter_map(|(path, trail)| {
            let link = run.result_read(path, trail)?;
            let order = run.lateness(site, &run.units[link.member.unit])?;
            Some((link, order))
        });
        for (range, (link, order)) in located(site.node, faults, |(link, _)| &link.range) {
            let member = link.member;
            let target = format!("{} `{}`", member.noun.word(), member.name);
            let reader = run.units[site.unit].label();
            let (fault, help) = match order {
                Order::Beside => (
                    format!(
                        "{target} runs in parallel with `{reader}`, so its result may still be null here"
                    ),
                    format!("run `{reader}` after `{}` instead of beside it", member.name),
                ),
                Order::Nested => (
                    format!("this is evaluated before {target} starts, so its result is null here"),
                    "read the result of something that runs earlier".to_owned(),
                ),
                _ => (
                    format!("{target} runs after `{reader}`, so its result is null here"),
                    format!("run `{}` first, or read the result of something earlier", member.name),
                ),
            };
            report
                .at_range(range, fault)
                .help(help)
                .related(member.definition, format!("{target} is here"));
        }
    }
}
