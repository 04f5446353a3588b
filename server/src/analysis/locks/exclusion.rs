//! Whether the stages on one workspace keep each other out. Two do when they hold a common key.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Access, Effect, LockScope, StageUse, collision};
use crate::analysis::conditions::any;
use crate::analysis::{Case, Order, Run};
use crate::model::{Action, Tool};
use crate::project::{Unit, UnitKind};

/// Different sets of keys are compared in pairs, which is only cheap for so many of them.
const MAX_KEY_SETS: usize = 512;
/// Of more stages, copies or steps that may run at once, it is not known whether they do.
const MAX_COMPARED: usize = 64;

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
    fn can_prove(self, work: &StageUse) -> bool {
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

/// A Pipeline lock belongs to the whole run, so it does not keep the run's own stages apart.
pub(super) fn mark_overlaps(run: &Run<'_>, uses: &mut [(StageUse, Case)]) {
    // Only the stages of one `parallel`, or of a graph, can run beside each other.
    let group = |own: &StageUse| {
        let around = run.ancestors(&run.units[own.stage]);
        let outermost = around.filter(|it| it.kind == UnitKind::Parallel).last();
        if run.is_graph() { 0 } else { outermost.map_or(own.stage, |it| it.id) }
    };
    let working = (0..uses.len()).filter(|&at| uses[at].0.access.is_some());
    let key = |&at: &usize| (group(&uses[at].0), &uses[at].0.workspace);
    let working: Vec<_> = working.sorted_by_key(key).collect();
    let mut found = Vec::new();
    for group in working.chunk_by(|a, b| key(a) == key(b)) {
        let stage_keys = |at: usize| {
            uses[at]
                .0
                .protecting_locks()
                .filter(|it| it.scope == LockScope::Stage)
                .map(|it| &it.key)
        };
        if stage_keys(group[0]).any(|key| group.iter().all(|&at| stage_keys(at).contains(key))) {
            continue;
        }
        for (position, &at) in group.iter().enumerate() {
            for &other in group[..=position].iter().rev().take(MAX_COMPARED) {
                let answer = match take_turns(&uses[other].0, &uses[at].0) {
                    Some(true) => Some(false),
                    Some(false) => run_together(run, &uses[other], &uses[at]),
                    None => run_together(run, &uses[other], &uses[at]).filter(|it| !it),
                };
                found.extend((answer != Some(false)).then_some((other, at, answer)));
            }
        }
        let last = group.iter().max_by_key(|&&at| uses[at].0.may_change);
        found.extend(last.filter(|_| group.len() > MAX_COMPARED).map(|&at| (at, at, None)));
    }
    for (a, b, answer) in found {
        let is_change = uses[a].0.may_change && uses[b].0.may_change;
        // A stage in doubt must not make the other one proof of a fault.
        let is_in_doubt =
            |it: &StageUse| !(if is_change { Among::Changes } else { Among::All }).can_prove(it);
        let marked = &mut uses[if is_in_doubt(&uses[a].0) { a } else { b }].0;
        if answer.is_none() {
            marked.doubt("it may run beside another stage of its own run".to_owned());
        }
        marked.overlaps = true;
        marked.overlaps_a_change |= is_change;
    }
}

/// Whether a common key keeps two stages of one run apart, as it does unless the run owns both locks.
fn take_turns(a: &StageUse, b: &StageUse) -> Option<bool> {
    let pairs = a.protecting_locks().flat_map(|a| b.protecting_locks().map(move |b| (a, b)));
    any(pairs.filter(|(a, b)| a.key == b.key).map(|(a, b)| match (a.scope, b.scope) {
        (LockScope::Stage, _) | (_, LockScope::Stage) => Some(true),
        (LockScope::Pipeline, LockScope::Pipeline) => Some(false),
        _ => None,
    }))
}

/// Whether two stages of one run, or two copies of one, can work at once, locks aside; `None` if not known.
fn run_together(
    run: &Run<'_>,
    (a, case): &(StageUse, Case),
    (b, other): &(StageUse, Case),
) -> Option<bool> {
    let (first, second) = (&run.units[a.stage], &run.units[b.stage]);
    if !case.agrees_with(other) {
        return Some(false);
    } else if first.id != second.id {
        let work = |stage| match run.first_change(stage) {
            Some(_) => run.infra_steps(stage).filter(|it| it.action.changes()).collect_vec(),
            None => vec![run.guarded_step(stage).unwrap_or(stage)],
        };
        let meet = |(a, b)| run.is_possible(&[a, b], &[], &case.choices_of(other));
        return match run.order(first, second) {
            Order::Beside => any(work(first).into_iter().cartesian_product(work(second)).map(meet)),
            Order::Unknown => None,
            _ => Some(false),
        };
    }
    let Some(looped) = run.loop_around(first) else {
        return (!run.is_repeated_in_parallel(first, run.root())).then_some(false);
    };
    let has_copies = a.copy != b.copy || run.copies(looped, case).is_none_or(|copies| copies > 1);
    if has_copies { run.runs_copies_at_once(looped, case) } else { Some(false) }
}

impl<'a> Run<'a> {
    /// Whether two of a stage's changes, or two copies of one, can run at the same time; `None` if not known.
    pub(super) fn change_at_once(
        &self,
        changes: &[&Unit<'a>],
        stage: &Unit<'a>,
        case: &Case,
    ) -> Option<bool> {
        // A folder or a workspace of its own gives a step a state of its own, or one for each copy.
        let state = |step: &Unit<'a>| {
            let named = step.infra().map_or([None; 2], |it| [it.folder, it.workspace]);
            let named = named
                .map(|value| value.filter(|it| !it.is_blank()).map(|it| self.resolve(it, step)));
            let is_fixed = named.iter().flatten().all(|it| it.likely().is_some());
            let is_iacm = !matches!(step.action, Action::Infra(Tool::Delivery, _));
            (is_fixed && is_iacm).then(|| named.map(|it| it.map(|it| it.text)))
        };
        let inside = |step: &Unit<'a>| self.ancestors(step).take_while(|it| it.id != stage.id);
        let may_overlap = |step: &&&Unit<'a>| {
            inside(step).any(|it| it.kind == UnitKind::Parallel || it.is_looped())
        };
        let changes: Vec<_> =
            changes.iter().filter(may_overlap).filter(|it| state(it).is_some()).collect();
        let case = case.settled();
        let in_loop = |step, looped| match (
            self.copies(looped, &case),
            self.runs_copies_at_once(looped, &case),
        ) {
            (Some(0 | 1), _) | (_, Some(false)) => Some(false),
            (Some(_), Some(true)) if !self.may_differ_by_copy(step) => {
                self.is_possible(&[step], &[], &case)
            }
            _ => None,
        };
        let is_optional = |step: &Unit<'a>| {
            inside(step).any(|it| it.item.is_some_and(|it| it.node.is_optional()))
        };
        let meet = |a, b| match self.order(a, b) {
            Order::Beside if state(a) == state(b) => self
                .is_possible(&[a, b], &[], &case)
                .filter(|it| !it || !is_optional(a) && !is_optional(b)),
            _ => Some(false),
        };
        let answers = changes.iter().take(MAX_COMPARED).enumerate().map(|(at, &&own)| {
            let copies = inside(own).filter(|it| it.is_looped()).map(|looped| in_loop(own, looped));
            let others = changes[..at].iter().map(|&&other| meet(other, own));
            any(copies
                .chain(others)
                .chain(self.is_repeated_in_parallel(own, stage).then_some(None)))
        });
        any(answers.chain((changes.len() > MAX_COMPARED).then_some(None)))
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
