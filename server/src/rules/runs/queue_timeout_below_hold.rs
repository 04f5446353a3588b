//! The rule `queue-timeout-below-hold`.

use super::support::timeouts::Timed;
use crate::model::duration::Duration;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "queue-timeout-below-hold",
    severity: Severity::Info,
    on_by_default: true,
    summary: "A Queue gives up sooner than another holder of its key may take to be approved.",
    explanation: "\
A Queue's timeout limits how long it waits for the lock. While the holder waits in an \
approval, the runs behind it fail once that timeout has passed. Another run of the same \
pipeline counts as a holder.

The safe fix raises the Queue's timeout to an hour more than the approval's.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: Queue, identifier: queue, timeout: 10m, spec: {key: net_prod, scope: Stage}}
  - step:
      type: HarnessApproval
      identifier: gate
      timeout: 4h
      spec: {approvers: {userGroups: [sre], minimumCount: 1}}
",
    )],
    correction: &[("timeout: 10m", "timeout: 5h")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for lock in &run.locks {
        let holders = run.key_uses(lock).into_iter().filter_map(|own| {
            let shared = run.project.key_users(&own.key).filter(|_| run.is_pipeline());
            shared.map_or(Some(own), |users| users.digest().slowest.clone())
        });
        let holder =
            holders.min_by_key(|it| std::cmp::Reverse(it.longest_approval.as_ref().map(|it| it.0)));
        let Some((holder, (wait, place))) =
            holder.as_ref().and_then(|it| Some((it, it.longest_approval.as_ref()?)))
        else {
            continue;
        };
        let (key, step) = (&holder.key, &run.units[lock.step]);
        let Some(clock) = Timed::of(run, step).filter(|it| it.timeout.duration < *wait) else {
            continue;
        };
        if run.may_hold_key(key, step) {
            continue;
        }
        let who = match holder.pipeline == run.id {
            true => "another run of this pipeline".to_owned(),
            false => format!("pipeline `{}`", holder.pipeline_label),
        };
        let message = format!(
            "Queue `{}` gives up after {}, but {who} may hold `{key}` for {wait} while it waits for approval",
            step.label(),
            clock.timeout,
        );
        let enough = *wait + Duration::hours(1);
        clock
            .report(report, message)
            .related_location(place.clone(), "this approval waits with the lock held")
            .help("raise the Queue's timeout, unless waiting runs should fail")
            .safe_fix(format!("Raise the Queue's timeout to {enough}"), clock.set(enough));
    }
}
