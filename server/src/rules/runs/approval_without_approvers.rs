use crate::edit::{Content, Op};
use crate::model::input::INPUT;
use crate::model::nearest::nearest;
use crate::model::{Action, Approval, Dialect, EntityKind};
use crate::project::{Unit, View};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};
use crate::syntax::Kind;

pub static RULE: Rule = Rule {
    name: "approval-without-approvers",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A HarnessApproval has no user group, or needs fewer than one approval.",
    explanation: "\
Harness refuses to start such an approval, so the run fails when it gets there. Runtime \
inputs and expressions are fine.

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
    good: &[(
        "pipeline.yaml",
        "\
steps:
  - step:
      type: HarnessApproval
      identifier: gate
      timeout: 1d
      spec: {approvers: {userGroups: [sre], minimumCount: 1}}
",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let steps = run.units.iter().filter(|unit| unit.action == Action::Approval(Approval::Harness));
    for step in
        steps.filter(|step| run.entity.dialect == Dialect::V0 && !step.body.node().has_gap())
    {
        check_groups(step, run.entity.kind == EntityKind::Fragment, report);
        let Some(count) = step.body.value_at("spec.approvers.minimumCount") else { continue };
        if count.text().and_then(|text| text.parse::<i64>().ok()).is_some_and(|count| count < 1) {
            report
                .at(
                    count,
                    format!(
                        "approval `{}` needs fewer than one approval, which Harness refuses",
                        step.label()
                    ),
                )
                .help("`minimumCount` must be at least 1")
                .safe_fix(
                    "Set `minimumCount` to 1",
                    Change::of(&[count], [Op::set(count.node, "1")]),
                );
        }
    }
}

fn check_groups<'a>(step: &Unit<'a>, is_sparse: bool, report: &mut Reporter<'a>) -> Option<()> {
    // A misspelt key is another rule's finding.
    let lacks = |owner: &View<'a>, key: &str| {
        let mut keys = owner.node().entries().filter_map(|(key, _)| key.text());
        !is_sparse
            && owner.value.text().is_none()
            && !keys.any(|other| !nearest(other, [key]).is_empty())
    };
    let spec = step.body.get("spec")?;
    let (mark, change) = match (spec.get("approvers"), spec.at("approvers.userGroups")) {
        (Some(approvers), _)
            if approvers.get("serviceAccounts").is_some_and(|it| !is_empty(&it)) =>
        {
            return None;
        }
        (Some(approvers), Some(groups)) => {
            let insertion = Op::insert_entry(
                approvers.node(),
                "userGroups",
                "userGroups",
                Content::text(INPUT),
            );
            let change = Change::of(
                &[approvers.value, groups.value],
                [Op::remove(groups.node()), insertion],
            );
            is_empty(&groups).then_some((groups.value, change))?
        }
        (Some(approvers), None) => {
            let insertion =
                Op::insert_entry(approvers.node(), "", "userGroups", Content::text(INPUT));
            let change = Change::of(&[approvers.value], [insertion])
                .filter(|_| approvers.node().kind() == Kind::Mapping);
            lacks(&approvers, "userGroups").then_some((approvers.value, change))?
        }
        (None, _) => lacks(&spec, "approvers").then_some((step.mark, None))?,
    };
    report
        .at(mark, format!("approval `{}` has no user group, so nobody can grant it", step.label()))
        .help("list at least one group under `approvers.userGroups`")
        .unsafe_fix("Ask for the user groups at run time", change);
    Some(())
}

fn is_empty(list: &View<'_>) -> bool {
    let is_blank =
        |view: &View<'_>| view.node().kind() == Kind::Scalar && view.value.text().is_none();
    is_blank(list)
        || (list.node().kind() == Kind::Sequence && list.items().all(|item| is_blank(&item)))
}
