//! The quick answers about a run's order equal those of a pass over every unit.

use fastrand::Rng;

use super::{Order, Selection};
use crate::analysis::locks::LockScope;
use crate::analysis::{Project, Run};
use crate::model::Document;
use crate::project::{Condition, Unit};

fn list(rng: &mut Rng, most: usize, mut item: impl FnMut(&mut Rng) -> String) -> String {
    let items: Vec<_> = (0..rng.usize(1..=most)).map(|_| item(rng)).collect();
    format!("[{}]", items.join(", "))
}

fn step(rng: &mut Rng, depth: usize) -> String {
    let when = ["", "", "", "when: {stageStatus: Failure},", "when: {condition: 'false'},"]
        [rng.usize(..5)];
    let (key, scope) = (rng.u8(..3), ["Stage", "Pipeline"][rng.usize(..2)]);
    match rng.u8(if depth == 0 { 2 } else { 0 }..5) {
        0 => format!("{{parallel: {}}}", list(rng, 3, |rng| step(rng, depth - 1))),
        1 => {
            format!("{{stepGroup: {{{when} steps: {}}}}}", list(rng, 3, |rng| step(rng, depth - 1)))
        }
        2 => format!("{{step: {{{when} type: HarnessApproval, timeout: {}h}}}}", rng.u8(1..9)),
        _ => format!("{{step: {{{when} type: Queue, spec: {{key: k{key}, scope: {scope}}}}}}}"),
    }
}

fn for_each_run(property: impl Fn(&Run<'_>)) {
    for seed in 0..60 {
        let (rng, mut stages) = (&mut Rng::with_seed(seed), 0);
        let mut stage = |rng: &mut Rng| {
            stages += 1;
            let needs = match (seed % 2, rng.u8(..8)) {
                (0, _) | (_, 0) => String::new(),
                (_, 1 | 2) => "dependsOn: [],".to_owned(),
                _ => format!("dependsOn: [s{}],", rng.u8(1..5)),
            };
            let steps = list(rng, 6, |rng| step(rng, 2));
            format!(
                "{{stage: {{identifier: s{stages}, {needs} spec: {{execution: {{steps: {steps}}}}}}}}}"
            )
        };
        let stages = list(rng, 5, |rng| match rng.u8(..3) {
            0 => format!("{{parallel: {}}}", list(rng, 2, &mut stage)),
            _ => stage(rng),
        });
        let mut project = Project::default();
        let text = format!("pipeline: {{identifier: p, stages: {stages}}}");
        let file = project.insert("p.yaml", Document::new(text));
        let (id, _) = project.entities_in(file).next().unwrap();
        property(&Run::new(&project, id, None));
    }
}

#[test]
fn a_selection_leaves_out_no_unit() {
    for_each_run(|run| {
        let is_wanted = |unit: &Unit<'_>| unit.stage.is_some();
        let all = Selection::new(run, is_wanted);
        for unit in &run.units {
            for scope in run.ancestors(unit) {
                for order in [Order::Before, Order::Beside, Order::After] {
                    let slow = run
                        .descendants(scope)
                        .iter()
                        .filter(|it| is_wanted(it) && run.order(it, unit) == order);
                    assert!(
                        all.running(order, unit, scope).map(|it| it.id).eq(slow.map(|it| it.id))
                    );
                }
            }
        }
    });
}

#[test]
fn the_first_approval_between_two_queues_is_found() {
    for_each_run(|run| {
        let approvals = Selection::new(run, |unit| unit.action.is_approval());
        let queues = || run.locks.iter().step_by(3).map(|lock| &run.units[lock.step]);
        for (earlier, later) in queues().flat_map(|one| queues().map(move |other| (one, other))) {
            let slow = run.units.iter().find(|it| {
                it.action.is_approval()
                    && run.order(it, earlier) == Order::After
                    && run.is_before(it, later)
            });
            assert_eq!(
                approvals.first_between(earlier, later).map(|it| it.id),
                slow.map(|it| it.id)
            );
        }
    });
}

#[test]
fn the_locks_held_are_those_taken_earlier_and_not_released() {
    for_each_run(|run| {
        for unit in &run.units {
            let slow = run.locks.iter().filter(|lock| {
                let queue = &run.units[lock.step];
                matches!(run.order(queue, unit), Order::Before | Order::Unknown)
                    && (lock.scope == LockScope::Pipeline || queue.stage == unit.stage)
                    && (queue.condition != Condition::OnFailure
                        || unit.condition == queue.condition)
            });
            let mut quick: Vec<_> = run.locks_at(unit).map(|it| it.step).collect();
            quick.sort_unstable();
            assert_eq!(quick, slow.clone().map(|it| it.step).collect::<Vec<_>>());
            assert_eq!(
                run.may_hold_key("k1", unit),
                slow.clone().any(|it| it.likely_key() == Some("k1"))
            );
        }
    });
}

#[test]
fn the_longest_approval_after_a_queue_is_found() {
    for_each_run(|run| {
        for queue in run.locks.iter().map(|lock| &run.units[lock.step]) {
            for scope in [run.root(), run.stage_of(queue).unwrap()] {
                let later = run
                    .active_in(scope)
                    .filter(|it| it.action.is_approval() && run.is_before(queue, it));
                let slow = later.map(|it| (run.timeout(it).unwrap().duration, it.id)).max();
                assert_eq!(
                    run.longest_approval_after(queue, scope).map(|(wait, it)| (wait, it.id)),
                    slow
                );
            }
        }
    });
}
