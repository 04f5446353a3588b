//! Which optional parts of the protocol the client supports.

use tower_lsp::lsp_types::{ClientCapabilities, MarkupKind};

use super::positions::Encoding;

#[derive(Clone, Copy)]
pub(super) struct ClientSupport {
    pub encoding: Encoding,
    pub versioned_edits: bool,
    pub watches_files: bool,
    pub answers_configuration: bool,
    pub refreshes_hints: bool,
    pub refreshes_tokens: bool,
    pub snippets: bool,
    pub markdown: bool,
    pub links: bool,
    pub nested_symbols: bool,
}

impl ClientSupport {
    pub(super) fn of(client: &ClientCapabilities) -> Self {
        let yes = |said: Option<bool>| said == Some(true);
        let workspace = client.workspace.clone().unwrap_or_default();
        let document = client.text_document.clone().unwrap_or_default();
        let hover_formats = document.hover.and_then(|it| it.content_format);
        let encodings = client.general.as_ref().and_then(|it| it.position_encodings.as_deref());
        Self {
            encoding: Encoding::negotiate(encodings.unwrap_or_default()),
            versioned_edits: yes(workspace.workspace_edit.and_then(|it| it.document_changes)),
            watches_files: yes(workspace
                .did_change_watched_files
                .and_then(|it| it.dynamic_registration)),
            answers_configuration: yes(workspace.configuration),
            refreshes_hints: yes(workspace.inlay_hint.and_then(|it| it.refresh_support)),
            refreshes_tokens: yes(workspace.semantic_tokens.and_then(|it| it.refresh_support)),
            snippets: yes(document.completion.and_then(|it| it.completion_item?.snippet_support)),
            markdown: hover_formats.is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
            links: yes(document.definition.and_then(|it| it.link_support)),
            nested_symbols: yes(document
                .document_symbol
                .and_then(|it| it.hierarchical_document_symbol_support)),
        }
    }
}
