//! The rule `missing-queue`.

use std::cell::LazyCell;

use super::support::keys::{WORKSPACE_KEY, usual_key, workspace_varies};
use super::support::steps::{Slot, insert_step};
use super::support::wording::{collision_between, with_copy};
use crate::analysis::Run;
use crate::analysis::clocks::STEP_DEFAULT;
use crate::analysis::locks::{Lock, LockScope, StageUse};
use crate::edit::Content;
use crate::project::{Location, StageType, Unit, Value};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "missing-queue",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A stage changes a workspace with no lock, although other runs can change it at the same time.",
    explanation: "\
Without a Queue, two runs can plan from the same state and then both apply. The rule fires \
when another pipeline in the project changes the same workspace, or when a webhook or cron \
trigger starts this one or its parent. It also fires for parallel stages or copies of one run on one \
workspace, which only a Stage-scope lock keeps apart, for parallel changes within one stage, \
which no lock does, and for chained pipelines in parallel, which their parent's lock does not. It is silent for stages that only plan, and when a parent pipeline \
or a template that is not in the project may hold a lock.

The fix inserts a Queue at the start of the stage, or after an approval or Barrier that comes before the plan. It is safe when the workspace already has \
exactly one key, which is no default, and no pipeline chains this one. Otherwise it is unsafe, and uses the most common key or the \
org-project-workspace key. Where the workspace varies, the key is an expression. The Queue waits no \
longer than its stage allows.",
    bad: &[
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
              - step: {type: IACMTerraformPlugin, name: init, identifier: init, spec: {command: init}}
              - step: {type: IACMTerraformPlugin, name: plan, identifier: plan, spec: {command: plan}}
              - step: {type: IACMTerraformPlugin, name: apply, identifier: apply, spec: {command: apply}}
",
        ),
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
              - step: {type: Queue, name: queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
              - step: {type: IACMTerraformPlugin, name: init, identifier: init, spec: {command: init}}
              - step: {type: IACMTerraformPlugin, name: plan, identifier: plan, spec: {command: plan}}
              - step: {type: IACMTerraformPlugin, name: apply, identifier: apply, spec: {command: apply}}
",
        ),
    ],
    correction: &[(
        "steps:\n",
        "steps:
              - step: {type: Queue, name: queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    report_overlapping_children(run, report);
    let trigger = LazyCell::new(|| run.triggers().find(|it| it.can_overlap));
    let is_locked_by_parent = LazyCell::new(|| match run.binding {
        Some(_) => !run.parent.keys.is_empty(),
        None => run.project.keys_of_parents(run.id).next().is_some(),
    });
    for stage in run.stages().filter(|it| run.is_pipeline() && !it.body.node().is_damaged()) {
        let mut uses = run.stage_uses().of_stage(stage).iter().filter(|(it, _)| it.changes());
        let found = uses.find_map(|(own, case)| {
            let is_unlocked = own.locks.is_empty() && !own.has_unknown_key && !*is_locked_by_parent;
            let by_trigger = || {
                let it = trigger.as_ref()?;
                Some((
                    format!("trigger `{}` can start runs that overlap", it.label()),
                    it.name.location(),
                    own,
                ))
            };
            let rival = is_unlocked.then(|| other_pipeline(run, own).or_else(by_trigger)).flatten();
            Some((own, case, rival.or_else(|| own_run(own))?))
        });
        let Some(workspace) = run.workspace_value(stage) else { continue };
        let Some((own, case, (reason, related, rival))) = found else {
            report_parallel_changes(run, stage, workspace, report);
            continue;
        };
        let copy = with_copy(own.copy.as_deref());
        let lock = match &own.locks[..] {
            [] => "no lock",
            all if all.iter().all(|it| it.scope == LockScope::Pipeline) => "no Stage-scope lock",
            _ => "no Stage-scope lock in common",
        };
        let message = format!(
            "stage `{}` changes workspace `{}`{copy} with {lock}, and {reason}",
            stage.label(),
            own.workspace.name
        );
        let finding = report.at_resolved(&run.resolve_in(workspace, stage, case), message);
        finding.related_location(related, reason);
        let collision = collision_between(own, rival);
        if !own.locks.is_empty() {
            finding.help(format!(
                "run them one after another, or give them a Stage-scope Queue with one other key{collision}"
            ));
            continue;
        }
        finding.help(format!("add a Queue step at the start of the stage{collision}"));
        let key = usual_key(run, own);
        let (title, change) =
            (format!("Insert a Queue with the key `{key}`"), insert_queue(context, stage, &key));
        let users = run.project.workspace_users(&own.workspace);
        // A parent may hold the key while it waits for this run.
        let has_parent = run.project.may_have_parent(run.id);
        let has_one_key = users.map(|it| it.digest()).is_some_and(|it| {
            it.votes.len() == 1
                && !it.key_sets.iter().flatten().flat_map(|it| &it.locks).any(|it| it.is_default)
        });
        finding.fix_safe_if(
            has_one_key && !has_parent && !workspace_varies(run, own),
            title,
            change,
        );
    }
}

fn report_overlapping_children<'a>(run: &Run<'a>, report: &mut Reporter<'a>) {
    for (own, rival) in run.overlapping_children() {
        let (stage, other) = (&run.units[own.stage], &run.units[rival.stage]);
        let is_triggered =
            || run.chained_run(stage).is_some_and(|it| it.triggers().any(|it| it.can_overlap));
        // Then the child has the finding.
        if !run.may_hold_lock(stage) && (own.pipeline != rival.pipeline || is_triggered()) {
            continue;
        }
        let who = match own.stage == rival.stage {
            true => "another copy".to_owned(),
            false => format!("stage `{}`", other.label()),
        };
        let message = format!(
            "stage `{}`{} has pipeline `{}` change workspace `{}` with no lock of its own, and {who} changes it at the same time",
            stage.label(),
            with_copy(own.copy.as_deref()),
            own.pipeline_label,
            own.workspace.name,
        );
        report.at(stage.mark, message).related_location(own.place, "it is changed here").help(
            "run them one after another, or give each a Queue with one key that this run does not hold",
        );
    }
}

fn report_parallel_changes<'a>(
    run: &Run<'a>,
    stage: &Unit<'a>,
    workspace: Value<'a>,
    report: &mut Reporter<'a>,
) {
    let mut uses = run.stage_uses().of_stage(stage).iter();
    let Some((own, case)) = uses.find(|(it, _)| it.has_parallel_changes == Some(true)) else {
        return;
    };
    let message = format!(
        "stage `{}` changes workspace `{}` in parallel steps, which no lock keeps apart",
        stage.label(),
        own.workspace.name
    );
    report.at_resolved(&run.resolve_in(workspace, stage, case), message).help(
        "run those steps one after another, or give each a stage of its own with a Stage-scope Queue",
    );
}

