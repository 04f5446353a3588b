//! The one thread that owns the open documents and the workspace.
//!
//! It takes every waiting event before each small step of work, so a burst of edits is analysed
//! once and background work delays a keystroke by one step at most.

mod documents;
mod folders;
mod publish;
mod requests;
mod session;
mod view;

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::client_support::ClientSupport;
use super::disk::Disk;
use super::threads::{self, guarded};
pub(super) use publish::diagnostic;
pub(super) use requests::{Request, WaitFor};
pub(super) use session::Session;
pub(super) use view::{ClientFile, OpenConfig, OtherFile, RequestedFile};

type Event = Box<dyn FnOnce(&mut Session) + Send>;

/// How other threads reach this one.
#[derive(Clone)]
pub(super) struct Events(Sender<Event>);

impl Events {
    pub fn send(&self, event: impl FnOnce(&mut Session) + Send + 'static) {
        // The analysis lasts as long as the process.
        let _ = self.0.send(Box::new(event));
    }
}

pub(super) fn start(
    client: ClientSupport,
    refresh_annotations: Box<dyn Fn() + Send>,
) -> io::Result<Events> {
    let (sender, queue) = mpsc::channel();
    let events = Events(sender);
    let (from_disk, own) = (events.clone(), events.clone());
    let disk = Disk::start(move |report| from_disk.send(|session| session.on_disk_event(report)))?;
    let work = move || run(Session::new(client, disk, own, refresh_annotations), &queue);
    threads::spawn("analysis", work)?;
    Ok(events)
}

fn run(mut session: Session, queue: &Receiver<Event>) {
    loop {
        // A step takes its work off the list before doing it, so one that panics is not retried.
        let busy = guarded(|| session.step()).unwrap_or(true);
        let answered = session.answer_due(!busy);
        let timeout = match session.waiting.iter().find_map(Request::deadline) {
            _ if busy || answered => Duration::ZERO,
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        };
        let first = match queue.recv_timeout(timeout) {
            Err(RecvTimeoutError::Disconnected) => return,
            event => event.ok(),
        };
        for event in first.into_iter().chain(queue.try_iter()) {
            guarded(|| event(&mut session));
        }
    }
}
