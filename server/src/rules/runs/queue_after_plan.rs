//! The rule `queue-after-plan`.

use super::support::steps::{Slot, move_to};
use super::support::wording::collision_with_itself;
use crate::analysis::locks::{Lock, LockScope};
use crate::model::{Action, Tool};
use crate::project::{Condition, Flow, Unit, UnitKind};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "queue-after-plan",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A Queue step comes too late to protect the plan that the stage applies.",
    explanation:
        "\
A plan is only valid for the state that it was made from. When the Queue comes after the \
plan, or beside it, another run can change the workspace while this one waits, and this one \
then applies a stale plan. After the apply, the Queue protects nothing.

The rule is silent when a lock is already held from before the plan (in a template, by each of its callers), when the stage plans \
again after the Queue, and when a template that is not in the project may take a lock first. \
Outside IaCM stages, a Queue after the apply guards other work and is fine. For the \
Terraform steps of Continuous Delivery it is a warning, because Harness asks only for a \
Queue before their apply. Where a stage only plans and other steps follow the Queue, it is a \
warning with an unsafe fix, because the Queue may be there for them.

The safe fix moves the Queue, with its comments, to the start of the stage, or to just after \
the last step that it reads and any approval or Barrier before the plan. It stays in a group whose condition, loop, container or failure strategy it has, if it can. A Queue stays in its group if another file gives it a value there.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
  - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
  - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
  - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
",
    )],
    correction: &[
        ("  - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Stage}}\n", ""),
        (
            "steps:\n",
            "steps:
  - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
",
        ),
    ],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    // A stage's rollback is judged as a stage of its own, which begins with the stage's locks.
    let is_judged =
        |it: &&Unit<'a>| matches!(it.kind, UnitKind::Stage | UnitKind::Flow(Flow::Rollback));
    for stage in run.units.iter().filter(is_judged) {
        // Moving the first late Queue corrects the stage, so later ones are not mistakes of their own.
        if let Some((lock, early)) = run.late_lock(stage) {
            describe(context, stage, lock, early, report);
        }
    }
}

fn describe<'a>(
    context: &RunContext<'a>,
    stage: &Unit<'a>,
    lock: &Lock<'a>,
    early: &Unit<'a>,
    report: &mut Reporter<'a>,
) {
    let run = context.run;
    let queue = &run.units[lock.step];
    let mut changes = run.infra_steps(stage).filter(|step| step.action.changes()).peekable();
    // In a stage that changes nothing, a Queue before other steps or stages may be there for those.
    let is_other = |it: &Unit<'a>| {
        it.kind == UnitKind::Step && it.action == Action::Other && run.is_before(queue, it)
    };
    let changes_nothing = changes.peek().is_none();
    let guards_other_steps = changes_nothing && run.active_in(stage).any(is_other);
    let guards_later_stages = changes.peek().is_none() && lock.scope != LockScope::Stage;
    let done = changes
        .find(|change| {
            !run.is_before(queue, change)
                && !run.never_meet(queue, change)
                && run.can_skip_locks_before(&[change])
        })
        .filter(|_| stage.is_iacm_stage() || early.is_iacm_step());
    let culprit = done.unwrap_or(early);
    let place = if run.is_before(culprit, queue) { "after" } else { "beside" };
    let (role, effect) = match culprit.action.changes() {
        true => ("apply", "the change is made with no lock held"),
        false => ("plan", "a run that waits here goes on with a stale plan"),
    };
    let message =
        format!("Queue `{}` runs {place} {role} `{}`, so {effect}", queue.label(), culprit.label());
    let is_delivery = matches!(early.action, Action::Infra(Tool::Delivery, _));
    let finding = report.at(queue.mark, message);
    finding
        .warning_unless(!is_delivery && !guards_later_stages && !guards_other_steps)
        .related(culprit.mark, format!("this {role} runs without the lock"))
        .help(format!(
            "move the Queue ahead of `{}`{}",
            early.label(),
            collision_with_itself(run, queue)
        ));
    if let Some((title, change)) = fix(context, stage, lock, early) {
        finding.fix_safe_if(
            !guards_other_steps && !run.has_steps_with_needs(stage),
            title,
            Some(change),
        );
    }
}

fn fix<'a>(
    context: &RunContext<'a>,
    stage: &Unit<'a>,
    lock: &Lock<'a>,
    early: &Unit<'a>,
) -> Option<(String, Change)> {
    let run = context.run;
    let queue = &run.units[lock.step];
    let sources: Vec<_> = run.sites_in(queue).iter().map(|site| run.sources(site)).collect();
    let read = sources.iter().flat_map(|it| &it.units).map(|&id| &run.units[id]);
    let needed = read
        .filter(|it| stage.contains(it) && it.id != stage.id && !it.contains(queue))
        .chain(
            run.waits_before(early, stage)
                .find(|it| run.common_ancestor(it, early).contains(queue)),
        )
        .max_by_key(|it| it.id);
    // Outside this group, the Queue's expressions would read something else.
    let home = sources.iter().flat_map(|it| &it.within).max().map(|&id| &run.units[id]);
    let gives_settings = |it: &&Unit<'a>| {
        it.has_condition()
            || it.is_looped()
            || it.is_container_group()
            || it.failure_strategies.as_ref().is_some_and(|it| !it.handlers.is_empty())
    };
    let kept = run.ancestors(queue).filter(|it| it.kind == UnitKind::Group).find(gives_settings);

    let mut lists: Vec<_> = run
        .ancestors(early)
        .skip(1)
        .take_while(|unit| unit.flow.is_some() || unit.id > stage.id)
        .collect();
    lists.retain(|list| {
        list.kind != UnitKind::Parallel && home.is_none_or(|home| home.contains(list))
    });
    lists.reverse();
    lists.sort_by_key(|list| kept.is_some_and(|kept| !kept.contains(list)));
    lists.into_iter().find_map(|list| {
        let mut children = run.children(list).filter(|child| child.item.is_some());
        let (slot, place) = match needed {
            Some(needed) if !run.is_before(needed, early) => return None,
            Some(needed) if list.contains(needed) => {
                let holder = children
                    .find(|child| child.contains(needed))
                    .filter(|it| !it.contains(early))?;
                (Slot::After(holder), format!("to just after `{}`", needed.label()))
            }
            _ if list.kind == UnitKind::Flow(Flow::Rollback) => {
                (Slot::Before(children.next()?), "to the start of the rollback".into())
            }
            _ if matches!(list.kind, UnitKind::Flow(_)) => {
                (Slot::Before(children.next()?), "to the start of the stage".into())
            }
            _ => (Slot::Before(children.next()?), format!("to the start of `{}`", list.label())),
        };
        let enters_pod = slot.neighbour().container.is_some() && queue.container.is_none();
        let change = move_to(context, queue, slot).filter(|_| {
            !enters_pod && (list.contains(queue) || list.condition == Condition::Always)
        })?;
        Some((format!("Move Queue `{}` {place}", queue.label()), change))
    })
}
