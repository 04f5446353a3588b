//! The rule `pr-automation`.

use crate::analysis::{Approvals, Run};
use crate::project::{Condition, Unit, UnitKind, Value};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "pr-automation",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A pull-request run of an IaCM pipeline cannot post its plan, or applies it unreviewed.",
    explanation: "\
Harness posts the plan as a comment only when the trigger uses the workspace's own Git \
connector. For a public repository the stage also needs a Git token in \
`HARNESS_PASSWORD_API`. Pipeline YAML holds neither fact, so these two checks need \
`workspaces:` in `.harnesslint.yaml` and are silent without it. A Terraform \
`harness_platform_workspace` in the project gives the connector too.

The rule also fires when a pull request that is still open starts a run that applies with no \
approval. An apply with a `when` condition is left alone.

The unsafe fix sets the trigger's connector to the workspace's.",
    bad: &[
        (
            "pipeline.yaml",
            "\
pipeline:
  name: preview
  identifier: preview
  orgIdentifier: default
  projectIdentifier: platform
  stages:
    - stage:
        name: provision
        identifier: provision
        type: IACM
        spec:
          workspace: net_prod
          execution:
            steps:
              - step: {type: IACMTerraformPlugin, name: init, identifier: init, spec: {command: init}}
              - step: {type: IACMTerraformPlugin, name: plan, identifier: plan, spec: {command: plan}}
",
        ),
        (
            "trigger.yaml",
            "\
trigger:
  name: pull request
  identifier: pull_request
  orgIdentifier: default
  projectIdentifier: platform
  pipelineIdentifier: preview
  source:
    type: Webhook
    spec:
      type: Github
      spec:
        type: PullRequest
        spec: {connectorRef: org.other, actions: [Open, Synchronize]}
",
        ),
        (
            ".harnesslint.yaml",
            "\
workspaces:
  net_prod: {connector: account.github}
",
        ),
    ],
    correction: &[("org.other", "account.github")],
    check: Check::Run(check),
};

const TOKEN: &str = "HARNESS_PASSWORD_API";

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let Some(trigger) = run.trigger() else { return };
    let Some(request) = &trigger.pull_request else { return };
    let (name, event_type) = (trigger.label(), request.event);
    let approvals = Approvals::new(run);
    for stage in run.active_in(run.root()).filter(|it| it.kind == UnitKind::Stage) {
        if let Some((change, mark)) =
            unreviewed_change(run, &approvals, stage).filter(|_| request.fires_while_open)
        {
            let message = format!(
                "trigger `{name}` runs `{change}` for any open pull request, with no approval before it"
            );
            report
                .at(mark, message)
                .related(event_type, "pull requests start it here")
                .help("only plan on pull requests, or add an approval");
        }

        let workspace = run.workspace(stage).filter(|_| stage.is_iacm_stage());
        let Some(workspace) = workspace else { continue };
        let Some(identifier) = workspace.likely() else { continue };
        let facts = context.settings.workspaces.get(identifier);
        let wanted = (facts.and_then(|it| it.connector.as_deref()))
            .or_else(|| run.project.workspace_connector(identifier, run.scope));
        let connector = request.connector.map(|it| run.resolve(it, run.root()));
        if let Some((own, wanted)) = connector.as_ref().zip(wanted)
            && own.known().is_some_and(|own| own != wanted)
        {
            let message = format!(
                "trigger `{name}` uses connector `{}`, but workspace `{}` uses `{wanted}`, so the plan is not posted on the pull request",
                own.text, workspace.text,
            );
            report
                .at(own.value, message)
                .related(workspace.value, "the workspace")
                .help("use the workspace's connector")
                .unsafe_fix(format!("Use `{wanted}`"), Change::set(own.value, wanted));
        }
        if facts.and_then(|it| it.public_repository) == Some(true) && !may_have_token(run, stage) {
            let message = format!(
                "workspace `{}` is in a public repository and {TOKEN} is not set, so the plan is not posted on the pull request",
                workspace.text,
            );
            report
                .at(workspace.value, message)
                .related(event_type, "pull requests start it here")
                .help(format!(
                    "set the environment variable {TOKEN} to a Git token on the plan step"
                ));
        }
    }
}

/// The name of such a step, in an IaCM stage or in the pipeline that a stage chains, and its mark.
fn unreviewed_change<'a>(
    run: &Run<'a>,
    approvals: &Approvals<'_, 'a>,
    stage: &Unit<'a>,
) -> Option<(&'a str, Value<'a>)> {
    let own = |run: &Run<'a>, approvals: &Approvals<'_, 'a>, stage: &Unit<'a>| {
        let mut steps = run.infra_steps(stage).filter(|_| stage.is_iacm_stage());
        let change = steps.find(|it| it.action.changes() && it.condition == Condition::Always)?;
        approvals.surely_lack(change).then(|| (change.label(), change.mark))
    };
    own(run, approvals, stage).or_else(|| {
        let child = run.chained_run(stage)?;
        let its_approvals = Approvals::new(&child);
        let (change, _) = child.stages().find_map(|inner| own(&child, &its_approvals, inner))?;
        (stage.condition == Condition::Always && approvals.surely_lack(stage))
            .then_some((change, stage.mark))
    })
}

fn may_have_token<'a>(run: &Run<'a>, stage: &Unit<'a>) -> bool {
    let units = run.descendants(stage).iter().chain([stage]);
    let written = units.clone().flat_map(|unit| [unit.head.node(), unit.body.node()]);
    let mut nodes = written
        .chain(run.root().variables.iter().map(|it| it.item.node()))
        .flat_map(|it| it.descendants());
    units.into_iter().any(Unit::is_unknown) || nodes.any(|node| node.text() == Some(TOKEN))
}
