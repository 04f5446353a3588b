//! Go to definition, and find references.

use tower_lsp::lsp_types::{
    GotoDefinitionResponse, Location, LocationLink, ReferenceContext, TextDocumentPositionParams,
};

use crate::ide;
use crate::lsp::analysis::{RequestedFile, Session};

pub fn definition(
    session: &mut Session,
    at: &TextDocumentPositionParams,
) -> Option<GotoDefinitionResponse> {
    let RequestedFile { view, project, file, text, .. } =
        session.requested_file(&at.text_document.uri)?;
    let found = ide::definition(project, file, text.offset(at.position))?;
    let targets = found.targets.iter().filter_map(|place| view.location(place.file, &place.range));
    if !view.session.client.links {
        return Some(GotoDefinitionResponse::Array(targets.collect()));
    }
    let link = |target: Location| LocationLink {
        origin_selection_range: Some(text.range(&found.origin)),
        target_uri: target.uri,
        target_range: target.range,
        target_selection_range: target.range,
    };
    Some(GotoDefinitionResponse::Link(targets.map(link).collect()))
}

pub fn references(
    session: &mut Session,
    at: &TextDocumentPositionParams,
    context: ReferenceContext,
) -> Option<Vec<Location>> {
    let RequestedFile { view, project, file, text, .. } =
        session.requested_file(&at.text_document.uri)?;
    let found =
        ide::references(project, file, text.offset(at.position), context.include_declaration);
    Some(found.iter().filter_map(|place| view.location(place.file, &place.range)).collect())
}
