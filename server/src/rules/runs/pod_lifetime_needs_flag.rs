//! The rule `pod-lifetime-needs-flag`.

use super::support::timeouts::{FLAG, long_waits_in_pods};
use crate::analysis::clocks::POD_LIFETIME;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "pod-lifetime-needs-flag",
    severity: Severity::Info,
    on_by_default: true,
    summary: "A wait of over 24 hours in a container step group depends on a feature flag whose state is not known.",
    explanation: "\
The timeouts are right, but the pod follows the stage's timeout only when the account has \
`CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT`, which pipeline YAML does not show. Ask Harness, \
and state the answer under `feature-flags` in `.harnesslint.yaml`.",
    bad: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: release
  type: Custom
  timeout: 30h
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
    correction: &[("", "feature-flags:\n  CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT: true\n")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for approval in
        long_waits_in_pods(run).filter(|_| context.settings.stage_timeout_flag.is_none())
    {
        let stage = run.stage_of(approval.unit).and_then(|stage| run.timeout(stage));
        if stage.is_some_and(|stage| stage.duration >= approval.timeout.duration) {
            let message = format!(
                "approval `{}` may wait {}, but its pod is ended after {POD_LIFETIME} unless the account has {FLAG}",
                approval.unit.label(),
                approval.timeout,
            );
            let help = "say whether it is on under `feature-flags` in .harnesslint.yaml";
            approval.report(report, message).help(help);
        }
    }
}
