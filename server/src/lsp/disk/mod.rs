//! The thread that finds, reads, parses and watches files, so that no keystroke waits for the disk.
//!
//! All reads go through it in order, so the last report about a file is always the newest.

mod scan;
mod watch;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::threads::{self, guarded};
use crate::workspace::{self, Content};
use scan::Scanner;
use watch::Watches;

/// The least time between two scans when the system gives no more watches.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// A folder whose files are read and followed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Scope {
    pub folder: PathBuf,
    /// False where the client reports the changes.
    pub watched: bool,
}

pub(super) enum DiskEvent {
    Files(Vec<(PathBuf, Content)>),
    /// Something changed that decides files' projects or configuration.
    LayoutChanged,
    /// This many more of the jobs that were asked for are done.
    Done(usize),
}

enum Job {
    Cover(BTreeSet<Scope>),
    Reread(Vec<PathBuf>),
    /// From our own watches, so nobody waits for it.
    Noticed(Vec<PathBuf>),
    /// The watches lost some events.
    Overflowed,
}

pub(super) struct Disk {
    jobs: Sender<Job>,
    unfinished: usize,
}

impl Disk {
    pub(super) fn start(report: impl Fn(DiskEvent) + Send + 'static) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let scanner = Scanner::new(Watches::new(jobs.clone()), Box::new(report));
        threads::spawn("disk", move || work(scanner, &queue))?;
        Ok(Self { jobs, unfinished: 0 })
    }

    /// Files that are in none of these scopes are reported as absent.
    pub(super) fn cover(&mut self, scopes: BTreeSet<Scope>) {
        self.ask(Job::Cover(scopes));
    }

    /// Reports on these files whether or not they changed, and on what changed in these folders.
    pub(super) fn reread(&mut self, paths: Vec<PathBuf>) {
        self.ask(Job::Reread(paths));
    }

    pub(super) fn done(&mut self, jobs: usize) {
        self.unfinished -= jobs;
    }

    pub(super) fn is_busy(&self) -> bool {
        self.unfinished > 0
    }

    fn ask(&mut self, job: Job) {
        self.unfinished += usize::from(self.jobs.send(job).is_ok());
    }
}

/// Takes all waiting jobs at once, so that a branch switch costs a few scans, not one a file.
fn work(mut scanner: Scanner, queue: &Receiver<Job>) {
    let mut next_poll = Instant::now() + POLL_INTERVAL;
    loop {
        let polling = scanner.watches.exhausted;
        let timeout = if polling {
            next_poll.saturating_duration_since(Instant::now())
        } else {
            Duration::MAX
        };
        let first = match queue.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => return,
            job => job.ok(),
        };
        let poll_is_due = polling && Instant::now() >= next_poll;
        let mut paths = if poll_is_due { scanner.folders() } else { Vec::new() };
        let mut asked = 0;
        for job in first.into_iter().chain(queue.try_iter()) {
            asked += usize::from(matches!(job, Job::Cover(_) | Job::Reread(_)));
            paths.extend(match job {
                Job::Cover(scopes) => scanner.cover(scopes),
                Job::Reread(paths) => paths.iter().map(|path| workspace::absolute(path)).collect(),
                Job::Noticed(paths) => paths,
                Job::Overflowed => scanner.folders(),
            });
        }
        let started = Instant::now();
        guarded(|| scanner.scan(paths));
        scanner.finish(asked);
        if poll_is_due {
            // Polling a huge tree takes a twentieth of a core at most.
            next_poll = Instant::now() + POLL_INTERVAL.max(20 * started.elapsed());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, thread};

    use super::*;

    #[test]
    fn changes_are_found_by_polling_when_the_watches_run_out() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = dunce::canonicalize(scratch.path()).unwrap();
        let ((jobs, queue), (report, reports)) = (mpsc::channel(), mpsc::channel());
        let mut watches = Watches::new(jobs.clone());
        watches.give_up(&notify::Error::new(notify::ErrorKind::MaxFilesWatch));
        let scanner = Scanner::new(watches, Box::new(move |it| drop(report.send(it))));
        thread::spawn(move || work(scanner, &queue));
        jobs.send(Job::Cover([Scope { folder: folder.clone(), watched: true }].into())).unwrap();
        let mut reports = std::iter::from_fn(|| reports.recv_timeout(Duration::from_secs(60)).ok());
        assert!(reports.any(|report| matches!(report, DiskEvent::Done(1))));

        let path = folder.join("a.yaml");
        fs::write(&path, "pipeline: {name: a, identifier: a}\n").unwrap();

        let is_ours = |file: &(PathBuf, Content)| file.0 == path && file.1.document().is_some();
        assert!(
            reports.any(
                |report| matches!(report, DiskEvent::Files(files) if files.iter().any(is_ours))
            )
        );
    }
}
