//! Answers `prepareRename` and `rename` requests.

use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{
    MessageType, PrepareRenameResponse, TextDocumentPositionParams, WorkspaceEdit,
};

use super::edits::workspace_edit;
use crate::ide;
use crate::lsp::analysis::{RequestedFile, Session};
use crate::lsp::transport;

/// The code for a sound request that cannot be met. Editors show its message.
const REQUEST_FAILED: i64 = -32803;

pub fn prepare(
    session: &mut Session,
    at: &TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let Some(requested) = session.requested_file(&at.text_document.uri) else { return Ok(None) };
    let RequestedFile { project, file, text, .. } = requested;
    // Terraform's own names are its own server's to rename.
    if !project.document(file).tree().is_yaml_at(text.offset(at.position)) {
        return Ok(None);
    }
    let found = ide::prepare_rename(project, file, text.offset(at.position)).map_err(refusal)?;
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder {
        range: text.range(&found.range),
        placeholder: found.name,
    }))
}

pub fn rename(
    session: &mut Session,
    at: &TextDocumentPositionParams,
    name: &str,
) -> Result<Option<WorkspaceEdit>> {
    let Some(requested) = session.requested_file(&at.text_document.uri) else { return Ok(None) };
    let RequestedFile { view, project, file, text, .. } = requested;
    let offset = text.offset(at.position);
    let mut renaming = ide::rename(project, file, offset, name).map_err(refusal)?;
    if let Some(&file) = renaming.defined_in.iter().chain([&file]).find(|it| view.is_included(**it))
    {
        let name = view.short_name(file);
        return Err(refusal(format!(
            "Nothing was renamed: {name} defines it, and is included read-only."
        )));
    }
    let included = renaming.edits.extract_if(.., |(file, _)| view.is_included(*file));
    let included =
        included.map(|(file, _)| format!("{} (included)", view.short_name(file))).collect();
    let (outsiders, settings) = (view.outsiders(), view.settings(file));
    let left = ide::leftovers(project, (file, offset), name, included, &outsiders, &settings);
    let located = |(file, edits)| Some((view.client_file(file)?, edits));
    let files: Option<Vec<_>> = renaming.edits.into_iter().map(located).collect();
    let files =
        files.ok_or_else(|| refusal("A file that refers to this name has no URI.".into()))?;
    for warning in renaming.warning.iter().chain(&left) {
        transport::show(MessageType::WARNING, warning);
    }
    Ok(Some(workspace_edit(view.session.client, files)))
}

fn refusal(message: String) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}
