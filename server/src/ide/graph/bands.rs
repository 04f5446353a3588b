//! Which rows of a picture run under which lock, and which should and do not.

use rustc_hash::FxHashMap;

use super::label::label;
use super::picture::{Band, Lanes, LockLabel, Picture};
use crate::analysis::Run;
use crate::model::{Action, Tool};
use crate::project::{Condition, Flow, Lock, LockScope, Unit};

/// A Queue that would need a further lane is labelled, but gets no band.
const MAX_LANES: usize = 6;

/// `units` are those behind the picture's rows from `offset` on.
pub fn add<'a>(picture: &mut Picture, offset: usize, run: &Run<'a>, units: &[&Unit<'a>]) {
    let mut lanes = Lanes::up_to(MAX_LANES);
    let mut hues: FxHashMap<String, usize> = FxHashMap::default();
    for (at, &unit) in units.iter().enumerate() {
        let first = offset + at;
        picture.rows[first].is_unlocked = is_unlocked(run, unit);
        let Some(lock) = run.locks_in(unit).first().filter(|it| it.step == unit.id) else {
            continue;
        };
        let key = lock.key.as_ref().map(|key| label(&key.text)).filter(|key| !key.is_empty());
        let key = key.unwrap_or_else(|| "(no key)".to_owned());
        let next_hue = hues.len();
        let hue = *hues.entry(key.clone()).or_insert(next_hue);
        picture.rows[first].lock = Some(LockLabel { key: key.clone(), until: until(lock), hue });
        let Some(lane) = lanes.free_at(first) else { continue };

        let lasts =
            |later: &Unit<'_>| lock.scope == LockScope::Pipeline || later.stage == unit.stage;
        let reach = (first..).zip(&units[at..]).take_while(|(_, later)| lasts(later));
        let mut last = first;
        for (row, _) in reach.filter(|(row, later)| *row == first || precedes(run, unit, later)) {
            picture.rows[row].held.push(picture.bands.len());
            last = row;
        }
        lanes.occupy(lane, last);
        picture.bands.push(Band { key, hue, first, last, lane });
    }
}

fn until(lock: &Lock<'_>) -> &'static str {
    match lock.scope {
        LockScope::Stage => "held until the stage ends",
        LockScope::Pipeline => "held until the run ends",
        LockScope::Unknown => "held at least until the stage ends",
    }
}

/// A Queue that runs only after a failure takes no lock for the steps that run without one.
pub fn precedes(run: &Run<'_>, queue: &Unit<'_>, later: &Unit<'_>) -> bool {
    (queue.condition != Condition::OnFailure || later.condition == Condition::OnFailure)
        && run.is_before(queue, later)
}

/// Whether a step plans or changes infrastructure with no lock, in a stage that takes one for it.
fn is_unlocked<'a>(run: &Run<'a>, step: &Unit<'a>) -> bool {
    let does_work = step.action.plans() || step.action.changes();
    let Some(stage) = run.stage_of(step).filter(|_| does_work) else { return false };
    let mut queues = run.locks_in(stage).iter().map(|lock| &run.units[lock.step]);
    // Outside IaCM, a Queue after the apply guards other work.
    let is_for_this_work = |queue: &Unit<'a>| {
        !matches!(step.action, Action::Infra(Tool::Delivery, _))
            || run.guarded_step(stage).is_some_and(|guarded| !run.is_before(guarded, queue))
    };
    step.condition != Condition::Never
        && queues.find(|it| it.flow != Some(Flow::Rollback)).is_some_and(is_for_this_work)
        && run.locks_at(step).next().is_none()
        && !run.may_hold_hidden_lock(step)
}
