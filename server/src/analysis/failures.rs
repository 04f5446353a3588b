//! What becomes of a run when one of its steps times out or is rejected.

use super::Run;
use crate::project::{Failure, FailureAction, Reaction, RunsOn, Unit, UnitKind, Value};

impl<'a> Run<'a> {
    /// The unit whose failure strategy handles a step's error, and its first action.
    pub(super) fn handling(
        &self,
        step: &Unit<'a>,
        error: Failure,
    ) -> Option<(&Unit<'a>, &FailureAction<'a>)> {
        for owner in self.ancestors(step) {
            let Some(strategies) = &owner.failure_strategies else { continue };
            let lists = |wanted| strategies.handlers.iter().find(|it| it.errors.contains(&wanted));
            if let Some(handler) = lists(error).or_else(|| lists(Failure::Any)) {
                return Some((owner, handler.action.as_ref()?));
            }
            if strategies.value.text().is_some() {
                return None;
            }
        }
        None
    }

    /// The same with its last action, once retries and people have had their turn.
    fn outcome(&self, step: &Unit<'a>, error: Failure) -> Option<(&Unit<'a>, &FailureAction<'a>)> {
        let (owner, first) = self.handling(step, error)?;
        Some((owner, std::iter::successors(Some(first), |it| it.then.as_deref()).last()?))
    }

    /// The unit whose strategy turns a step's error into success, and the action that does.
    pub fn ignored_by(&self, step: &Unit<'a>, error: Failure) -> Option<(&Unit<'a>, Value<'a>)> {
        let (owner, action) = self.outcome(step, error)?;
        matches!(action.reaction, Reaction::Continue).then_some((owner, action.value))
    }

    /// The `when` that makes `later` run although `step` has failed with this error.
    pub(super) fn runs_despite(
        &self,
        later: &Unit<'a>,
        step: &Unit<'a>,
        error: Failure,
    ) -> Option<Value<'a>> {
        if self.outcome(step, error).is_some_and(|(_, it)| matches!(it.reaction, Reaction::Stop)) {
            return None;
        }
        // In another stage, the steps ask only how their own stage has fared.
        let counts = |it: &&Unit<'a>| later.stage == step.stage || it.kind == UnitKind::Stage;
        let levels = self.ancestors(later).take_while(|it| !it.contains(step)).filter(counts);
        let mut stated = levels.filter_map(|it| it.when);
        let nearest = stated.next()?;
        // A condition may well ask how the step went.
        let always = |when: crate::project::When<'a>| {
            when.status == RunsOn::Always && when.condition_text().is_none_or(|it| it == "true")
        };
        (always(nearest) && stated.all(always)).then_some(nearest.value)
    }
}
