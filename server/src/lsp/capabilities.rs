//! The features that the server offers, and the files that it asks the client to watch.

use serde_json::json;
use tower_lsp::lsp_types::notification::{
    DidChangeConfiguration, DidChangeWatchedFiles, Notification,
};
use tower_lsp::lsp_types::*;

use super::client_support::ClientSupport;
use super::features::{actions, annotations, completion};
use super::positions::Encoding;
use super::settings::SECTION;

pub(super) fn offered(client: ClientSupport) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let actions =
        CodeActionOptions { code_action_kinds: Some(actions::KINDS.into()), ..Default::default() };
    let commands =
        ExecuteCommandOptions { commands: vec![actions::APPLY_EDIT.into()], ..Default::default() };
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
        position_encoding: Some(match client.encoding {
            Encoding::Utf8 => PositionEncodingKind::UTF8,
            Encoding::Utf16 => PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(match client.action_literals {
            true => actions.into(),
            false => client.fixes_by_command().into(),
        }),
        execute_command_provider: client.fixes_by_command().then_some(commands),
        completion_provider: Some(completion),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        rename_provider: Some(if client.prepares_rename {
            OneOf::Right(rename)
        } else {
            OneOf::Left(true)
        }),
        inlay_hint_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(tokens.into()),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

pub(super) fn setting_changes() -> Registration {
    Registration {
        id: "harnesslint-settings".into(),
        method: DidChangeConfiguration::METHOD.into(),
        register_options: Some(json!({"section": SECTION})),
    }
}

pub(super) fn file_watching() -> Registration {
    let sources = format!("**/*.{{{},json,rego}}", crate::workspace::EXTENSIONS.join(","));
    let watchers = json!([
        {"globPattern": sources, "kind": WatchKind::Change},
        {"globPattern": "**/.gitignore", "kind": WatchKind::Change},
        // When a folder is moved, clients name the folder and none of its files.
        {"globPattern": "**/*", "kind": WatchKind::Create | WatchKind::Delete},
    ]);
    Registration {
        id: "harnesslint-files".into(),
        method: DidChangeWatchedFiles::METHOD.into(),
        register_options: Some(json!({"watchers": watchers})),
    }
}
