//! Picks the timeouts that rules report, and edits them.

use crate::analysis::Run;
use crate::analysis::clocks::{POD_LIFETIME, Timeout};
use crate::edit::{Content, Op};
use crate::model::duration::Duration;
use crate::model::{Action, Approval};
use crate::project::{Unit, UnitKind, Value};
use crate::rules::{Change, FindingBuilder, Reporter};

pub const FLAG: &str = "CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT";

/// A unit with the timeout that it is known to have.
pub struct Timed<'r, 'a> {
    pub unit: &'r Unit<'a>,
    pub timeout: Timeout<'a>,
}

impl<'r, 'a> Timed<'r, 'a> {
    pub fn of(run: &Run<'a>, unit: &'r Unit<'a>) -> Option<Self> {
        Some(Self { unit, timeout: run.longest_timeout(unit)? })
    }

    /// Its `timeout`, or its `type` when it has the default.
    pub fn mark(&self) -> Value<'a> {
        self.timeout.stated.as_ref().map_or(self.unit.mark, |stated| stated.value)
    }

    /// Marks it, or what a caller supplied for it.
    pub fn report<'f>(
        &self,
        report: &'f mut Reporter<'a>,
        message: String,
    ) -> &'f mut FindingBuilder<'a> {
        self.blame(report.at(self.mark(), message))
    }

    pub fn blame<'f>(&self, finding: &'f mut FindingBuilder<'a>) -> &'f mut FindingBuilder<'a> {
        self.timeout.stated.iter().fold(finding, FindingBuilder::caused_by)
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
    if let Some(empty) = unit.timeout {
        return Some((empty, Op::set(empty.node, duration.to_string())));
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
) -> impl Iterator<Item = Timed<'r, 'a>> + use<'r, 'a> {
    run.active_in(within)
        .filter(|unit| unit.action.is_approval())
        .filter_map(|unit| Timed::of(run, unit))
}

/// The timeouts of a unit and of one inside it.
pub struct Nested<'r, 'a> {
    pub outer: Timed<'r, 'a>,
    pub inner: Timed<'r, 'a>,
}

impl<'r, 'a> Nested<'r, 'a> {
    fn of(run: &Run<'a>, outer: &'r Unit<'a>, inner: &'r Unit<'a>) -> Option<Self> {
        let (timeout, own) = run.closest_timeouts(outer, inner)?;
        Some(Self {
            outer: Timed { unit: outer, timeout },
            inner: Timed { unit: inner, timeout: own },
        })
    }
}

/// The one with the longest inner timeout, preferring one that no run can override.
pub fn longest<'r, 'a>(pairs: impl Iterator<Item = Nested<'r, 'a>>) -> Option<Nested<'r, 'a>> {
    pairs.min_by_key(|it| {
        std::cmp::Reverse((it.inner.timeout.is_certain(), it.inner.timeout.duration))
    })
}

/// The approvals that may wait longer than their stage.
pub fn outlasting_approvals<'r, 'a>(
    run: &'r Run<'a>,
    stage: &'r Unit<'a>,
) -> impl Iterator<Item = Nested<'r, 'a>> {
    let approvals = stage
        .timeout
        .into_iter()
        .flat_map(|_| run.active_in(stage))
        .filter(|it| it.action.is_approval());
    let pairs = approvals.filter_map(|approval| Nested::of(run, stage, approval));
    pairs.filter(|it| it.inner.timeout.duration > it.outer.timeout.duration)
}

/// The longest stage or approval whose timeout is not below the pipeline's.
pub fn outlasting_in_pipeline<'r, 'a>(run: &'r Run<'a>) -> Option<Nested<'r, 'a>> {
    run.root().timeout?;
    let stages = run.active_in(run.root()).filter(|it| it.kind == UnitKind::Stage);
    let inside = stages.chain(run.active_in(run.root()).filter(|it| it.action.is_approval()));
    let pairs = inside.filter_map(|unit| Nested::of(run, run.root(), unit));
    longest(pairs.filter(|it| it.inner.timeout.duration >= it.outer.timeout.duration))
}

pub fn chained_runs<'a>(run: &Run<'a>) -> Vec<Run<'a>> {
    run.active_in(run.root()).filter_map(|stage| run.chained_run(stage)).collect()
}

/// The longest approval of those runs, if it may wait at least so long.
pub fn longest_chained<'r, 'a>(runs: &'r [Run<'a>], least: Duration) -> Option<Timed<'r, 'a>> {
    let all = runs.iter().flat_map(|child| approvals(child, child.root()));
    all.filter(|it| it.timeout.duration >= least).max_by_key(|it| it.timeout.duration)
}

/// The approvals that can run in a container group and may wait longer than its pod's default life.
pub fn long_waits_in_pods<'r, 'a>(run: &'r Run<'a>) -> impl Iterator<Item = Timed<'r, 'a>> {
    let is_supported = |unit: &&Unit<'a>| {
        matches!(unit.action, Action::Approval(Approval::Harness | Approval::Iacm))
    };
    let contained =
        run.active_in(run.root()).filter(|unit| unit.container.is_some()).filter(is_supported);
    contained
        .filter_map(|unit| Timed::of(run, unit))
        .filter(|clock| clock.timeout.duration > POD_LIFETIME)
}
