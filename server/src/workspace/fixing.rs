//! The three ways in which a front end gets at fixes: applied to files in memory, as one file's
//! fixed text, and listed for each finding.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::content::Content;
use super::encoding::Encoding;
use super::findings::FileCheck;
use super::save::save;
use super::state::{ProjectFiles, Workspace};
use crate::analysis::Project;
use crate::fix::{Budget, Fixer, Fixes, verified_edits};
use crate::model::Document;
use crate::project::{FILES_PER_TASK, FileId};
use crate::rules::{Finding, Fix, Rule};
use crate::syntax::TextEdit;

/// A file that the workspace holds in its fixed form.
pub struct FixedFile {
    pub path: Arc<Path>,
    pub encoding: Encoding,
    pub original: Document,
    pub fixed: Document,
    /// How many findings were fixed.
    pub applied: usize,
}

/// Which of a finding's fixes to verify. Each costs a parse.
#[derive(Clone, Copy)]
pub enum Verify {
    All,
    /// Only as many as it takes to know `fixed_by`.
    FirstChoice,
}

#[derive(Default)]
pub struct FindingFixes {
    /// Best first.
    pub verified: Vec<VerifiedFix>,
    /// The lowest level that fixes the finding without asking.
    pub fixed_by: Option<Fixes>,
}

pub struct VerifiedFix {
    pub title: String,
    /// The lowest level that takes it without asking; `None` if only a person may pick it.
    pub applicability: Option<Fixes>,
    pub edits: Vec<TextEdit>,
}

impl VerifiedFix {
    pub fn is_safe(&self) -> bool {
        self.applicability == Some(Fixes::Safe)
    }
}

impl FixedFile {
    /// Replaces the file on disk. The error says why it was left as it was.
    pub fn save(&self) -> Result<(), String> {
        save(&self.path, self.encoding, self.original.text(), self.fixed.text())
    }
}

impl Workspace {
    /// Fixes the findings of the wanted rules in `paths`, in memory, until nothing changes.
    /// `on_check` is called each time that a file is checked.
    pub fn apply_fixes(
        &mut self,
        paths: &[Arc<Path>],
        level: Fixes,
        is_wanted: &(dyn Fn(&Rule) -> bool + Sync),
        on_check: &(dyn Fn() + Sync),
    ) -> Vec<FixedFile> {
        let by_project = self.by_project(paths.iter().map(|path| (&**path, ())));
        let of_project = |(files, ids, _): (&ProjectFiles, Vec<_>, _)| {
            let check = |project: &Project, id| {
                on_check();
                self.check_in(files, project, id)
            };
            let fixer = Fixer { project: &files.project, files: &ids, check: &check, is_wanted };
            let fixed = fixer.fix(level).into_iter().map(|it| FixedFile {
                path: files.paths[&it.file].clone(),
                encoding: self.files[&files.paths[&it.file]].content.encoding(),
                original: files.project.document(it.file).clone(),
                fixed: it.document,
                applied: it.applied,
            });
            fixed.collect::<Vec<_>>()
        };
        let fixed: Vec<_> = by_project.into_par_iter().flat_map_iter(of_project).collect();
        for file in &fixed {
            self.replace(&file.path, Content::Harness(file.fixed.clone(), file.encoding));
        }
        self.refresh();
        fixed
    }

    /// Puts back the text of a file that `apply_fixes` changed. A refresh must follow.
    pub fn revert(&mut self, file: &FixedFile) {
        self.replace(&file.path, Content::Harness(file.original.clone(), file.encoding));
    }

    /// One file's text after all its safe fixes, if it has any.
    pub fn fixed_text(&self, path: &Path) -> Option<String> {
        let (files, id) = self.project_of(path)?;
        let check = |project: &Project, id| self.check_in(files, project, id);
        let fixer =
            Fixer { project: &files.project, files: &[id], check: &check, is_wanted: &|_| true };
        Some(fixer.fix(Fixes::Safe).pop()?.document.text().to_owned())
    }

