//! The features that the server offers, and the files that it asks the client to watch.

use tower_lsp::lsp_types::*;

use super::client_support::ClientSupport;
use super::features::{actions, annotations, completion};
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
        position_encoding: Some(client.encoding.kind()),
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
    use notification::{DidChangeConfiguration, Notification};
    Registration {
        id: "harnesslint-settings".into(),
        method: DidChangeConfiguration::METHOD.into(),
        register_options: Some(serde_json::json!({"section": SECTION})),
    }
}

pub(super) fn file_watching() -> Registration {
    use notification::{DidChangeWatchedFiles, Notification};
    let watcher = |pattern: &str, kind| FileSystemWatcher {
        glob_pattern: pattern.to_owned().into(),
        kind: Some(kind),
    };
    let watchers = vec![
        watcher(
            &format!("**/*.{{{},json,rego}}", crate::workspace::EXTENSIONS.join(",")),
            WatchKind::Change,
        ),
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