/// Why another run can work at the same time, where that shows, and its stage.
type Rival<'r> = Option<(String, Location, &'r StageUse)>;

fn other_pipeline<'r>(run: &Run<'r>, own: &StageUse) -> Rival<'r> {
    let changers = &run.project.workspace_users(&own.workspace)?.digest().changers;
    let rival = changers.iter().find(|other| other.pipeline_label != own.pipeline_label)?;
    Some((
        format!("pipeline `{}` changes it too", rival.pipeline_label),
        rival.place.clone(),
        rival,
    ))
}

fn own_run(own: &StageUse) -> Rival<'_> {
    let reason = "another stage or copy of the same run changes it at the same time";
    let is_sure = own.overlaps_a_change
        && !own.may_hold_more
        // Without a Pipeline lock, Stage locks that differ are another rule's finding.
        && (own.locks.is_empty() || own.locks.iter().any(|it| it.scope == LockScope::Pipeline));
    is_sure.then(|| (reason.to_owned(), own.place.clone(), own))
}

fn insert_queue<'a>(context: &RunContext<'a>, stage: &Unit<'a>, key: &str) -> Option<Change> {
    let run = context.run;
    let is_allowed = match stage.stage_type()? {
        StageType::Iacm => true,
        StageType::Deployment | StageType::Custom => key != WORKSPACE_KEY,
        _ => false,
    };
    // A chained pipeline would wait for ever on its parent's key.
    let is_allowed = is_allowed && run.project.keys_of_parents(run.id).next().is_none();
    let first =
        run.descendants(stage).iter().find(|unit| unit.item.is_some()).filter(|_| is_allowed)?;
    let wait = run.infra_steps(stage).next().and_then(|work| {
        let holder = |it| run.ancestors(it).find(|it| it.parent == first.parent);
        run.waits_before(work, stage).filter_map(holder).find(|it| !it.contains(work))
    });
    let slot = wait.map_or(Slot::Before(first), Slot::After);
    // A stage that this run skips may hold the key to the end, and a mix of scopes would deadlock.
    let lasts =
        |lock: &Lock<'_>| lock.scope == LockScope::Pipeline && lock.likely_key() == Some(key);
    let is_held =
        run.binding.is_some() && Run::new(run.project, run.id, None).locks.iter().any(lasts);
    let scope = if is_held { "Pipeline" } else { "Stage" };
    let spec = Content::mapping([("key", Content::text(key)), ("scope", Content::text(scope))]);
    if !run.is_v1() {
        let limits = [stage, run.root()].into_iter().filter_map(|it| run.timeout(it));
        let wait = limits.map(|it| it.duration).fold(STEP_DEFAULT, Ord::min);
        return insert_step(context, slot, ("Queue", "queue"), &wait.to_string(), spec);
    }
    let (neighbour, insertion) = slot.insert(Content::mapping([("queue", spec)]))?;
    Change::of(&[neighbour], [insertion])
}
