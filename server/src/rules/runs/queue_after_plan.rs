use super::support::gates::may_share_state;
use super::support::steps::{Slot, move_to};
use crate::analysis::Run;
use crate::model::{Action, Name, Tool};
use crate::project::{Condition, Flow, Lock, LockScope, Order, Unit, UnitKind};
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
Queue before their apply.

The safe fix moves the Queue, with its comments, to the start of the stage, or to just after \
the last step that it refers to. A Queue stays in its group if another file gives it a value there.",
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
    good: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
  - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
  - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
  - step: {type: IACMTerraformPlugin, identifier: apply, spec: {command: apply}}
",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    // A stage's rollback is judged as a stage of its own, which begins with the stage's locks.
    let is_judged =
        |it: &&Unit<'a>| matches!(it.kind, UnitKind::Stage | UnitKind::Flow(Flow::Rollback));
    for stage in run.units.iter().filter(is_judged) {
        let mut locks = run.locks_in(stage).iter().filter(|lock| {
            let queue = &run.units[lock.step];
            // What ran before an earlier Queue is that one's concern.
            (stage.flow.is_some() || queue.condition < Condition::OnFailure)
                && run.locks_at(queue).next().is_none()
        });
        let mut unlocked = None;
        // Moving the first late Queue mends the stage, so later ones are not mistakes of their own.
        if let Some((lock, early)) = locks.find_map(|lock| {
            let unlocked = unlocked.get_or_insert_with(|| unlocked_steps(run, stage));
            Some((lock, unprotected_step(run, stage, lock, unlocked)?))
        }) {
            describe(context, stage, lock, early, report);
        }
    }
}

fn unlocked_steps<'a>(run: &Run<'a>, stage: &Unit<'a>) -> Vec<usize> {
    run.infra_steps(stage).filter(|step| !may_hold_lock(run, step)).map(|step| step.id).collect()
}

/// The first plan or change that should have waited for this Queue and holds no other lock.
fn unprotected_step<'r, 'a>(
    run: &'r Run<'a>,
    stage: &Unit<'a>,
    lock: &Lock<'a>,
    unlocked: &[usize],
) -> Option<&'r Unit<'a>> {
    let queue = &run.units[lock.step];
    let should_wait = |step: &&Unit<'a>| {
        let later = || {
            let all = run.infra_steps_running(Order::After, step, stage);
            all.filter(|it| may_share_state(run, step, it))
        };
        let matters = match later().next() {
            _ if step.action.changes() => is_iacm(stage, step) || !run.is_before(step, queue),
            Some(next) if next.action.plans() && run.is_before(queue, next) => {
                next.condition > step.condition
            }
            _ => {
                is_iacm(stage, step)
                    || !later().any(|it| it.action.changes() && run.is_before(it, queue))
            }
        };
        matters && !every_caller_holds_lock(run, step)
    };
    let first = |order| run.running(unlocked, order, queue, stage).find(should_wait);
    [Order::Before, Order::Beside].into_iter().filter_map(first).min_by_key(|step| step.id)
}

fn may_hold_lock<'a>(run: &Run<'a>, step: &Unit<'a>) -> bool {
    run.locks_at(step).next().is_some() || run.may_hold_hidden_lock(step)
}

/// Whether the step is a template's, and the project uses that only under a lock.
fn every_caller_holds_lock<'a>(run: &Run<'a>, step: &Unit<'a>) -> bool {
    let project = run.project;
    let name = Name::of(run.entity).filter(|name| matches!(name, Name::Template(_)));
    let files = name.iter().flat_map(|name| project.files_mentioning(name));
    let callers = files.flat_map(|file| project.entities_in(file)).filter(|(id, _)| *id != run.id);
    let verdicts = callers.flat_map(|(id, _)| {
        let caller = Run::new(project, id, None);
        let uses = caller.units.iter().filter(|it| it.head.node() == step.head.node());
        uses.map(|it| may_hold_lock(&caller, it)).collect::<Vec<_>>()
    });
    let mut verdicts = verdicts.peekable();
    verdicts.peek().is_some() && verdicts.all(|holds| holds)
}

fn is_iacm(stage: &Unit<'_>, step: &Unit<'_>) -> bool {
    stage.type_name.or(step.type_name).is_some_and(|name| name.starts_with("IACM"))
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
    let guards_later_stages = changes.peek().is_none() && lock.scope != LockScope::Stage;
    let done =
        changes.find(|change| !run.is_before(queue, change)).filter(|_| is_iacm(stage, early));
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
        .warning_unless(!is_delivery && !guards_later_stages)
        .related(culprit.mark, format!("this {role} runs without the lock"))
        .help(format!("move the Queue ahead of `{}`", early.label()));
    if let Some((title, change)) = fix(context, stage, lock, early) {
        finding.safe_fix(title, Some(change));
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
    let written =
        [queue.head.node(), queue.body.node()].into_iter().flat_map(|node| node.descendants());
    let texts = written
        .filter_map(|node| node.text())
        .chain(lock.key.as_ref().map(|key| key.text.as_str()));
    let texts: Vec<_> = texts.filter(|text| text.contains("<+") || text.contains("${{")).collect();
    let names: Vec<_> = texts.iter().flat_map(|text| text.split("steps.").skip(1)).collect();
    let is_named = |identifier: &str| {
        let is_whole = |rest: &str| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        names.iter().any(|name| name.strip_prefix(identifier).is_some_and(is_whole))
    };
    let mut needs =
        run.descendants(stage).iter().filter(|it| it.kind == UnitKind::Step && it.id != queue.id);
    let needed = needs.rfind(|step| step.identifier.is_some_and(is_named));
    // These expressions mean something else outside the Queue's own group.
    let is_bound = |text: &&str| {
        ["<+stepGroup.", "<+steps.", "<+matrix.", "<+repeat.", "<+strategy."]
            .iter()
            .any(|it| text.contains(it))
    };
    let home = run
        .ancestors(queue)
        .find(|it| it.kind == UnitKind::Group)
        .filter(|_| texts.iter().any(is_bound));

    let mut lists: Vec<_> = run
        .ancestors(early)
        .skip(1)
        .take_while(|unit| unit.flow.is_some() || unit.id > stage.id)
        .collect();
    lists.retain(|list| {
        list.kind != UnitKind::Parallel && home.is_none_or(|home| home.contains(list))
    });
    lists.into_iter().rev().find_map(|list| {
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
