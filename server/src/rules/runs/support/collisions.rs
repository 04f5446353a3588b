//! The end of a help text that shows how two runs collide.

use crate::analysis::Run;
use crate::analysis::locks::{StageUse, collision};
use crate::project::Unit;

pub fn collision_between(a: &StageUse, b: &StageUse) -> String {
    let events = (1..).zip(collision(a, b)).map(|(number, event)| format!("({number}) {event}"));
    format!("; as it is: {}", events.collect::<Vec<_>>().join(", "))
}

/// Between two runs of a step's stage. Empty unless its workspace is known and it is unprotected.
pub fn collision_with_itself<'a>(run: &Run<'a>, step: &Unit<'a>) -> String {
    let uses = run.stage_of(step).map_or(&[][..], |stage| run.stage_uses().of_stage(stage));
    let open = uses.iter().find(|(it, _)| it.changes() && it.protecting_keys().next().is_none());
    open.map(|(it, _)| collision_between(it, it)).unwrap_or_default()
}
