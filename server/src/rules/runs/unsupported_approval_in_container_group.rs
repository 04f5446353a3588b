//! The rule `unsupported-approval-in-container-group`.

use super::support::leave_group::{Exit, leave_group};
use crate::analysis::clocks::POD_LIFETIME;
use crate::edit::{Content, Op};
use crate::model::input::INPUT;
use crate::model::{Action, Approval};
use crate::project::Unit;
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "unsupported-approval-in-container-group",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A Jira, ServiceNow or Custom approval is inside a container step group, which cannot run it.",
    explanation: "\
Of the approval steps, a container step group supports only HarnessApproval. Harness saves \
the others and fails when it reaches the group. A group is a container group when its \
`stepGroupInfra` is KubernetesDirect, VM or ECSDirect; plain groups inside one count as \
inside.

The fixes are unsafe. An approval that is first or last moves out of the group. One in the \
middle splits the group in two, and each half gets its own pod, so files do not carry over. \
The approval takes the group's condition along, and its failure strategies unless it has its own. References to moved \
steps are rewritten, and no empty group is left. The other choice turns it into a \
HarnessApproval whose approvers are asked for at run time. Where the group's condition cannot go \
along, `--unsafe-fixes` takes neither.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - stepGroup:
      identifier: rollout
      stepGroupInfra: {type: KubernetesDirect}
      steps:
        - step: {type: Run, identifier: smoke, spec: {command: ./smoke.sh}}
        - step: {type: JiraApproval, identifier: ticket, spec: {issueKey: OPS-1}}
",
    )],
    correction: &[("smoke.sh}}\n        ", "smoke.sh}}\n  ")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for step in &run.units {
        let (
            Action::Approval(Approval::Jira | Approval::ServiceNow | Approval::Custom),
            Some(group),
        ) = (step.action, step.container)
        else {
            continue;
        };
        let (group, name) = (&run.units[group], step.label());
        let message = format!(
            "{} `{name}` cannot run inside container step group `{}`, so the stage fails there",
            step.type_name.unwrap_or_default(),
            group.label(),
        );
        let finding = report
            .at(step.mark, message)
            .help("move it out of the group, or use a HarnessApproval");
        if let Some(infra) = group.container_type {
            finding.related(infra, "this makes it a container group");
        }
        let departure = leave_group(context, step, group);
        // A person can still move it, and keep what it asks for.
        let is_left_to_person = departure.is_none()
            && run.ancestors(step).skip(1).any(|it| group.contains(it) && it.has_condition());
        if let Some((exit, change)) = departure {
            let title = match exit {
                Exit::Before => format!("Move `{name}` out, before the group"),
                Exit::After => format!("Move `{name}` out, after the group"),
                Exit::Split => format!(
                    "Split the group around `{name}` (files do not carry over to the second half)"
                ),
            };
            finding.unsafe_fix(title, change);
        }
        let conversion =
            convert(step).filter(|_| !step.lacks_template() && !outlives_pod(context, step));
        let title = format!("Turn `{name}` into a HarnessApproval");
        match is_left_to_person {
            true => finding.manual_fix(title, conversion),
            false => finding.unsafe_fix(title, conversion),
        };
    }
}

/// Then a HarnessApproval in its place would only fail later.
fn outlives_pod<'a>(context: &RunContext<'a>, step: &Unit<'a>) -> bool {
    let run = context.run;
    let is_extended = context.settings.stage_timeout_flag != Some(false)
        && run.stage_of(step).is_none_or(|stage| stage.timeout.is_some());
    !is_extended && run.timeout(step).is_some_and(|timeout| timeout.duration > POD_LIFETIME)
}

fn convert(step: &Unit<'_>) -> Option<Change> {
    let approvers = Content::mapping([
        ("userGroups", Content::text(INPUT)),
        ("minimumCount", Content::literal(1)),
        ("disallowPipelineExecutor", Content::literal(false)),
    ]);
    let spec = Content::mapping([
        (
            "approvalMessage",
            Content::text(format!("Approve {}", step.name().unwrap_or(step.label()))),
        ),
        ("includePipelineExecutionHistory", Content::literal(true)),
        ("approvers", approvers),
        ("approverInputs", Content::Sequence(Vec::new())),
    ]);
    let body = step.body.value;
    let ops = [
        Op::set(step.mark.node, "HarnessApproval"),
        Op::insert_entry(body.node, "spec", "spec", spec),
    ];
    Change::of(&[body, step.mark], ops.into_iter().chain(body.node.get("spec").map(Op::remove)))
}
