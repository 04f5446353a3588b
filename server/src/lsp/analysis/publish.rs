//! Turns findings into diagnostics, and sends the client those that it does not have.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics};
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range, Url,
};

use super::documents::OpenDocument;
use super::view::View;
use crate::lsp::positions::Text;
use crate::lsp::transport;
use crate::rules::{Finding, Severity};

pub fn diagnostic(finding: &Finding, text: &Text, view: &View) -> Diagnostic {
    let related: Vec<_> = (finding.related.iter())
        .filter(|_| view.session.client.related_information)
        .filter_map(|related| {
            let location = view.location(related.file, &related.range)?;
            Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
        })
        .collect();
    let Finding { rule, severity, message, help, range, .. } = finding;
    let mut diagnostic = plain(rule.name, *severity, text.range(range), message, help);
    diagnostic.related_information = (!related.is_empty()).then_some(related);
    if finding.is_in_baseline {
        diagnostic.severity = Some(DiagnosticSeverity::HINT);
    }
    diagnostic
}

pub(super) fn plain(
    code: &str,
    severity: Severity,
    range: Range,
    message: &str,
    help: &str,
) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Info => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(code.to_owned())),
        source: Some("harnesslint".into()),
        message: if help.is_empty() { message.to_owned() } else { format!("{message}\n{help}") },
        ..Diagnostic::default()
    }
}

/// What the client shows for a file that is not open.
struct Shown {
    uri: String,
    /// `None` if the client may have changed or dropped them.
    fingerprint: Option<u64>,
}

#[derive(Default)]
pub(super) struct Publisher {
    closed: FxHashMap<Arc<Path>, Shown>,
}

impl Publisher {
    /// Each version gets a list, so that the client knows that it was looked at.
    pub(super) fn for_open(&mut self, document: &mut OpenDocument, diagnostics: Vec<Diagnostic>) {
        if let Some(shown) = self.closed.remove(&document.path)
            && shown.uri != document.spelling
        {
            send(&shown.uri, None, &[]);
        }
        if document.published.as_ref() != Some(&diagnostics) {
            send(&document.spelling, Some(document.version), &diagnostics);
            document.published = Some(diagnostics);
        }
    }

    pub(super) fn for_closed(
        &mut self,
        path: &Arc<Path>,
        uri: impl FnOnce() -> Option<Url>,
        diagnostics: &[Diagnostic],
    ) {
        let before = self.closed.remove(path);
        if diagnostics.is_empty() {
            return before.into_iter().for_each(|shown| send(&shown.uri, None, &[]));
        }
        let fingerprint =
            serde_json::to_vec(diagnostics).ok().map(|json| FxBuildHasher.hash_one(json));
        let Some(shown) = before.or_else(|| Some(Shown { uri: uri()?.into(), fingerprint: None }))
        else {
            return;
        };
        if shown.fingerprint != fingerprint {
            send(&shown.uri, None, diagnostics);
        }
        self.closed.insert(path.clone(), Shown { fingerprint, ..shown });
    }

    /// The document's diagnostics stay until the file is published as a closed one.
    pub(super) fn on_close(&mut self, document: OpenDocument) {
        let shown = Shown { uri: document.spelling, fingerprint: None };
        if let Some(other) = self.closed.insert(document.path, shown) {
            send(&other.uri, None, &[]);
        }
    }

    pub(super) fn clear(&self, document: &OpenDocument) {
        send(&document.spelling, None, &[]);
    }
}

fn send(uri: &str, version: Option<i32>, diagnostics: &[Diagnostic]) {
    #[derive(Serialize)]
    struct Params<'a> {
        uri: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        version: Option<i32>,
        diagnostics: &'a [Diagnostic],
    }
    transport::notify(PublishDiagnostics::METHOD, Params { uri, version, diagnostics });
}
