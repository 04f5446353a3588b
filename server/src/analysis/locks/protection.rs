//! What each lock does for a stage's work: it protects it, comes too late, or can be bypassed.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;

use super::{Lock, LockScope, MAX_LOCKS};
use crate::analysis::infra::is_in_rollback;
use crate::analysis::order::may_both_run;
use crate::analysis::unchecked::{why_unknown, why_unresolved};
use crate::analysis::{Case, Order, Resolved, Run};
use crate::model::{Name, Operation};
use crate::project::{Condition, Failure, Spec, Unit, UnitKind, Value};
use crate::syntax::has_directive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Protects,
    /// Taken after or beside a step that plans or changes the workspace.
    Late,
    /// Its key differs in every run.
    PerRun,
    /// The work can run although the Queue timed out or was skipped.
    Bypassed,
    Unknown,
}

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

/// One lock, or one copy of a looped one, as a stage has it in one case.
pub(super) struct Guard<'r, 'a> {
    pub lock: &'r Lock<'a>,
    pub key: Option<Resolved<'a>>,
    /// The error says why it cannot be told.
    pub effect: Result<Effect, String>,
    pub bypass: Option<Bypass<'a>>,
}

impl<'a> Run<'a> {
    /// The steps of a stage that work on its infrastructure, or may.
    pub(super) fn work_in(
        &self,
        stage: &Unit<'a>,
    ) -> impl Iterator<Item = &Unit<'a>> + Clone + use<'_, 'a> {
        self.active_in(stage).filter(|step| {
            let may_work = step.action.plans()
                || step.action.changes()
                || matches!(
                    step.action.operation(),
                    Some(Operation::DetectDrift | Operation::Unknown)
                )
                || step.may_hide(|step_type| step_type.ends_with("Plugin"));
            may_work && !is_in_rollback(step)
        })
    }

    /// The locks that last from earlier stages, then its own; and whether there are more.
    pub(super) fn locks_around<'r>(&'r self, stage: &'r Unit<'a>) -> (Vec<&'r Lock<'a>>, bool) {
        let own =
            self.locks_in(stage).iter().filter(|lock| !is_in_rollback(&self.units[lock.step]));
        let mut latest = self.locks_at(stage).chain(own).rev();
        let mut locks: Vec<_> = latest.by_ref().take(MAX_LOCKS).collect();
        locks.reverse();
        (locks, latest.next().is_some())
    }

    /// What each of those does for `work`, the steps that have to be protected.
    pub(super) fn guards<'r>(
        &'r self,
        stage: &'r Unit<'a>,
        work: &[&Unit<'a>],
        case: &Case,
    ) -> (Vec<Guard<'r, 'a>>, bool) {
        let (locks, has_more) = self.locks_around(stage);
        let mut guards = Vec::new();
        let may_meet = |queue| work.is_empty() || work.iter().any(|it| may_both_run(queue, it));
        for &lock in locks.iter().filter(|it| may_meet(&self.units[it.step])) {
            let queue = &self.units[lock.step];
            let guard = |case: &Case| {
                let key = self.key_in(lock, case);
                // This picks the loop values that its condition reads.
                self.may_run(queue, case);
                let mut guard = Guard { lock, key, effect: Ok(Effect::Protects), bypass: None };
                guard.effect = self.effect(stage, work, &mut guard, case);
                guard
            };
            let whole = guard(case);
            // The owner of a looped Queue holds the key of each copy, once the loop has ended.
            let holds_work =
                |it: &Unit<'a>| it.contains(stage) || work.iter().any(|step| it.contains(step));
            let is_looped = self.loop_around(queue).is_some_and(|it| !holds_work(it));
            let copies = is_looped.then(|| case.for_each_copy(stage, |case| Some(guard(case))));
            guards.extend(copies.flatten().unwrap_or_else(|| vec![whole]));
        }
        self.settle_shares(stage, &mut guards, work, case);
        self.settle_alternatives(&mut guards, work, case);
        (guards, has_more)
    }

    /// A key protects the work if each step has a Queue for it, as when each of two groups starts
    /// with its own. Those Queues then count as one.
    fn settle_shares(
        &self,
        stage: &Unit<'a>,
        guards: &mut Vec<Guard<'_, 'a>>,
        work: &[&Unit<'a>],
        case: &Case,
    ) {
        if guards.len() < 2 || work.len() > MAX_LOCKS {
            return;
        }
        let key = |it: &Guard<'_, 'a>| Some(it.key.as_ref()?.likely()?.to_owned());
        let is_open = |it: &&Guard<'_, 'a>| it.effect != Ok(Effect::Protects);
        for text in guards.iter().filter(is_open).filter_map(key).collect::<BTreeSet<_>>() {
            let has_key = |it: &Guard<'_, 'a>| key(it).as_ref() == Some(&text);
            let holders: Vec<_> = guards.iter().filter(|it| has_key(it)).collect();
            let protects = |it: &Guard<'_, 'a>, step: &Unit<'a>| {
                let mut alone = Guard { key: it.key.clone(), effect: Ok(Effect::Protects), ..*it };
                self.precedes(&self.units[it.lock.step], step)
                    && self.effect(stage, &[step], &mut alone, case) == Ok(Effect::Protects)
            };
            if holders.len() > 1
                && holders.iter().all(is_open)
                && work.iter().all(|step| holders.iter().any(|it| protects(it, step)))
            {
                for guard in guards.iter_mut().filter(|it| has_key(it)) {
                    (guard.effect, guard.bypass) = (Ok(Effect::Protects), None);
                }
            }
        }
    }

    fn effect(
        &self,
        stage: &Unit<'a>,
        work: &[&Unit<'a>],
        guard: &mut Guard<'_, 'a>,
        case: &Case,
    ) -> Result<Effect, String> {
        let (lock, queue) = (guard.lock, &self.units[guard.lock.step]);
        let is_own = stage.contains(queue);
        let has_change = work.iter().any(|it| it.action.changes());
        let is_ahead = |step: &&&Unit<'a>| {
            is_own
                && !self.precedes(queue, step)
                && self.should_wait(step, queue, stage, has_change)
        };
        let ahead: Vec<_> = work.iter().filter(is_ahead).take(MAX_LOCKS).collect();
        if let Some(first) = ahead.first() {
            return if ahead.iter().any(|it| is_known_work(it)) {
                Ok(Effect::Late)
            } else {
                Err(why_unknown(first))
            };
        } else if guard.key.as_ref().is_some_and(|key| key.per_run.is_some()) {
            return Ok(Effect::PerRun);
        }
        let name = queue.label();
        let is_optional = |it: &Unit<'a>| it.item.is_some_and(|item| item.node.is_optional());
        let mut apart =
            self.ancestors(queue).take_while(|it| !work.iter().all(|step| it.contains(step)));
        let mut doubt = apart
            .any(is_optional)
            .then(|| format!("Terraform may leave out Queue `{name}`"))
            .or_else(|| queue.lacks_template().then(|| why_unknown(queue)));
        let decisive = work.iter().filter(|it| {
            (it.action.changes() == has_change || !is_known_work(it))
                && (self.precedes(queue, it) || self.never_meet(queue, it))
        });
        for step in decisive {
            // A step that may do nothing to the workspace proves no bypass.
            let proves = |it: &Option<_>| it.is_none() || step.action.changes() == has_change;
            match self.bypass(queue, step, case).filter(proves) {
                Some(None) => {}
                None if step.is_unknown() => doubt = Some(why_unknown(step)),
                None => {
                    doubt = Some(format!(
                        "whether `{}` can run without Queue `{name}` is not known",
                        step.label()
                    ))
                }
                Some(bypass) => {
                    guard.bypass = bypass;
                    return Ok(Effect::Bypassed);
                }
            }
        }
        let may_skip_stages =
            matches!(self.root().spec, Spec::Pipeline { may_skip_stages: true, .. });
        match &guard.key {
            Some(key) if key.certainty <= crate::analysis::Certainty::SameInModule => {}
            key => return Err(why_unresolved("key", key.as_ref().map_or("", |key| &key.text))),
        }
        if is_partly_unread(queue) {
            Err(format!("a part of Queue `{name}` is filled in by another tool, or cannot be read"))
        } else if !is_own && lock.scope == LockScope::Unknown {
            Err(format!("the scope of Queue `{name}` is not known"))
        } else if !is_own && !self.is_before(queue, stage) {
            Err(format!("it is not known whether Queue `{name}` runs first"))
        } else if !is_own && may_skip_stages {
            Err(format!("a run may leave out the stage of Queue `{name}`"))
        } else {
            doubt.map_or(Ok(Effect::Protects), Err)
        }
    }

    /// How a step can run without the lock of a Queue before it; `None` if that cannot be told.
    fn bypass(&self, queue: &Unit<'a>, step: &Unit<'a>, case: &Case) -> Option<Option<Bypass<'a>>> {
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

    /// Queues whose conditions leave no run without one are alternatives, and bypass nothing.
    fn settle_alternatives(
        &self,
        guards: &mut Vec<Guard<'_, 'a>>,
        work: &[&Unit<'a>],
        case: &Case,
    ) {
        let skipped_for = |it: &Guard<'_, 'a>| match it.bypass {
            Some(Bypass::Skipped(step, _)) => Some(&self.units[step]),
            _ => None,
        };
        let Some(step) = guards.iter().find_map(skipped_for).filter(|_| !work.is_empty()) else {
            return;
        };
        let is_conditional = |queue: &&Unit<'a>| {
            self.precedes(queue, step) && self.conditions_apart(queue, step).next().is_some()
        };
        let mut queues: Vec<_> =
            guards.iter().map(|it| &self.units[it.lock.step]).filter(is_conditional).collect();
        queues.dedup_by_key(|it| it.id);
        if queues.len() < 2 || self.is_possible(&[step], &queues, case) == Some(true) {
            return;
        }
        let is_taken = |it: &Guard<'_, 'a>| {
            it.effect == Ok(Effect::Protects) && queues.iter().any(|own| own.id == it.lock.step)
        };
        if guards.iter().any(is_taken) {
            return guards.retain(|it| skipped_for(it).is_none());
        }
        for guard in guards.iter_mut().filter(|it| skipped_for(it).is_some()) {
            let name = self.units[guard.lock.step].label();
            (guard.effect, guard.bypass) = (Err(format!("Queue `{name}` is conditional")), None);
        }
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
        let held: Vec<_> =
            guards.iter().filter(|it| it.effect == Ok(Effect::Protects)).map(text).collect();
        let open = guards.iter().filter(|it| !held.contains(&text(it)));
        Some(open.filter_map(|it| Some((it.lock, it.bypass?, copy.clone()))).collect())
    }

    /// The first Queue of a stage, or of its rollback, that comes too late for a step which holds
    /// no other lock; and the first such step.
    pub fn late_lock(&self, stage: &Unit<'a>) -> Option<(&Lock<'a>, &Unit<'a>)> {
        let mut locks = self.locks_in(stage).iter().filter(|lock| {
            let queue = &self.units[lock.step];
            // What ran before an earlier Queue is that one's concern.
            (stage.flow.is_some() || queue.condition < Condition::OnFailure)
                && self.locks_at(queue).next().is_none()
        });
        let mut unlocked: Option<Vec<_>> = None;
        locks.find_map(|lock| {
            let queue = &self.units[lock.step];
            let steps =
                || self.infra_steps(stage).filter(|it| !self.may_hold_lock(it)).map(|it| it.id);
            let unlocked = unlocked.get_or_insert_with(|| steps().collect());
            let is_exposed = |step: &&Unit<'a>| {
                self.may_run(step, &Case::none())
                    && self.should_wait(step, queue, stage, true)
                    && !self.every_caller_holds_lock(step)
            };
            let first = |order| self.running(unlocked, order, queue, stage).find(is_exposed);
            let early = [Order::Before, Order::Beside].into_iter().filter_map(first);
            Some((lock, early.min_by_key(|it| it.id)?))
        })
    }

    /// Whether a step that does not follow a Queue needs its lock: for the sake of the stage's
    /// changes, or else for its own.
    fn should_wait(
        &self,
        step: &Unit<'a>,
        queue: &Unit<'a>,
        stage: &Unit<'a>,
        for_changes: bool,
    ) -> bool {
        // Outside IaCM, a Queue after the apply guards other work.
        let is_iacm = stage.is_iacm_stage()
            || step.is_iacm_step()
            || stage.kind == UnitKind::Stage && self.workspace_value(stage).is_some();
        let after = |unit| {
            self.infra_steps_running(Order::After, unit, stage)
                .filter(|it| self.may_share_state(step, it))
        };
        let is_replaced = || {
            self.is_planned_again(step, &after(queue).take(MAX_LOCKS).collect_vec(), for_changes)
        };
        match step.action.changes() {
            true => is_iacm || !self.is_before(step, queue),
            false if self.never_meet(queue, step) => false,
            false if step.action.plans() && is_replaced() => false,
            false => {
                is_iacm || !after(step).any(|it| it.action.changes() && self.is_before(it, queue))
            }
        }
    }

    /// Whether one of the `later` steps makes a new plan: before each change in the folder of the
    /// `early` plan, or else whenever that one runs.
    fn is_planned_again(&self, early: &Unit<'a>, later: &[&Unit<'a>], for_changes: bool) -> bool {
        let is_unavoidable = |plans: &[&Unit<'a>], running: &[&Unit<'a>]| {
            let usual = running.iter().map(|it| it.condition).max();
            match self.is_possible(running, plans, &Case::none()) {
                Some(can_skip) => !can_skip && !plans.is_empty(),
                None => plans.iter().any(|it| Some(it.condition) <= usual),
            }
        };
        let plans = later.iter().copied().filter(|it| {
            self.always_plans(it)
                && self.is_before(early, it)
                && it.condition <= early.condition.max(Condition::Sometimes)
        });
        let is_refresh = |it: &Unit<'a>| {
            matches!(it.action.operation(), Some(Operation::PlanRefresh | Operation::ApplyRefresh))
        };
        let has_new_plan = |change: &&Unit<'a>| {
            let own = plans.clone().filter(|it| {
                self.is_before(it, change)
                    && self.folder(it) == self.folder(change)
                    && (!is_refresh(it) || is_refresh(change))
            });
            is_unavoidable(&own.collect_vec(), &[early, change])
        };
        let mut changes = later
            .iter()
            .filter(|it| it.action.changes() && self.folder(it) == self.folder(early))
            .peekable();
        match changes.peek().filter(|_| for_changes) {
            Some(_) => changes.all(has_new_plan),
            None => is_unavoidable(&plans.clone().collect_vec(), &[early]),
        }
    }

    /// Whether only the server knows a template's version, and one of them has a condition.
    fn may_take_condition(&self, unit: &Unit<'a>) -> bool {
        let open = unit.template.iter().filter_map(|call| call.open_version);
        let versions = open.flat_map(|it| self.project.template_versions(it.template, self.scope));
        versions.flat_map(|(_, it)| it.body.descendants()).any(|it| it.get("when").is_some())
    }

    /// Whether their conditions keep two steps out of one run.
    fn never_meet(&self, a: &Unit<'a>, b: &Unit<'a>) -> bool {
        [a, b].iter().all(|it| it.condition == Condition::Sometimes)
            && self.is_possible(&[a, b], &[], &Case::none()) == Some(false)
    }

    /// Whether any lock holds, or may, when a step starts.
    pub fn may_hold_lock(&self, step: &Unit<'a>) -> bool {
        self.locks_at(step).next().is_some() || self.may_hold_hidden_lock(step)
    }

    /// Whether the step is a template's, and the project uses that only under a lock.
    fn every_caller_holds_lock(&self, step: &Unit<'a>) -> bool {
        let project = self.project;
        let name = Name::of(self.entity).filter(|name| matches!(name, Name::Template(_)));
        let files = name.iter().flat_map(|name| project.files_mentioning(name));
        let callers =
            files.flat_map(|file| project.entities_in(file)).filter(|(id, _)| *id != self.id);
        let mut verdicts = callers.flat_map(|(id, _)| {
            let caller = Run::new(project, id, None);
            let uses = caller.units.iter().filter(|it| it.head.node() == step.head.node());
            uses.map(|it| caller.may_hold_lock(it)).collect::<Vec<_>>()
        });
        verdicts.all_equal_value().is_ok_and(|holds| holds)
    }
}

/// A directive next to a step, rather than in it, hides nothing of it.
fn is_partly_unread(step: &Unit<'_>) -> bool {
    let node = step.head.node();
    let is_beside = |range: &Range<usize>| {
        !node.range().contains(&range.start) && has_directive(&node.tree().text()[range.clone()])
    };
    node.gaps().iter().any(|gap| !is_beside(&gap.range))
}

pub(super) fn is_known_work(step: &Unit<'_>) -> bool {
    !step.is_unknown() && step.action.operation() != Some(Operation::Unknown)
}
