//! The rule `trigger-never-fires`.

use super::scan;
use super::wording::quoted;
use crate::model::trigger_filter::{BranchFault, Filter};
use crate::rules::{Check, FileContext, Reporter, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "trigger-never-fires",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "No event can meet all of a trigger's conditions.",
    explanation: "An event has to meet every condition, so `targetBranch` cannot equal both `main` \
and `develop`. The rule also reports a branch that is compared as plain text with a glob, a list or \
`refs/heads/`, and a changed file that is compared so with a glob or asked of a pull request in Azure Repos.

Conditions on `changedFiles` never exclude each other, since an event has many files.",
    bad: &[("trigger.yaml", "\
trigger:
  identifier: push
  orgIdentifier: default
  projectIdentifier: shop
  source:
    type: Webhook
    spec:
      type: Github
      spec:
        type: Push
        spec:
          payloadConditions:
            - {key: targetBranch, operator: Equals, value: main}
            - {key: targetBranch, operator: Equals, value: develop}
")],
    correction: &[("Equals, value: main}
            - {key: targetBranch, operator: Equals, value: develop", "In, value: 'main,develop'")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    // A templating tool may keep only some of the conditions.
    for list in scan(context).filters.iter().filter(|list| !list.has_gap()) {
        let filters = Filter::all(*list);
        for (position, filter) in filters.iter().enumerate() {
            if let Some(fault) = filter.branch_fault() {
                no_such_branch(filter, fault, report);
            } else if filter.lacks_changed_files() {
                report
                    .at_node(filter.node, "Azure Repos gives no changed files for a pull request, so the trigger never fires")
                    .help("remove the condition, or trigger on a push");
            } else if let Some(earlier) = filters[..position].iter().find(|it| it.excludes(*filter))
            {
                let message = format!(
                    "{} cannot meet both {} and {}, so the trigger never fires",
                    quoted(filter.key),
                    describe(earlier),
                    describe(filter)
                );
                report
                    .at_node(filter.node, message)
                    .related_node(earlier.node, "the other condition")
                    .help(
                        "an event has to meet every condition; for either of two values, use `In`",
                    );
            }
        }
    }
}

fn describe(filter: &Filter<'_>) -> String {
    quoted(&format!("{} {}", filter.operator, filter.value))
}

fn no_such_branch(filter: &Filter<'_>, fault: BranchFault, report: &mut Reporter<'_>) {
    let noun = if filter.key == "changedFiles" { "file" } else { "branch" };
    let message = format!("no {noun} meets {}, so the trigger never fires", describe(filter));
    report.at_node(filter.node, message).help(match fault {
        BranchFault::Glob => {
            "this operator takes plain text; use `Regex`, in which any text is `.*`"
        }
        BranchFault::List => "this operator takes one value; use `In`",
        BranchFault::FullName => "Harness compares the branch's name without `refs/heads/`",
    });
}
