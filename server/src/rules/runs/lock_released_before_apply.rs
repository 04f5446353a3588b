use rustc_hash::FxHashMap;

use crate::edit::Op;
use crate::project::{Certainty, Lock, LockScope, Order, Run, Selection, Unit};
use crate::rules::{Change, Check, Report, Rule, RunContext, Severity};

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
    good: &[(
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
            - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Pipeline}}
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
            - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Pipeline}}
            - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
            - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
            - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Report<'a>) {
    let run = context.run;
    // By workspace, the last plan that no stage has applied yet.
    let mut pending: FxHashMap<String, &Unit<'a>> = FxHashMap::default();
    let approvals = Selection::new(run, |unit| unit.action.is_approval());
    for stage in run.stages_in_order() {
        let Some(workspace) =
            run.workspace(stage).filter(|it| it.certainty <= Certainty::SameInRun)
        else {
            continue;
        };
        let Some(step) = run.guarded_step(stage) else { continue };
        if step.action.plans() {
            pending.insert(workspace.text, step);
        } else if let Some(plan) = pending.remove(&workspace.text) {
            check_pair(run, &approvals, plan, step, report);
        }
    }
}

fn check_pair<'a>(
    run: &Run<'a>,
    approvals: &Selection<'_, 'a>,
    plan: &Unit<'a>,
    apply: &Unit<'a>,
    report: &mut Report<'a>,
) -> Option<()> {
    let review_after = |from: &Unit<'a>| {
        let later = approvals.running(Order::After, from, run.root());
        later
            .take_while(|it| run.is_graph() || it.id < apply.id)
            .find(|it| run.is_before(it, apply))
    };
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
        .unsafe_fix("Hold the lock until the pipeline ends", widen(run, lock));
    Some(())
}

fn widen(run: &Run<'_>, lock: &Lock<'_>) -> Option<Change> {
    let key = &lock.key.as_ref()?.text;
    let same = run
        .locks
        .iter()
        .filter(|it| !run.is_before(&run.units[it.step], &run.units[lock.step]))
        .filter(|it| it.key.as_ref().is_some_and(|it| it.text == *key));
    let narrow = same.filter(|it| it.scope != LockScope::Pipeline);
    let scopes = narrow
        .map(|it| it.scope_value.filter(|scope| scope.text() == Some("Stage")))
        .collect::<Option<Vec<_>>>()?;
    Change::of(&scopes, scopes.iter().map(|scope| Op::set(scope.node, "Pipeline")))
}
