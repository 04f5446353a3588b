//! The requests under `harnesslint/`.

use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};

use crate::lsp::analysis::Session;
use crate::rules::{self, Rule};
use crate::workspace;

#[derive(Deserialize)]
pub(in crate::lsp) struct ExplainParams {
    rule: String,
}

#[derive(Serialize)]
pub(in crate::lsp) struct RuleSummary {
    name: &'static str,
    severity: &'static str,
    summary: &'static str,
}

#[derive(Serialize)]
pub(in crate::lsp) struct Status {
    files: usize,
}

pub(in crate::lsp) fn explain(params: &ExplainParams) -> Result<String> {
    workspace::rule_named(&params.rule).map(Rule::markdown).map_err(Error::invalid_params)
}

pub(in crate::lsp) fn rules() -> Vec<RuleSummary> {
    rules::all()
        .map(|rule| RuleSummary {
            name: rule.name,
            severity: rule.severity.name(),
            summary: rule.summary,
        })
        .collect()
}

pub(in crate::lsp) fn status(session: &Session) -> Status {
    Status { files: session.file_count() }
}
