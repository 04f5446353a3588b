//! Questions about what has surely not run before a step.

use crate::model::{Action, Operation};
use crate::project::{Condition, Order, Run, Unit, UnitKind};

/// Whether nothing within `scope` that `wanted` accepts, or that might, runs before `step`.
pub fn surely_none_before<'a>(
    run: &Run<'a>,
    scope: &Unit<'a>,
    step: &Unit<'a>,
    wanted: impl Fn(&Unit<'a>) -> bool,
    hidden_type: impl Fn(&str) -> bool,
) -> bool {
    let is_whole =
        run.stage_of(step).is_some_and(|it| !it.is_implied() && !it.body.node().is_damaged());
    let mut candidates =
        run.descendants(scope).iter().filter(|it| wanted(it) || it.may_hide(&hidden_type));
    is_whole && !candidates.any(|it| matches!(run.order(it, step), Order::Before | Order::Unknown))
}

/// Whether no step of the stage that carries out one of these operations runs before `step`.
pub fn surely_lacks<'a>(
    run: &Run<'a>,
    step: &Unit<'a>,
    wanted: impl Fn(Operation) -> bool,
) -> bool {
    let does = |unit: &Unit<'a>| {
        unit.action.operation().is_some_and(|it| it == Operation::Unknown || wanted(it))
    };
    run.stage_of(step)
        .is_some_and(|stage| surely_none_before(run, stage, step, does, is_infra_type))
}

pub fn is_infra_type(step_type: &str) -> bool {
    step_type == "Plugin"
        || matches!(crate::model::classify(step_type, None, None), Action::Infra(..))
}

/// Whether a change surely runs with no approval before it, in its stage or an earlier one.
pub fn is_ungated<'a>(run: &Run<'a>, change: &Unit<'a>) -> bool {
    let gates = |unit: &Unit<'a>| {
        let is_chain = unit.kind == UnitKind::Stage && unit.type_name == Some("Pipeline");
        (unit.action.is_approval() || is_chain) && unit.condition != Condition::Never
    };
    run.is_pipeline()
        && surely_none_before(run, run.root(), change, gates, |it| it.ends_with("Approval"))
}

/// The `provisionerIdentifier` of a CD Terraform step.
pub fn provisioner<'a>(run: &Run<'a>, step: &Unit<'a>) -> Option<crate::project::Resolved<'a>> {
    let paths = ["spec.provisionerIdentifier", "spec.spec.provisionerIdentifier"];
    Some(run.resolve(paths.iter().find_map(|path| step.body.value_at(path))?, step))
}

/// Whether two steps may work on the same infrastructure.
pub fn may_share_state<'a>(run: &Run<'a>, a: &Unit<'a>, b: &Unit<'a>) -> bool {
    let known = |step| Some(provisioner(run, step)?.known()?.to_owned());
    known(a).zip(known(b)).is_none_or(|(a, b)| a == b)
}
