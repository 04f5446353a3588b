//! Which rows of a picture run under which lock, and which should and do not.

use rustc_hash::{FxHashMap, FxHashSet};

use super::label::label;
use super::picture::{Band, Lanes, LockLabel, Picture};
use crate::analysis::Run;
use crate::analysis::locks::{Lock, LockScope};
use crate::project::{Condition, Unit};

/// A Queue that would need a further lane is labelled, but gets no band.
const MAX_LANES: usize = 6;

/// `units` are those behind the picture's rows from `offset` on.
pub fn add<'a>(picture: &mut Picture, offset: usize, run: &Run<'a>, units: &[&Unit<'a>]) {
    let mut lanes = Lanes::up_to(MAX_LANES);
    let mut hues: FxHashMap<String, usize> = FxHashMap::default();
    let bypassed: FxHashSet<_> = run.bypassed_locks().iter().map(|it| it.0.step).collect();
    let mut late = FxHashMap::default();
    for (at, &unit) in units.iter().enumerate() {
        let first = offset + at;
        let has_late_lock = |stage: &Unit<'a>| {
            *late.entry(stage.id).or_insert_with(|| run.late_lock(stage).is_some())
        };
        picture.rows[first].is_unlocked = (unit.action.plans() || unit.action.changes())
            && unit.condition != Condition::Never
            && run.stage_of(unit).is_some_and(has_late_lock)
            && !run.may_hold_lock(unit);
        let Some(lock) = run.locks_in(unit).first().filter(|it| it.step == unit.id) else {
            continue;
        };
        let key = lock.key.as_ref().map(|key| label(&key.text)).filter(|key| !key.is_empty());
        let key = key.unwrap_or_else(|| "(no key)".to_owned());
        let until = if bypassed.contains(&unit.id) { "can be bypassed" } else { until(lock) };
        let next_hue = hues.len();
        let hue = *hues.entry(key.clone()).or_insert(next_hue);
        picture.rows[first].lock = Some(LockLabel { key: key.clone(), until, hue });
        let Some(lane) = lanes.free_at(first) else { continue };

        let lasts =
            |later: &Unit<'_>| lock.scope == LockScope::Pipeline || later.stage == unit.stage;
        let reach = (first..).zip(&units[at..]).take_while(|(_, later)| lasts(later));
        let mut last = first;
        for (row, _) in reach.filter(|(row, later)| *row == first || run.precedes(unit, later)) {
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
