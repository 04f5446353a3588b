//! A project's files with what is worked out across them, kept up to date as files change.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use itertools::Itertools;

use super::chains::Chains;
use super::locks::{LockTable, Summary, Topic};
use super::scripts::shellcheck::Answers;
use crate::model::{Document, EntityKind};
use crate::project::{FileId, Index, for_each_file};

/// A clone shares the files' trees, so a change can be tried on one.
#[derive(Clone, Default)]
pub struct Project {
    index: Index,
    pub(super) lock_table: LockTable,
    pub(super) chains: Chains,
    /// What ShellCheck said when it last ran.
    pub shellcheck_answers: Arc<Answers>,
}

/// What a refresh touched. [`Project::affected_files`] spells it out, which costs more.
#[derive(Debug, Default)]
pub struct Affected {
    files: Vec<FileId>,
    topics: Vec<Topic>,
}

impl Deref for Project {
    type Target = Index;

    fn deref(&self) -> &Index {
        &self.index
    }
}

impl Project {
    /// Adds a file or replaces the one of this name. A name keeps its id, even after removal.
    pub fn insert(&mut self, name: &str, document: Document) -> FileId {
        self.chains = Chains::default();
        self.index.insert(name, document)
    }

    /// Leaves an empty document in the file's place.
    pub fn remove(&mut self, file: FileId) {
        self.chains = Chains::default();
        self.index.remove(file);
    }

    /// Takes in the files inserted and removed since the last call.
    pub fn refresh(&mut self) -> Affected {
        let (stale, files) = self.index.refresh();
        self.chains = Chains::default();
        let summaries = for_each_file(&stale, |file| {
            // The rules meet the same fault when they check the file, and report it there.
            let summary = catch_unwind(AssertUnwindSafe(|| self.summarise(file)));
            ((self.name(file).into(), file), summary.unwrap_or_default())
        });
        Affected { files, topics: self.lock_table.replace(summaries) }
    }

    fn summarise(&self, file: FileId) -> Summary {
        let pipelines = self.entities_in(file).filter(|(_, it)| it.kind == EntityKind::Pipeline);
        Summary::join(pipelines.flat_map(|(id, _)| self.share_runs_of(id, Summary::of)))
    }

    /// The files whose findings may have changed, each once.
    pub fn affected_files(&self, affected: &Affected) -> Vec<FileId> {
        let sharing = affected.topics.iter().flat_map(|topic| self.lock_table.files_on(topic));
        let mut files = self.with_input_sources(&sharing.collect());
        files.extend(&affected.files);
        files.into_iter().sorted_unstable().collect()
    }
}
