//! The rule `approval-without-approvers`.

use crate::analysis::Run;
use crate::edit::{Content, Op};
use crate::model::input::INPUT;
use crate::model::nearest::nearest;
use crate::model::{Action, Approval, EntityKind};
use crate::project::{Unit, Value};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};
use crate::syntax::{Kind, Node};

pub static RULE: Rule = Rule {
    name: "approval-without-approvers",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A HarnessApproval has no user group, or needs fewer than one approval.",
    explanation: "\
Harness refuses to start such an approval, so the run fails when it gets there. Runtime \
inputs and expressions are fine. In v1 it is a warning.

The safe fix sets the minimum count to 1. The unsafe fix asks for the user groups at run \
time; no fix chooses approvers.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step:
      type: HarnessApproval
      identifier: gate
      timeout: 1d
      spec: {approvers: {userGroups: [], minimumCount: 1}}
",
    )],
    correction: &[("userGroups: []", "userGroups: [sre]")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let steps = run.units.iter().filter(|unit| unit.action == Action::Approval(Approval::Harness));
    for step in steps.filter(|step| !step.body.node().has_gap()) {
        check_groups(run, step, report);
        let Some(count) = step.approvers().and_then(|it| it.minimum_count) else { continue };
        if count.text().and_then(|text| text.parse::<i64>().ok()).is_some_and(|count| count < 1) {
            let key = count.node.key().and_then(Node::text).unwrap_or("minimumCount");
            report
                .at(
                    count,
                    format!(
                        "approval `{}` needs fewer than one approval, which Harness refuses",
                        step.label()
                    ),
                )
                .warning_unless(!run.is_v1())
                .help(format!("`{key}` must be at least 1"))
                .safe_fix(format!("Set `{key}` to 1"), Change::set(count, "1"));
        }
    }
}

fn check_groups<'a>(run: &Run<'a>, step: &Unit<'a>, report: &mut Reporter<'a>) -> Option<()> {
    let is_sparse = run.entity.kind == EntityKind::Fragment;
    // A misspelt key is another rule's finding.
    let lacks = |owner: Value<'a>, key: &str| {
        let mut keys = owner.node.entries().filter_map(|(key, _)| key.text());
        !is_sparse && owner.text().is_none() && !keys.any(|other| !nearest(other, [key]).is_empty())
    };
    let spec = step.approvers()?;
    // v1's documentation names approvers under other keys than its schema does.
    if run.is_v1()
        && ["approvers", "groups", "users"].iter().any(|key| spec.settings.node.get(key).is_some())
    {
        return None;
    }
    let place = if run.is_v1() { "user-groups" } else { "approvers.userGroups" };
    let (mark, change) = match (spec.holder, spec.groups) {
        _ if spec.service_accounts.is_some_and(|it| !is_empty(it)) => {
            return None;
        }
        (Some(approvers), Some(groups)) => {
            let insertion = Op::insert_entry(
                approvers.node,
                spec.groups_key,
                spec.groups_key,
                Content::text(INPUT),
            );
            let change = Change::of(&[approvers, groups], [Op::remove(groups.node), insertion]);
            is_empty(groups).then_some((groups, change))?
        }
        (Some(approvers), None) => {
            let insertion =
                Op::insert_entry(approvers.node, "", spec.groups_key, Content::text(INPUT));
            let change = Change::of(&[approvers], [insertion])
                .filter(|_| approvers.node.kind() == Kind::Mapping);
            lacks(approvers, spec.groups_key).then_some((approvers, change))?
        }
        (None, _) => lacks(spec.settings, "approvers").then_some((step.mark, None))?,
    };
    report
        .at(mark, format!("approval `{}` has no user group, so nobody can grant it", step.label()))
        .warning_unless(!run.is_v1())
        .help(format!("list at least one group under `{place}`"))
        .unsafe_fix("Ask for the user groups at run time", change);
    Some(())
}

fn is_empty(list: Value<'_>) -> bool {
    list.node.kind() != Kind::Mapping && list.items_or_self().all(Value::is_blank)
}
