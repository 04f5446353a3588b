//! The rule `queue-key-per-run`.

use super::support::keys::{WORKSPACE_KEY, usual_key};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "queue-key-per-run",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A queue key differs in every run, so it locks nothing.",
    explanation: "\
Runs wait for each other only when their keys are equal. A key with the execution id, the \
sequence number or the start time in it is never equal to another run's.

In an IaCM stage, the unsafe fix uses the key that the workspace already has, or else the \
org-project-workspace key.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: Queue, identifier: queue, spec: {key: net-<+pipeline.executionId>, scope: Stage}}
",
    )],
    correction: &[("net-<+pipeline.executionId>", "net_prod")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for lock in &run.locks {
        let Some((key, part)) = lock.key.as_ref().and_then(|key| Some((key, key.per_run?))) else {
            continue;
        };
        let message = format!(
            "this key holds `<+{part}>`, which differs in every run, so no run ever waits here"
        );
        let finding = report
            .at_resolved(key, message)
            .help("build the key from what the runs share, such as the workspace");
        if let Some(stage) = run.stage_of(&run.units[lock.step]).filter(|it| it.is_iacm_stage()) {
            let own = run.stage_uses().of_stage(stage).first();
            let shared = own.map_or(WORKSPACE_KEY.to_owned(), |(own, _)| usual_key(run, own));
            finding.unsafe_fix(format!("Use the key `{shared}`"), Change::set(key.value, &shared));
        }
    }
}
