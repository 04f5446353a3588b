//! Whether the stages on one workspace keep each other out. Two do when they hold a common key.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::visit::{Access, Effect, StageLock, Visit, Work};
use crate::analysis::Run;
use crate::project::{Order, Unit};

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

/// Whose exclusion is asked about.
#[derive(Clone, Copy)]
enum Among {
    All,
    Changes,
}

impl Among {
    fn may_include(self, work: &Work) -> bool {
        matches!(self, Self::All) || work.may_change
    }

    /// Only a stage that surely takes part, and whose locks are all known, can prove a `No`.
    fn can_prove(self, work: &Work) -> bool {
        let takes_part = match self {
            Self::All => work.access != Access::Unknown,
            Self::Changes => work.access == Access::Changes,
        };
        takes_part && !work.may_hold_more
    }

    fn overlaps(self, work: &Work) -> bool {
        match self {
            Self::All => {
                work.overlaps || (work.overlaps_a_change && work.access == Access::Changes)
            }
            Self::Changes => work.overlaps_a_change,
        }
    }
}

/// A Pipeline lock belongs to the whole run, so it does not keep the run's own stages apart.
pub(super) fn mark_overlaps<'a>(run: &Run<'a>, stages: &mut [(&Unit<'a>, &mut Work)]) {
    for at in overlapping(run, stages, Among::All) {
        stages[at].1.overlaps = true;
    }
    for at in overlapping(run, stages, Among::Changes) {
        stages[at].1.overlaps_a_change = true;
    }
}

/// Compares each stage with the one before it on its workspace, and with its own copies.
fn overlapping<'a>(run: &Run<'a>, stages: &[(&Unit<'a>, &mut Work)], among: Among) -> Vec<usize> {
    let take_turns = |a: &Work, b: &Work| {
        let own = |it: &&StageLock| it.scope != Some("Pipeline") && it.effect == Effect::Protects;
        a.locks.iter().filter(own).any(|a| b.locks.iter().filter(own).any(|b| a.key == b.key))
    };
    let mut found = Vec::new();
    let mut latest = FxHashMap::default();
    for (at, (stage, work)) in stages.iter().enumerate().filter(|it| among.may_include(it.1.1)) {
        if let Some(before) = latest.insert(&work.workspace, at)
            && run.order(stages[before].0, stage) == Order::Beside
            && !take_turns(stages[before].1, work)
        {
            // A stage in doubt must not make the other one proof of a fault.
            let in_doubt = [before, at].into_iter().find(|&it| !among.can_prove(stages[it].1));
            found.push(in_doubt.unwrap_or(at));
        }
        found.extend((has_concurrent_copies(stage) && !take_turns(work, work)).then_some(at));
    }
    found
}

fn has_concurrent_copies(stage: &Unit<'_>) -> bool {
    let limits = ["maxConcurrency", "matrix.maxConcurrency", "repeat.maxConcurrency"];
    stage.setting("strategy").filter(|it| it.node().entries().next().is_some()).is_some_and(|it| {
        let mut limits = limits.iter().filter_map(|path| it.text_at(path));
        limits.all(|limit| limit.parse().is_ok_and(|limit: u32| limit > 1))
    })
}

impl Exclusion {
    pub(super) fn among_all(visits: &[Visit]) -> Self {
        judge(visits, Among::All)
    }

    pub(super) fn among_changes(visits: &[Visit]) -> Self {
        judge(visits, Among::Changes)
    }
}

fn judge(visits: &[Visit], among: Among) -> Exclusion {
    let yes = |reason| Exclusion { answer: Answer::Yes, reason };
    let no = |reason| Exclusion { answer: Answer::No, reason };
    let visits: Vec<_> = visits.iter().filter(|visit| among.may_include(&visit.work)).collect();
    if visits.is_empty() {
        return yes("no stage changes it".to_owned());
    }
    let is_sure = |visit: &&Visit| among.can_prove(&visit.work);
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
        return no(match (name(a), name(b)) {
            (a, b) if a == b => format!("runs of {a} with different inputs share no key"),
            (a, b) => format!("{a} and {b} share no key"),
        });
    }
    if let Some(visit) = sure.iter().find(|visit| among.overlaps(&visit.work)) {
        let why = "which a Pipeline lock does not keep out";
        return no(format!("{} runs beside another stage of its own run, {why}", name(visit)));
    }
    if !visits.iter().any(|visit| is_open(&visit) || among.overlaps(&visit.work)) {
        if let Some(key) = common_key(&visits) {
            return yes(format!("every stage holds `{key}`"));
        } else if matches!(pairs(&visits), Pairs::Meet) {
            return yes("every two stages share a key".to_owned());
        }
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
