//! `timeout-budget`: waits that together outlast their stage or pipeline.

use super::support::timeouts::{
    Timed, chained_runs, longest_chained, outlasting_approvals, outlasting_in_pipeline,
};
use crate::analysis::Case;
use crate::project::UnitKind;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "timeout-budget",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "Waits in a row need more time than their stage or pipeline has.",
    explanation: "\
Approvals and Wait steps spend the clocks of their stage and their pipeline. The rule adds up \
those that run one after another, with their retries and with the copies that `maxConcurrency` \
makes take turns. Of waits in parallel, or under conditions that exclude each other, the longest counts. The \
timeouts of ordinary steps are not added, since those steps seldom use them up.

One approval that is too long by itself is reported by `stage-timeout-below-approval` or \
`pipeline-timeout-too-short`.

The safe fix raises the timeout to cover the waits and the other steps.",
    bad: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: release
  type: Custom
  timeout: 4h
  spec:
    execution:
      steps:
        - step: {type: Wait, identifier: bake, spec: {duration: 3h}}
        - step: {type: Wait, identifier: soak, spec: {duration: 3h}}
",
    )],
    correction: &[("timeout: 4h", "timeout: 7h")],
    check: Check::Run(check),
};

const MAX_RELATED: usize = 8;

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for unit in run.stages().chain([run.root()]) {
        let Some((timeout, waits)) = run.exceeded_by_waits(unit) else { continue };
        let (name, noun, is_reported) = match unit.kind {
            UnitKind::Root => (
                "the pipeline".to_owned(),
                "pipeline",
                outlasting_in_pipeline(run).is_some()
                    || longest_chained(&chained_runs(run), timeout.duration).is_some(),
            ),
            _ => (
                format!("stage `{}`", unit.label()),
                "stage",
                outlasting_approvals(run, unit).next().is_some(),
            ),
        };
        if is_reported {
            continue;
        }
        let message = format!(
            "{name} times out after {timeout}, but its waits may take {waits}; it can expire while it waits"
        );
        let (own, needed) = (Timed { unit, timeout }, run.needed_time(unit));
        let finding = own.report(report, message);
        let waits = run.active_in(unit).filter_map(|step| match step.action.is_approval() {
            true => Some((step, run.longest_timeout(step)?.duration)),
            false => Some((step, run.wait_duration(step, &Case::none())?)),
        });
        for (step, duration) in waits.take(MAX_RELATED) {
            finding.related(step.mark, format!("`{}` may wait {duration}", step.label()));
        }
        finding
            .help(format!("raise the {noun}'s timeout to {needed}, or shorten the waits"))
            .safe_fix(format!("Raise the {noun}'s timeout to {needed}"), own.set(needed));
    }
}
