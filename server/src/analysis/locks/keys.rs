//! Who takes a key, what else they hold then, and how long they may keep it.

use super::MAX_LOCKS;
use super::{Lock, LockScope};
use crate::analysis::{Case, Resolved, Run};
use crate::model::duration::Duration;
use crate::project::{EntityId, Location};

/// One Queue step with a known key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyUse {
    pub key: String,
    pub pipeline: EntityId,
    pub pipeline_label: String,
    pub place: Location,
    /// The other keys that the run holds while it waits for this one.
    pub held: Vec<String>,
    /// The longest approval that the run may wait in while it holds this key.
    pub longest_approval: Option<(Duration, Location)>,
}

impl<'a> Run<'a> {
    /// One for each value that a Queue's key can have.
    pub fn key_uses(&self, lock: &Lock<'a>) -> Vec<KeyUse> {
        let step = &self.units[lock.step];
        self.cases(step, |case| self.key_use(lock, case).filter(|_| self.may_run(step, case)))
            .unwrap_or_default()
    }

    /// A value of a Queue's key that, in some copy or choice, the parent or some of `others` have
    /// too; and those of `others` that do.
    pub fn shared_key<'r>(
        &self,
        lock: &Lock<'a>,
        others: &[&'r Lock<'a>],
    ) -> Option<(Resolved<'a>, Vec<&'r Lock<'a>>)> {
        let step = &self.units[lock.step];
        let others = others.iter().filter(|it| it.scope != lock.scope);
        if others.clone().next().is_none() && self.parent.keys.is_empty() {
            return None;
        }
        let shared = self.cases(step, |case| {
            let key = self.key_in(lock, case).filter(|it| it.likely().is_some())?;
            let has_it = |other: &&Lock<'a>| {
                let is_equal =
                    |case: &Case| self.key_in(other, case).filter(|it| it.likely() == key.likely());
                is_equal(case).is_some()
                    || case.for_each_copy(step, is_equal).is_some_and(|it| !it.is_empty())
            };
            let holders: Vec<_> = others.clone().copied().filter(has_it).collect();
            let is_parents = self.parent.keys.iter().flatten().any(|it| it.key == key.text);
            ((is_parents || !holders.is_empty()) && self.may_run(step, case))
                .then_some((key, holders))
        });
        shared?.into_iter().next()
    }

    fn key_use(&self, lock: &Lock<'a>, case: &Case) -> Option<KeyUse> {
        let (key, step) = (self.key_in(lock, case)?, &self.units[lock.step]);
        let text = key.likely()?;
        let settled = case.settled();
        let surely_held = |it: &&Lock<'a>| {
            it.scope == LockScope::Pipeline || self.units[it.step].stage == step.stage
        };
        let held = self
            .locks_at(step)
            .filter(surely_held)
            .take(MAX_LOCKS)
            .filter(|it| {
                let queue = &self.units[it.step];
                self.may_run(queue, &settled) && !self.never_meet(queue, step)
            })
            .filter_map(|it| Some(self.key_in(it, &settled)?.likely()?.to_owned()));
        let mut held: Vec<_> = held.collect();
        if held.iter().any(|other| other == text) {
            // The run has the key already, so it does not wait here.
            held.clear();
        }
        let reach =
            if lock.scope == LockScope::Pipeline { self.root() } else { self.stage_of(step)? };
        let longest = self.longest_approval_after(step, reach);
        Some(KeyUse {
            key: text.to_owned(),
            pipeline: self.id,
            pipeline_label: self.label().to_owned(),
            place: self.own_location(key.supplied.unwrap_or(key.value)),
            held,
            longest_approval: longest
                .map(|(duration, approval)| (duration, self.own_location(approval.mark))),
        })
    }
}
