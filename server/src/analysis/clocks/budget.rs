//! How long a stage or a pipeline may take: in its waits alone, and in all its steps.

use rustc_hash::FxHashMap;

use super::{MAX_TIMEOUT, Timeout};
use crate::analysis::{Case, Run};
use crate::model::duration::Duration;
use crate::model::informal_duration;
use crate::project::{Condition, Failure, Reaction, Spec, Unit, UnitKind, Value};

/// For the steps after a wait that state no timeout.
const ALLOWANCE: Duration = Duration::hours(1);

#[derive(Clone, Copy, PartialEq)]
enum Counted {
    /// Approvals and Wait steps, as far as they surely add up.
    Waits,
    /// Those and the stated timeouts of other steps, as if all of them ran.
    All,
}

impl<'a> Run<'a> {
    /// A timeout of a stage or a pipeline that its waits together exceed, and their sum.
    pub fn exceeded_by_waits(&self, unit: &Unit<'a>) -> Option<(Timeout<'a>, Duration)> {
        unit.timeout?;
        let exceeded = self.cases(unit, |case| {
            let waits = self.time_inside(unit, Counted::Waits, case);
            let timeout = self.timeout_in(unit, case)?;
            (waits > timeout.duration && self.may_run(unit, case)).then_some((timeout, waits))
        });
        exceeded?.into_iter().min_by_key(|(_, waits)| std::cmp::Reverse(*waits))
    }

    /// The timeout that gives each wait in a stage or a pipeline its full time, and the other steps
    /// theirs. It is above Harness's maximum only if the waits alone are.
    pub fn needed_time(&self, unit: &Unit<'a>) -> Duration {
        let longest = |counted| {
            let all = self.cases(unit, |case| Some(self.time_inside(unit, counted, case)));
            all.into_iter().flatten().max().unwrap_or_default()
        };
        let steps = self
            .active_in(unit)
            .rev()
            .filter(|it| it.kind == UnitKind::Step && it.condition < Condition::OnFailure);
        let mut after_first_wait =
            steps.rev().skip_while(|it| !is_wait(it)).filter(|it| !is_wait(it));
        let has_allowance = unit.kind == UnitKind::Root
            || after_first_wait.any(|it| self.stated_timeout(it).is_none());
        let all =
            longest(Counted::All) + if has_allowance { ALLOWANCE } else { Duration::default() };
        if all > MAX_TIMEOUT { longest(Counted::Waits).max(MAX_TIMEOUT) } else { all }
    }

    /// Whether something in a stage may wait for longer than `needed_time` counts.
    pub fn may_need_more_time(&self, stage: &Unit<'a>) -> bool {
        self.active_in(stage).any(|it| {
            let is_open = match it.spec {
                Spec::Wait(_) => self.wait_duration(it, &Case::none()).is_none(),
                _ => self.stated_timeout(it).is_some() && self.longest_timeout(it).is_none(),
            };
            let asks = self
                .handling(it, Failure::Any)
                .is_some_and(|(_, it)| matches!(it.reaction, Reaction::Ask));
            is_open || asks || it.is_unknown() || it.queue().is_some()
        })
    }

    /// How long a step or a group of steps may take, by the timeouts that they state.
    pub fn stated_time(&self, unit: &Unit<'a>) -> Duration {
        self.time_of_copies(unit, Counted::All, &Case::none())
    }

    /// How long a Wait step waits.
    pub fn wait_duration(&self, step: &Unit<'a>, case: &Case) -> Option<Duration> {
        if let Spec::Wait(duration) = step.spec {
            self.duration(duration?, step, case)
        } else {
            None
        }
    }

    fn duration(&self, value: Value<'a>, unit: &Unit<'a>, case: &Case) -> Option<Duration> {
        informal_duration::meant(self.resolve_in(value, unit, case).likely()?)
    }

    fn time_of_copies(&self, unit: &Unit<'a>, counted: Counted, case: &Case) -> Duration {
        let one = |case: &Case| self.time_of_one(unit, counted, case);
        let Some(parent) = self.parent(unit).filter(|_| unit.is_looped()) else { return one(case) };
        let each = match case.picks_copies() {
            true => None,
            false => case.for_each_copy(parent, |case| Some(one(case))),
        };
        let each = each.filter(|it| !it.is_empty()).unwrap_or_else(|| vec![one(case)]);
        if counted == Counted::Waits && self.may_wait_in_one_copy(unit, parent, case) {
            return each.into_iter().max().unwrap_or_default();
        }
        // The least time in which the copies can take their turns.
        let (turns, shortest) =
            (self.turns(unit, case), each.iter().min().map_or(0, |it| it.seconds));
        let sum = each.iter().fold(0, |sum: u64, it| sum.saturating_add(it.seconds));
        let shares = self.copies(unit, case).zip(self.max_concurrency(unit, case));
        let spread = shares.map_or(0, |(copies, limit)| {
            sum.saturating_mul(copies as u64) / each.len() as u64 / limit as u64
        });
        let in_turns = Duration { seconds: shortest.saturating_mul(turns as u64).max(spread) };
        each.into_iter().fold(in_turns, Duration::max)
    }

