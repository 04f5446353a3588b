//! The clocks that run while a unit does, and which of them ends first.

use super::POD_LIFETIME;
use crate::analysis::Run;
use crate::model::duration::Duration;
use crate::project::{Unit, UnitKind};

pub struct Clock<'r, 'a> {
    /// For a pod, its group.
    pub unit: &'r Unit<'a>,
    pub is_pod: bool,
    /// `None` when it is not stated or not known.
    pub duration: Option<Duration>,
    /// Whether a feature flag that the configuration is silent on would make it longer.
    pub hangs_on_flag: bool,
}

impl Clock<'_, '_> {
    pub fn noun(&self) -> &'static str {
        match self.unit.kind {
            _ if self.is_pod => "pod",
            UnitKind::Root => "pipeline",
            UnitKind::Stage => "stage",
            UnitKind::Step => "step",
            _ => "group",
        }
    }
}

impl<'a> Run<'a> {
    /// Only v1 gives a group a timeout.
    pub fn is_timed_group(&self, unit: &Unit<'a>) -> bool {
        matches!(unit.kind, UnitKind::Group | UnitKind::Parallel)
            && self.is_v1()
            && self.stated_timeout(unit).is_some()
    }

    /// Outermost first. `flag` says whether a pod follows its stage's timeout.
    pub fn clocks_around(&self, unit: &Unit<'a>, flag: Option<bool>) -> Vec<Clock<'_, 'a>> {
        let mut clocks = Vec::new();
        for level in self.ancestors(unit) {
            let has_clock = match level.kind {
                UnitKind::Root | UnitKind::Stage | UnitKind::Step => !level.is_implied(),
                _ => self.is_timed_group(level),
            };
            if has_clock {
                let duration = self.timeout(level).map(|it| it.duration);
                clocks.push(Clock { unit: level, is_pod: false, duration, hangs_on_flag: false });
            } else if unit.container == Some(level.id) {
                clocks.push(pod(self, level, flag));
            }
        }
        clocks.reverse();
        clocks
    }
}

fn pod<'r, 'a>(run: &'r Run<'a>, group: &'r Unit<'a>, flag: Option<bool>) -> Clock<'r, 'a> {
    let with_flag = run.stage_of(group).and_then(|stage| match run.timeout(stage) {
        Some(timeout) => Some(timeout.duration.max(POD_LIFETIME)),
        None => stage.lacks_timeout().then_some(POD_LIFETIME),
    });
    Clock {
        unit: group,
        is_pod: true,
        duration: if flag == Some(true) { with_flag } else { Some(POD_LIFETIME) },
        hangs_on_flag: flag.is_none() && with_flag != Some(POD_LIFETIME),
    }
}

/// The shortest of those that are known. Of equal ones it is the outermost, which started earlier.
pub fn first_to_end<'c, 'r, 'a>(
    clocks: &'c [Clock<'r, 'a>],
) -> Option<(&'c Clock<'r, 'a>, Duration)> {
    clocks.iter().filter_map(|it| Some((it, it.duration?))).min_by_key(|(_, duration)| *duration)
}
