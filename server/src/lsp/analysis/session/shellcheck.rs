//! Runs ShellCheck beside the analysis, on the open documents, when one is opened or saved.

use tower_lsp::lsp_types::MessageType;

use super::Session;
use crate::analysis::scripts::shellcheck::Answers;
use crate::lsp::{threads, transport};

/// One job runs at a time, so that an older answer cannot replace a newer one.
#[derive(Default)]
pub(super) struct ShellCheckQueue {
    pub is_due: bool,
    pub is_running: bool,
    /// What the user was last told, so that each save does not tell it again.
    failure: Option<String>,
}

impl Session {
    pub(super) fn start_shellcheck(&mut self) {
        self.shellcheck.is_due = false;
        let paths = Vec::from_iter(self.documents.paths().cloned());
        let Some(job) = self.workspace.shellcheck_job(&paths) else { return };
        let events = self.events.clone();
        let work = move || {
            let result = job.run();
            events.send(|session| session.on_shellcheck(result));
        };
        self.shellcheck.is_running = threads::spawn("shellcheck", work).is_ok();
    }

    fn on_shellcheck(&mut self, result: Result<Answers, String>) {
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
