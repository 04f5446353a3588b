//! The requests under `harnesslint/`.

use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use crate::ide::graph::{Picture, input_sets};
use crate::lsp::analysis::Session;
use crate::rules::{self, Rule};
use crate::workspace;

#[derive(Deserialize)]
pub struct ExplainParams {
    rule: String,
}

#[derive(Serialize)]
pub struct RuleSummary {
    name: &'static str,
    severity: &'static str,
    summary: &'static str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GraphParams {
    text_document: TextDocumentIdentifier,
    input_set: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Graph {
    svg: String,
    input_sets: Vec<String>,
}

#[derive(Serialize)]
pub struct Status {
    pub files: usize,
}

pub fn explain(params: &ExplainParams) -> Result<String> {
    workspace::rule_named(&params.rule).map(Rule::markdown).map_err(Error::invalid_params)
}

pub fn rules() -> Vec<RuleSummary> {
    rules::all()
        .map(|rule| RuleSummary {
            name: rule.name,
            severity: rule.severity.name(),
            summary: rule.summary,
        })
        .collect()
}

pub fn graph(session: &mut Session, params: &GraphParams) -> Option<Graph> {
    let path = session.focus(&params.text_document.uri)?;
    let (view, file) = session.view(&path)?;
    let (project, findings) = (view.project(), session.findings(&path));
    let svg = Picture::of(project, file, &findings, params.input_set.as_deref())?.svg();
    Some(Graph { svg, input_sets: input_sets(project, file).into_iter().map(From::from).collect() })
}
