//! Whether the stages on one workspace keep each other out. Two do when they hold a common key.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Access, Effect, StageUse, collision};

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
    /// For a `No`, the events in which two runs collide.
    pub collision: Vec<String>,
}

/// Whose exclusion is asked about.
#[derive(Clone, Copy)]
pub(super) enum Among {
    All,
    Changes,
}

impl Among {
    fn may_include(self, work: &StageUse) -> bool {
        work.access.is_some() && (matches!(self, Self::All) || work.may_change)
    }

    /// Only a stage that surely takes part, and whose locks are all known, can prove a `No`.
    pub(super) fn can_prove(self, work: &StageUse) -> bool {
        let takes_part = match self {
            Self::All => work.access != Some(Access::Unknown),
            Self::Changes => work.changes(),
        };
        takes_part && !work.may_hold_more
    }

    fn overlaps(self, work: &StageUse) -> bool {
        match self {
            Self::All => work.overlaps || (work.overlaps_a_change && work.changes()),
            Self::Changes => work.overlaps_a_change,
        }
    }
}

pub(super) fn judge(stages: &[&StageUse], among: Among) -> Exclusion {
    let yes = |reason| Exclusion { answer: Answer::Yes, reason, collision: Vec::new() };
    let no = |reason, a, b| Exclusion { answer: Answer::No, reason, collision: collision(a, b) };
    let stages: Vec<_> = stages.iter().copied().filter(|stage| among.may_include(stage)).collect();
    if stages.is_empty() {
        return yes("no stage changes it".to_owned());
    }
    let is_sure = |stage: &&StageUse| among.can_prove(stage);
    let sure: Vec<_> = stages.iter().copied().filter(is_sure).collect();
    let is_open = |stage: &&&StageUse| stage.is_unprotected();
    if let Some(open) = sure.iter().find(is_open) {
        let others = match sure.iter().filter(is_open).count() - 1 {
            0 => String::new(),
            1 => ", and 1 more stage is unprotected".to_owned(),
            more => format!(", and {more} more stages are unprotected"),
        };
        let rival = sure.iter().find(|it| it.changes() && !open.changes()).unwrap_or(open);
        return no(format!("{} {}{others}", open.describe(), fault(open)), open, rival);
    }
    if let Pairs::Apart(a, b) = pairs(&sure) {
        let reason = match (a.describe(), b.describe()) {
            (a, b) if a == b => format!("runs of {a} with different inputs share no key"),
            (a, b) => format!("{a} and {b} share no key"),
        };
        return no(reason, a, b);
    }
    if let Some(stage) = sure.iter().find(|stage| among.overlaps(stage)) {
        let why = "which a Pipeline lock does not keep out";
        return no(
            format!("{} runs beside another stage of its own run, {why}", stage.describe()),
            stage,
            stage,
        );
    }
    if let Some(stage) = stages.iter().find(|stage| stage.has_parallel_changes == Some(true)) {
        let why = "which no lock keeps apart";
        return no(
            format!("{} changes it in parallel steps, {why}", stage.describe()),
            stage,
            stage,
        );
    }
    let may_overlap = |it: &StageUse| among.overlaps(it) || it.has_parallel_changes.is_none();
    if !stages.iter().any(|stage| is_open(&stage) || may_overlap(stage)) {
        let unless = match may_lose_key(&stages).next().is_some() {
            true => ", unless a run overrides the default in a key",
            false => "",
        };
        if let Some(key) = common_key(&stages) {
            return yes(format!("every stage holds `{key}`{unless}"));
        } else if matches!(pairs(&stages), Pairs::Meet) {
            return yes(format!("every two stages share a key{unless}"));
        }
    }
    let doubtful = || stages.iter().filter(|stage| !stage.doubts.is_empty());
    let reason = match doubtful().find(is_open).or_else(|| doubtful().next()) {
        Some(stage) => format!("in {}, {}", stage.describe(), stage.doubts[0]),
        None => format!("there are more than {MAX_KEY_SETS} different sets of keys to compare"),
    };
    Exclusion { answer: Answer::Unknown, reason, collision: Vec::new() }
}

/// The stages that a person can give another key, unless a fixed one is common to all.
pub(super) fn may_lose_key<'v>(stages: &[&'v StageUse]) -> impl Iterator<Item = &'v StageUse> {
    let keeps = |stage: &StageUse, key: &str| {
        stage
            .protecting_locks()
            .any(|it| it.key == key && !(it.is_default && stage.has_overridable_key))
    };
    let mut keys = stages.iter().take(1).flat_map(|it| it.protecting_keys());
    let has_fixed_key = keys.any(|key| stages.iter().all(|it| keeps(it, key)));
    stages.iter().copied().filter(move |it| it.has_overridable_key && !has_fixed_key)
}

fn fault(work: &StageUse) -> &'static str {
    match work.locks.first().map(|lock| lock.effect) {
        Some(Effect::PerRun) => "locks a key that differs in every run",
        Some(Effect::Bypassed) => "can go on without its lock",
        Some(_) => "takes its lock too late",
        None => "takes no lock",
    }
}

fn common_key<'v>(stages: &[&'v StageUse]) -> Option<&'v str> {
    let mut keys = stages.first()?.protecting_keys();
    keys.find(|key| stages.iter().all(|stage| stage.protecting_keys().any(|other| other == *key)))
}

enum Pairs<'v> {
    Meet,
    Apart(&'v StageUse, &'v StageUse),
    TooMany,
}

/// Each stage holds at least one key.
fn pairs<'v>(stages: &[&'v StageUse]) -> Pairs<'v> {
    if stages.len() < 2 || common_key(stages).is_some() {
        return Pairs::Meet;
    }
    let mut holders: FxHashMap<&str, usize> = FxHashMap::default();
    for key in stages.iter().flat_map(|stage| stage.protecting_keys()) {
        *holders.entry(key).or_default() += 1;
    }
    // A key that nobody else holds joins no pair, and without such keys most sets are alike.
    let mut sets: BTreeMap<BTreeSet<&str>, usize> = BTreeMap::new();
    for (at, stage) in stages.iter().enumerate() {
        let shared: BTreeSet<_> = stage.protecting_keys().filter(|key| holders[key] > 1).collect();
        if shared.is_empty() {
            return Pairs::Apart(stages[0], stages[at.max(1)]);
        }
        sets.entry(shared).or_insert(at);
    }
    for (keys, &a) in sets.iter().take(MAX_KEY_SETS) {
        if let Some((_, &b)) = sets.iter().find(|(others, _)| keys.is_disjoint(others)) {
            return Pairs::Apart(stages[a.min(b)], stages[a.max(b)]);
        }
    }
    if sets.len() > MAX_KEY_SETS { Pairs::TooMany } else { Pairs::Meet }
}
