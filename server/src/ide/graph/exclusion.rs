//! Whether the stages on one workspace keep each other out. Two do when they hold a common key.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::visit::{Access, Effect, Visit, Work};

/// Different sets of keys are compared in pairs, which is only cheap for so many of them.
const MAX_KEY_SETS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Exclusion {
    pub answer: Answer,
    pub reason: String,
}

impl Exclusion {
    pub(super) fn among_all(visits: &[Visit]) -> Self {
        judge(&visits.iter().collect::<Vec<_>>(), |work| work.access != Access::Unknown, false)
    }

    pub(super) fn among_changes(visits: &[Visit]) -> Self {
        let changers: Vec<_> = visits.iter().filter(|visit| visit.work.may_change).collect();
        if changers.is_empty() {
            return Self { answer: Answer::Yes, reason: "no stage changes it".to_owned() };
        }
        judge(&changers, |work| work.access == Access::Changes, true)
    }
}

/// Only the stages that surely take part, and whose locks are all known, can prove a `No`.
fn judge(visits: &[&Visit], takes_part: fn(&Work) -> bool, only_changes: bool) -> Exclusion {
    let no = |reason| Exclusion { answer: Answer::No, reason };
    let is_sure = |visit: &&Visit| takes_part(&visit.work) && !visit.work.may_hold_more;
    let sure: Vec<_> = visits.iter().copied().filter(is_sure).collect();
    let is_open = |visit: &&&Visit| visit.work.keys().next().is_none();
    if let Some(open) = sure.iter().find(is_open) {
        let others = match sure.iter().filter(is_open).count() - 1 {
            0 => String::new(),
            1 => ", and 1 more stage is unprotected".to_owned(),
            more => format!(", and {more} more stages are unprotected"),
        };
        return no(format!("{} {}{others}", name(open), fault(&open.work)));
    }
    if let Pairs::Apart(a, b) = pairs(&sure) {
        return no(format!("{} and {} share no key", name(a), name(b)));
    }
    let overlaps = |it: &Work| if only_changes { it.overlaps_a_change } else { it.overlaps };
    if let Some(visit) = sure.iter().find(|visit| overlaps(&visit.work)) {
        let why = "which a Pipeline lock does not keep out";
        return no(format!("{} runs beside another stage of its own run, {why}", name(visit)));
    }
    if let Some(key) = common_key(visits) {
        return Exclusion { answer: Answer::Yes, reason: format!("every run holds `{key}`") };
    }
    if !visits.iter().any(|visit| is_open(&visit)) && matches!(pairs(visits), Pairs::Meet) {
        return Exclusion { answer: Answer::Yes, reason: "every two share a key".to_owned() };
    }
    let doubtful = || visits.iter().filter(|visit| !visit.work.doubts.is_empty());
    let reason = match doubtful().find(is_open).or_else(|| doubtful().next()) {
        Some(visit) => format!("in {}, {}", name(visit), visit.work.doubts[0]),
        None => format!("there are more than {MAX_KEY_SETS} different sets of keys to compare"),
    };
    Exclusion { answer: Answer::Unknown, reason }
}

fn name(visit: &Visit) -> String {
    format!("`{}/{}`", visit.origin.pipeline, visit.origin.stage.as_deref().unwrap_or_default())
}

fn fault(work: &Work) -> &'static str {
    match work.locks.first().map(|lock| lock.effect) {
        Some(Effect::PerRun) => "locks a key that differs in every run",
        Some(_) => "takes its lock too late",
        None => "takes no lock",
    }
}

fn common_key<'v>(visits: &[&'v Visit]) -> Option<&'v str> {
    let mut keys = visits.first()?.work.keys();
    keys.find(|key| visits.iter().all(|visit| visit.work.keys().any(|other| other == *key)))
}

enum Pairs<'v> {
    Meet,
    Apart(&'v Visit, &'v Visit),
    TooMany,
}

/// Each visit holds at least one key.
fn pairs<'v>(visits: &[&'v Visit]) -> Pairs<'v> {
    if visits.len() < 2 || common_key(visits).is_some() {
        return Pairs::Meet;
    }
    let mut holders: FxHashMap<&str, usize> = FxHashMap::default();
    for key in visits.iter().flat_map(|visit| visit.work.keys()) {
        *holders.entry(key).or_default() += 1;
    }
    // A key that nobody else holds joins no pair, and without such keys most sets are alike.
    let mut sets: BTreeMap<BTreeSet<&str>, usize> = BTreeMap::new();
    for (at, visit) in visits.iter().enumerate() {
        let shared: BTreeSet<_> = visit.work.keys().filter(|key| holders[key] > 1).collect();
        if shared.is_empty() {
            return Pairs::Apart(visits[0], visits[at.max(1)]);
        }
        sets.entry(shared).or_insert(at);
    }
    for (keys, &a) in sets.iter().take(MAX_KEY_SETS) {
        if let Some((_, &b)) = sets.iter().find(|(others, _)| keys.is_disjoint(others)) {
            return Pairs::Apart(visits[a.min(b)], visits[a.max(b)]);
        }
    }
    if sets.len() > MAX_KEY_SETS { Pairs::TooMany } else { Pairs::Meet }
}