    /// Whether a condition that is still open picks the copy of a loop in which its waits run.
    fn may_wait_in_one_copy(&self, looped: &Unit<'a>, parent: &Unit<'a>, case: &Case) -> bool {
        let is_open = |case: &Case| {
            let mut waits = self.active_in(looped).chain([looped]).filter(|it| is_wait(it));
            waits.any(|it| self.may_select_one_copy(it, case)).then_some(())
        };
        case.for_each_copy(parent, is_open).is_some_and(|open| !open.is_empty())
    }

    fn time_of_one(&self, unit: &Unit<'a>, counted: Counted, case: &Case) -> Duration {
        let is_left_out = counted == Counted::Waits && unit.condition == Condition::OnFailure;
        if is_left_out || unit.condition == Condition::Never {
            return Duration::default();
        }
        let time = match (unit.kind, counted) {
            (UnitKind::Step, _) => self.time_of_step(unit, counted, case).unwrap_or_default(),
            _ => {
                let inside = self.time_inside(unit, counted, case);
                match (self.timeout_in(unit, case), counted) {
                    (Some(own), Counted::Waits) => inside.min(own.duration),
                    (Some(own), Counted::All) => inside.max(own.duration),
                    (None, _) => inside,
                }
            }
        };
        if time.seconds > 0 && self.may_run(unit, case) { time } else { Duration::default() }
    }

    fn time_of_step(&self, step: &Unit<'a>, counted: Counted, case: &Case) -> Option<Duration> {
        if let Some(duration) = self.wait_duration(step, case) {
            return Some(duration);
        } else if !step.action.is_approval() {
            let timeout = (counted == Counted::All).then(|| self.timeout_in(step, case))??;
            return timeout.stated.map(|_| timeout.duration);
        }
        let once = self.timeout_in(step, case)?.duration;
        let Some(Reaction::Retry { count: Some(count), intervals }) =
            self.handling(step, Failure::Timeout).map(|(_, action)| &action.reaction)
        else {
            return Some(once);
        };
        // The last interval repeats.
        let pause = |at: usize| self.duration(*intervals.get(at).or(intervals.last())?, step, case);
        let retries = 0..self.number(*count, step, case).unwrap_or(0).min(MAX_RETRIES);
        Some(retries.fold(once, |sum, at| sum + once + pause(at).unwrap_or_default()))
    }

    fn time_inside(&self, unit: &Unit<'a>, counted: Counted, case: &Case) -> Duration {
        let time = |child: &Unit<'a>| self.time_of_copies(child, counted, case);
        if unit.is_chain() && self.binding.as_ref().is_none_or(|it| it.parent_stage.is_none()) {
            let child = self.chained_run(unit);
            return child
                .map(|it| it.time_inside(it.root(), counted, &Case::none()))
                .unwrap_or_default();
        } else if unit.kind == UnitKind::Parallel {
            return self.children(unit).map(time).max().unwrap_or_default();
        } else if unit.kind == UnitKind::Root && self.is_graph() {
            let mut ends = FxHashMap::<usize, Duration>::default();
            for stage in self.stages_in_order() {
                let start = self.awaited_stages(stage).filter_map(|it| ends.get(&it.id)).max();
                ends.insert(stage.id, start.copied().unwrap_or_default() + time(stage));
            }
            return ends.into_values().max().unwrap_or_default();
        }
        let mut sum = Duration::default();
        let mut conditional: Vec<(Option<&str>, &Unit<'a>, Duration)> = Vec::new();
        for (child, time) in
            self.children(unit).map(|it| (it, time(it))).filter(|it| it.1.seconds > 0)
        {
            let condition =
                self.conditions_apart(child, unit).next().filter(|_| counted == Counted::Waits);
            let Some(text) = condition.map(Value::text) else {
                sum = sum + time;
                continue;
            };
            match conditional
                .iter_mut()
                .take(MAX_CONDITIONS)
                .find(|it| it.0 == text && it.1.stage == child.stage)
            {
                Some(same) => same.2 = same.2 + time,
                None => conditional.push((text, child, time)),
            }
        }
        // The longest counts, and then each that can run together with those before it.
        conditional.sort_by_key(|it| std::cmp::Reverse(it.2));
        let mut together = Vec::new();
        for (_, child, time) in conditional.into_iter().take(MAX_CONDITIONS) {
            together.push(child);
            if together.len() == 1 || self.is_possible(&together, &[], case) == Some(true) {
                sum = sum + time;
            } else {
                together.pop();
            }
        }
        sum
    }
}

/// Of more different conditions in one list, those of the longest waits are compared.
const MAX_CONDITIONS: usize = 8;
/// More add nothing to the answer, which is past any timeout by then.
const MAX_RETRIES: usize = 1_000;

fn is_wait(step: &Unit<'_>) -> bool {
    step.action.is_approval() || matches!(step.spec, Spec::Wait(_))
}
