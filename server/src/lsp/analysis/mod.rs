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

use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::client_support::ClientSupport;
use super::disk::{Disk, DiskEvent};
use super::settings::DiagnosticScope;
use super::threads::{self, guarded};
use crate::analysis::scripts::shellcheck::Answers;
pub(super) use publish::diagnostic;
use requests::Waiting;
pub(super) use requests::{Request, WaitFor};
pub(super) use session::Session;
use session::ShellCheckQueue;
pub(super) use view::{ClientFile, OpenConfig, OtherFile, RequestedFile};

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
    Disk(DiskEvent),
    ShellChecked(Result<Answers, String>),
    Request(Request),
}

pub(super) fn start(
    client: ClientSupport,
    refresh_annotations: Box<dyn Fn() + Send>,
) -> io::Result<Sender<Event>> {
    let (events, queue) = mpsc::channel();
    let reports = events.clone();
    let disk = Disk::start(move |report| drop(reports.send(Event::Disk(report))))?;
    let shellcheck = ShellCheckQueue::new(events.clone());
    let work = move || run(Session::new(client, disk, shellcheck, refresh_annotations), &queue);
    threads::spawn("analysis", work)?;
    Ok(events)
}

fn run(mut session: Session, queue: &Receiver<Event>) {
    let mut waiting = Waiting::default();
    loop {
        // A step takes its work off the list before doing it, so one that panics is not retried.
        let busy = guarded(|| session.step()).unwrap_or(true);
        let answered = waiting.answer_due(&mut session, !busy);
        let timeout = match waiting.deadline() {
            _ if busy || answered => Duration::ZERO,
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        };
        let first = match queue.recv_timeout(timeout) {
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
        Event::Disk(report) => session.on_disk_event(report),
        Event::ShellChecked(result) => session.on_shellcheck(result),
        Event::Request(request) => waiting.admit(request, session),
    }
}
