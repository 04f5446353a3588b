//! Reads the files that have changed below some paths, and reports those that are gone.
//!
//! Even one file is reached by walking down from its scope, pruned to the way there, so that the
//! same ignore rules decide as on the command line.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;

use super::watch::Watches;
use super::{DiskEvent, Scope};
use crate::lsp::threads::guarded;
use crate::workspace::{
    self, Content, decides_layout, is_config, is_source, link_target_within, path_to_rescan,
};

/// Files in one report. The analysis takes in a report between two keystrokes.
const BATCH_SIZE: usize = 16;
/// The coarsest clock of a file system. A file this young could change again and look the same.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// A file's time and size, if they can tell that it has not changed.
type Stamp = Option<(SystemTime, u64)>;

pub(super) struct Scanner {
    scopes: BTreeSet<Scope>,
    known: BTreeMap<PathBuf, Stamp>,
    pub watches: Watches,
    batch: Vec<(PathBuf, Content)>,
    report: Box<dyn Fn(DiskEvent) + Send>,
}

/// The paths that one scan is about, each with all below it.
#[derive(Default)]
struct Targets {
    paths: FxHashSet<PathBuf>,
    ancestors: FxHashSet<PathBuf>,
}

impl Targets {
    fn add(&mut self, path: PathBuf) {
        for ancestor in path.ancestors().skip(1) {
            if !self.ancestors.insert(ancestor.to_owned()) {
                break;
            }
        }
        self.paths.insert(path);
    }

    fn cover(&self, path: &Path) -> bool {
        path.ancestors().any(|ancestor| self.paths.contains(ancestor))
    }

    fn touch(&self, path: &Path) -> bool {
        self.ancestors.contains(path) || self.cover(path)
    }
}

impl Scanner {
    pub(super) fn new(watches: Watches, report: Box<dyn Fn(DiskEvent) + Send>) -> Self {
        Self { scopes: BTreeSet::new(), known: BTreeMap::new(), watches, batch: Vec::new(), report }
    }

    pub(super) fn folders(&self) -> Vec<PathBuf> {
        self.scopes.iter().map(|scope| scope.folder.clone()).collect()
    }

    /// Returns the folders that must be scanned for the change to take effect.
    pub(super) fn cover(&mut self, scopes: BTreeSet<Scope>) -> Vec<PathBuf> {
        let changed =
            scopes.symmetric_difference(&self.scopes).map(|scope| scope.folder.clone()).collect();
        self.scopes = scopes;
        changed
    }

    pub(super) fn scan(&mut self, paths: Vec<PathBuf>) {
        if paths.iter().any(|path| decides_layout(path)) {
            (self.report)(DiskEvent::LayoutChanged);
        }
        let mut targets = Targets::default();
        paths.into_iter().filter_map(path_to_rescan).for_each(|path| targets.add(path));
        let targets = Arc::new(targets);
        let mut seen = FxHashSet::default();
        // The walk watches again what is still wanted. A moved folder must lose its old name first.
        targets.paths.iter().for_each(|top| self.watches.remove_below(top));
        for scope in self.scopes.clone().iter().filter(|scope| targets.touch(&scope.folder)) {
            self.walk(scope, &targets, &mut seen);
        }
        for top in targets.paths.iter().filter(|path| !seen.contains(*path)) {
            let below = self.known.range(top.clone()..).map(|(path, _)| path);
            let gone =
                below.take_while(|path| path.starts_with(top)).filter(|path| !seen.contains(*path));
            for path in gone.chain([top]).cloned().collect::<BTreeSet<_>>() {
                match self.known.remove(&path) {
                    // One that Git ignores counts only where it applies to a file.
                    None if is_config(&path) => (self.report)(DiskEvent::LayoutChanged),
                    _ => self.tell(path, Content::Absent),
                }
            }
        }
    }

    /// Reports what is left, and that so many jobs are done.
    pub(super) fn finish(&mut self, jobs: usize) {
        self.flush();
        if jobs > 0 {
            (self.report)(DiskEvent::Done(jobs));
        }
    }

    fn walk(&mut self, scope: &Scope, targets: &Arc<Targets>, seen: &mut FxHashSet<PathBuf>) {
        let pruning = Arc::clone(targets);
        for entry in workspace::walker(&scope.folder, move |path| pruning.touch(path)).flatten() {
            let path = entry.path();
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                if scope.watched && targets.cover(path) {
                    self.watches.add(path, entry.depth() == 0);
                }
            } else {
                self.visit(path, scope, targets, seen);
            }
        }
        // Asking Git takes a process, and most changes on disk concern no YAML.
        if targets.paths.iter().any(|path| is_source(path) || path.is_dir()) {
            let tracked = workspace::tracked_sources(&scope.folder).unwrap_or_default();
            for path in tracked.iter().filter(|path| targets.cover(path)) {
                self.visit(path, scope, targets, seen);
            }
        }
    }

    fn visit(
        &mut self,
        path: &Path,
        scope: &Scope,
        targets: &Targets,
        seen: &mut FxHashSet<PathBuf>,
    ) {
        if is_source(path)
            && !seen.contains(path)
            && !(path.is_symlink() && link_target_within(path, &scope.folder).is_some())
            && let Some(metadata) = fs::metadata(path).ok().filter(fs::Metadata::is_file)
        {
            seen.insert(path.to_owned());
            let stamp = stamp(&metadata);
            let before = self.known.insert(path.to_owned(), stamp).flatten();
            if stamp.is_none() || stamp != before || targets.paths.contains(path) {
                let content = guarded(|| Content::read(path)).unwrap_or(Content::Absent);
                self.tell(path.to_owned(), content);
            }
        }
    }

    fn tell(&mut self, path: PathBuf, content: Content) {
        if is_config(&path) {
            (self.report)(DiskEvent::LayoutChanged);
        }
        self.batch.push((path, content));
        if self.batch.len() == BATCH_SIZE {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if !self.batch.is_empty() {
            (self.report)(DiskEvent::Files(std::mem::take(&mut self.batch)));
        }
    }
}

fn stamp(metadata: &fs::Metadata) -> Stamp {
    let modified = metadata.modified().ok()?;
    let is_young = modified.elapsed().is_ok_and(|age| age < CLOCK_TICK);
    (!is_young).then_some((modified, metadata.len()))
}
