//! Requests, and how long each waits for the index.

use std::time::{Duration, Instant};

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::Url;

use super::documents::address;
use super::{Session, guarded};

const BRIEF_WAIT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub(in crate::lsp) enum Patience {
    /// The answer depends on the one document.
    None,
    /// The other files improve the answer, but somebody is typing.
    Brief,
    /// An answer from part of the project would be wrong.
    UntilIndexed,
    /// Until every finding is published too.
    UntilIdle,
}

type Answer = Box<dyn FnOnce(Result<&mut Session>) + Send>;

pub(in crate::lsp) struct Request {
    patience: Patience,
    /// The document whose positions the request speaks of.
    about: Option<Url>,
    asked: Instant,
    answer: Answer,
}

impl Request {
    /// Dropping the receiver cancels the request, which is what tower-lsp does when the client does.
    pub(in crate::lsp) fn new<T: Send + 'static>(
        patience: Patience,
        about: Option<Url>,
        work: impl FnOnce(&mut Session) -> Result<T> + Send + 'static,
    ) -> (Self, oneshot::Receiver<Result<T>>) {
        let (reply, response) = oneshot::channel();
        let answer: Answer = Box::new(move |session| {
            if !reply.is_closed() {
                let _ = reply.send(session.and_then(|session| {
                    guarded(|| session.catch_up());
                    guarded(|| work(session)).unwrap_or_else(|| Err(Error::internal_error()))
                }));
            }
        });
        (Self { patience, about, asked: Instant::now(), answer }, response)
    }

    fn deadline(&self) -> Option<Instant> {
        matches!(self.patience, Patience::Brief).then(|| self.asked + BRIEF_WAIT)
    }

    fn is_due(&self, session: &Session, idle: bool) -> bool {
        match self.patience {
            Patience::None => true,
            Patience::Brief => session.is_indexed() || self.asked.elapsed() >= BRIEF_WAIT,
            Patience::UntilIndexed => session.is_indexed(),
            Patience::UntilIdle => idle && session.is_indexed(),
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
    use crate::lsp::capabilities::Abilities;
    use crate::lsp::disk::{Disk, Report};

    fn session() -> Session {
        Session::new(
            Abilities::of(&Default::default()),
            Disk::start(drop).unwrap(),
            Box::new(|| {}),
        )
    }

    #[test]
    fn a_panic_becomes_an_error_response() {
        let (request, mut response) =
            Request::new::<()>(Patience::None, None, |_| panic!("a faulty feature"));
        Waiting::default().admit(request, &mut session());
        assert_eq!(response.try_recv().unwrap().unwrap_err().code, ErrorCode::InternalError);
    }

    #[test]
    fn a_cancelled_request_is_not_worked_on() {
        let (witness, seen) = mpsc::channel();
        let (request, response) = Request::new(Patience::None, None, move |_| Ok(witness.send(())));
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
            let (request, response) =
                Request::new(Patience::UntilIndexed, Some(uri(name)), |_| Ok(()));
            waiting.admit(request, &mut session);
            response
        });
        waiting.outdate(&uri("untitled:a"));
        assert_eq!(edited.try_recv().unwrap().unwrap_err().code, ErrorCode::ContentModified);
        assert!(!waiting.answer_due(&mut session, true));

        session.take_report(Report::Done(1));
        waiting.answer_due(&mut session, true);
        assert_eq!(untouched.try_recv(), Ok(Ok(())));
    }
}
