//! The one thread that owns the documents and projects.
//!
//! It takes every waiting event before each small step of work, so a burst of edits is analysed
//! once and background work delays a keystroke by one step at most.

mod configs;
mod content;
mod documents;
mod folders;
mod index;
mod publish;
mod requests;
mod session;
mod view;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use tower_lsp::lsp_types::{DidChangeTextDocumentParams, MessageType, TextDocumentItem, Url};

use super::capabilities::Abilities;
use super::disk::{Disk, Report};
use super::settings::DiagnosticScope;
use super::transport;
pub(super) use content::Content;
pub(super) use publish::diagnostic;
use requests::Waiting;
pub(super) use requests::{Patience, Request};
pub(super) use session::Session;
pub(super) use view::{Place, Subject, View};

/// Documents are walked recursively, down to the nesting limit. Unused stack costs no memory.
pub(super) const STACK_SIZE: usize = 64 << 20;

pub(super) enum Event {
    Opened {
        document: TextDocumentItem,
        spelling: String,
    },
    Changed(DidChangeTextDocumentParams),
    Saved(Url),
    Closed(Url),
    ChangedOnDisk(Vec<Url>),
    Folders {
        added: Vec<Url>,
        removed: Vec<Url>,
    },
    /// The client has agreed to report changes in its workspace folders.
    ClientWatches,
    Scope(DiagnosticScope),
    Disk(Report),
    Request(Request),
}

pub(super) fn start(
    abilities: Abilities,
    refresh_annotations: Box<dyn Fn() + Send>,
) -> io::Result<Sender<Event>> {
    let (events, queue) = mpsc::channel();
    let reports = events.clone();
    let disk = Disk::start(move |report| drop(reports.send(Event::Disk(report))))?;
    let work = move || run(Session::new(abilities, disk, refresh_annotations), &queue);
    thread::Builder::new().name("analysis".into()).stack_size(STACK_SIZE).spawn(work)?;
    Ok(events)
}

fn run(mut session: Session, queue: &Receiver<Event>) {
    let mut waiting = Waiting::default();
    loop {
        // A step takes its work off the list before doing it, so one that panics is not retried.
        let busy = guarded(|| session.step()).unwrap_or(true);
        let answered = waiting.answer_due(&mut session, !busy);
        let patience = match waiting.deadline() {
            _ if busy || answered => Duration::ZERO,
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        };
        let first = match queue.recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => return,
            event => event.ok(),
        };
        for event in first.into_iter().chain(queue.try_iter()) {
            guarded(|| handle(event, &mut session, &mut waiting));
        }
    }
}

fn handle(event: Event, session: &mut Session, waiting: &mut Waiting) {
    match event {
        Event::Opened { document, spelling } => session.open(document, spelling),
        Event::Changed(change) => {
            waiting.outdate(&change.text_document.uri);
            session.change(change);
        }
        Event::Saved(uri) => session.save(&uri),
        Event::Closed(uri) => {
            waiting.outdate(&uri);
            session.close(&uri);
        }
        Event::ChangedOnDisk(uris) => session.reread(&uris),
        Event::Folders { added, removed } => session.change_folders(&added, &removed),
        Event::ClientWatches => session.rely_on_client_watches(),
        Event::Scope(scope) => session.set_scope(scope),
        Event::Disk(report) => session.take_report(report),
        Event::Request(request) => waiting.admit(request, session),
    }
}

/// Runs `work`, and logs a panic instead of letting it end the thread.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let panic = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => return Some(result),
        Err(panic) => panic,
    };
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let cause = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
    transport::log(MessageType::ERROR, format!("Internal error (a bug in harnesslint): {cause}"));
    None
}
