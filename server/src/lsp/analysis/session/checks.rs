//! The diagnostics of one file as things stand.

use std::path::Path;
use std::sync::Arc;

use tower_lsp::lsp_types::{Diagnostic, MessageType, Range};

use super::Session;
use crate::lsp::analysis::index::State;
use crate::lsp::analysis::{diagnostic, publish};
use crate::lsp::positions::Text;
use crate::lsp::transport;
use crate::rules::{Finding, Severity, UNUSED_IGNORE};
use crate::workspace::{self, Config, ReadError};

impl Session {
    pub(super) fn check(&self, path: &Path) -> (Vec<Finding>, Vec<Diagnostic>) {
        if let Some(reason) = self.refusal(path) {
            let message = format!("This file is not checked: {reason}");
            return (
                Vec::new(),
                vec![publish::plain(
                    "limit-exceeded",
                    Severity::Error,
                    Range::default(),
                    &message,
                    "",
                )],
            );
        }
        let (Some(file), Some((view, id))) = (self.index.file(path), self.view(path)) else {
            return Default::default();
        };
        let mut findings = file.home.config.check(view.project(), id, path);
        // An ignore looks unused until the files that cause its finding have been read.
        findings.retain(|finding| self.is_indexed() || finding.rule != &UNUSED_IGNORE);
        let diagnostics = (findings.iter())
            .filter_map(|finding| Some(diagnostic(finding, &view.place(id)?.text, &view)))
            .collect();
        (findings, diagnostics)
    }

    /// Also puts up a message, once for each breakage, but not while the user is typing in it.
    pub(super) fn check_config(&mut self, path: &Path) -> Vec<Diagnostic> {
        let is_open = self.documents.get(path).is_some();
        let Some(file) = self.configs.get_mut(path) else { return Vec::new() };
        let text = Text::new(file.text.as_deref().unwrap_or_default(), self.abilities.encoding);
        let Some(error) = &file.error else {
            return file
                .last_good
                .clone()
                .map_or(Vec::new(), |config| self.unused_ignores(&config, &text));
        };
        let is_saved = || workspace::read(path).ok().map(|source| source.text) == file.text;
        if !file.announced && (!is_open || is_saved()) {
            file.announced = true;
            let instead = if file.last_good.is_some() {
                "last good configuration"
            } else {
                "default settings"
            };
            transport::show(
                MessageType::ERROR,
                &format!("going on with the {instead}, because of {error}"),
            );
        }
        vec![publish::plain(
            "invalid-configuration",
            Severity::Error,
            text.range(&error.range),
            &error.message,
            "",
        )]
    }

    /// These can be told only when every file under the configuration has been checked.
    fn unused_ignores(&self, config: &Arc<Config>, text: &Text) -> Vec<Diagnostic> {
        let backlog = &self.backlog;
        let is_settled = self.is_indexed() && backlog.open.is_empty() && backlog.closed.is_empty();
        if !config.has_ignores() || !is_settled || !self.is_checked_while_closed(config.path()) {
            return Vec::new();
        }
        let refused = self.index.paths().filter(|path| self.refusal(path).is_some());
        let unused =
            config.unused_ignores(&refused.map(|path| path.to_path_buf()).collect::<Vec<_>>());
        (unused.iter())
            .map(|it| {
                publish::plain(
                    it.rule.name,
                    it.severity,
                    text.range(&it.range),
                    &it.message,
                    it.help,
                )
            })
            .collect()
    }

    /// The limit that a file is past.
    fn refusal(&self, path: &Path) -> Option<String> {
        let file = self.index.file(path)?;
        match file.state {
            State::TooLarge if !file.home.config.excludes(path) => {
                Some(ReadError::TooLarge { is_harness: true }.to_string())
            }
            _ => self.index.document(path)?.refusal(),
        }
    }
}
