//! Watches folders for clients, or parts of a project, that have no file watching.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use tower_lsp::lsp_types::MessageType;

use super::Job;
use crate::lsp::transport;
use crate::workspace::may_be_read;

/// Where one watch covers a tree cheaply. Elsewhere each folder costs a watch of a scarce supply,
/// so only those that git does not ignore get one.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

pub(super) struct Watches {
    jobs: Sender<Job>,
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    /// The system gives no more watches, so changes must be polled for.
    pub exhausted: bool,
}

impl Watches {
    pub(super) fn new(jobs: Sender<Job>) -> Self {
        Self { jobs, watcher: None, folders: BTreeSet::new(), exhausted: false }
    }

    pub(super) fn add(&mut self, folder: &Path, is_top: bool) {
        if self.exhausted || (WATCHES_TREES && !is_top) || self.folders.contains(folder) {
            return;
        }
        let mode =
            if WATCHES_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        let watcher = match &mut self.watcher {
            Some(watcher) => watcher,
            None => match start(self.jobs.clone()) {
                Ok(watcher) => self.watcher.insert(watcher),
                Err(error) => return self.give_up(&error),
            },
        };
        match watcher.watch(folder, mode) {
            Ok(()) => drop(self.folders.insert(folder.to_owned())),
            Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => self.give_up(&error),
            // It has vanished or cannot be read, so there is nothing in it to follow.
            Err(_) => {}
        }
    }

    pub(super) fn remove_below(&mut self, top: &Path) {
        let below =
            self.folders.range(top.to_owned()..).take_while(|folder| folder.starts_with(top));
        for folder in below.cloned().collect::<Vec<_>>() {
            if let Some(watcher) = &mut self.watcher {
                // The watch on a deleted folder has ended by itself.
                let _ = watcher.unwatch(&folder);
            }
            self.folders.remove(&folder);
        }
    }

    /// Hands all watches back, since other programs need them too.
    pub(super) fn give_up(&mut self, error: &notify::Error) {
        transport::log(
            MessageType::WARNING,
            format!("Cannot watch files ({error}); polling instead."),
        );
        *self = Self { exhausted: true, ..Self::new(self.jobs.clone()) };
    }
}

fn start(jobs: Sender<Job>) -> notify::Result<RecommendedWatcher> {
    notify::recommended_watcher(move |event: notify::Result<Event>| {
        let job = match event {
            Ok(event) if event.need_rescan() => Job::Overflowed,
            Ok(event) if !matters(&event) => return,
            Ok(event) => Job::Noticed(event.paths),
            Err(_) => Job::Overflowed,
        };
        let _ = jobs.send(job);
    })
}

/// Our own scans cause reads, and a log file may be written all day.
fn matters(event: &Event) -> bool {
    match event.kind {
        EventKind::Access(AccessKind::Close(AccessMode::Write))
        | EventKind::Modify(ModifyKind::Data(_)) => {
            event.paths.iter().any(|path| may_be_read(path) || path.ends_with(".gitignore"))
        }
        kind => !kind.is_access(),
    }
}
