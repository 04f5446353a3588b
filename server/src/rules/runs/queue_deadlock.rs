//! The rule `queue-deadlock`.

use rustc_hash::FxHashMap;

use crate::analysis::Run;
use crate::analysis::locks::{Lock, LockScope};
use crate::analysis::{Case, Certainty, Resolved};
use crate::project::Condition;
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "queue-deadlock",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A run waits for a lock that it, its parent, or a run waiting for it holds.",
    explanation: "\
A second request for a key passes at once only when the same owner holds it under the same \
scope. Otherwise it waits, here until its timeout. The rule finds three forms: one key under \
both scopes in one run, in turn or in parallel; a chained pipeline that asks for a key which its parent holds; and \
two runs that take two keys in opposite order, unless both hold a third key first. These \
outcomes are inferred from how Harness grants locks, so they are warnings.

For the first form, the unsafe fix gives the second Queue the scope of the first.",
    bad: &[(
        "pipeline.yaml",
        "\
steps:
  - step: {type: Queue, identifier: outer, spec: {key: net_prod, scope: Pipeline}}
  - step: {type: Queue, identifier: inner, spec: {key: net_prod, scope: Stage}}
",
    )],
    correction: &[("Stage", "Pipeline")],
    check: Check::Run(check),
};

const MAX_HOLDERS: usize = 16;

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    // By the key as it is written, the locks that may still hold.
    let mut earlier: FxHashMap<&str, Vec<&Lock<'a>>> = FxHashMap::default();
    let mut latest: Vec<&Lock<'a>> = Vec::new();
    for lock in run.stages_in_order().into_iter().flat_map(|stage| run.locks_in(stage)) {
        let (Some(key), step) = (&lock.key, &run.units[lock.step]) else { continue };
        if !run.may_run(step, &Case::none()) {
            continue;
        }
        let may_hold = |it: &&Lock<'a>| {
            it.scope == LockScope::Pipeline || run.units[it.step].stage == step.stage
        };
        let holders = earlier.entry(&key.text).or_default();
        holders.retain(may_hold);
        latest.retain(may_hold);
        // A key that varies is compared, in each of its cases, with the latest locks.
        let waits = match key.certainty <= Certainty::SameInRun {
            true => waits_on_itself(run, lock, key, holders, report)
                .or_else(|| waits_on_parent(run, key, report)),
            false => None,
        };
        let _ = waits
            .or_else(|| {
                let (key, holders) = run.shared_key(lock, &latest)?;
                waits_on_itself(run, lock, &key, &holders, report)
                    .or_else(|| waits_on_parent(run, &key, report))
            })
            .or_else(|| waits_on_parallel_part(run, lock, key, report))
            .or_else(|| crosses_another(run, lock, key, report));
        for list in [holders, &mut latest].into_iter().filter(|it| it.len() < MAX_HOLDERS) {
            list.push(lock);
        }
    }
}

fn waits_on_itself<'a>(
    run: &Run<'a>,
    lock: &Lock<'a>,
    key: &Resolved<'a>,
    holders: &[&Lock<'a>],
    report: &mut Reporter<'a>,
) -> Option<()> {
    let step = &run.units[lock.step];
    let first = holders.iter().find(|holder| {
        let earlier = &run.units[holder.step];
        let may_exclude =
            earlier.condition != Condition::Always && step.condition != Condition::Always;
        run.is_before(earlier, step) && !may_exclude && earlier.condition != Condition::OnFailure
    })?;
    let scope = match (first.scope, lock.scope) {
        (LockScope::Pipeline, LockScope::Stage) => "Pipeline",
        (LockScope::Stage, LockScope::Pipeline) => "Stage",
        _ => return None,
    };
    let holder = &run.units[first.step];
    let message = format!(
        "this run already holds `{}` with {scope} scope, so Queue `{}` waits on its own run until it times out",
        key.text,
        step.label(),
    );
    let literal =
        lock.scope_value.filter(|value| matches!(value.text(), Some("Stage" | "Pipeline")));
    report
        .at_resolved(key, message)
        .related(first.key.as_ref()?.value, format!("Queue `{}` takes it here", holder.label()))
        .help("give both Queues the same scope, or remove the second")
        .unsafe_fix(
            format!("Use {scope} scope here too"),
            literal.and_then(|it| Change::set(it, scope)),
        );
    Some(())
}

fn waits_on_parallel_part<'a>(
    run: &Run<'a>,
    lock: &Lock<'a>,
    key: &Resolved<'a>,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let other = run.lasting_lock_beside(lock)?;
    let [own, holder] = [lock, other].map(|it| run.units[it.step].label());
    let message = format!(
        "if Queue `{holder}` takes `{}` first, with Pipeline scope, Queue `{own}` waits on its own run until it times out",
        key.text
    );
    report
        .at_resolved(key, message)
        .related(other.key.as_ref()?.value, "this runs at the same time")
        .help("give both Queues Stage scope, so that they take turns");
    Some(())
}

fn waits_on_parent<'a>(run: &Run<'a>, key: &Resolved<'a>, report: &mut Reporter<'a>) -> Option<()> {
    let binding = run.binding.as_ref()?;
    let held =
        run.parent.keys.iter().flatten().find(|held| Some(held.key.as_str()) == key.likely())?;
    let parent = run.project.entity(binding.source).identifier().unwrap_or("unnamed");
    let message = format!(
        "pipeline `{parent}` holds `{}` while it waits for this one, so this Queue waits until it times out",
        key.text
    );
    report
        .at_resolved(key, message)
        .related_location(held.place.clone(), "the parent takes it here")
        .help("a chained pipeline is a run of its own; take the key in only one of the two");
    Some(())
}

fn crosses_another<'a>(
    run: &Run<'a>,
    lock: &Lock<'a>,
    key: &Resolved<'a>,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let uses = (run.is_pipeline() && run.locks.len() > 1).then(|| run.key_uses(lock))?;
    let (own, other) = uses
        .iter()
        .flat_map(|own| own.held.iter().map(move |held| (own, held)))
        .find_map(|(own, held)| {
            let rivals = run.project.key_users(held)?.digest().while_holding.get(&own.key)?;
            Some((
                own,
                rivals.iter().find(|rival| !rival.held.iter().any(|key| own.held.contains(key)))?,
            ))
        })?;
    let message = format!(
        "this run takes `{}` and then `{}`, but pipeline `{}` takes them in the opposite order, so each can wait for the other",
        other.key, own.key, other.pipeline_label,
    );
    report
        .at_resolved(key, message)
        .related_location(
            other.place.clone(),
            format!("this waits for `{}` while holding `{}`", other.key, own.key),
        )
        .help("take the keys in the same order everywhere");
    Some(())
}
