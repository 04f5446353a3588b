//! The three ways in which a front end gets at fixes: applied to files in memory, as one file's
//! fixed text, and listed for each finding.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::content::Content;
use super::encoding::Encoding;
use super::save::save;
use super::state::{Workspace, name_in_project};
use crate::analysis::FILES_PER_TASK;
use crate::fix::{Fixes, affordable, fix, fixed_text, verified_edits};
use crate::model::Document;
use crate::rules::{Finding, Rule};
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
    /// The one that `--fix --unsafe-fixes` would take.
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
        let mut ids_by_root: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for file in paths.iter().filter_map(|path| self.files.get(path)) {
            ids_by_root.entry(&file.root).or_default().extend(file.id);
        }
        let all_files = &self.files;
        let fixed: Vec<_> = (self.projects.par_iter_mut())
            .filter_map(|(root, files)| Some((files, ids_by_root.get(root)?)))
            .flat_map_iter(|(files, ids)| {
                let changed = fix(&mut files.project, ids, level, &|project, id| {
                    on_check();
                    let path = &files.paths[&id];
                    let (mut findings, _) = all_files[path].config.check(project, id, path);
                    findings.retain(|finding| is_wanted(finding.rule));
                    findings
                });
                changed.into_iter().map(|it| {
                    let path = files.paths[&it.file].clone();
                    FixedFile {
                        encoding: all_files[&path].content.encoding(),
                        path,
                        original: it.original,
                        fixed: files.project.document(it.file).clone(),
                        applied: it.applied,
                    }
                })
            })
            .collect();
        for FixedFile { path, fixed, encoding, .. } in &fixed {
            if let Some(file) = self.files.get_mut(path) {
                file.content = Content::Harness(fixed.clone(), *encoding);
            }
        }
        fixed
    }

    /// Puts back the text of a file that `apply_fixes` changed. A refresh must follow.
    pub fn revert(&mut self, FixedFile { path, original, encoding, .. }: FixedFile) {
        let (root, config) = (self.files[&path].root.clone(), self.files[&path].config.clone());
        self.insert(path, root, config, Content::Harness(original, encoding));
    }

    /// One file's text after all its safe fixes, if it has any. The workspace ends as it began.
    pub fn fixed_text(&mut self, path: &Path) -> Option<String> {
        let file = self.files.get(path)?;
        let project = &mut self.projects.get_mut(&file.root)?.project;
        fixed_text(project, &name_in_project(path), file.id?, &|project, id| {
            file.config.check(project, id, path).0
        })
    }

    /// The fixes of each finding of each file, in the order given. It takes many files so that
    /// they can be verified in parallel. The workspace ends as it began.
    pub fn verify_fixes(
        &mut self,
        files: &[(&Path, &[Finding])],
        which: Verify,
    ) -> Vec<Vec<FindingFixes>> {
        let of_file = |&(path, findings): &(&Path, &[Finding])| {
            let Some(document) = self.document(path) else { return Vec::new() };
            let within_budget = affordable(document, findings.iter().map(|it| &it.fixes));
            let of_finding = |(index, finding)| match index < within_budget {
                true => verify(finding, document, which),
                false => FindingFixes {
                    verified: Vec::new(),
                    fixed_by: Fixes::Unsafe.in_order(finding).next().and_then(Fixes::needed_for),
                },
            };
            findings.par_iter().enumerate().map(of_finding).collect()
        };
        files.par_iter().with_max_len(FILES_PER_TASK).map(of_file).collect()
    }
}

fn verify(finding: &Finding, document: &Document, which: Verify) -> FindingFixes {
    let passed: Vec<_> = match which {
        Verify::All => (finding.fixes.iter())
            .filter_map(|fix| Some((fix, verified_edits(fix, document)?)))
            .collect(),
        Verify::FirstChoice => Fixes::Unsafe.choose(finding, document).into_iter().collect(),
    };
    let verified: Vec<_> = (passed.into_iter())
        .map(|(fix, edits)| VerifiedFix {
            title: fix.title.clone(),
            applicability: Fixes::needed_for(fix),
            edits,
        })
        .collect();
    FindingFixes { fixed_by: verified.iter().filter_map(|fix| fix.applicability).min(), verified }
}
