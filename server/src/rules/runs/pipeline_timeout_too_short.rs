//! The rule `pipeline-timeout-too-short`.

use super::support::timeouts::{
    Nested, Timed, chained_runs, longest_chained, outlasting_in_pipeline,
};
use crate::project::UnitKind;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "pipeline-timeout-too-short",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "The pipeline's timeout is not greater than that of a stage or an approval in it.",
    explanation: "\
The clocks nest, and the first to expire ends the run. Harness asks for a pipeline timeout \
that is greater than each stage's, and an approval does not pause it, even in a chained pipeline.

The safe fix raises it to an hour more than its stages need one after another, going by \
their timeouts, their waits and their steps.",
    bad: &[(
        "pipeline.yaml",
        "\
pipeline:
  name: release
  identifier: release
  orgIdentifier: default
  projectIdentifier: platform
  timeout: 4h
  stages:
    - stage:
        name: soak
        identifier: soak
        type: Custom
        timeout: 4h
        spec:
          execution:
            steps:
              - step:
                  type: Wait
                  name: soak
                  identifier: soak
                  spec: {duration: 3h}
",
    )],
    correction: &[("platform\n  timeout: 4h", "platform\n  timeout: 5h")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let Some(pipeline) = Timed::of(run, run.root()) else { return };
    let own = outlasting_in_pipeline(run);
    let is_own = own.is_some();
    let children = if is_own { Vec::new() } else { chained_runs(run) };
    let chained = longest_chained(&children, pipeline.timeout.duration)
        .map(|inner| Nested { outer: pipeline, inner });
    let Some(Nested { outer: pipeline, inner }) = own.or(chained) else { return };
    let kind = if inner.unit.kind == UnitKind::Stage { "stage" } else { "approval" };
    let message = format!(
        "the pipeline times out after {}, but {kind} `{}` may take {}; the run can expire first",
        pipeline.timeout,
        inner.unit.label(),
        inner.timeout,
    );
    let enough = run.needed_time(run.root());
    let finding = pipeline.report(report, message);
    // What a child is given is no value of this run to be reported at.
    if is_own {
        inner.blame(finding);
    }
    finding
        .related(inner.mark(), format!("this {kind} may take {}", inner.timeout))
        .help(format!("raise the pipeline's timeout above {}", inner.timeout.duration))
        .safe_fix(format!("Raise the pipeline's timeout to {enough}"), pipeline.set(enough));
}
