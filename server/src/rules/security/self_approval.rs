//! The rule `self-approval`.

use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "self-approval",
    severity: Severity::Warning,
    on_by_default: false,
    summary: "Whoever starts a run can grant its approval alone.",
    explanation: "\
With `disallowPipelineExecutor: false` and a `minimumCount` of 1, one member of the approving group \
can start a run and approve it. Harness's samples are written so, and whether to allow it is a \
team's choice. In v1 the setting is `block-executor`.

The unsafe fix turns the setting on. Nobody can then approve a run that the group's only member starts.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: HarnessApproval
    name: gate
    identifier: gate
    timeout: 1d
    spec:
      approvers:
        userGroups: [sre]
        minimumCount: 1
        disallowPipelineExecutor: false
",
    )],
    correction: &[("false", "true")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for step in run.active_in(run.root()) {
        let Some(approvers) = step.approvers() else { continue };
        let [count, switch] = [approvers.minimum_count, approvers.excludes_starter]
            .map(|value| value.map(|value| run.resolve(value, step)));
        let key = approvers.excludes_starter_key;
        if approvers.holder.is_none_or(|holder| holder.node.has_gap() || holder.text().is_some())
            || count.as_ref().is_some_and(|it| it.likely() != Some("1"))
            || switch.as_ref().is_some_and(|it| it.likely() != Some("false"))
        {
            continue;
        }
        let message = format!("whoever starts a run can grant approval `{}` alone", step.label());
        let finding = match &switch {
            Some(switch) => report.at_resolved(switch, message),
            None => report.at(step.mark, message),
        };
        if let Some(count) = &count {
            finding.caused_by(count).related(count.value, "one approver is enough");
        }
        let change = switch.and_then(|switch| Change::overwrite(&switch, "true"));
        finding
            .help(format!("set `{key}: true`, or ask for two approvers"))
            .unsafe_fix(format!("Set `{key}: true`"), change);
    }
}