    /// The fixes of each finding of each file, in the order given. A fix is safe if `--fix` on
    /// these files and the wanted rules would take it.
    pub fn verify_fixes(
        &self,
        files: &[(&Path, &[Finding])],
        which: Verify,
        is_wanted: &(dyn Fn(&Rule) -> bool + Sync),
    ) -> Vec<Vec<FindingFixes>> {
        let judge = |(files, ids, findings): (&ProjectFiles, Vec<_>, Vec<_>)| {
            let check = |project: &Project, id| self.check_in(files, project, id);
            let fixer = Fixer { project: &files.project, files: &ids, check: &check, is_wanted };
            (self.root_of(&files.paths[&ids[0]]), fixer.safe_fixes(&findings))
        };
        let safe: FxHashMap<_, _> =
            self.by_project(files.iter().copied()).into_par_iter().map(judge).collect();
        let of_file = |&(path, findings): &(&Path, &[Finding])| {
            let Some((files, id)) = self.project_of(path).filter(|_| !findings.is_empty()) else {
                return Vec::new();
            };
            let (document, safe) = (files.project.document(id), &safe[&self.root_of(path)]);
            verify(findings, document, which, |it, fix| safe.contains(id, document, it, fix))
        };
        files.par_iter().with_max_len(FILES_PER_TASK).map(of_file).collect()
    }

    /// The Harness files among these by project, each with what came with it.
    fn by_project<'p, T>(
        &self,
        files: impl Iterator<Item = (&'p Path, T)>,
    ) -> Vec<(&ProjectFiles, Vec<FileId>, Vec<T>)> {
        let mut by_root: FxHashMap<_, (_, Vec<_>, Vec<_>)> = FxHashMap::default();
        for (path, item) in files {
            let Some((project, id)) = self.project_of(path) else { continue };
            let group = by_root.entry(self.root_of(path)).or_insert((project, vec![], vec![]));
            group.1.push(id);
            group.2.push(item);
        }
        by_root.into_values().collect()
    }

    /// The findings of one of `files`, in a copy of their project. Old ones are not to be fixed,
    /// but the meaning check must see them.
    fn check_in(&self, files: &ProjectFiles, project: &Project, id: FileId) -> Vec<Finding> {
        let FileCheck { mut findings, in_baseline, at_revision, .. } =
            self.check_as(project, id, &files.paths[&id]);
        let old = in_baseline.into_iter().chain(at_revision);
        findings.extend(old.map(|finding| Finding { fixes: Vec::new(), ..finding }));
        findings.sort_by_key(|finding| finding.range.start);
        findings
    }
}

/// Gives each fix the text check. Past the budget, fixes are counted but not listed.
fn verify(
    findings: &[Finding],
    document: &Document,
    which: Verify,
    is_safe: impl Fn(&Finding, &Fix) -> bool + Sync,
) -> Vec<FindingFixes> {
    let mut budget = Budget::default();
    let is_affordable = |finding: &&Finding| {
        let has_room = !budget.is_spent();
        finding.fixes.iter().for_each(|fix| budget.spend(fix.cost(document)));
        has_room
    };
    let affordable = findings.iter().take_while(is_affordable).count();
    let of_finding = |(index, finding): (usize, &Finding)| {
        let applicability = |fix: &Fix| match is_safe(finding, fix) {
            true => Some(Fixes::Safe),
            false => Fixes::claimed_by(fix).map(|_| Fixes::Unsafe),
        };
        let passed = |fix: &Fix| {
            let edits = verified_edits(fix.ops(), document)?;
            Some(VerifiedFix { title: fix.title.clone(), applicability: applicability(fix), edits })
        };
        let fixed_by = finding.fixes.iter().filter_map(applicability).min();
        let verified: Vec<_> = match which {
            Verify::All if index < affordable => finding.fixes.iter().filter_map(passed).collect(),
            Verify::FirstChoice if index < affordable && fixed_by == Some(Fixes::Unsafe) => {
                Fixes::Unsafe.choices(finding).find_map(passed).into_iter().collect()
            }
            _ => return FindingFixes { verified: Vec::new(), fixed_by },
        };
        FindingFixes { fixed_by: verified.iter().filter_map(|it| it.applicability).min(), verified }
    };
    findings.par_iter().enumerate().map(of_finding).collect()
}
