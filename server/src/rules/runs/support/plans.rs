//! Finds the plan for a Terraform step of Continuous Delivery.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::gates::{is_infra_type, provisioner};
use crate::analysis::Run;
use crate::model::Operation;
use crate::project::{Selection, Unit};

/// A provisioner and an operation, each `None` where it is not known.
type PlanKind = (Option<String>, Option<Operation>);

/// The plans that a step of Continuous Delivery may inherit.
pub struct Inheritable<'r, 'a> {
    pub run: &'r Run<'a>,
    hidden: Selection<'r, 'a>,
    by_kind: OnceCell<FxHashMap<PlanKind, Vec<usize>>>,
}

impl<'r, 'a> Inheritable<'r, 'a> {
    pub fn new(run: &'r Run<'a>) -> Self {
        let hidden = Selection::new(run, |unit| unit.may_hide(is_infra_type));
        Self { run, hidden, by_kind: OnceCell::new() }
    }

    fn kinds(&self) -> FxHashMap<PlanKind, Vec<usize>> {
        let run = self.run;
        let mut by_kind = FxHashMap::<_, Vec<_>>::default();
        for plan in run.units.iter().filter(|it| it.action.plans()) {
            let command = run.command(plan).map(|it| run.resolve(it, plan));
            let is_known =
                command.is_some_and(|it| matches!(it.known(), Some("Apply" | "Destroy")));
            let name = provisioner(run, plan).and_then(|it| Some(it.known()?.to_owned()));
            by_kind
                .entry((name, plan.action.operation().filter(|_| is_known)))
                .or_default()
                .push(plan.id);
        }
        by_kind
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
