//! How a step can run without the lock of a Queue before it.

use itertools::Itertools;

use super::protection::Guard;
use super::{Effect, Lock};
use crate::analysis::{Case, Run};
use crate::project::{Condition, Failure, Unit, UnitKind, Value};

/// What lets the work run without the lock.
#[derive(Clone, Copy, Debug)]
pub enum Bypass<'a> {
    /// The action of this unit's failure strategy, which turns a timeout into success.
    TimeoutIgnored(usize, Value<'a>),
    /// The status with which this step runs after a failure too.
    RunsAnyway(usize, Value<'a>),
    /// The same, where the failure comes earlier and skips the Queue.
    SkippedByFailure(usize, Value<'a>),
    /// The Queue's condition, which can be false while this step runs.
    Skipped(usize, Value<'a>),
}

/// A lock that a run can go on without, how, and the copy that shows it.
type Bypassed<'r, 'a> = (&'r Lock<'a>, Bypass<'a>, Option<String>);

impl<'a> Run<'a> {
    /// `None` if it cannot be told.
    pub(super) fn bypass(
        &self,
        queue: &Unit<'a>,
        step: &Unit<'a>,
        case: &Case,
    ) -> Option<Option<Bypass<'a>>> {
        if let Some((owner, action)) = self.ignored_by(queue, Failure::Timeout) {
            return Some(Some(Bypass::TimeoutIgnored(owner.id, action)));
        } else if let Some((when, is_sure)) = self.runs_despite(step, queue, Failure::Timeout) {
            return is_sure.then_some(Some(Bypass::RunsAnyway(step.id, when)));
        } else if let Some((when, is_sure)) = self.runs_without(step, queue) {
            return is_sure.then_some(Some(Bypass::SkippedByFailure(step.id, when)));
        } else if self.is_handling_open(queue, Failure::Timeout)
            || self.ancestors(queue).take_while(|it| !it.contains(step)).any(Unit::may_be_disabled)
            || self
                .ancestors(queue)
                .chain(self.ancestors(step))
                .any(|it| it.head.node().may_gain_keys() || self.may_take_condition(it))
        {
            return None;
        }
        if let Some(condition) = self.conditions_apart(queue, step).next()
            && self.is_possible(&[step], &[queue], case)?
        {
            return Some(Some(Bypass::Skipped(step.id, condition)));
        }
        let mut apart = self.ancestors(queue).take_while(|it| !it.contains(step));
        let has_copy = |it| self.copies(it, &case.settled()).is_some_and(|count| count > 0);
        // A stage can time out before its Queue does, or while it waits to be started by hand.
        let may_expire = |it: &Unit<'a>| {
            it.kind == UnitKind::Stage && self.ignored_by(it, Failure::Timeout).is_some()
        };
        apart.all(|it| (it.strategy.is_none() || has_copy(it)) && !may_expire(it)).then_some(None)
    }

    /// Whether only the server knows a template's version, and one of them has a condition.
    fn may_take_condition(&self, unit: &Unit<'a>) -> bool {
        let open = unit.template.iter().filter_map(|call| call.open_version);
        let versions = open.flat_map(|it| self.project.template_versions(it.template, self.scope));
        versions.flat_map(|(_, it)| it.body.descendants()).any(|it| it.get("when").is_some())
    }

    pub fn bypassed_locks(&self) -> Vec<Bypassed<'_, 'a>> {
        let mut found = Vec::new();
        for lock in &self.locks {
            let queue = &self.units[lock.step];
            if queue.condition < Condition::OnFailure
                && let Some((owner, action)) = self.ignored_by(queue, Failure::Timeout)
            {
                found.push((lock, Bypass::TimeoutIgnored(owner.id, action), None));
            }
        }
        if self.locks.is_empty() || !self.units.iter().any(Unit::has_condition) {
            return found;
        }
        for stage in self.stages().filter(|stage| self.first_change(stage).is_some()) {
            self.cases(stage, |case| self.bypassed_in(stage, case))
                .into_iter()
                .flatten()
                .for_each(|it| found.extend(it));
        }
        found.sort_by_key(|(lock, ..)| lock.step);
        found.dedup_by_key(|(lock, ..)| lock.step);
        found
    }

    fn bypassed_in<'r>(
        &'r self,
        stage: &'r Unit<'a>,
        case: &Case,
    ) -> Option<Vec<Bypassed<'r, 'a>>> {
        let workspace = self.workspace_value(stage).map(|it| self.resolve_in(it, stage, case));
        let copy = workspace.and_then(|_| case.describe());
        let work: Vec<_> = self.infra_steps(stage).filter(|it| self.may_run(it, case)).collect();
        work.iter().find(|it| it.action.changes())?;
        let (guards, _) = self.guards(stage, &work, case);
        let text = |it: &Guard<'_, 'a>| it.key.as_ref().map(|key| key.text.clone());
        if guards.iter().all(|it| it.bypass.is_none())
            || guards.iter().any(|it| it.effect == Ok(Effect::Late))
                && self.late_lock(stage).is_some()
        {
            return None;
        }
        let held: Vec<_> =
            guards.iter().filter(|it| it.effect == Ok(Effect::Protects)).filter_map(text).collect();
        // Another lock stands in for a bypassed one, unless some rival has only that one.
        let is_needed = |key: String| {
            held.is_empty() || !held.contains(&key) && self.is_only_link(stage, &key, &held)
        };
        let open = guards.iter().filter(|it| it.bypass.is_some() && text(it).is_none_or(is_needed));
        Some(open.filter_map(|it| Some((it.lock, it.bypass?, copy.clone()))).collect())
    }

    /// Whether a stage on this one's workspace takes `key`, and may lack all that are `held`.
    fn is_only_link(&self, stage: &Unit<'a>, key: &str, held: &[String]) -> bool {
        let uses = self.stage_uses().of_stage(stage).iter().unique_by(|(it, _)| &it.workspace);
        let users = uses.filter_map(|(it, _)| self.project.workspace_users(&it.workspace));
        users.flat_map(|it| it.digest().key_sets.iter().flatten()).any(|rival| {
            rival.intended_locks().any(|it| it.key == key)
                && !rival.protecting_locks().any(|it| held.contains(&it.key))
        })
    }
}
