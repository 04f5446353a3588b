//! Timeouts: what each unit's clock is set to, and which runs out first.

mod around;
mod budget;

use std::cell::OnceCell;
use std::ops::Range;

pub use around::{Clock, first_to_end};

use super::{Case, Certainty, Order, Resolved, Run};
use crate::model::duration::Duration;
use crate::model::{Action, Approval, informal_duration};
use crate::project::{Condition, Unit, UnitKind};

/// Harness caps any stage or pipeline at 35 days.
pub const MAX_TIMEOUT: Duration = Duration::hours(35 * 24);
/// How long a container step group's pod lives, unless a feature flag ties it to the stage.
pub const POD_LIFETIME: Duration = Duration::hours(24);
pub const STEP_DEFAULT: Duration = Duration::hours(10);
const IACM_APPROVAL_DEFAULT: Duration = Duration::hours(1);

#[derive(Clone, Debug)]
pub struct Timeout<'a> {
    pub duration: Duration,
    /// `None` for a step's default.
    pub stated: Option<Resolved<'a>>,
    /// The copy or the choice that has it, where it varies.
    pub copy: Option<String>,
    /// Whether it rests on a choice, or its copy may not run.
    is_in_doubt: bool,
}

impl Timeout<'_> {
    /// Whether no run can override it.
    pub fn is_certain(&self) -> bool {
        !self.is_in_doubt && self.stated.as_ref().is_none_or(|it| it.certainty == Certainty::Known)
    }
}

impl std::fmt::Display for Timeout<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.stated {
            Some(stated) if stated.varies => {
                write!(
                    formatter,
                    "{} (with {})",
                    self.duration,
                    self.copy.as_deref().unwrap_or_default()
                )
            }
            Some(stated) if Duration::parse(&stated.text) == Some(self.duration) => {
                formatter.write_str(&stated.text)
            }
            Some(_) => self.duration.fmt(formatter),
            None => write!(formatter, "{} (the default)", self.duration),
        }
    }
}

/// A timeout and the id of its approval.
type Wait = Option<(Duration, usize)>;

/// By unit, what would otherwise take a pass over its stage.
#[derive(Default)]
pub(super) struct Sums {
    time_before: OnceCell<Vec<Duration>>,
    /// In the unit, in its later siblings, or inside any of them.
    longest_wait_from: OnceCell<Vec<Wait>>,
    /// In a graph, in the stages that wait for this one.
    longest_wait_after: OnceCell<Vec<Wait>>,
}

