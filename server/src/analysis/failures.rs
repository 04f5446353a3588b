//! What becomes of a run when one of its steps times out or is rejected.

use super::Run;
use crate::model::{Action, input};
use crate::project::{
    Condition, Failure, FailureAction, Reaction, RunsOn, Unit, UnitKind, Value, When,
};
use crate::syntax::has_placeholder;

/// How many steps before another are tried as the one that fails.
const MAX_EARLIER_STEPS: usize = 32;

impl<'a> Run<'a> {
    /// The unit whose failure strategy handles a step's error, and its first action.
    pub(super) fn handling(
        &self,
        step: &Unit<'a>,
        error: Failure,
    ) -> Option<(&Unit<'a>, &FailureAction<'a>)> {
        for owner in self.ancestors(step) {
            let Some(strategies) = &owner.failure_strategies else {
                // An absent template may have strategies of its own.
                if owner.lacks_template() {
                    return None;
                }
                continue;
            };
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

    /// Whether a failure strategy that is filled in later may handle a step's error.
    pub(super) fn is_handling_open(&self, step: &Unit<'a>, error: Failure) -> bool {
        let is_open = |it: &Unit<'a>| {
            it.failure_strategies.as_ref().is_some_and(|it| it.value.text().is_some())
        };
        match self.outcome(step, error) {
            Some((_, action)) => action
                .value
                .text()
                .is_some_and(|it| has_placeholder(it) || input::has_expression(it)),
            None => self.ancestors(step).any(is_open),
        }
    }

    /// The unit that handles it with its last action, once retries and people have had their turn.
    fn outcome(&self, step: &Unit<'a>, error: Failure) -> Option<(&Unit<'a>, &FailureAction<'a>)> {
        let (owner, first) = self.handling(step, error)?;
        Some((owner, std::iter::successors(Some(first), |it| it.then.as_deref()).last()?))
    }

    /// The unit whose strategy turns a step's error into success, and the action that does.
    pub fn ignored_by(&self, step: &Unit<'a>, error: Failure) -> Option<(&Unit<'a>, Value<'a>)> {
        let (owner, action) = self.outcome(step, error)?;
        matches!(action.reaction, Reaction::Continue).then_some((owner, action.value))
    }

    /// How many of the strategies around a step turn some error into success.
    pub fn ignoring_strategies(&self, step: &Unit<'a>) -> usize {
        let lists = self.ancestors(step).filter_map(|it| it.failure_strategies.as_ref());
        let first = lists.flat_map(|it| &it.handlers).map(|it| it.action.as_ref());
        let actions = first.flat_map(|it| std::iter::successors(it, |it| it.then.as_deref()));
        actions.filter(|it| matches!(it.reaction, Reaction::Continue)).count()
    }

    /// Whether anything can start a stage's rollback: a strategy, or a person who is asked.
    pub fn may_roll_back(&self, stage: &Unit<'a>) -> bool {
        self.units.iter().any(|unit| {
            let is_own = stage.contains(unit) || unit.contains(stage);
            let starts_it = |action: &FailureAction<'a>| {
                let word = action.value.text().unwrap_or_default().to_lowercase();
                matches!(action.reaction, Reaction::Ask)
                    || word.contains("rollback") && (is_own || word.starts_with("pipeline"))
            };
            unit.lacks_template()
                || unit.failure_strategies.as_ref().is_some_and(|strategies| {
                    let first = strategies.handlers.iter().map(|it| it.action.as_ref());
                    let mut all =
                        first.flat_map(|it| std::iter::successors(it, |it| it.then.as_deref()));
                    strategies.value.text().is_some() || all.any(starts_it)
                })
        })
    }

    /// The status that makes `later` run although an earlier failure has skipped `step`, and
    /// whether that is sure.
    pub(super) fn runs_without(
        &self,
        later: &Unit<'a>,
        step: &Unit<'a>,
    ) -> Option<(Value<'a>, bool)> {
        if !self.ancestors(later).any(Unit::has_condition) {
            return None;
        }
        let may_fail =
            |it: &&Unit<'a>| it.kind == UnitKind::Step || it.is_unknown() || it.is_chain();
        let earlier = (self.units[..step.id].iter().rev().filter(may_fail).take(MAX_EARLIER_STEPS))
            .filter(|it| it.condition < Condition::OnFailure && self.precedes(it, step));
        let skipping = earlier.filter_map(|failed| {
            let error =
                if failed.action == Action::Queue { Failure::Timeout } else { Failure::Any };
            let skips = self.ignored_by(failed, error).is_none()
                && self.runs_despite(step, failed, error).is_none();
            let (status, is_sure) = self.runs_despite(later, failed, error).filter(|_| skips)?;
            // An absent template may have a strategy that ends the run.
            Some((status, is_sure && !failed.is_unknown()))
        });
        skipping.min_by_key(|(_, is_sure)| !is_sure)
    }

    /// The status that makes `later` run although `step` has failed with this error, and whether
    /// that is sure: a condition may ask how the step went.
    pub(super) fn runs_despite(
        &self,
        later: &Unit<'a>,
        step: &Unit<'a>,
        error: Failure,
    ) -> Option<(Value<'a>, bool)> {
        let stop =
            self.outcome(step, error).filter(|(_, it)| matches!(it.reaction, Reaction::Stop));
        // Harness does not say whether another stage can follow one that has rolled back.
        let ends_stage = |word: &str| word.to_lowercase().starts_with("stage");
        if stop.is_some_and(|(_, it)| {
            later.stage == step.stage || !it.value.text().is_some_and(ends_stage)
        }) {
            return None;
        }
        // In another stage, the steps ask only how their own stage has fared.
        let counts = |it: &&Unit<'a>| later.stage == step.stage || it.kind == UnitKind::Stage;
        let levels: Vec<_> =
            self.ancestors(later).take_while(|it| !it.contains(step)).filter(counts).collect();
        // Nor whether a step's own status counts in a group that has none, and so may be skipped.
        let is_in_plain_group = levels
            .iter()
            .rfind(|it| it.kind == UnitKind::Group || it.when.is_some())
            .is_some_and(|it| it.when.is_none());
        let stated: Vec<_> = levels.into_iter().filter_map(|it| Some((it, it.when?))).collect();
        let asks_outcome = |(unit, when): &(&Unit<'a>, When<'a>)| {
            let site = when.condition.and_then(|it| self.site_in(it.node, unit));
            site.is_some_and(|site| {
                let sources = self.sources(&site);
                sources.is_partial
                    || !sources.units.is_empty()
                    || site.text.to_lowercase().contains("status")
            })
        };
        let status = |when: &When<'a>| when.status_value.unwrap_or(when.value);
        let is_input = |(_, when): &(_, When<'a>)| {
            status(when)
                .text()
                .is_some_and(|it| input::is_input(it) || !self.is_v1() && has_placeholder(it))
        };
        let goes_on = |it| is_input(it) || matches!(it.1.status, RunsOn::Always | RunsOn::Failure);
        let (_, first) = stated.first().filter(|_| stated.iter().all(goes_on))?;
        let is_sure = stop.is_none()
            && !is_in_plain_group
            && !stated.iter().any(|it| is_input(it) || asks_outcome(it));
        Some((status(first), is_sure))
    }
}
