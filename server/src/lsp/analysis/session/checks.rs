//! Computes the diagnostics of one file or configuration.

use std::path::Path;
use std::sync::Arc;

use tower_lsp::lsp_types::{Diagnostic, MessageType, Range};

use super::Session;
use crate::lsp::analysis::publish::{diagnostic, plain};
use crate::lsp::positions::Text;
use crate::lsp::transport;
use crate::rules::{Finding, Rule, Severity, UNUSED_IGNORE};
use crate::workspace::{self, ConfigFinding, FileCheck};

impl Session {
    pub(super) fn check(&mut self, path: &Arc<Path>) -> (Vec<Finding>, Vec<Diagnostic>) {
        if let Some(reason) = self.workspace.refusal(path) {
            let message = format!("This file is not checked: {reason}");
            let refusal = plain("limit-exceeded", Severity::Error, Range::default(), &message, "");
            return (Vec::new(), vec![refusal]);
        }
        let FileCheck { mut findings, in_baseline, used_ignores, .. } = self.workspace.check(path);
        findings.extend(in_baseline);
        if self.workspace.config_of(path).is_some_and(|config| config.has_ignores()) {
            self.ignore_use.insert(path.clone(), used_ignores);
        }
        // An ignore looks unused until the files that cause its finding have been read.
        findings.retain(|finding| self.is_indexed() || finding.rule != &UNUSED_IGNORE);
        let Some((view, id)) = self.view(path) else { return Default::default() };
        let diagnostics = (findings.iter())
            .filter_map(|finding| Some(diagnostic(finding, &view.client_file(id)?.text, &view)))
            .collect();
        (findings, diagnostics)
    }

    pub fn is_enforced(&self, path: &Path, rule: &Rule) -> bool {
        self.workspace.config_of(path).is_some_and(|config| config.settings().is_enforced(rule))
    }

    /// Also puts up a message, once for each breakage, but not while the user is typing in it.
    pub(super) fn check_config(&mut self, path: &Arc<Path>) -> Vec<Diagnostic> {
        let file = self.workspace.config_file(path);
        let text = file.and_then(|file| file.text.as_deref()).unwrap_or_default();
        let text = Text::new(text, self.client.encoding);
        let Some((file, error)) = file.and_then(|file| Some((file, file.error.as_ref()?))) else {
            self.announced_configs.remove(path);
            let config = file.and_then(|it| it.last_valid.as_ref());
            let mut findings = config.map(|config| config.findings()).unwrap_or_default();
            findings.extend(self.unused_ignores(path));
            let diagnostic = |it: ConfigFinding| {
                plain(it.rule.name, it.severity, text.range(&it.range), &it.message, it.help)
            };
            return findings.into_iter().map(diagnostic).collect();
        };
        let is_saved = || workspace::read(path).ok().map(|source| source.text) == file.text;
        if !self.announced_configs.contains(path)
            && (self.documents.get(path).is_none() || is_saved())
        {
            self.announced_configs.insert(path.clone());
            let instead = match file.last_valid {
                Some(_) => "last good configuration",
                None => "default settings",
            };
            let message = format!("going on with the {instead}, because of {error}");
            transport::show(MessageType::ERROR, &message);
        }
        let range = text.range(&error.range);
        vec![plain("invalid-configuration", Severity::Error, range, &error.message, "")]
    }

    /// These can be told only when every file under the configuration has been checked.
    fn unused_ignores(&mut self, path: &Path) -> Vec<ConfigFinding> {
        let config = self.workspace.config_file(path).and_then(|file| file.last_valid.as_ref());
        let Some(config) =
            config.filter(|it| it.has_ignores() && self.is_checked_while_closed(path))
        else {
            return Vec::new();
        };
        if !(self.is_indexed() && self.backlog.open.is_empty() && self.backlog.closed.is_empty()) {
            self.backlog.ignores = true;
            return Vec::new();
        }
        self.workspace.unused_ignores(config, &self.ignore_use)
    }
}
