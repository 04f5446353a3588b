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
pub(in crate::lsp) enum WaitFor {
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

pub(in crate::lsp) struct Request {
    wait_for: WaitFor,
    /// The document whose positions the request speaks of.
    about: Option<Url>,
    asked: Instant,
    answer: Answer,
}

impl Request {
    /// Dropping the receiver cancels the request, which is what tower-lsp does when the client does.
    pub(in crate::lsp) fn new<T: Send + 'static>(
        wait_for: WaitFor,
        about: Option<Url>,
        work: impl FnOnce(&mut Session) -> Result<T> + Send + 'static,
    ) -> (Self, oneshot::Receiver<Result<T>>) {
        let (reply, response) = oneshot::channel();
        let answer: Answer = Box::new(move |session| {
            if !reply.is_closed() {
                let _ = reply.send(session.and_then(|session| {
                    guarded(|| session.apply_edits());
                    guarded(|| work(session)).unwrap_or_else(|| Err(Error::internal_error()))
                }));
            }
        });
        (Self { wait_for, about, asked: Instant::now(), answer }, response)
    }

    fn deadline(&self) -> Option<Instant> {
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

#[derive(Default)]
pub(super) struct Waiting(Vec<Request>);

impl Waiting {
    pub(super) fn admit(&mut self, request: Request, session: &mut Session) {
        if request.is_due(session, false) {
            (request.answer)(Ok(session));
        } else {
            self.0.push(request);
        }
    }

    /// Returns whether there was any.
    pub(super) fn answer_due(&mut self, session: &mut Session, idle: bool) -> bool {
        let due: Vec<_> = self.0.extract_if(.., |request| request.is_due(session, idle)).collect();
        let any = !due.is_empty();
        due.into_iter().for_each(|request| (request.answer)(Ok(session)));
        any
    }

    /// Refuses the requests whose positions no longer hold.
    pub(super) fn outdate(&mut self, uri: &Url) {
        let is_about = |request: &mut Request| {
            request.about.as_ref().is_some_and(|about| address(about) == address(uri))
        };
        for request in self.0.extract_if(.., is_about) {
            (request.answer)(Err(Error::content_modified()));
        }
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.0.iter().find_map(Request::deadline)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use tower_lsp::jsonrpc::ErrorCode;

    use super::*;
    use crate::lsp::client_support::ClientSupport;
    use crate::lsp::disk::{Disk, DiskEvent};

    fn session() -> Session {
        let shellcheck = crate::lsp::analysis::ShellCheckQueue::new(std::sync::mpsc::channel().0);
        Session::new(
            ClientSupport::of(&Default::default()),
            Disk::start(drop).unwrap(),
            shellcheck,
            Box::new(|| {}),
        )
    }

    #[test]
    fn a_panic_becomes_an_error_response() {
        let (request, mut response) =
            Request::new::<()>(WaitFor::Nothing, None, |_| panic!("a faulty feature"));
        Waiting::default().admit(request, &mut session());
        assert_eq!(response.try_recv().unwrap().unwrap_err().code, ErrorCode::InternalError);
    }

    #[test]
    fn a_cancelled_request_is_not_worked_on() {
        let (witness, seen) = mpsc::channel();
        let (request, response) =
            Request::new(WaitFor::Nothing, None, move |_| Ok(witness.send(())));
        drop(response);
        Waiting::default().admit(request, &mut session());
        assert!(seen.try_recv().is_err());
    }

    #[test]
    fn a_request_waits_for_the_index_unless_its_document_changes() {
        let (mut session, mut waiting) = (session(), Waiting::default());
        session.reread(&[]);
        let uri = |name| Url::parse(name).unwrap();
        let [mut edited, mut untouched] = ["untitled:a", "untitled:b"].map(|name| {
            let (request, response) = Request::new(WaitFor::Index, Some(uri(name)), |_| Ok(()));
            waiting.admit(request, &mut session);
            response
        });
        waiting.outdate(&uri("untitled:a"));
        assert_eq!(edited.try_recv().unwrap().unwrap_err().code, ErrorCode::ContentModified);
        assert!(!waiting.answer_due(&mut session, true));

        session.on_disk_event(DiskEvent::Done(1));
        waiting.answer_due(&mut session, true);
        assert_eq!(untouched.try_recv(), Ok(Ok(())));
    }
}
