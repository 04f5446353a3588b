//! Finds the fixes that are safe: all that claim to be if they pass the meaning check together,
//! else those that halving shows to pass.

use std::mem::take;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::{FindingId, NodeMap};
use super::meaning::{self, Verdict};
use super::trial::{AppliedFix, Trial};
use super::{Budget, Fixer, Fixes};
use crate::model::Document;
use crate::project::FileId;
use crate::rules::{Finding, Fix};

/// The search may cost this many times as much as trying all fixes once, on top of
/// `SPARE_BYTES`.
const RETRIES: usize = 16;
const SPARE_BYTES: usize = 4 << 20;

/// Of the fixes that answer one mistake in different ways, so many are judged.
const MAX_RIVALS: usize = 3;

pub struct Fixed {
    pub file: FileId,
    pub document: Document,
    /// How many findings were fixed.
    pub applied: usize,
}

/// The fixes that passed the meaning check.
#[derive(Default)]
pub struct SafeFixes(FxHashMap<FindingId, FxHashSet<String>>);

impl SafeFixes {
    pub fn contains(&self, file: FileId, text: &Document, finding: &Finding, fix: &Fix) -> bool {
        let titles = || self.0.get(&NodeMap::default().finding(file, text.tree(), finding)?);
        fix.safe && titles().is_some_and(|titles| titles.contains(&fix.title))
    }
}

impl Fixer<'_> {
    /// The files that fixing changes, in the order of `files`.
    pub fn fix(self, level: Fixes) -> Vec<Fixed> {
        let (trial, applied) = match level {
            Fixes::Safe => {
                let candidates = self.candidates(self.files);
                if candidates.is_empty() {
                    return Vec::new();
                }
                let search = Search::run(self, &candidates, &candidates);
                (search.trial, search.applied)
            }
            Fixes::Unsafe => {
                let mut trial = Trial::new(self);
                let settled = trial.settle(self.files.to_vec(), level, &FxHashSet::default());
                (trial, settled.applied)
            }
        };
        let counts = applied.iter().counts_by(|fix| fix.file);
        let fixed = self.files.iter().filter_map(|&file| {
            let (applied, document) = (*counts.get(&file)?, trial.project.document(file).clone());
            let has_changed = document.text() != self.project.document(file).text();
            has_changed.then_some(Fixed { file, document, applied })
        });
        fixed.collect()
    }

    /// Judges the fixes of the files where one of `findings`, which are given for each of `files`,
    /// has a fix that claims to be safe.
    pub fn safe_fixes(self, findings: &[&[Finding]]) -> SafeFixes {
        let files = self.files.iter().zip(findings);
        let files = files.filter(|(_, findings)| findings.iter().any(|it| self.is_candidate(it)));
        let candidates = self.candidates(&files.map(|(&file, _)| file).collect::<Vec<_>>());
        let (mut safe, mut untried) = (SafeFixes::default(), candidates.clone());
        // A fix is not tried if another has already removed its finding.
        for _ in 0..MAX_RIVALS {
            if untried.is_empty() {
                break;
            }
            let search = Search::run(self, &candidates, &untried);
            for AppliedFix { finding, title, .. } in search.applied {
                finding.map(|id| safe.0.entry(id).or_default().insert(title));
            }
            untried.retain(|id| !search.excluded.contains(id) && !safe.0.contains_key(id));
        }
        safe
    }

    fn is_candidate(self, finding: &Finding) -> bool {
        (self.is_wanted)(finding.rule) && Fixes::Safe.choices(finding).next().is_some()
    }

    /// The findings with a fix that claims to be safe, grouped by file.
    fn candidates(self, files: &[FileId]) -> Vec<FindingId> {
        let of_file = |&file: &FileId| {
            let tree = self.project.document(file).tree();
            let findings = (self.check)(self.project, file).into_iter();
            let claiming = findings.filter(move |finding| self.is_candidate(finding));
            claiming.filter_map(move |it| NodeMap::default().finding(file, tree, &it)).unique()
        };
        files.par_iter().flat_map_iter(of_file).collect()
    }
}

struct Search<'a> {
    fixer: Fixer<'a>,
    /// It has every fix that was accepted so far.
    trial: Trial<'a>,
    applied: Vec<AppliedFix>,
    /// The findings whose fixes are not accepted, or not yet.
    excluded: FxHashSet<FindingId>,
    /// Each fix that failed alone, and how many were applied at that time.
    failed: Vec<(FindingId, usize)>,
    /// `None` until the first trial has shown what one costs.
    budget: Option<Budget>,
}

impl<'a> Search<'a> {
    /// Tries `group`, and leaves the other `candidates` alone.
    fn run(fixer: Fixer<'a>, candidates: &[FindingId], group: &[FindingId]) -> Self {
        let (applied, failed, budget) = Default::default();
        let excluded = candidates.iter().copied().collect();
        let mut search =
            Self { fixer, trial: Trial::new(fixer), applied, excluded, failed, budget };
        search.accept(group);
        search.retry_failures();
        search
    }

    /// A fix may pass once others are in place.
    fn retry_failures(&mut self) {
        while self.failed.iter().any(|&(_, applied)| applied < self.applied.len()) {
            for (id, applied) in take(&mut self.failed) {
                match applied < self.applied.len() {
                    true => self.accept(&[id]),
                    false => self.failed.push((id, applied)),
                }
            }
        }
    }

    fn accept(&mut self, group: &[FindingId]) {
        if group.is_empty() || self.budget.as_ref().is_some_and(Budget::is_spent) {
            return;
        }
        let Some((suspects, culprits)) = self.attempt(group) else { return };
        if group.iter().any(|id| culprits.contains(id)) {
            let rest: Vec<_> = group.iter().copied().filter(|id| !culprits.contains(id)).collect();
            return self.accept(&rest);
        }
        let (suspected, others): (Vec<_>, Vec<_>) =
            group.iter().partition(|id| suspects.contains(&id.file));
        if let [only] = *group {
            self.failed.push((only, self.applied.len()));
        } else if suspected.is_empty() || group.iter().all(|id| id.file == group[0].file) {
            group.chunks(group.len().div_ceil(2)).for_each(|half| self.accept(half));
        } else {
            self.accept(&others);
            suspected.chunk_by(|a, b| a.file == b.file).for_each(|file| self.accept(file));
        }
    }

    /// Keeps the group's fixes if they pass. Otherwise gives the files that may be to blame, and the
    /// fixes that are, since what they moved has changed its meaning.
    fn attempt(
        &mut self,
        group: &[FindingId],
    ) -> Option<(FxHashSet<FileId>, FxHashSet<FindingId>)> {
        group.iter().for_each(|id| _ = self.excluded.remove(id));
        let files = group.iter().map(|id| id.file).dedup().collect();
        let mut settled = self.trial.settle(files, Fixes::Safe, &self.excluded);
        let Verdict { suspects, misplaced, cost } =
            meaning::check(self.fixer, &self.trial, &settled);
        match &mut self.budget {
            Some(budget) => budget.spend(cost),
            None => self.budget = Some(Budget::new(SPARE_BYTES + cost * RETRIES)),
        }
        if suspects.is_empty() {
            self.applied.append(&mut settled.applied);
            return None;
        }
        let misplaces =
            |fix: &&AppliedFix| fix.moved.iter().any(|&it| misplaced.contains(&(fix.file, it)));
        let culprits =
            settled.applied.iter().filter(misplaces).filter_map(|fix| fix.finding).collect();
        self.trial.undo(settled);
        self.excluded.extend(group);
        Some((suspects, culprits))
    }
}
