//! Holds each request until the index is ready enough to answer it.

use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use super::documents::address;
use super::session::Session;
use crate::lsp::threads::guarded;

const BRIEF_WAIT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub enum WaitFor {
    /// The answer depends on the one document.
    Nothing,
    /// The other files improve the answer, but somebody is typing.
    IndexBriefly,
    /// An answer from part of the project would be wrong.
    Index,
    /// Until every finding is published too.
    Idle,
}

type Answer = Box<dyn FnOnce(Result<&mut Session>) + Send>;

pub struct Request {
    wait_for: WaitFor,
    /// The document whose positions the request speaks of.
    about: Option<Url>,
    asked: Instant,
    answer: Answer,
}

impl Request {
    /// Dropping the receiver cancels the request, which is what tower-lsp does when the client does.
    pub fn new<T: Send + 'static>(
        wait_for: WaitFor,
        about: Option<Url>,
        work: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> (Self, oneshot::Receiver<Result<T>>) {
        let (reply, response) = oneshot::channel();
        let answer: Answer = Box::new(move |session| {
            if !reply.is_closed() {
                let _ = reply.send(session.and_then(|session| {
                    guarded(|| session.apply_edits());
                    guarded(|| work(session)).ok_or_else(Error::internal_error)
                }));
            }
        });
        (Self { wait_for, about, asked: Instant::now(), answer }, response)
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        matches!(self.wait_for, WaitFor::IndexBriefly).then(|| self.asked + BRIEF_WAIT)
    }

    fn is_due(&self, session: &Session, idle: bool) -> bool {
        match self.wait_for {
            WaitFor::Nothing => true,
            WaitFor::IndexBriefly => session.is_indexed() || self.asked.elapsed() >= BRIEF_WAIT,
            WaitFor::Index => session.is_indexed(),
            WaitFor::Idle => idle && session.is_indexed(),
        }
    }
}

impl Session {
    pub fn admit(&mut self, request: Request) {
        if request.is_due(self, false) {
            (request.answer)(Ok(self));
        } else {
            self.waiting.push(request);
        }
    }

    /// Returns whether there was any.
    pub(super) fn answer_due(&mut self, idle: bool) -> bool {
        let mut waiting = std::mem::take(&mut self.waiting);
        let due: Vec<_> = waiting.extract_if(.., |request| request.is_due(self, idle)).collect();
        self.waiting = waiting;
        let any = !due.is_empty();
        due.into_iter().for_each(|request| (request.answer)(Ok(self)));
        any
    }

    /// Refuses the requests whose positions no longer hold.
    pub(super) fn outdate(&mut self, uri: &Url) {
        let is_about = |request: &mut Request| {
            request.about.as_ref().is_some_and(|about| address(about) == address(uri))
        };
        for request in self.waiting.extract_if(.., is_about) {
            (request.answer)(Err(Error::content_modified()));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use tower_lsp::jsonrpc::ErrorCode;

    use super::*;
    use crate::lsp::analysis::Events;
    use crate::lsp::client_support::ClientSupport;
    use crate::lsp::disk::{Disk, DiskEvent};

    fn session() -> Session {
        let (client, disk) = (ClientSupport::of(&Default::default()), Disk::start(drop).unwrap());
        Session::new(client, disk, Events(mpsc::channel().0), Box::new(|| {}))
    }

    #[test]
    fn a_panic_becomes_an_error_response() {
        let (request, mut response) =
            Request::new::<()>(WaitFor::Nothing, None, |_| panic!("a faulty feature"));
        session().admit(request);
        assert_eq!(response.try_recv().unwrap().unwrap_err().code, ErrorCode::InternalError);
    }

    #[test]
    fn a_cancelled_request_is_not_worked_on() {
        let (witness, seen) = mpsc::channel();
        let (request, response) = Request::new(WaitFor::Nothing, None, move |_| witness.send(()));
        drop(response);
        session().admit(request);
        assert!(seen.try_recv().is_err());
    }

    #[test]
    fn a_request_waits_for_the_index_unless_its_document_changes() {
        let mut session = session();
        session.reread(&[]);
        let uri = |name| Url::parse(name).unwrap();
        let [mut edited, mut untouched] = ["untitled:a", "untitled:b"].map(|name| {
            let (request, response) = Request::new(WaitFor::Index, Some(uri(name)), |_| ());
            session.admit(request);
            response
        });
        session.outdate(&uri("untitled:a"));
        assert_eq!(edited.try_recv().unwrap().unwrap_err().code, ErrorCode::ContentModified);
        assert!(!session.answer_due(true));

        session.on_disk_event(DiskEvent::Done(1));
        session.answer_due(true);
        assert_eq!(untouched.try_recv(), Ok(Ok(())));
    }
}
