//! Runs ShellCheck beside the analysis, on the open documents, when one is opened or saved.

use std::sync::mpsc::Sender;

use tower_lsp::lsp_types::MessageType;

use super::Session;
use crate::analysis::scripts::shellcheck::Answers;
use crate::lsp::analysis::Event;
use crate::lsp::{threads, transport};

/// One job runs at a time, so that an older answer cannot replace a newer one.
pub(in crate::lsp::analysis) struct ShellCheckQueue {
    pub(super) is_due: bool,
    is_running: bool,
    /// What the user was last told, so that each save does not tell it again.
    failure: Option<String>,
    events: Sender<Event>,
}

impl ShellCheckQueue {
    pub fn new(events: Sender<Event>) -> Self {
        Self { is_due: false, is_running: false, failure: None, events }
    }

    pub(super) fn is_ready(&self) -> bool {
        self.is_due && !self.is_running
    }
}

impl Session {
    pub(super) fn start_shellcheck(&mut self) {
        self.shellcheck.is_due = false;
        let paths = Vec::from_iter(self.documents.paths().cloned());
        let Some(job) = self.workspace.shellcheck_job(&paths) else { return };
        let events = self.shellcheck.events.clone();
        let work = move || drop(events.send(Event::ShellChecked(job.run())));
        self.shellcheck.is_running = threads::spawn("shellcheck", work).is_ok();
    }

    pub(in crate::lsp::analysis) fn on_shellcheck(&mut self, result: Result<Answers, String>) {
        self.shellcheck.is_running = false;
        let earlier =
            std::mem::replace(&mut self.shellcheck.failure, result.as_ref().err().cloned());
        match result {
            Ok(answers) => {
                self.workspace.set_shellcheck_answers(answers);
                self.backlog.open.extend(self.documents.paths().cloned());
            }
            Err(failure) if earlier.as_ref() != Some(&failure) => {
                transport::show(MessageType::ERROR, &failure);
            }
            Err(_) => {}
        }
    }
}
