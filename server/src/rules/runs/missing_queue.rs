use std::cell::LazyCell;

use super::support::steps::{Slot, WORKSPACE_KEY, insert_step};
use crate::analysis::Run;
use crate::edit::Content;
use crate::model::Dialect;
use crate::project::{Lock, LockScope, Unit};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "missing-queue",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A stage changes a workspace with no lock, although other runs can change it at the same time.",
    explanation: "\
Without a Queue, two runs can plan from the same state and then both apply. The rule fires \
when another pipeline in the project changes the same workspace, or when a webhook or cron \
trigger starts this one or its parent. It is silent for stages that only plan, and when a parent pipeline \
or a template that is not in the project may hold a lock.

The fix inserts a Queue at the start of the stage. It is safe when the workspace already has \
exactly one key. Otherwise it is unsafe, and uses the most common key or the \
org-project-workspace key.",
    bad: &[
        (
            "provision.yaml",
            "\
pipeline:
  name: provision
  identifier: provision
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
              - step:
                  type: Queue
                  name: queue
                  identifier: queue
                  spec: {key: net_prod, scope: Stage}
              - step:
                  type: IACMTerraformPlugin
                  name: init
                  identifier: init
                  spec: {command: init}
              - step:
                  type: IACMTerraformPlugin
                  name: plan
                  identifier: plan
                  spec: {command: plan}
              - step:
                  type: IACMTerraformPlugin
                  name: apply
                  identifier: apply
                  spec: {command: apply}
",
        ),
        (
            "hotfix.yaml",
            "\
pipeline:
  name: hotfix
  identifier: hotfix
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
              - step:
                  type: IACMTerraformPlugin
                  name: init
                  identifier: init
                  spec: {command: init}
              - step:
                  type: IACMTerraformPlugin
                  name: plan
                  identifier: plan
                  spec: {command: plan}
              - step:
                  type: IACMTerraformPlugin
                  name: apply
                  identifier: apply
                  spec: {command: apply}
",
        ),
    ],
    good: &[
        (
            "provision.yaml",
            "\
pipeline:
  name: provision
  identifier: provision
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
              - step:
                  type: Queue
                  name: queue
                  identifier: queue
                  spec: {key: net_prod, scope: Stage}
              - step:
                  type: IACMTerraformPlugin
                  name: init
                  identifier: init
                  spec: {command: init}
              - step:
                  type: IACMTerraformPlugin
                  name: plan
                  identifier: plan
                  spec: {command: plan}
              - step:
                  type: IACMTerraformPlugin
                  name: apply
                  identifier: apply
                  spec: {command: apply}
",
        ),
        (
            "hotfix.yaml",
            "\
pipeline:
  name: hotfix
  identifier: hotfix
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
              - step:
                  type: Queue
                  name: queue
                  identifier: queue
                  spec: {key: net_prod, scope: Stage}
              - step:
                  type: IACMTerraformPlugin
                  name: init
                  identifier: init
                  spec: {command: init}
              - step:
                  type: IACMTerraformPlugin
                  name: plan
                  identifier: plan
                  spec: {command: plan}
              - step:
                  type: IACMTerraformPlugin
                  name: apply
                  identifier: apply
                  spec: {command: apply}
",
        ),
    ],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let trigger = (run.triggers())
        .find(|it| matches!(it.text_at("source.type"), Some("Webhook" | "Scheduled")));
    let is_locked_by_parent = LazyCell::new(|| has_locking_parent(run));
    for stage in run.stages().filter(|_| run.is_pipeline()) {
        let Some(change) = run.infra_steps(stage).find(|step| step.action.changes()) else {
            continue;
        };
        let Some(workspace) = run.workspace(stage).filter(|it| it.likely().is_some()) else {
            continue;
        };
        if run.guarding_locks(stage).next().is_some()
            || run.may_hold_hidden_lock(change)
            || stage.body.node().is_damaged()
        {
            continue;
        }
        let users =
            run.stage_use(stage).and_then(|own| run.project.workspace_users(&own.workspace));
        let digest = users.map(|users| users.digest());
        let rival = digest
            .and_then(|it| it.changers.iter().find(|other| other.pipeline_label != run.label()));
        let (reason, related) = match (rival, &trigger) {
            (Some(rival), _) => {
                (format!("pipeline `{}` changes it too", rival.pipeline_label), rival.place.clone())
            }
            (None, Some(trigger)) => {
                let name = trigger.value_at("identifier").unwrap_or(trigger.value);
                (
                    format!(
                        "trigger `{}` can start runs that overlap",
                        name.text().unwrap_or("unnamed")
                    ),
                    name.location(),
                )
            }
            (None, None) => continue,
        };
        if *is_locked_by_parent {
            return;
        }
        let message = format!(
            "stage `{}` changes workspace `{}` with no lock, and {reason}",
            stage.label(),
            workspace.text
        );
        let finding = report.at_resolved(&workspace, message);
        finding
            .related_location(related, reason)
            .help("add a Queue step at the start of the stage");
        let key = digest.and_then(|it| it.usual_key()).unwrap_or(WORKSPACE_KEY);
        let (title, change) =
            (format!("Insert a Queue with the key `{key}`"), insert_queue(context, stage, key));
        if digest.is_some_and(|it| it.votes.len() == 1) && workspace.known().is_some() {
            finding.safe_fix(title, change)
        } else {
            finding.unsafe_fix(title, change)
        };
    }
}

fn has_locking_parent(run: &Run<'_>) -> bool {
    match &run.binding {
        Some(binding) => !binding.parent_keys.is_empty(),
        None => run.project.keys_of_parents(run.id).next().is_some(),
    }
}

fn insert_queue<'a>(context: &RunContext<'a>, stage: &Unit<'a>, key: &str) -> Option<Change> {
    let run = context.run;
    let is_allowed = match stage.type_name? {
        "IACM" => true,
        "Deployment" | "Custom" => key != WORKSPACE_KEY,
        _ => false,
    };
    let slot = Slot::Before(
        run.descendants(stage).iter().find(|unit| unit.item.is_some()).filter(|_| is_allowed)?,
    );
    // A stage that this run skips may hold the key to the end, and a mix of scopes would deadlock.
    let lasts =
        |lock: &Lock<'_>| lock.scope == LockScope::Pipeline && lock.likely_key() == Some(key);
    let is_held =
        run.binding.is_some() && Run::new(run.project, run.id, None).locks.iter().any(lasts);
    let scope = if is_held { "Pipeline" } else { "Stage" };
    let spec = Content::mapping([("key", Content::text(key)), ("scope", Content::text(scope))]);
    if run.entity.dialect == Dialect::V0 {
        return insert_step(context, slot, ("Queue", "queue"), "10h", spec);
    }
    let (neighbour, insertion) = slot.insert(Content::mapping([("queue", spec)]))?;
    Change::of(&[neighbour], [insertion])
}
