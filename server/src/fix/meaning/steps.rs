//! Checks that each stage and step keeps its inputs, conditions, loops and container, and that no
//! wait ends otherwise.

use std::iter::zip;

use super::pairing::{Origin, RunPair};
use crate::analysis::Run;
use crate::model::Action;
use crate::model::input::has_expression;
use crate::project::{Condition, Failure, LoopKind, RunsOn, Unit, UnitKind, Value, When};

fn does_work(unit: &Unit<'_>) -> bool {
    matches!(unit.kind, UnitKind::Stage | UnitKind::Step)
}

/// Some ways in which the run may go on after a step has failed or been rejected. None may grow.
fn ignored_failures<'a>(run: &Run<'a>, step: &Unit<'a>) -> [usize; 4] {
    let has_unseen = run.ancestors(step).any(Unit::lacks_template)
        && run.ancestors(step).any(|it| it.failure_strategies.is_some());
    let ignores = |error| usize::from(has_unseen || run.ignored_by(step, error).is_some());
    [
        ignores(Failure::Rejection),
        ignores(Failure::Timeout),
        ignores(Failure::Any),
        run.ignoring_strategies(step),
    ]
}

impl<'a> RunPair<'_, 'a> {
    /// The units of `new` that differ. The root stands for a step that is lost.
    pub(super) fn changed_steps(&self) -> Vec<usize> {
        let is_kept = |new: &Unit<'a>| {
            self.old_unit(new).is_none_or(|old| {
                (old.is_unknown() || self.definition(old) == self.definition(new))
                    && (!old.lacks_template() || self.link(old) == self.link(new))
                    && (!does_work(new) || self.runs_alike(old, new))
            })
        };
        // A group may go with its last step, and an empty `step:` may gain the keys beside it.
        let matters = |unit: &Unit<'a>| does_work(unit) && !unit.head.node().is_null();
        let has_lost = self.lost.iter().any(|&id| matters(&self.old.units[id]));
        let changed = self.new.units.iter().filter(|unit| !is_kept(unit)).map(|unit| unit.id);
        changed.chain(has_lost.then_some(0)).collect()
    }

    fn runs_alike(&self, old: &Unit<'a>, new: &Unit<'a>) -> bool {
        // Harness refuses a status that it does not know, so there is no meaning to keep.
        let keeps_status = |(old, new)| old == RunsOn::Unknown || old == new;
        let status = |unit: &Unit<'a>| unit.when.map(|when| when.status);
        (old.flow, old.stage) == (new.flow, new.stage.and_then(|id| self.old_ids[id]))
            && (old.condition == Condition::Never) == (new.condition == Condition::Never)
            && self.controls(self.old, old) == self.controls(self.new, new)
            && (self.old.ancestors(old).filter_map(status))
                .zip(self.new.ancestors(new).filter_map(status))
                .all(keeps_status)
            && zip(ignored_failures(self.new, new), ignored_failures(self.old, old))
                .all(|(new, old)| new <= old)
            && !(self.is_moved[new.id] && self.may_read_anything(new))
            && self.waits_alike(old, new)
    }

    fn waits_alike(&self, old: &Unit<'a>, new: &Unit<'a>) -> bool {
        let clocks = |run: &Run<'a>, step: &Unit<'a>| {
            let around = run.ancestors(step).skip(1);
            around.filter_map(|it| Some(run.longest_timeout(it)?.duration)).collect::<Vec<_>>()
        };
        match new.action {
            // Only a clock around it may have ended the run before it expires and lets the run go on.
            Action::Approval(_) | Action::Queue => {
                self.new.ignored_by(new, Failure::Timeout).is_none()
                    || clocks(self.old, old) == clocks(self.new, new)
            }
            // What it waits for may be waiting for the lock, in this run or behind another.
            Action::Barrier => self.new.locks_at(new).count() <= self.old.locks_at(old).count(),
            _ => true,
        }
    }

    /// An absent template may, and so may a v1 condition that is written without `${{ }}`.
    fn may_read_anything(&self, unit: &Unit<'a>) -> bool {
        let is_bare = |when: When<'a>| {
            when.condition_text().is_some_and(|it| it != "true" && !has_expression(it))
        };
        unit.is_unknown()
            || unit.lacks_template()
            || (self.new.is_v1() && unit.when.is_some_and(is_bare))
    }

    /// What the unit is made of: its own text, its template's, and the inputs laid over each.
    fn definition(&self, unit: &Unit<'a>) -> Vec<Option<Origin>> {
        let is_list = matches!(unit.kind, UnitKind::Flow(_) | UnitKind::Parallel);
        let layers = unit.head.layers().into_iter().skip(1).chain(unit.body.layers());
        let layers = layers.filter(|it| !is_list && it.node != unit.head.node());
        layers.map(|it| self.trees.origin(it.node)).collect()
    }

    /// What names a unit's template and what is passed to it.
    fn link(&self, unit: &Unit<'a>) -> [Option<Origin>; 4] {
        ["versionLabel", "label", "templateInputs", "templateOverrides"]
            .map(|key| self.trees.origin(unit.head.get("template")?.own(key)?.node))
    }

    /// The settings, of the unit and those around it, that say whether, how often and where it runs.
    fn controls(&self, run: &Run<'a>, unit: &Unit<'a>) -> Vec<Option<Origin>> {
        let mut values: Vec<Value<'a>> = Vec::new();
        for owner in run.ancestors(unit) {
            values.extend(
                owner.when.iter().flat_map(|it| it.condition.into_iter().chain([it.value])),
            );
            values.extend(owner.container_type.into_iter().chain(owner.depends_on));
            let handling = owner.failure_strategies.as_ref().filter(|it| {
                owner.kind == UnitKind::Group
                    && (!it.handlers.is_empty() || it.value.text().is_some())
            });
            values.extend(handling.map(|it| it.value));
            let Some(strategy) = &owner.strategy else { continue };
            values.extend(strategy.max_concurrency.into_iter().chain([strategy.value]));
            match &strategy.kind {
                LoopKind::Matrix { axes, exclude, .. } => {
                    values.extend(axes.iter().map(|axis| axis.values).chain(*exclude));
                }
                LoopKind::Repeat { items, times } => values.extend(items.iter().chain(times)),
                LoopKind::Parallelism(count) => values.push(*count),
                LoopKind::Unknown => {}
            }
        }
        values.into_iter().map(|it| self.trees.origin(it.node)).collect()
    }
}
