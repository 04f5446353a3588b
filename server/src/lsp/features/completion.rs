//! Answers completion requests.

use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionResponse, InsertTextFormat,
    InsertTextMode, TextDocumentPositionParams, TextEdit,
};

use crate::analysis::Project;
use crate::ide::{self, Completion, CompletionKind};
use crate::lsp::analysis::{OtherFile, RequestedFile, Session};
use crate::lsp::client_support::ClientSupport;
use crate::lsp::positions::Text;
use crate::workspace::is_inside_harness_folder;

/// Not `:` or `-`: a list that opened there would take the Enter that was meant to end the line.
pub const TRIGGERS: [&str; 3] = [".", "+", " "];

pub fn complete(
    session: &mut Session,
    at: &TextDocumentPositionParams,
) -> Option<CompletionResponse> {
    let uri = &at.text_document.uri;
    let mut is_incomplete = false;
    let (found, file) = if let Some(config) = session.open_config(uri) {
        let text = config.file.text;
        (ide::complete_configuration(&text.contents(), text.offset(at.position)), text)
    } else if let Some(requested) = session.requested_file(uri) {
        let RequestedFile { project, file, text, settings, .. } = requested;
        (ide::complete(project, file, text.offset(at.position), settings), text)
    } else {
        let OtherFile { path, text, project } = session.other_file(uri)?;
        let (none, is_expected) = (Project::default(), is_inside_harness_folder(path));
        let (project, offset) = (project.unwrap_or(&none), text.offset(at.position));
        // The next letter may complete a root key.
        is_incomplete = true;
        (ide::complete_new_file(project, path, is_expected, &text.contents(), offset)?, text)
    };
    is_incomplete |= !session.is_indexed() || found.iter().any(Completion::depends_on_typed_word);
    let line_break = file.line_break_with_indent(at.position);
    let items = (found.into_iter().enumerate())
        .map(|(rank, completion)| item(session.client, &file, &line_break, rank, completion));
    Some(CompletionList { is_incomplete, items: items.collect() }.into())
}

fn item(
    client: ClientSupport,
    file: &Text,
    line_break: &str,
    rank: usize,
    completion: Completion,
) -> CompletionItem {
    let Completion { label, kind, detail, range, filter, text, snippet } = completion;
    let (text, format) = match snippet.filter(|_| client.snippets) {
        Some(snippet) => (snippet, InsertTextFormat::SNIPPET),
        None => (text, InsertTextFormat::PLAIN_TEXT),
    };
    // Unless they say otherwise, editors indent the lines of a snippet and not those of plain text.
    let fixed_habit = client.indents_completions.filter(|_| !client.insert_modes);
    let (text, mode) = match fixed_habit.unwrap_or(format == InsertTextFormat::SNIPPET) {
        true => (text, InsertTextMode::ADJUST_INDENTATION),
        false => (text.replace('\n', line_break), InsertTextMode::AS_IS),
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
        text_edit: Some(TextEdit::new(file.range(&range), text).into()),
        insert_text_format: Some(format),
        insert_text_mode: client.insert_modes.then_some(mode),
        ..CompletionItem::default()
    }
}
