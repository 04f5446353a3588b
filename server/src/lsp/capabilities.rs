//! What the client can do, and what the server offers it.

use tower_lsp::lsp_types::*;

use super::features::actions;
use super::positions::Encoding;

#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub encoding: Encoding,
    pub versioned_edits: bool,
    pub watches_files: bool,
    pub answers_configuration: bool,
    pub refreshes_hints: bool,
}

impl Abilities {
    pub(super) fn of(client: &ClientCapabilities) -> Self {
        let yes = |said: Option<bool>| said == Some(true);
        let workspace = client.workspace.clone().unwrap_or_default();
        let encodings = client.general.as_ref().and_then(|it| it.position_encodings.as_deref());
        Self {
            encoding: Encoding::negotiate(encodings.unwrap_or_default()),
            versioned_edits: yes(workspace.workspace_edit.and_then(|it| it.document_changes)),
            watches_files: yes(workspace
                .did_change_watched_files
                .and_then(|it| it.dynamic_registration)),
            answers_configuration: yes(workspace.configuration),
            refreshes_hints: yes(workspace.inlay_hint.and_then(|it| it.refresh_support)),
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
    ServerCapabilities {
        position_encoding: Some(encoding.kind()),
        text_document_sync: Some(sync.into()),
        code_action_provider: Some(actions.into()),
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
