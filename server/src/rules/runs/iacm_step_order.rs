//! The rule `iacm-step-order`.

use super::support::steps::insert_command_before;
use crate::analysis::{InheritablePlans, Operations};
use crate::model::{Action, Operation, Tool};
use crate::project::{Condition, Unit};
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "iacm-step-order",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An infrastructure step lacks the step that has to come before it.",
    explanation: "\
In an IaCM stage, a plan follows `init`, `apply` follows a plan, `destroy` follows \
`plan-destroy` or a plan with a `target`, and `apply-refresh-only` follows `plan-refresh-only`. Each stage has its own \
machine, so a step in an earlier stage does not count. These are conventions of Harness's \
documentation, and so warnings. `PLUGIN_PLAN_DESTROY` and `PLUGIN_PLAN_REFRESH_ONLY` count when \
the step sets them; a workspace's variables are not read.

A Continuous Delivery step with `InheritFromPlan` needs an earlier plan in the same stage, \
with the same `provisionerIdentifier` and the matching command. Without one it fails \
mid-run, so that is an error, or a warning if the step runs only under a condition.

The unsafe fix inserts the missing IaCM step, unless it would slip in behind an approval or the \
stage has a `target`.",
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
    correction: &[(
        "init}}\n",
        "init}}
        - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let inits = Operations::new(run, |it| it == Operation::Init);
    let plans = Operations::new(run, Operation::plans);
    let destroy_plans = Operations::new(run, |it| it == Operation::PlanDestroy);
    let refresh_plans = Operations::new(run, |it| it == Operation::PlanRefresh);
    let needs = |operation: Operation, has_targets| match operation {
        _ if operation.plans() => Some(("init", &inits)),
        Operation::Apply => Some(("plan", &plans)),
        Operation::Destroy if has_targets => Some(("plan", &plans)),
        Operation::Destroy => Some(("plan-destroy", &destroy_plans)),
        Operation::ApplyRefresh => Some(("plan-refresh-only", &refresh_plans)),
        _ => None,
    };
    let inheritable = InheritablePlans::new(run);
    for stage in run.stages() {
        let (mut reported, has_targets) = (Vec::new(), run.has_targets(stage));
        for step in run.active_in(stage) {
            match step.action {
                Action::Infra(Tool::Terraform, operation) if !run.has_varying_command(step) => {
                    if let Some((command, steps)) = needs(operation, has_targets)
                        && !reported.contains(&command)
                        && steps.surely_lack(step)
                    {
                        report_lacking(context, stage, step, command, report);
                        reported.push(command);
                    }
                }
                Action::Infra(Tool::Delivery, operation) => {
                    check_inherited_plan(&inheritable, stage, step, operation, report);
                }
                _ => {}
            }
        }
    }
}

fn report_lacking<'a>(
    context: &RunContext<'a>,
    stage: &Unit<'a>,
    step: &Unit<'a>,
    command: &str,
    report: &mut Reporter<'a>,
) {
    let run = context.run;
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
    // A new plan would be applied unreviewed after an approval, and would lack the targets.
    let is_reviewed = |it: &Unit<'a>| it.action.is_approval() && run.is_before(it, step);
    let is_risky =
        command != "init" && (run.active_in(stage).any(is_reviewed) || run.has_targets(stage));
    report
        .at(step.command().unwrap_or(step.mark), message)
        .help(format!("add a step with `command: {command}` before it"))
        .unsafe_fix(
            format!("Insert the missing `{command}` step"),
            insert_command_before(context, step, command).filter(|_| !is_risky),
        );
}

fn check_inherited_plan<'a>(
    plans: &InheritablePlans<'_, 'a>,
    stage: &Unit<'a>,
    step: &Unit<'a>,
    operation: Operation,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let (run, needed) = (plans.run, operation.needed_plan()?);
    let mode = run.resolve(step.command()?, step);
    let identifier = run.provisioner(step)?;
    if mode.known()? != "InheritFromPlan"
        || !run.is_in_whole_stage(step)
        || plans.may_precede(step, stage, identifier.known(), needed)
    {
        return None;
    }
    let command = if needed == Operation::Plan { "Apply" } else { "Destroy" };
    let message = format!(
        "`{}` inherits a plan, but stage `{}` makes no {command} plan for provisioner `{}` before it, so it fails mid-run",
        step.label(),
        stage.label(),
        identifier.text,
    );
    let finding =
        report.at_resolved(&mode, message).caused_by(&identifier).severity(Severity::Error);
    finding.warning_unless(step.condition == Condition::Always);
    finding.help(format!(
        "plan earlier in this stage, with the same `provisionerIdentifier` and `command: {command}`"
    ));
    if let Some(other) = run.infra_steps(stage).find(|it| it.action.plans()) {
        finding.related(other.mark, "this plan does not match");
    }
    Some(())
}
