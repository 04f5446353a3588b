//! What the editor shows on top of the text: hover, inlay hints and semantic tokens.

use tower_lsp::lsp_types::{
    Hover, HoverContents, InlayHint, InlayHintParams, MarkupContent, MarkupKind, Position, Range,
    SemanticToken, SemanticTokenType, SemanticTokens, TextDocumentPositionParams, Url,
};

use super::plain_text::plain_text;
use crate::ide::{self, TokenKind};
use crate::lsp::analysis::{RequestedFile, Session};

/// A token's type is its index here.
pub const LEGEND: [(TokenKind, SemanticTokenType); 10] = [
    (TokenKind::Delimiter, SemanticTokenType::MACRO),
    (TokenKind::Root, SemanticTokenType::NAMESPACE),
    (TokenKind::Property, SemanticTokenType::PROPERTY),
    (TokenKind::Variable, SemanticTokenType::VARIABLE),
    (TokenKind::Unit, SemanticTokenType::CLASS),
    (TokenKind::Method, SemanticTokenType::METHOD),
    (TokenKind::String, SemanticTokenType::STRING),
    (TokenKind::Number, SemanticTokenType::NUMBER),
    (TokenKind::Keyword, SemanticTokenType::KEYWORD),
    (TokenKind::Operator, SemanticTokenType::OPERATOR),
];

pub fn hover(session: &mut Session, at: &TextDocumentPositionParams) -> Option<Hover> {
    let uri = &at.text_document.uri;
    let (found, text) = if let Some(config) = session.open_config(uri) {
        let text = config.file.text;
        (ide::hover_configuration(&text.contents(), text.offset(at.position))?, text)
    } else {
        let RequestedFile { project, file, text, settings, .. } = session.requested_file(uri)?;
        (ide::hover(project, file, text.offset(at.position), settings)?, text)
    };
    let (kind, value) = match session.client.markdown {
        true => (MarkupKind::Markdown, found.markdown),
        false => (MarkupKind::PlainText, plain_text(&found.markdown)),
    };
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind, value }),
        range: Some(text.range(&found.range)),
    })
}

pub fn hints(session: &mut Session, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
    let RequestedFile { project, file, text, settings, .. } =
        session.requested_file(&params.text_document.uri)?;
    let convert = |hint: ide::InlayHint| InlayHint {
        position: text.position(hint.offset),
        label: hint.label.into(),
        tooltip: Some(hint.tooltip.into()),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        data: None,
    };
    let found = ide::inlay_hints(project, file, text.offsets(params.range), settings);
    Some(found.into_iter().map(convert).collect())
}

pub fn tokens<T: From<SemanticTokens>>(
    session: &mut Session,
    uri: &Url,
    within: Option<Range>,
) -> Option<T> {
    let RequestedFile { project, file, text, .. } = session.requested_file(uri)?;
    // An editor takes a file's tokens from one server, and Terraform's has more of them.
    if project.document(file).terraform_file().is_some() {
        return None;
    }
    let within = within.map_or(0..usize::MAX, |range| text.offsets(range));
    let mut previous = Position::default();
    let encode = |token: ide::Token| {
        let token_type = LEGEND.iter().position(|(kind, _)| *kind == token.kind)? as u32;
        let Range { start, end } = text.range(&token.range);
        let before = std::mem::replace(&mut previous, start);
        let delta_line = start.line - before.line;
        Some(SemanticToken {
            delta_line,
            delta_start: start.character - if delta_line == 0 { before.character } else { 0 },
            length: end.character - start.character,
            token_type,
            token_modifiers_bitset: 0,
        })
    };
    let found = ide::semantic_tokens(project, file).into_iter();
    let wanted =
        found.filter(|token| token.range.start < within.end && within.start < token.range.end);
    Some(SemanticTokens { result_id: None, data: wanted.filter_map(encode).collect() }.into())
}
