//! Timeouts: what each unit's clock is set to.

use super::{Certainty, Resolved, Run, Unit, UnitKind};
use crate::model::duration::Duration;
use crate::model::{Action, Approval, Dialect};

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

    /// `None` when it is unknown or invalid, or when a unit other than a step states none.
    pub fn timeout(&self, unit: &Unit<'a>) -> Option<Timeout<'a>> {
        let Some(stated) = self.stated_timeout(unit) else {
            let is_iacm = unit.action == Action::Approval(Approval::Iacm);
            let duration = if is_iacm { IACM_APPROVAL_DEFAULT } else { STEP_DEFAULT };
            let has_default =
                unit.kind == UnitKind::Step && !unit.is_unknown() && !may_mean_a_timeout(unit);
            return has_default.then_some(Timeout { duration, stated: None });
        };
        let duration = Duration::parse(stated.likely()?)?;
        let duration = if duration.seconds == 0 { STEP_DEFAULT } else { duration };
        Some(Timeout { duration, stated: Some(stated) })
    }

    /// How long the steps before this one may take in its stage, by the timeouts that they state.
    pub fn stated_time_before(&self, step: &Unit<'a>) -> Duration {
        let inside_stage = self.ancestors(step).take_while(|unit| unit.kind != UnitKind::Stage);
        let earlier = inside_stage.flat_map(|unit| {
            let parent = self.parent(unit).filter(|parent| parent.kind != UnitKind::Parallel);
            parent
                .into_iter()
                .flat_map(|parent| self.children(parent))
                .take_while(|it| it.id < unit.id)
        });
        earlier.fold(Duration::default(), |sum, unit| sum + self.stated_time(unit))
    }

    /// How long a step or a group of steps may take, by the timeouts that they state.
    pub fn stated_time(&self, unit: &Unit<'a>) -> Duration {
        let parts = self.children(unit).map(|child| self.stated_time(child));
        match unit.kind {
            _ if unit.condition == super::Condition::Never => Duration::default(),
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
