//! What each step of a run does, once its command is resolved.

use std::sync::LazyLock;

use super::{Case, Run};
use crate::model::catalogue::{Catalogue, Shape};
use crate::model::input::has_expression;
use crate::model::nearest::nearest;
use crate::model::{self, Action, Operation, Tool};
use crate::project::{Condition, Unit, UnitKind, Value};
use crate::syntax::has_placeholder;

/// The ids of the steps that are asked about again and again.
#[derive(Default)]
pub(super) struct StepIndex {
    /// Those that plan or change infrastructure, and are not switched off.
    pub infra: Vec<usize>,
    /// Those whose command differs from one run or copy to the next.
    varying: Vec<usize>,
}

impl<'a> Run<'a> {
    pub(super) fn classify_steps(&mut self) {
        for id in 0..self.units.len() {
            let step = &self.units[id];
            if step.kind != UnitKind::Step || step.is_unknown() {
                continue;
            }
            let mut action = self.action_in(step, &Case::none());
            if step.command().and_then(|it| it.text()).is_some_and(has_expression) {
                let all = self.cases(step, |case| Some(self.action_in(step, case)));
                let all = all.unwrap_or_default();
                action = all.iter().copied().reduce(gravest).unwrap_or(action);
                self.steps.varying.extend(all.iter().any(|it| *it != action).then_some(id));
            }
            let step = &mut self.expansion.units[id];
            step.action = action;
            if action == Action::Other && step.type_name.is_some_and(is_misspelt_step) {
                (step.action, step.type_name) = (Action::Unknown, None);
            }
            if (action.plans() || action.changes()) && step.condition != Condition::Never {
                self.steps.infra.push(id);
            }
        }
    }

    /// Whether a step's command is a choice or a loop's value, so that its `action` is only the
    /// gravest of them.
    pub fn has_varying_command(&self, step: &Unit<'_>) -> bool {
        self.steps.varying.binary_search(&step.id).is_ok()
    }

    /// Whether a step makes a plan, whichever command it is given.
    pub(super) fn always_plans(&self, step: &Unit<'a>) -> bool {
        let other = |case: &Case| Some(self.action_in(step, case)).filter(|it| !it.plans());
        step.action.plans()
            && (!self.has_varying_command(step)
                || self.cases(step, other).is_some_and(|it| it.is_empty()))
    }

    pub(super) fn action_in(&self, step: &Unit<'a>, case: &Case) -> Action {
        let Some(step_type) = step.type_name else { return step.action };
        let command = step.command().map(|command| self.resolve_in(command, step, case));
        let written = step.infra().and_then(|it| it.image);
        // A plugin whose image is given later is told by its workspace and its command.
        let has_workspace = step.infra().is_some_and(|it| it.workspace.is_some());
        let is_given_later = written.and_then(Value::text).is_some_and(has_expression);
        let is_terraform = has_workspace && command.is_some() && is_given_later;
        let step_type = if is_terraform { "IACMTerraformPlugin" } else { step_type };
        let image = written.map(|it| self.resolve_in(it, step, case).text);
        let may_be_terraform = || {
            command.is_some()
                && image.as_deref().is_some_and(has_open_name)
                && self.stage_of(step).is_some_and(Unit::is_iacm_stage)
        };
        match model::classify(
            step_type,
            command.as_ref().and_then(|it| it.known()),
            image.as_deref(),
        ) {
            Action::Other if may_be_terraform() => {
                Action::Infra(Tool::Terraform, Operation::Unknown)
            }
            Action::Infra(Tool::Terraform, Operation::Plan) => {
                let kind = step.infra().and_then(|infra| infra.plans_as);
                Action::Infra(Tool::Terraform, kind.unwrap_or(Operation::Plan))
            }
            action => action,
        }
    }
}

/// Whether the files leave open an image's own name, apart from its registry and tag.
fn has_open_name(image: &str) -> bool {
    let name = image.rsplit('/').next().and_then(|it| it.split(':').next()).unwrap_or(image);
    has_expression(name) || has_placeholder(name)
}

/// Of two things that one step may do, what needs more protection.
fn gravest(a: Action, b: Action) -> Action {
    let Action::Infra(tool, _) = a else { return a };
    let is_unknown = |it: Action| it.operation() == Some(Operation::Unknown);
    match a {
        _ if a == b => a,
        _ if is_unknown(a) || is_unknown(b) => Action::Infra(tool, Operation::Unknown),
        _ if a.changes() || b.changes() => Action::Infra(tool, Operation::Change),
        _ if a.plans() || b.plans() => Action::Infra(tool, Operation::Plan),
        _ if b.operation() == Some(Operation::DetectDrift) => b,
        _ => a,
    }
}

/// Whether a type is a near miss for one that locks, gates or provisions. The step may then be that.
fn is_misspelt_step(step_type: &str) -> bool {
    static STEPS: LazyLock<Option<&Shape>> = LazyLock::new(|| Catalogue::builtin().named("Step"));
    let Some(steps) = *STEPS else { return false };
    let known = || steps.variants.iter().map(|variant| &*variant.name);
    let matters = |meant: &&str| {
        !matches!(model::classify(meant, None, None), Action::Other | Action::Notice | Action::Wait)
    };
    steps.variant(step_type).is_none() && nearest(step_type, known()).iter().any(matters)
}
