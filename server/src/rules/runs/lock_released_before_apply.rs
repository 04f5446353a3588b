//! The rule `lock-released-before-apply`.

use rustc_hash::FxHashMap;

use crate::analysis::locks::{Lock, LockScope};
use crate::analysis::{Certainty, Order, Selection};
use crate::edit::Op;
use crate::project::Unit;
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "lock-released-before-apply",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A plan is reviewed in one stage and applied in a later one, and the lock is free in between.",
    explanation: "\
A Stage-scope lock ends with its stage. Another run can then change the workspace, so what \
the later stage applies is no longer what was approved. The rule is silent when the later \
stage has its own approval after its own plan.

The unsafe fix gives Pipeline scope to this Queue and to the run's later Queues on the same \
key, because a mix of scopes would make the run wait on itself.",
    bad: &[(
        "pipeline.yaml",
        "\
stages:
  - stage:
      identifier: preview
      type: IACM
      spec:
        workspace: net_prod
        execution:
          steps:
            - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
            - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
            - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
            - step: {type: IACMApproval, identifier: review, spec: {}}
  - stage:
      identifier: provision
      type: IACM
      spec:
        workspace: net_prod
        execution:
          steps:
            - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
            - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
            - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
            - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
",
    )],
    correction: &[("scope: Stage", "scope: Pipeline"), ("scope: Stage", "scope: Pipeline")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    // By workspace, the last plan that no stage has applied yet.
    let mut pending: FxHashMap<String, &Unit<'a>> = FxHashMap::default();
    let approvals = Selection::new(run, |unit| unit.action.is_approval());
    for stage in run.stages_in_order() {
        let Some(step) = run.guarded_step(stage) else { continue };
        let whole = run.workspace(stage).filter(|it| it.certainty <= Certainty::SameInRun);
        let uses = run.stage_uses().of_stage(stage).iter().map(|(it, _)| it.workspace.name.clone());
        let workspaces = whole.map_or_else(|| uses.collect(), |it| vec![it.text]);
        if step.action.plans() {
            pending.extend(workspaces.into_iter().map(|name| (name, step)));
        } else if let Some(plan) =
            workspaces.iter().filter_map(|it| pending.remove(it)).max_by_key(|it| it.id)
        {
            check_pair(context, &approvals, plan, step, report);
        }
    }
}

fn check_pair<'a>(
    context: &'a RunContext<'a>,
    approvals: &Selection<'_, 'a>,
    plan: &Unit<'a>,
    apply: &Unit<'a>,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let run = context.run;
    let review_after = |from: &Unit<'a>| approvals.first_between(from, apply);
    let (earlier, later) = (run.stage_of(plan)?, run.stage_of(apply)?);
    let replan = run.infra_steps_running(Order::Before, apply, later).rfind(|it| it.action.plans());
    let review = review_after(plan).filter(|_| replan.and_then(review_after).is_none())?;
    let mut locks = run.guarding_locks(earlier);
    if locks.clone().any(|lock| lock.scope != LockScope::Stage) || run.may_hold_hidden_lock(plan) {
        return None;
    }
    let lock = locks.next()?;
    let message = format!(
        "this lock ends with stage `{}`, so another run can change the workspace before stage `{}` applies the reviewed plan",
        earlier.label(),
        later.label(),
    );
    report
        .at(lock.scope_value?, message)
        .related(review.mark, "the plan is reviewed here")
        .related(apply.mark, "and applied here")
        .help("use `scope: Pipeline`, or plan, approve and apply in one stage")
        .unsafe_fix("Hold the lock until the pipeline ends", widen(context, lock));
    Some(())
}

fn widen<'a>(context: &'a RunContext<'a>, lock: &Lock<'a>) -> Option<Change> {
    let run = context.run;
    context.edits.spend(run.locks.len())?;
    let key = &lock.key.as_ref()?.text;
    let same = run.locks.iter().filter(|it| it.key.as_ref().is_some_and(|own| own.text == *key));
    let same = same.filter(|it| !run.is_before(&run.units[it.step], &run.units[lock.step]));
    let narrow = same.filter(|it| it.scope != LockScope::Pipeline);
    let scopes = narrow
        .map(|it| it.scope_value.filter(|scope| scope.text() == Some("Stage")))
        .collect::<Option<Vec<_>>>()?;
    Change::of(&scopes, scopes.iter().map(|scope| Op::set(scope.node, "Pipeline")))
}
