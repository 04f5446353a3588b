//! The steps that plan or change infrastructure, and what has surely not run before them.

use std::cell::OnceCell;
use std::collections::HashMap;

use itertools::Itertools;

use super::order::between;
use super::{Order, Resolved, Run, Selection};
use crate::model::{Operation, command_paths};
use crate::project::{Flow, Unit};

impl<'a> Run<'a> {
    /// The steps that plan or change infrastructure: those of a stage, rollback aside, or of a list.
    pub fn infra_steps<'r>(
        &'r self,
        stage: &Unit<'a>,
    ) -> impl DoubleEndedIterator<Item = &'r Unit<'a>> + Clone + use<'r, 'a> {
        let in_rollback = is_in_rollback(stage);
        let ids = between(&self.steps.infra, stage.id + 1..stage.end);
        ids.iter().map(|&id| &self.units[id]).filter(move |it| is_in_rollback(it) == in_rollback)
    }

    /// Those of them that run in this order to `unit`.
    pub fn infra_steps_running<'r>(
        &'r self,
        order: Order,
        unit: &Unit<'a>,
        stage: &Unit<'a>,
    ) -> impl DoubleEndedIterator<Item = &'r Unit<'a>> + use<'r, 'a> {
        let in_rollback = is_in_rollback(stage);
        self.running(&self.steps.infra, order, unit, stage)
            .filter(move |it| is_in_rollback(it) == in_rollback)
    }

    /// The first step of a stage that changes infrastructure.
    pub fn first_change(&self, stage: &Unit<'a>) -> Option<&Unit<'a>> {
        self.infra_steps(stage).find(|step| step.action.changes())
    }

    /// Whether a step of a stage is limited to some resources.
    pub fn has_targets(&self, stage: &Unit<'a>) -> bool {
        self.infra_steps(stage).any(|step| step.infra().is_some_and(|it| it.has_targets))
    }

    /// The `provisionerIdentifier` of a step of Continuous Delivery.
    pub fn provisioner(&self, step: &Unit<'a>) -> Option<Resolved<'a>> {
        Some(self.resolve(step.infra()?.provisioner?, step))
    }

    /// The folder that a step names for itself, as far as it resolves.
    pub(super) fn folder(&self, step: &Unit<'a>) -> Option<String> {
        Some(self.resolve(step.infra()?.folder?, step).text).filter(|it| !it.is_empty())
    }

    /// Whether two steps may work on the same infrastructure.
    pub(super) fn may_share_state(&self, a: &Unit<'a>, b: &Unit<'a>) -> bool {
        let known = |step| Some(self.provisioner(step)?.known()?.to_owned());
        known(a).zip(known(b)).is_none_or(|(a, b)| a == b)
    }
}

pub(super) fn is_in_rollback(unit: &Unit<'_>) -> bool {
    unit.flow == Some(Flow::Rollback)
}

pub(super) fn is_infra_type(step_type: &str) -> bool {
    command_paths(step_type).is_some()
}

/// The steps that carry out some operations, or might.
pub struct Operations<'r, 'a>(&'r Run<'a>, Selection<'r, 'a>);

impl<'r, 'a> Operations<'r, 'a> {
    pub fn new(run: &'r Run<'a>, wanted: impl Fn(Operation) -> bool + 'r) -> Self {
        let may_do = move |unit: &Unit<'a>| {
            unit.action.operation().is_some_and(|it| it == Operation::Unknown || wanted(it))
                || run.has_varying_command(unit)
                || unit.may_hide(is_infra_type)
        };
        Self(run, Selection::new(run, may_do))
    }

    /// Whether none of them runs before `step` in its stage.
    pub fn surely_lack(&self, step: &Unit<'a>) -> bool {
        let Self(run, steps) = self;
        run.stage_of(step).is_some_and(|stage| !steps.any_may_precede(step, stage))
            && run.is_in_whole_stage(step)
    }
}

/// A provisioner and an operation, each `None` where it is not known.
type PlanKind = (Option<String>, Option<Operation>);

/// The plans that a step of Continuous Delivery may inherit.
pub struct InheritablePlans<'r, 'a> {
    pub run: &'r Run<'a>,
    hidden: Selection<'r, 'a>,
    by_kind: OnceCell<HashMap<PlanKind, Vec<usize>>>,
}

impl<'r, 'a> InheritablePlans<'r, 'a> {
    pub fn new(run: &'r Run<'a>) -> Self {
        let hidden = Selection::new(run, |unit| unit.may_hide(is_infra_type));
        Self { run, hidden, by_kind: OnceCell::new() }
    }

    fn kinds(&self) -> HashMap<PlanKind, Vec<usize>> {
        let run = self.run;
        let kinds = run.units.iter().filter(|it| it.action.plans()).map(|plan| {
            let command = plan.command().map(|it| run.resolve(it, plan));
            let is_known =
                command.is_some_and(|it| matches!(it.known(), Some("Apply" | "Destroy")));
            let name = run.provisioner(plan).and_then(|it| Some(it.known()?.to_owned()));
            ((name, plan.action.operation().filter(|_| is_known)), plan.id)
        });
        kinds.into_group_map()
    }

    /// Whether one that suits the step may run before it in its stage.
    pub fn may_precede(
        &self,
        step: &Unit<'a>,
        stage: &Unit<'a>,
        name: Option<&str>,
        needed: Operation,
    ) -> bool {
        let by_kind = self.by_kind.get_or_init(|| self.kinds());
        let precedes = |ids: &Vec<usize>| self.run.maybe_before(ids, step, stage).next().is_some();
        let has = |name: Option<&str>| {
            [Some(needed), None]
                .into_iter()
                .any(|it| by_kind.get(&(name.map(str::to_owned), it)).is_some_and(precedes))
        };
        self.hidden.any_may_precede(step, stage)
            || match name {
                Some(_) => has(name) || has(None),
                None => by_kind.keys().any(|(any, _)| has(any.as_deref())),
            }
    }
}
