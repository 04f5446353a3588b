//! Checks a file of the workspace, and tells from such checks which configured ignores are unused.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{Config, ConfigFinding};
use super::content::Content;
use super::file::ReadError;
use super::identity::Identity;
use super::state::Workspace;
use crate::analysis::Project;
use crate::project::FileId;
use crate::rules::Finding;

#[derive(Default)]
pub struct FileCheck {
    /// Less those that are ignored, in the baseline, or older than the revision compared with.
    pub findings: Vec<Finding>,
    pub in_baseline: Vec<Finding>,
    /// Those that were there at the revision, and are not in the baseline.
    pub at_revision: Vec<Finding>,
    /// Of all three kinds, if there is a baseline or a revision.
    pub identities: Vec<Identity>,
    /// The ignores of the file's configuration that it needs, by their positions.
    pub used_ignores: Vec<usize>,
}

/// `used_ignores` from the latest check of each file.
pub type IgnoreUse = FxHashMap<Arc<Path>, Vec<usize>>;

impl Workspace {
    pub fn check(&self, path: &Path) -> FileCheck {
        let found = self.project_of(path).filter(|_| !self.is_read_only(path));
        found.map(|(files, id)| self.check_as(&files.project, id, path)).unwrap_or_default()
    }

    /// Checks the file at `path` as it is in `project`, which may be a changed copy of its own.
    pub(super) fn check_as(&self, project: &Project, id: FileId, path: &Path) -> FileCheck {
        let file = &self.files[path];
        let (findings, used_ignores) = file.config.check(project, id, path);
        let (baseline, earlier) = (file.config.baseline(), self.earlier.get(&file.root));
        if findings.is_empty() || (baseline.is_none() && earlier.is_none()) {
            return FileCheck { findings, used_ignores, ..FileCheck::default() };
        }
        // To hide one of these would hide what nobody has seen.
        let (always, findings): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|it| it.rule.hides_findings());
        let document = project.document(id);
        let identities = Identity::of_each(&findings, document, &self.name_from_root(path));
        let entries = baseline.map(|it| it.find(&identities)).unwrap_or_default();
        let were_there = earlier.map(|it| it.had(path, document, &findings, &identities));
        let mut check = FileCheck { used_ignores, identities, ..FileCheck::default() };
        for (index, finding) in findings.into_iter().enumerate() {
            if entries.get(index).is_some_and(Option::is_some) {
                check.in_baseline.push(Finding { is_in_baseline: true, ..finding });
            } else if were_there.as_ref().is_some_and(|it| it[index]) {
                check.at_revision.push(finding);
            } else {
                check.findings.push(finding);
            }
        }
        check.findings.extend(always);
        check
    }

    pub fn identities(&self, path: &Path, findings: &[Finding]) -> Vec<Identity> {
        let of = |document| Identity::of_each(findings, document, &self.name_from_root(path));
        self.document(path).map(of).unwrap_or_default()
    }

    /// Why a Harness file is not checked: the limit that it is past.
    pub fn refusal(&self, path: &Path) -> Option<String> {
        let file = self.files.get(path)?;
        match file.content {
            Content::TooLarge if !file.config.excludes(path) => {
                Some(ReadError::TooLarge { is_harness: true }.to_string())
            }
            _ => self.document(path)?.refusal(),
        }
    }

    /// The ignores that no checked file uses, and that no other file could.
    pub fn unused_ignores(&self, config: &Arc<Config>, checked: &IgnoreUse) -> Vec<ConfigFinding> {
        let mut used = FxHashSet::default();
        for (path, file) in &self.files {
            // It may be one that extends `config`.
            let own = &file.config;
            match checked.get(path) {
                Some(positions) => used.extend(own.offsets_in(config, positions.iter().copied())),
                None if own.excludes(path) || self.is_read_only(path) => {}
                None if matches!(file.content, Content::Terraform(..)) => {}
                None => used.extend(own.offsets_in(config, own.ignores_for(path))),
            }
        }
        config.ignores_except(&used)
    }
}
