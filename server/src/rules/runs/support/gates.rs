//! Questions about what has surely not run before a step.

use crate::analysis::Run;
use crate::model::{Action, Operation};
use crate::project::{Condition, Selection, Unit, UnitKind};

/// Whether the step's real stage is known, and all of it could be read.
pub fn is_in_whole_stage(run: &Run<'_>, step: &Unit<'_>) -> bool {
    run.stage_of(step).is_some_and(|it| !it.is_implied() && !it.body.node().is_damaged())
}

/// The steps that carry out some operations, or might.
pub struct Operations<'r, 'a>(&'r Run<'a>, Selection<'r, 'a>);

impl<'r, 'a> Operations<'r, 'a> {
    pub fn new(run: &'r Run<'a>, wanted: impl Fn(Operation) -> bool + 'r) -> Self {
        let may_do = move |unit: &Unit<'a>| {
            unit.action.operation().is_some_and(|it| it == Operation::Unknown || wanted(it))
                || unit.may_hide(is_infra_type)
        };
        Self(run, Selection::new(run, may_do))
    }

    /// Whether none of them runs before `step` in its stage.
    pub fn surely_lack(&self, step: &Unit<'a>) -> bool {
        let Self(run, steps) = self;
        run.stage_of(step).is_some_and(|stage| !steps.any_may_precede(step, stage))
            && is_in_whole_stage(run, step)
    }
}

pub fn is_infra_type(step_type: &str) -> bool {
    step_type == "Plugin"
        || matches!(crate::model::classify(step_type, None, None), Action::Infra(..))
}

/// A run's approvals, and whatever may hold one.
pub struct Gates<'r, 'a>(&'r Run<'a>, Selection<'r, 'a>);

impl<'r, 'a> Gates<'r, 'a> {
    pub fn new(run: &'r Run<'a>) -> Self {
        let may_gate = |unit: &Unit<'a>| {
            let is_chain = unit.kind == UnitKind::Stage && unit.type_name == Some("Pipeline");
            (unit.action.is_approval() || is_chain) && unit.condition != Condition::Never
                || unit.may_hide(|it| it.ends_with("Approval"))
        };
        Self(run, Selection::new(run, may_gate))
    }

    /// Whether a change surely runs with no approval before it, in its stage or an earlier one.
    pub fn surely_lack(&self, change: &Unit<'a>) -> bool {
        let Self(run, gates) = self;
        run.is_pipeline()
            && is_in_whole_stage(run, change)
            && !gates.any_may_precede(change, run.root())
    }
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
