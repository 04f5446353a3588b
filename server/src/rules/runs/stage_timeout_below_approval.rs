//! The rule `stage-timeout-below-approval`.

use super::support::timeouts::{Nested, Timed, longest, outlasting_approvals};
use crate::analysis::Run;
use crate::model::duration::Duration;
use crate::project::UnitKind;
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "stage-timeout-below-approval",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A stage times out while one of its approvals is still waiting.",
    explanation: "\
An approval does not pause the stage's clock. When the stage expires, the run fails, the \
approval can no longer be granted, and rollback does not run. Equal timeouts are fine. An \
IACMApproval with no timeout waits 60 minutes, and any other approval at least 10 hours. It \
is a warning when a `.default(...)` decides, and for the timeout of a v1 group.

The safe fix raises the stage's timeout to cover the approval and the stated timeouts of the \
other steps, with an hour more if a later step states none. The unsafe fix lowers the approval's instead. Neither overwrites an \
expression.",
    bad: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: release
  type: Custom
  timeout: 2h
  spec:
    execution:
      steps:
        - step:
            type: HarnessApproval
            identifier: gate
            timeout: 1d
            spec: {approvers: {userGroups: [sre], minimumCount: 1}}
",
    )],
    correction: &[("timeout: 2h", "timeout: 25h")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for stage in run.units.iter().filter(|it| it.kind == UnitKind::Stage || run.is_timed_group(it))
    {
        let too_long = || outlasting_approvals(run, stage);
        let Some(Nested { outer: stage, inner: approval }) = longest(too_long()) else { continue };
        let is_stage = stage.unit.kind == UnitKind::Stage;
        let (noun, effect) = if is_stage { ("stage", ", with no rollback") } else { ("group", "") };
        let message = format!(
            "{noun} `{}` times out after {}, but approval `{}` may wait {}; the {noun} fails first{effect}",
            stage.unit.label(),
            stage.timeout,
            approval.unit.label(),
            approval.timeout,
        );
        let needed = run.needed_time(stage.unit);
        let finding = stage.report(report, message);
        approval.blame(finding);
        finding
            .warning_unless(is_stage && stage.timeout.is_certain() && approval.timeout.is_certain())
            .related(approval.mark(), format!("this approval may wait {}", approval.timeout))
            .help(format!("raise the {noun}'s timeout to {needed}, or lower the approval's"))
            .safe_fix(format!("Raise the {noun}'s timeout to {needed}"), stage.set(needed));
        let edits: Option<Vec<_>> =
            too_long().map(|it| it.inner.edit(time_left(run, &stage, &it.inner))).collect();
        let (values, ops): (Vec<_>, Vec<_>) = edits.into_iter().flatten().unzip();
        let title =
            format!("Lower the approval's timeout to {}", time_left(run, &stage, &approval));
        finding.unsafe_fix(title, Change::of(&values, ops));
    }
}

/// What the steps before an approval leave of the stage's time; all of it if they may use it up.
fn time_left<'a>(run: &Run<'a>, stage: &Timed<'_, 'a>, approval: &Timed<'_, 'a>) -> Duration {
    let seconds = stage
        .timeout
        .duration
        .seconds
        .saturating_sub(run.stated_time_before(approval.unit).seconds);
    if seconds < 60 { stage.timeout.duration } else { Duration { seconds } }
}
