//! Questions about approvals' clocks, and edits to timeouts.

use crate::analysis::Run;
use crate::edit::{Content, Op};
use crate::model::duration::Duration;
use crate::model::{Action, Approval};
use crate::project::{POD_LIFETIME, Timeout, Unit, Value};
use crate::rules::{Change, FindingBuilder};

pub const FLAG: &str = "CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT";

/// A unit with the timeout that it is known to have.
pub struct Clock<'r, 'a> {
    pub unit: &'r Unit<'a>,
    pub timeout: Timeout<'a>,
}

impl<'r, 'a> Clock<'r, 'a> {
    pub fn of(run: &Run<'a>, unit: &'r Unit<'a>) -> Option<Self> {
        Some(Self { unit, timeout: run.timeout(unit)? })
    }

    /// Its `timeout`, or its `type` when it has the default.
    pub fn mark(&self) -> Value<'a> {
        self.timeout.stated.as_ref().map_or(self.unit.mark, |stated| stated.value)
    }

    pub fn blame(&self, finding: &mut FindingBuilder<'a>) {
        if let Some(stated) = &self.timeout.stated {
            finding.caused_by(stated);
        }
    }

    /// Sets the timeout, but never over an expression.
    pub fn set(&self, duration: Duration) -> Option<Change> {
        let (value, op) = self.edit(duration)?;
        Change::of(&[value], [op])
    }

    pub fn edit(&self, duration: Duration) -> Option<(Value<'a>, Op)> {
        match &self.timeout.stated {
            Some(stated) => stated
                .is_literal()
                .then(|| (stated.value, Op::set(stated.value.node, duration.to_string()))),
            None => add_timeout(self.unit, duration),
        }
    }
}

pub fn add_timeout<'a>(unit: &Unit<'a>, duration: Duration) -> Option<(Value<'a>, Op)> {
    if let Some(empty) = unit.setting("timeout") {
        return Some((empty.value, Op::set(empty.node(), duration.to_string())));
    }
    let body = unit.body.value;
    let header = body.node.entries().filter_map(|(key, _)| key.text());
    let header = header
        .take_while(|key| matches!(*key, "type" | "name" | "identifier" | "id" | "description"));
    let content = Content::text(duration.to_string());
    Some((body, Op::insert_entry(body.node, header.last().unwrap_or_default(), "timeout", content)))
}

pub fn approvals<'r, 'a>(
    run: &'r Run<'a>,
    within: &Unit<'a>,
) -> impl Iterator<Item = Clock<'r, 'a>> + use<'r, 'a> {
    run.active_in(within)
        .filter(|unit| unit.action.is_approval())
        .filter_map(|unit| Clock::of(run, unit))
}

/// The longest clock, preferring one that no run can override.
pub fn longest<'r, 'a>(clocks: impl Iterator<Item = Clock<'r, 'a>>) -> Option<Clock<'r, 'a>> {
    clocks
        .min_by_key(|clock| std::cmp::Reverse((clock.timeout.is_certain(), clock.timeout.duration)))
}

/// The stage timeout that gives each approval its full wait after the steps before it.
pub fn needed_by_stage<'a>(run: &Run<'a>, stage: &Unit<'a>) -> Duration {
    let needs =
        approvals(run, stage).map(|it| run.stated_time_before(it.unit) + it.timeout.duration);
    needs.max().unwrap_or_default()
}

/// The approvals that can run in a container group and may wait longer than its pod's default life.
pub fn long_waits_in_pods<'r, 'a>(run: &'r Run<'a>) -> impl Iterator<Item = Clock<'r, 'a>> {
    let is_supported = |unit: &&Unit<'a>| {
        matches!(unit.action, Action::Approval(Approval::Harness | Approval::Iacm))
    };
    let contained =
        run.active_in(run.root()).filter(|unit| unit.container.is_some()).filter(is_supported);
    contained
        .filter_map(|unit| Clock::of(run, unit))
        .filter(|clock| clock.timeout.duration > POD_LIFETIME)
}
