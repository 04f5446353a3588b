//! Which stages and copies of one run can work on a workspace at the same time.

use itertools::Itertools;

use super::exclusion::Among;
use super::{LockScope, MAX_COMPARED, StageUse};
use crate::analysis::conditions::any;
use crate::analysis::{Case, Order, Run};
use crate::project::UnitKind;

/// A Pipeline lock belongs to the whole run, so it does not keep the run's own stages apart.
pub(super) fn mark_overlaps(run: &Run<'_>, uses: &mut [(StageUse, Case)]) {
    // Only the stages of one `parallel`, or of a graph, can run beside each other.
    let group = |own: &StageUse| {
        let around = run.ancestors(&run.units[own.stage]);
        let outermost = around.filter(|it| it.kind == UnitKind::Parallel).last();
        if run.is_graph() { 0 } else { outermost.map_or(own.stage, |it| it.id) }
    };
    let working = (0..uses.len()).filter(|&at| uses[at].0.access.is_some());
    let key = |&at: &usize| (group(&uses[at].0), &uses[at].0.workspace);
    let working: Vec<_> = working.sorted_by_key(key).collect();
    let mut found = Vec::new();
    for group in working.chunk_by(|a, b| key(a) == key(b)) {
        let stage_keys = |at: usize| {
            uses[at]
                .0
                .protecting_locks()
                .filter(|it| it.scope == LockScope::Stage)
                .map(|it| &it.key)
        };
        if stage_keys(group[0]).any(|key| group.iter().all(|&at| stage_keys(at).contains(key))) {
            continue;
        }
        for (position, &at) in group.iter().enumerate() {
            for &other in group[..=position].iter().rev().take(MAX_COMPARED) {
                let answer = match take_turns(&uses[other].0, &uses[at].0) {
                    Some(true) => Some(false),
                    Some(false) => run_together(run, &uses[other], &uses[at]),
                    None => run_together(run, &uses[other], &uses[at]).filter(|it| !it),
                };
                found.extend((answer != Some(false)).then_some((other, at, answer)));
            }
        }
        let last = group.iter().max_by_key(|&&at| uses[at].0.may_change);
        found.extend(last.filter(|_| group.len() > MAX_COMPARED).map(|&at| (at, at, None)));
    }
    for (a, b, answer) in found {
        let is_change = uses[a].0.may_change && uses[b].0.may_change;
        // A stage in doubt must not make the other one proof of a fault.
        let is_in_doubt =
            |it: &StageUse| !(if is_change { Among::Changes } else { Among::All }).can_prove(it);
        let marked = &mut uses[if is_in_doubt(&uses[a].0) { a } else { b }].0;
        if answer.is_none() {
            marked.doubt("it may run beside another stage of its own run".to_owned());
        }
        marked.overlaps = true;
        marked.overlaps_a_change |= is_change;
    }
}

/// Whether a common key keeps two stages of one run apart, as it does unless the run owns both locks.
fn take_turns(a: &StageUse, b: &StageUse) -> Option<bool> {
    let pairs = a.protecting_locks().flat_map(|a| b.protecting_locks().map(move |b| (a, b)));
    any(pairs.filter(|(a, b)| a.key == b.key).map(|(a, b)| match (a.scope, b.scope) {
        (LockScope::Stage, _) | (_, LockScope::Stage) => Some(true),
        (LockScope::Pipeline, LockScope::Pipeline) => Some(false),
        _ => None,
    }))
}

/// Whether two stages of one run, or two copies of one, can work at once, locks aside; `None` if not known.
pub(super) fn run_together(
    run: &Run<'_>,
    (a, case): &(StageUse, Case),
    (b, other): &(StageUse, Case),
) -> Option<bool> {
    let (first, second) = (&run.units[a.stage], &run.units[b.stage]);
    if !case.agrees_with(other) {
        return Some(false);
    } else if first.id != second.id {
        let work = |stage| match run.first_change(stage) {
            Some(_) => run.infra_steps(stage).filter(|it| it.action.changes()).collect_vec(),
            None => vec![run.guarded_step(stage).unwrap_or(stage)],
        };
        let meet = |(a, b)| run.is_possible(&[a, b], &[], &case.choices_of(other));
        return match run.order(first, second) {
            Order::Beside => any(work(first).into_iter().cartesian_product(work(second)).map(meet)),
            Order::Unknown => None,
            _ => Some(false),
        };
    }
    let Some(looped) = run.loop_around(first) else {
        return (!run.is_repeated_in_parallel(first, run.root())).then_some(false);
    };
    let has_copies = a.copy != b.copy || run.copies(looped, case).is_none_or(|copies| copies > 1);
    let at_once = if has_copies { run.runs_copies_at_once(looped, case) } else { Some(false) };
    let step = run.first_change(first).unwrap_or(first);
    at_once.filter(|it| !it || !run.may_select_one_copy(step, case))
}
