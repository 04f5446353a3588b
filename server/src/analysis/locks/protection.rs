//! What each lock does for a stage's work: it protects it, comes too late, or can be bypassed.

use std::collections::BTreeSet;
use std::ops::Range;

use super::work::is_known_work;
use super::{Bypass, Lock, LockScope, MAX_LOCKS};
use crate::analysis::infra::is_in_rollback;
use crate::analysis::order::may_both_run;
use crate::analysis::unchecked::{why_unknown, why_unresolved};
use crate::analysis::{Case, Resolved, Run};
use crate::project::{Spec, Unit};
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

/// One lock, or one copy of a looped one, as a stage has it in one case.
pub(super) struct Guard<'r, 'a> {
    pub lock: &'r Lock<'a>,
    pub key: Option<Resolved<'a>>,
    /// The error says why it cannot be told.
    pub effect: Result<Effect, String>,
    pub bypass: Option<Bypass<'a>>,
}

impl<'a> Run<'a> {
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
            // A plan that no change applies is judged apart, as a run that only plans.
            let is_spare = |step: &Unit<'a>| {
                let waits = |it: &&Guard<'_, 'a>| {
                    let queue = &self.units[it.lock.step];
                    self.precedes(queue, step) && !self.never_meet(queue, step)
                        || self.should_wait(step, queue, stage, true)
                };
                step.action.plans()
                    && work.iter().any(|it| it.action.changes())
                    && !holders.iter().any(waits)
            };
            if holders.len() > 1
                && holders.iter().all(is_open)
                && work
                    .iter()
                    .all(|step| holders.iter().any(|it| protects(it, step)) || is_spare(step))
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
            .or_else(|| queue.lacks_template().then(|| why_unknown(queue)))
            .or_else(|| self.ancestors(queue).find(|it| it.is_from_other_branch()).map(why_unknown))
            .or_else(|| {
                let is_open = is_own && self.has_steps_with_needs(stage);
                is_open.then(|| "`needs` may give its steps another order".to_owned())
            });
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

    /// Then the order in which they are written may not be the one in which they run.
    pub fn has_steps_with_needs(&self, stage: &Unit<'a>) -> bool {
        self.is_v1() && self.descendants(stage).iter().any(|it| it.depends_on.is_some())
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
}

/// A directive next to a step, rather than in it, hides nothing of it.
fn is_partly_unread(step: &Unit<'_>) -> bool {
    let node = step.head.node();
    let is_beside = |range: &Range<usize>| {
        !node.range().contains(&range.start) && has_directive(&node.tree().text()[range.clone()])
    };
    node.gaps().iter().any(|gap| !is_beside(&gap.range))
}
