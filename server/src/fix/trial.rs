//! A copy of a project, on which rounds of fixes run until nothing changes, and can be undone.

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Fixes;
use super::identity::{FindingId, NodeMap};
use super::round::{Round, round};
use crate::analysis::Project;
use crate::edit::Origins;
use crate::model::Document;
use crate::project::FileId;
use crate::rules::{Finding, Rule};
use crate::syntax::NodeId;

/// Only fixes that never settle and never repeat themselves get this far.
const MAX_ROUNDS: usize = 200;

/// What to fix in a project.
#[derive(Clone, Copy)]
pub struct Fixer<'a> {
    pub project: &'a Project,
    /// The files that may change.
    pub files: &'a [FileId],
    /// A file's findings under its configuration.
    pub check: &'a (dyn Fn(&Project, FileId) -> Vec<Finding> + Sync),
    /// The rules whose findings are fixed. The meaning check heeds all.
    pub is_wanted: &'a (dyn Fn(&Rule) -> bool + Sync),
}

pub(super) struct Trial<'a> {
    fixer: Fixer<'a>,
    editable: FxHashSet<FileId>,
    pub project: Project,
    pub nodes: NodeMap,
}

/// What one call of `Trial::settle` did.
#[derive(Default)]
pub(super) struct Settled {
    /// The files that changed, as they were before.
    pub edited: FxHashMap<FileId, (Document, Option<Origins>)>,
    /// The files whose findings may have changed, with the new findings if they were needed.
    pub affected: FxHashMap<FileId, Option<Vec<Finding>>>,
    pub applied: Vec<AppliedFix>,
    /// Whether fixes undo each other, or never end.
    pub is_endless: bool,
}

pub(super) struct AppliedFix {
    pub file: FileId,
    pub finding: Option<FindingId>,
    pub title: String,
    /// What it moves, in the original file.
    pub moved: Vec<NodeId>,
}

impl<'a> Trial<'a> {
    pub fn new(fixer: Fixer<'a>) -> Self {
        let editable = fixer.files.iter().copied().collect();
        Self { fixer, editable, project: fixer.project.clone(), nodes: NodeMap::default() }
    }

    /// Fixes all findings but the `excluded`, beginning in the `pending` files. After each round
    /// the project is checked again, so fixes see the results of earlier ones, in other files too.
    pub fn settle(
        &mut self,
        mut pending: Vec<FileId>,
        level: Fixes,
        excluded: &FxHashSet<FindingId>,
    ) -> Settled {
        let mut settled = Settled::default();
        let (mut seen, mut repeating) = (FxHashSet::default(), FxHashSet::default());
        for _ in 0..MAX_ROUNDS {
            let check = |&file: &FileId| (file, (self.fixer.check)(&self.project, file));
            let checked: Vec<_> = pending.par_iter().map(check).collect();
            let rounds: Vec<_> = (checked.par_iter())
                .filter_map(|(file, all)| Some((*file, self.round(*file, all, level, excluded)?)))
                .collect();
            let mut stale = FxHashSet::default();
            for (file, round) in rounds {
                let state = |it: &Document| (file, FxBuildHasher.hash_one(it.text()));
                seen.insert(state(self.project.document(file)));
                // Stopping at the text that came back makes a second run a no-op.
                if seen.contains(&state(&round.document)) {
                    repeating.insert(file);
                }
                self.apply(file, round, &mut settled);
                stale.insert(file);
            }
            for (file, findings) in checked {
                settled.affected.insert(file, Some(findings));
            }
            if stale.is_empty() {
                settled.is_endless = !repeating.is_empty();
                return settled;
            }
            let affected = self.project.refresh();
            stale.extend(self.project.affected_files(&affected));
            settled.affected.extend(stale.iter().map(|&file| (file, None)));
            stale.retain(|file| self.editable.contains(file) && !repeating.contains(file));
            pending = stale.into_iter().collect();
        }
        Settled { is_endless: true, ..settled }
    }

    pub fn undo(&mut self, settled: Settled) {
        for (file, (document, origins)) in settled.edited {
            self.replace(file, document, origins);
        }
        self.project.refresh();
    }

    fn round<'f>(
        &self,
        file: FileId,
        findings: &'f [Finding],
        level: Fixes,
        excluded: &FxHashSet<FindingId>,
    ) -> Option<Round<'f>> {
        let document = self.project.document(file);
        let is_open = |finding: &&Finding| {
            let id = self.nodes.finding(file, document.tree(), finding);
            (self.fixer.is_wanted)(finding.rule) && id.is_none_or(|id| !excluded.contains(&id))
        };
        round(document, &findings.iter().filter(is_open).collect::<Vec<_>>(), level)
    }

    fn apply(&mut self, file: FileId, round: Round<'_>, settled: &mut Settled) {
        let tree = self.project.document(file).tree();
        settled.applied.extend(round.applied.iter().map(|(finding, fix)| AppliedFix {
            file,
            finding: self.nodes.finding(file, tree, finding),
            title: fix.title.clone(),
            moved: fix.ops().iter().filter_map(|op| self.nodes.origin(file, op.moved()?)).collect(),
        }));
        let origins = match self.nodes.0.get(&file) {
            Some(earlier) => round.origins.after(earlier),
            None => round.origins,
        };
        let before = self.replace(file, round.document, Some(origins));
        settled.edited.entry(file).or_insert(before);
    }

    /// Gives back what the file was.
    fn replace(
        &mut self,
        file: FileId,
        document: Document,
        origins: Option<Origins>,
    ) -> (Document, Option<Origins>) {
        let before = (self.project.document(file).clone(), self.nodes.0.remove(&file));
        self.project.insert(self.fixer.project.name(file), document);
        self.nodes.0.extend(origins.map(|origins| (file, origins)));
        before
    }
}
