//! Parts of messages that several rules share.

use itertools::Itertools;

use crate::analysis::Run;
use crate::analysis::locks::{StageUse, collision};
use crate::project::Unit;

/// Names the copy or the choice that shows a mistake, if it takes one.
pub fn with_copy(copy: Option<&str>) -> String {
    copy.map(|it| format!(" (with {it})")).unwrap_or_default()
}

/// Whose failure strategy handles a step's error.
pub fn whose(owner: &Unit<'_>, step: &Unit<'_>) -> String {
    if owner.id == step.id { "its".to_owned() } else { format!("`{}`'s", owner.label()) }
}

/// The end of a help text that shows how two runs collide.
pub fn collision_between(a: &StageUse, b: &StageUse) -> String {
    let mut events =
        (1..).zip(collision(a, b)).map(|(number, event)| format!("({number}) {event}"));
    format!("; as it is: {}", events.join(", "))
}

/// Between two runs of a step's stage. Empty unless its workspace is known and it is unprotected.
pub fn collision_with_itself<'a>(run: &Run<'a>, step: &Unit<'a>) -> String {
    let uses = run.stage_of(step).map_or(&[][..], |stage| run.stage_uses().of_stage(stage));
    let open = uses.iter().find(|(it, _)| it.changes() && it.is_unprotected());
    open.map(|(it, _)| collision_between(it, it)).unwrap_or_default()
}
