//! The rule `approval-outlives-pod`.

use rustc_hash::FxHashMap;

use super::support::timeouts::{FLAG, add_timeout, long_waits_in_pods};
use crate::analysis::clocks::POD_LIFETIME;
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "approval-outlives-pod",
    severity: Severity::Error,
    on_by_default: true,
    summary: "An approval in a container step group may wait longer than its pod lives.",
    explanation: "\
The pod of a container step group is ended after 24 hours. It lives longer only when the \
stage has a longer timeout and the account has the feature flag \
`CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT`. The rule fires when the stage has no timeout, or \
when the configuration says that the flag is off. A stage timeout that is stated but too \
short is reported by `stage-timeout-below-approval` alone.

The fix adds the stage timeout. It is safe unless the stage has a Queue, a manual intervention or \
a wait that is not known. With the flag off, the unsafe fix lowers the approval to 24 hours.",
    bad: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: release
  type: Custom
  spec:
    execution:
      steps:
        - stepGroup:
            identifier: rollout
            stepGroupInfra: {type: KubernetesDirect}
            steps:
              - step:
                  type: HarnessApproval
                  identifier: gate
                  timeout: 30h
                  spec: {approvers: {userGroups: [sre], minimumCount: 1}}
",
    )],
    correction: &[
        ("type: Custom\n", "type: Custom\n  timeout: 30h\n"),
        ("", "feature-flags:\n  CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT: true\n"),
    ],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let mut needs = FxHashMap::default();
    let is_flag_off = context.settings.stage_timeout_flag == Some(false);
    for approval in long_waits_in_pods(run) {
        let Some(stage) = run.stage_of(approval.unit) else { continue };
        let is_cut_by_stage =
            run.timeout(stage).is_some_and(|it| it.duration < approval.timeout.duration);
        if is_cut_by_stage || !(is_flag_off || stage.lacks_timeout()) {
            continue;
        }
        let cause = if is_flag_off {
            format!("{FLAG} is off")
        } else {
            format!("stage `{}` has no timeout", stage.label())
        };
        let message = format!(
            "approval `{}` may wait {}, but its pod is ended after {POD_LIFETIME} because {cause}",
            approval.unit.label(),
            approval.timeout,
        );
        let finding =
            approval.report(report, message).warning_unless(approval.timeout.is_certain());
        if let Some(infra) =
            approval.unit.container.and_then(|group| run.units[group].container_type)
        {
            finding.related(infra, "this group runs in a pod");
        }
        if is_flag_off {
            finding
                .help("lower the approval's timeout, move it out of the group, or ask Harness to turn the flag on")
                .unsafe_fix(format!("Lower the approval's timeout to {POD_LIFETIME}"), approval.set(POD_LIFETIME));
        } else {
            let (needed, is_enough) = *needs
                .entry(stage.id)
                .or_insert_with(|| (run.needed_time(stage), !run.may_need_more_time(stage)));
            let change =
                add_timeout(stage, needed).and_then(|(value, op)| Change::of(&[value], [op]));
            finding
                .help(format!(
                    "give the stage `timeout: {needed}`; with {FLAG} on, the pod then lives as long"
                ))
                .fix_safe_if(is_enough, format!("Add `timeout: {needed}` to the stage"), change);
        }
    }
}
