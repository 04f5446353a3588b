//! Timeouts: what each unit's clock is set to.

use std::cell::OnceCell;
use std::ops::Range;

use super::{Certainty, Condition, Order, Resolved, Run, Unit, UnitKind};
use crate::model::duration::Duration;
use crate::model::{Action, Approval, Dialect, informal_duration};

/// How long a container step group's pod lives, unless a feature flag ties it to the stage.
pub const POD_LIFETIME: Duration = Duration::hours(24);
const STEP_DEFAULT: Duration = Duration::hours(10);
const IACM_APPROVAL_DEFAULT: Duration = Duration::hours(1);

#[derive(Clone, Debug)]
pub struct Timeout<'a> {
    pub duration: Duration,
    /// `None` for a step's default.
    pub stated: Option<Resolved<'a>>,
}

impl Timeout<'_> {
    /// Whether no run can override it.
    pub fn is_certain(&self) -> bool {
        self.stated.as_ref().is_none_or(|stated| stated.certainty == Certainty::Known)
    }
}

impl std::fmt::Display for Timeout<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.stated {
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
        let is_v1 = self.entity.dialect == Dialect::V1;
        let in_with = || {
            unit.body.at("approval.with.timeout").filter(|_| is_v1 && unit.kind == UnitKind::Step)
        };
        let value = unit.setting("timeout").or_else(in_with)?.value;
        (value.text().is_some() || value.node.text().is_none()).then(|| self.resolve(value, unit))
    }

    /// `None` when it is unknown or unreadable, or when a unit other than a step states none.
    pub fn timeout(&self, unit: &Unit<'a>) -> Option<Timeout<'a>> {
        let Some(stated) = self.stated_timeout(unit) else {
            let is_iacm = unit.action == Action::Approval(Approval::Iacm);
            let duration = if is_iacm { IACM_APPROVAL_DEFAULT } else { STEP_DEFAULT };
            let has_default =
                unit.kind == UnitKind::Step && !unit.is_unknown() && !may_mean_a_timeout(unit);
            return has_default.then_some(Timeout { duration, stated: None });
        };
        // Otherwise correcting `10 minutes` to `10m` would bring new errors to light.
        let duration = informal_duration::meant(stated.likely()?)?;
        let duration = if duration.seconds == 0 { STEP_DEFAULT } else { duration };
        Some(Timeout { duration, stated: Some(stated) })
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
            let own = waits.then(|| self.timeout(unit)).flatten().map(|it| (it.duration, unit.id));
            let next = self.units.get(unit.end).filter(|next| next.parent == unit.parent);
            let others = self.descendants(unit).first().into_iter().chain(next);
            from[unit.id] = others.map(|it| from[it.id]).fold(own, Option::max);
        }
        from
    }

    /// How long a step or a group of steps may take, by the timeouts that they state.
    pub fn stated_time(&self, unit: &Unit<'a>) -> Duration {
        let parts = self.children(unit).map(|child| self.stated_time(child));
        match unit.kind {
            _ if unit.condition == Condition::Never => Duration::default(),
            UnitKind::Step => {
                let counted = self
                    .timeout(unit)
                    .filter(|it| it.stated.is_some() || unit.action.is_approval());
                counted.map(|timeout| timeout.duration).unwrap_or_default()
            }
            UnitKind::Parallel => parts.max().unwrap_or_default(),
            _ => parts.fold(Duration::default(), |sum, part| sum + part),
        }
    }
}

/// A timeout that is misspelt, misplaced or unread is one mistake; its default is not another.
fn may_mean_a_timeout(unit: &Unit<'_>) -> bool {
    let node = unit.body.node();
    let is_near = |key: &str| !crate::model::nearest::nearest(key, ["timeout"]).is_empty();
    node.has_gap()
        || node.at("spec.timeout").is_some()
        || node.entries().any(|(key, _)| key.text().is_some_and(is_near))
}

impl Unit<'_> {
    /// Whether it surely has no timeout of its own, rather than one that cannot be read.
    pub fn lacks_timeout(&self) -> bool {
        self.setting("timeout")
            .is_none_or(|it| it.node().text().is_some() && it.value.text().is_none())
            && !may_mean_a_timeout(self)
            && !self.is_implied()
    }
}
