//! The steps of a stage that work on its workspace, and whether two of them do so at once.

use itertools::{Itertools, chain};

use super::{Access, MAX_COMPARED};
use crate::analysis::conditions::any;
use crate::analysis::infra::is_in_rollback;
use crate::analysis::{Case, Order, Run};
use crate::model::{Action, Operation, Tool};
use crate::project::{Unit, UnitKind};

/// The steps that may run in one case.
#[derive(Default)]
pub(super) struct Work<'r, 'a> {
    pub changes: Vec<&'r Unit<'a>>,
    /// With those that detect drift.
    pub plans: Vec<&'r Unit<'a>>,
    pub unknown: Vec<&'r Unit<'a>>,
}

impl<'r, 'a> Work<'r, 'a> {
    pub fn access(&self) -> Option<Access> {
        let kinds = [
            (&self.changes, Access::Changes),
            (&self.plans, Access::Plans),
            (&self.unknown, Access::Unknown),
        ];
        kinds.into_iter().find(|(steps, _)| !steps.is_empty()).map(|(_, access)| access)
    }

    /// In the order written.
    pub fn all(&self) -> Vec<&'r Unit<'a>> {
        let mut all = chain!(&self.changes, &self.plans, &self.unknown).copied().collect_vec();
        all.sort_by_key(|it| it.id);
        all
    }
}

impl<'a> Run<'a> {
    /// The steps of a stage that work on its infrastructure, or may.
    pub(super) fn work_in(
        &self,
        stage: &Unit<'a>,
    ) -> impl Iterator<Item = &Unit<'a>> + Clone + use<'_, 'a> {
        self.active_in(stage).filter(|step| {
            let may_work = step.action.plans()
                || step.action.changes()
                || matches!(
                    step.action.operation(),
                    Some(Operation::DetectDrift | Operation::Unknown)
                )
                || step.may_hide(|step_type| step_type.ends_with("Plugin"));
            may_work && !is_in_rollback(step)
        })
    }

    pub(super) fn work_of(&self, stage: &Unit<'a>, case: &Case) -> Work<'_, 'a> {
        let mut work = Work::default();
        for step in self.work_in(stage).filter(|it| self.may_run(it, case)) {
            let picked = self.has_varying_command(step).then(|| self.action_in(step, case));
            let picked = picked.filter(|it| it.operation() != Some(Operation::Unknown));
            match picked.unwrap_or(step.action).operation() {
                None | Some(Operation::Unknown) => work.unknown.push(step),
                Some(Operation::Init | Operation::Check) => {}
                Some(operation) if operation.changes() => work.changes.push(step),
                Some(_) => work.plans.push(step),
            }
        }
        work
    }

    /// Whether two of a stage's changes, or two copies of one, can run at the same time; `None` if
    /// that is not known.
    pub(super) fn has_parallel_changes(
        &self,
        work: &Work<'_, 'a>,
        stage: &Unit<'a>,
        case: &Case,
    ) -> Option<bool> {
        let known = self.change_at_once(&work.changes, stage, case);
        // Any command may be an apply, but an absent template is seldom one.
        let open = work.unknown.iter().filter(|it| !it.is_unknown());
        if known != Some(false) || open.clone().next().is_none() {
            return known;
        }
        let possible = work.changes.iter().chain(open).copied().collect_vec();
        self.change_at_once(&possible, stage, case).filter(|it| !it)
    }

    fn change_at_once(&self, changes: &[&Unit<'a>], stage: &Unit<'a>, case: &Case) -> Option<bool> {
        // A folder or a workspace of its own gives a step a state of its own, or one for each copy.
        let state = |step: &Unit<'a>| {
            let named = step.infra().map_or([None; 2], |it| [it.folder, it.workspace]);
            let named = named
                .map(|value| value.filter(|it| !it.is_blank()).map(|it| self.resolve(it, step)));
            let is_fixed = named.iter().flatten().all(|it| it.likely().is_some());
            let is_iacm = !matches!(step.action, Action::Infra(Tool::Delivery, _));
            (is_fixed && is_iacm).then(|| named.map(|it| it.map(|it| it.text)))
        };
        let inside = |step: &Unit<'a>| self.ancestors(step).take_while(|it| it.id != stage.id);
        let may_overlap = |step: &&&Unit<'a>| {
            inside(step).any(|it| it.kind == UnitKind::Parallel || it.is_looped())
        };
        let changes: Vec<_> =
            changes.iter().filter(may_overlap).filter(|it| state(it).is_some()).collect();
        let case = case.settled();
        let in_loop = |step, looped| match (
            self.copies(looped, &case),
            self.runs_copies_at_once(looped, &case),
        ) {
            (Some(0 | 1), _) | (_, Some(false)) => Some(false),
            (Some(_), Some(true)) if !self.may_differ_by_copy(step) => {
                self.is_possible(&[step], &[], &case)
            }
            _ => None,
        };
        let is_optional = |step: &Unit<'a>| {
            inside(step).any(|it| it.item.is_some_and(|it| it.node.is_optional()))
        };
        let meet = |a, b| match self.order(a, b) {
            Order::Beside if state(a) == state(b) => self
                .is_possible(&[a, b], &[], &case)
                .filter(|it| !it || !is_optional(a) && !is_optional(b)),
            _ => Some(false),
        };
        let answers = changes.iter().take(MAX_COMPARED).enumerate().map(|(at, &&own)| {
            let copies = inside(own).filter(|it| it.is_looped()).map(|looped| in_loop(own, looped));
            let others = changes[..at].iter().map(|&&other| meet(other, own));
            any(copies
                .chain(others)
                .chain(self.is_repeated_in_parallel(own, stage).then_some(None)))
        });
        any(answers.chain((changes.len() > MAX_COMPARED).then_some(None)))
    }
}

pub(super) fn is_known_work(step: &Unit<'_>) -> bool {
    !step.is_unknown() && step.action.operation() != Some(Operation::Unknown)
}

pub(super) fn is_terraform(step: &Unit<'_>) -> bool {
    matches!(step.action, Action::Infra(Tool::Terraform, _))
}
