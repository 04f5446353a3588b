//! `queue-bypassed`: the run can go on without the lock.

use super::support::strategies::fail_on;
use super::support::wording::{collision_with_itself, whose, with_copy};
use crate::analysis::locks::Bypass;
use crate::edit::Op;
use crate::project::{Failure, RunsOn};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "queue-bypassed",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A run can go on to change the workspace although its Queue timed out or was skipped.",
    explanation: "\
A Queue that times out or is skipped holds no lock. The run goes on all the same when a failure \
strategy, the Queue's own or one inherited from its group or stage, turns `Timeout` into success; \
when the apply has `stageStatus: All` or `Failure`; or when the Queue has a condition that can be false while \
the apply's is true. `harnesslint locks` counts such a stage as unprotected.

The rule is silent when the apply's condition implies the Queue's, and when several conditional \
Queues leave no run without one.

The unsafe fixes let the Queue fail, run the apply only on success, or remove the Queue's condition.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step:
      type: Queue
      identifier: queue
      spec: {key: net_prod, scope: Stage}
      failureStrategies:
        - onFailure: {errors: [Timeout], action: {type: Ignore}}
  - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
  - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
",
    )],
    correction: &[("Ignore", "Abort")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for (lock, bypass, copy) in run.bypassed_locks() {
        let queue = &run.units[lock.step];
        let (name, copy) = (queue.label(), with_copy(copy.as_deref()));
        let collision = collision_with_itself(run, queue);
        match bypass {
            Bypass::TimeoutIgnored(owner, action) => {
                let owner = &run.units[owner];
                // A Queue also fails when too many runs wait at it.
                let ignores_all = run.ignored_by(queue, Failure::Any).is_some();
                let errors = if ignores_all { &["AllErrors"] } else { &["Timeout"] };
                let source = whose(owner, queue);
                let message = format!(
                    "when Queue `{name}` times out, {source} failure strategy {} lets the run go on with no lock",
                    action.text().unwrap_or_default(),
                );
                report
                    .at(queue.mark, message)
                    .related(action, "this turns the timeout into success")
                    .help(format!("give the Queue its own failure strategy for Timeout{collision}"))
                    .unsafe_fix("Let the Queue fail", fail_on(run, queue, (owner, action), errors));
            }
            Bypass::RunsAnyway(step, when) | Bypass::SkippedByFailure(step, when) => {
                let event = match bypass {
                    Bypass::RunsAnyway(..) => format!("Queue `{name}` has timed out"),
                    _ => format!("an earlier failure has skipped Queue `{name}`"),
                };
                let step = run.units[step].label();
                // A step that runs only on failure would change its purpose.
                let change = Change::set(when, "Success").filter(|_| when.text() == Some("All"));
                report
                    .at(
                        queue.mark,
                        format!("`{step}` runs even when {event}, and then holds no lock"),
                    )
                    .related(when, "this runs it after a failure too")
                    .help(format!(
                        "run `{step}` only on success, or abort the run on that failure{collision}"
                    ))
                    .unsafe_fix(format!("Run `{step}` only on success"), change);
            }
            Bypass::Skipped(step, condition) => {
                let step = run.units[step].label();
                let own = queue
                    .when
                    .filter(|it| it.condition.is_some_and(|it| it.node == condition.node));
                let removal = own.and_then(|it| {
                    match condition.is_supplied
                        || !it.value.is_own()
                        || it.value.is_supplied
                        || it.status != RunsOn::Success
                    {
                        true => Change::set(condition, "true"),
                        false => Change::of(&[it.value], [Op::remove(it.value.node)]),
                    }
                });
                report
                    .at(queue.mark, format!("Queue `{name}` can be skipped while `{step}` runs{copy}, which then holds no lock"))
                    .related(condition, "this can be false")
                    .help(format!("remove the condition, or give `{step}` the same{collision}"))
                    .unsafe_fix("Always run the Queue", removal);
            }
        }
    }
}
