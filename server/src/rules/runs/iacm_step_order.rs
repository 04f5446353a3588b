use super::support::gates::{
    is_infra_type, may_share_state, provisioner, surely_lacks, surely_none_before,
};
use super::support::steps::insert_command_before;
use crate::model::{Action, Operation, Tool};
use crate::project::{Condition, Run, Unit};
use crate::rules::{Check, Report, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "iacm-step-order",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An infrastructure step lacks the step that has to come before it.",
    explanation: "\
In an IaCM stage, a plan follows `init`, `apply` follows a plan, `destroy` follows \
`plan-destroy`, and `apply-refresh-only` follows `plan-refresh-only`. Each stage has its own \
machine, so a step in an earlier stage does not count. These are conventions of Harness's \
documentation, and so warnings.

A Continuous Delivery step with `InheritFromPlan` needs an earlier plan in the same stage, \
with the same `provisionerIdentifier` and the matching command. Without one it fails \
mid-run, so that is an error, or a warning if the step runs only under a condition.

The unsafe fix inserts the missing IaCM step, unless it would slip in behind an approval.",
    bad: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: provision
  type: IACM
  spec:
    workspace: net_prod
    execution:
      steps:
        - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
        - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
",
    )],
    good: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: provision
  type: IACM
  spec:
    workspace: net_prod
    execution:
      steps:
        - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
        - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
        - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Report<'a>) {
    let run = context.run;
    for stage in run.stages() {
        let mut reported = Vec::new();
        for step in run.active_in(stage) {
            match step.action {
                Action::Infra(Tool::Terraform, operation) => {
                    let lacking =
                        lacking_command(run, step, operation).filter(|it| !reported.contains(it));
                    reported.extend(
                        lacking
                            .inspect(|command| report_lacking(run, stage, step, command, report)),
                    );
                }
                Action::Infra(Tool::Delivery, operation) => {
                    check_inherited_plan(run, stage, step, operation, report);
                }
                _ => {}
            }
        }
    }
}

fn lacking_command<'a>(
    run: &Run<'a>,
    step: &Unit<'a>,
    operation: Operation,
) -> Option<&'static str> {
    let (command, accepts): (_, fn(Operation) -> bool) = match operation {
        _ if operation.plans() => ("init", |it| it == Operation::Init),
        Operation::Apply => ("plan", Operation::plans),
        Operation::Destroy => ("plan-destroy", |it| it == Operation::PlanDestroy),
        Operation::ApplyRefresh => ("plan-refresh-only", |it| it == Operation::PlanRefresh),
        _ => return None,
    };
    surely_lacks(run, step, accepts).then_some(command)
}

fn report_lacking<'a>(
    run: &Run<'a>,
    stage: &Unit<'a>,
    step: &Unit<'a>,
    command: &str,
    report: &mut Report<'a>,
) {
    let effect = if command == "init" {
        "its providers and backend are not set up"
    } else {
        "it has no plan to carry out"
    };
    let message = format!(
        "`{}` has no `{command}` before it in stage `{}`, so {effect}",
        step.label(),
        stage.label()
    );
    // A plan made after the approval would be applied unreviewed.
    let is_reviewed = command != "init"
        && run.active_in(stage).any(|it| it.action.is_approval() && run.is_before(it, step));
    report
        .at(run.command(step).unwrap_or(step.mark), message)
        .help(format!("add a step with `command: {command}` before it"))
        .unsafe_fix(
            format!("Insert the missing `{command}` step"),
            insert_command_before(run, step, command).filter(|_| !is_reviewed),
        );
}

fn check_inherited_plan<'a>(
    run: &Run<'a>,
    stage: &Unit<'a>,
    step: &Unit<'a>,
    operation: Operation,
    report: &mut Report<'a>,
) -> Option<()> {
    let needed = operation.needed_plan()?;
    let mode = run.resolve(run.command(step)?, step);
    let matches = |plan: &Unit<'a>| {
        let has_known_command = || {
            run.command(plan).is_some_and(|it| {
                matches!(run.resolve(it, plan).known(), Some("Apply" | "Destroy"))
            })
        };
        plan.action.plans()
            && (plan.action.operation() == Some(needed) || !has_known_command())
            && may_share_state(run, plan, step)
    };
    if mode.known()? != "InheritFromPlan"
        || !surely_none_before(run, stage, step, matches, is_infra_type)
    {
        return None;
    }
    let command = if needed == Operation::Plan { "Apply" } else { "Destroy" };
    let identifier = provisioner(run, step)?;
    let message = format!(
        "`{}` inherits a plan, but stage `{}` makes no {command} plan for provisioner `{}` before it, so it fails mid-run",
        step.label(),
        stage.label(),
        identifier.text,
    );
    let draft = report.at_resolved(&mode, message).caused_by(&identifier).severity(Severity::Error);
    draft.warning_unless(step.condition == Condition::Always);
    draft.help(format!(
        "plan earlier in this stage, with the same `provisionerIdentifier` and `command: {command}`"
    ));
    if let Some(other) = run.infra_steps(stage).find(|it| it.action.plans()) {
        draft.related(other.mark, "this plan does not match");
    }
    Some(())
}
