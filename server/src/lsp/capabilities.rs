//! What the client can do, and what the server offers it.

use tower_lsp::lsp_types::*;

use super::features::{actions, annotations, completion};
use super::positions::Encoding;

#[derive(Clone, Copy)]
pub(super) struct Abilities {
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

impl Abilities {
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

pub(super) fn offered(encoding: Encoding) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let actions =
        CodeActionOptions { code_action_kinds: Some(actions::KINDS.into()), ..Default::default() };
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    let completion = CompletionOptions {
        trigger_characters: Some(completion::TRIGGERS.map(String::from).into()),
        ..Default::default()
    };
    let rename = RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    };
    let tokens = SemanticTokensOptions {
        legend: SemanticTokensLegend {
            token_types: annotations::LEGEND.map(|(_, name)| name).into(),
            token_modifiers: Vec::new(),
        },
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(encoding.kind()),
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(actions.into()),
        completion_provider: Some(completion),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(tokens.into()),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

pub(super) fn file_watching() -> Registration {
    use notification::{DidChangeWatchedFiles, Notification};
    let watcher = |pattern: &str, kind| FileSystemWatcher {
        glob_pattern: pattern.to_owned().into(),
        kind: Some(kind),
    };
    let watchers = vec![
        watcher("**/*.{yaml,yml}", WatchKind::Change),
        watcher("**/.gitignore", WatchKind::Change),
        // When a folder is moved, clients name the folder and none of its files.
        watcher("**/*", WatchKind::Create | WatchKind::Delete),
    ];
    Registration {
        id: "harnesslint-files".into(),
        method: DidChangeWatchedFiles::METHOD.into(),
        register_options: serde_json::to_value(DidChangeWatchedFilesRegistrationOptions {
            watchers,
        })
        .ok(),
    }
}
