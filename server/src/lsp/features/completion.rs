//! Answers completion requests.

use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionResponse, InsertTextFormat,
    InsertTextMode, TextDocumentPositionParams, TextEdit,
};

use crate::ide::{self, Completion, CompletionKind};
use crate::lsp::analysis::{RequestedFile, Session};

/// Not `:` or `-`: a list that opened there would take the Enter that was meant to end the line.
pub(in crate::lsp) const TRIGGERS: [&str; 3] = [".", "+", " "];

pub(in crate::lsp) fn complete(
    session: &mut Session,
    at: &TextDocumentPositionParams,
) -> Option<CompletionResponse> {
    let is_incomplete = !session.is_indexed();
    let requested = session.requested_file(&at.text_document.uri)?;
    let found = ide::complete(
        requested.project,
        requested.file,
        requested.text.offset(at.position),
        requested.settings,
    );
    let items =
        found.into_iter().enumerate().map(|(rank, completion)| item(&requested, rank, completion));
    Some(CompletionList { is_incomplete, items: items.collect() }.into())
}

fn item(requested: &RequestedFile, rank: usize, completion: Completion) -> CompletionItem {
    let Completion { label, kind, detail, range, filter, text, snippet } = completion;
    let client = requested.view.client;
    let (text, format) = match snippet.filter(|_| client.snippets) {
        Some(snippet) => (snippet, InsertTextFormat::SNIPPET),
        None => (text, InsertTextFormat::PLAIN_TEXT),
    };
    // Unless they say otherwise, editors indent the lines of a snippet and not those of plain text.
    let fixed_habit = client.indents_completions.filter(|_| !client.insert_modes);
    let (text, mode) = match fixed_habit.unwrap_or(format == InsertTextFormat::SNIPPET) {
        true => (text, InsertTextMode::ADJUST_INDENTATION),
        false => {
            let source = requested.project.document(requested.file).text();
            (indented(text, source, range.start), InsertTextMode::AS_IS)
        }
    };
    CompletionItem {
        label,
        kind: Some(match kind {
            CompletionKind::Key => CompletionItemKind::PROPERTY,
            CompletionKind::Value if client.all_completion_kinds => CompletionItemKind::ENUM_MEMBER,
            CompletionKind::Value => CompletionItemKind::VALUE,
            CompletionKind::Type => CompletionItemKind::CLASS,
            CompletionKind::Snippet => CompletionItemKind::SNIPPET,
            CompletionKind::Variable => CompletionItemKind::VARIABLE,
            CompletionKind::Unit => CompletionItemKind::FUNCTION,
            CompletionKind::Entity => CompletionItemKind::MODULE,
        }),
        detail: Some(detail).filter(|detail| !detail.is_empty()),
        sort_text: Some(format!("{rank:05}")),
        filter_text: Some(filter),
        text_edit: Some(TextEdit::new(requested.text.range(&range), text).into()),
        insert_text_format: Some(format),
        insert_text_mode: client.insert_modes.then_some(mode),
        ..CompletionItem::default()
    }
}

/// Gives the later lines of `text` the indentation of the line at `offset`, and the source's endings.
fn indented(text: String, source: &str, offset: usize) -> String {
    if !text.contains('\n') {
        return text;
    }
    let (above, line) =
        source.split_at(source[..offset].rfind(['\r', '\n']).map_or(0, |at| at + 1));
    let before = &line[..offset - above.len()];
    let indent = &before[..before.len() - before.trim_start().len()];
    let ending = ["\r\n", "\r"].into_iter().find(|ending| above.ends_with(ending)).unwrap_or("\n");
    text.replace('\n', &format!("{ending}{indent}"))
}