impl<'a> Run<'a> {
    /// The `timeout` as written, unless it is absent or empty.
    pub fn stated_timeout(&self, unit: &Unit<'a>) -> Option<Resolved<'a>> {
        unit.timeout.filter(|it| !it.is_blank()).map(|value| self.resolve(value, unit))
    }

    /// `None` when it is unknown, unreadable or varies, or a unit other than a step states none.
    pub fn timeout(&self, unit: &Unit<'a>) -> Option<Timeout<'a>> {
        self.timeout_in(unit, &Case::none())
    }

    /// The longest that any copy or choice gives it.
    pub fn longest_timeout(&self, unit: &Unit<'a>) -> Option<Timeout<'a>> {
        let all = self
            .cases(unit, |case| self.timeout_in(unit, case).filter(|_| self.may_run(unit, case)))?;
        all.into_iter().min_by_key(|it| std::cmp::Reverse(it.duration))
    }

    /// The timeouts of `outer` and `inner` in the case where `inner` is furthest ahead, or least
    /// behind.
    pub fn closest_timeouts(
        &self,
        outer: &Unit<'a>,
        inner: &Unit<'a>,
    ) -> Option<(Timeout<'a>, Timeout<'a>)> {
        let all = self.cases(inner, |case| {
            let mut both = (self.timeout_in(outer, case)?, self.timeout_in(inner, case)?);
            let runs = self.conditions_hold(inner, case);
            // A condition that cannot be read may spare just the copy with these timeouts.
            let varies = [&both.0, &both.1].iter().flat_map(|it| &it.stated).any(|it| it.varies);
            both.1.is_in_doubt |= varies && runs.is_none() && self.may_differ_by_copy(inner);
            (runs != Some(false)).then_some(both)
        });
        all?.into_iter()
            .min_by_key(|(a, b)| i128::from(a.duration.seconds) - i128::from(b.duration.seconds))
    }

    fn timeout_in(&self, unit: &Unit<'a>, case: &Case) -> Option<Timeout<'a>> {
        let Some(value) = unit.timeout.filter(|it| !it.is_blank()) else {
            let is_iacm = unit.action == Action::Approval(Approval::Iacm);
            let duration = if is_iacm { IACM_APPROVAL_DEFAULT } else { STEP_DEFAULT };
            let has_default =
                unit.kind == UnitKind::Step && !unit.is_unknown() && unit.lacks_timeout();
            return has_default.then_some(Timeout {
                duration,
                stated: None,
                copy: None,
                is_in_doubt: false,
            });
        };
        let stated = self.resolve_in(value, unit, case);
        // Otherwise correcting `10 minutes` to `10m` would bring new errors to light.
        let duration = informal_duration::meant(stated.likely()?)?;
        let duration = if duration.seconds == 0 { STEP_DEFAULT } else { duration };
        Some(Timeout {
            duration,
            stated: Some(stated),
            copy: case.describe(),
            is_in_doubt: case.choices() > 0,
        })
    }

    /// How long the steps before this one may take in its stage, by the timeouts that they state.
    pub fn stated_time_before(&self, step: &Unit<'a>) -> Duration {
        let all = self.sums.time_before.get_or_init(|| {
            let mut before = vec![Duration::default(); self.units.len()];
            for parent in &self.units {
                let mut sum = before[parent.id];
                for child in self.children(parent).filter(|it| it.kind != UnitKind::Stage) {
                    before[child.id] = sum;
                    if parent.kind != UnitKind::Parallel {
                        sum = sum + self.stated_time(child);
                    }
                }
            }
            before
        });
        all[step.id]
    }

    /// The approval inside `scope` that may wait longest once `step` has run; of equals the last.
    pub(super) fn longest_approval_after(
        &self,
        step: &Unit<'a>,
        scope: &Unit<'a>,
    ) -> Option<(Duration, &Unit<'a>)> {
        let from = self.sums.longest_wait_from.get_or_init(|| self.longest_waits());
        // A graph's stages are not in the order of their ids.
        let graph = self.graph.as_ref().filter(|_| scope.stage.is_none());
        let ordered = self.stage_of(step).filter(|_| graph.is_some()).unwrap_or(scope);
        let in_other_stages = graph.zip(step.stage).and_then(|(graph, stage)| {
            let inside = |stage: &Range<usize>| from[stage.clone().nth(1)?];
            self.sums.longest_wait_after.get_or_init(|| graph.greatest_after(inside))[stage]
        });
        let later = self.spans(Order::After, step, ordered).into_iter();
        let (duration, id) =
            later.filter_map(|span| from[span.start]).chain(in_other_stages).max()?;
        Some((duration, &self.units[id]))
    }

    fn longest_waits(&self) -> Vec<Wait> {
        let mut from = vec![None; self.units.len()];
        for unit in self.units.iter().rev() {
            let waits = unit.action.is_approval() && unit.condition != Condition::Never;
            let own = waits
                .then(|| self.longest_timeout(unit))
                .flatten()
                .map(|it| (it.duration, unit.id));
            let next = self.units.get(unit.end).filter(|next| next.parent == unit.parent);
            let others = self.descendants(unit).first().into_iter().chain(next);
            from[unit.id] = others.map(|it| from[it.id]).fold(own, Option::max);
        }
        from
    }
}
