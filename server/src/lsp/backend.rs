//! The handlers of the protocol's requests and notifications. Each passes its message to the
//! analysis before its first `await`, which keeps messages in the order in which they were sent.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use super::analysis::{self, Event, Request, Session, WaitFor};
use super::capabilities;
use super::client_support::ClientSupport;
use super::features::{actions, annotations, completion, custom, navigation, rename, symbols};
use super::parent;
use super::settings::{self, EditorSettings};
use super::transport::{Ending, UriSpellings};

pub(super) fn service(
    spellings: UriSpellings,
    ended: Sender<Ending>,
) -> (LspService<Backend>, ClientSocket) {
    LspService::build(|client| Backend { client, spellings, ended, started: OnceLock::new() })
        .custom_method("harnesslint/explain", Backend::explain)
        .custom_method("harnesslint/graph", Backend::graph)
        .custom_method("harnesslint/rules", Backend::rules)
        .custom_method("harnesslint/status", Backend::status)
        .finish()
}

pub(super) struct Backend {
    client: Client,
    spellings: UriSpellings,
    ended: Sender<Ending>,
    started: OnceLock<Started>,
}

struct Started {
    events: Sender<Event>,
    support: ClientSupport,
    /// Kept until `initialized`, because nothing may be published before then.
    folders: Vec<Url>,
    options: Value,
    settings: Arc<Mutex<EditorSettings>>,
}

impl Backend {
    fn tell(&self, event: Event) {
        if let Some(started) = self.started.get() {
            // The analysis lasts as long as the process.
            let _ = started.events.send(event);
        }
    }

    async fn ask<T: Send + 'static>(
        &self,
        wait_for: WaitFor,
        about: Option<Url>,
        work: impl FnOnce(&mut Session) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (request, response) = Request::new(wait_for, about, work);
        self.tell(Event::Request(request));
        response.await.unwrap_or_else(|_| Err(Error::internal_error()))
    }

    fn start(&self, params: InitializeParams) -> std::io::Result<Started> {
        let support = ClientSupport::of(&params.capabilities.experimental.unwrap_or_default());
        let (client, runtime) = (self.client.clone(), Handle::current());
        let refresh_annotations = move || {
            if support.refreshes_hints {
                let client = client.clone();
                runtime.spawn(async move { client.inlay_hint_refresh().await });
            }
            if support.refreshes_tokens {
                let client = client.clone();
                runtime.spawn(async move { client.semantic_tokens_refresh().await });
            }
        };
        if let Some(process_id) = params.process_id {
            parent::watch(process_id, self.ended.clone())?;
        }
        let folders = match params.workspace_folders.filter(|folders| !folders.is_empty()) {
            Some(folders) => uris(folders),
            None => params.root_uri.into_iter().collect(),
        };
        let events = analysis::start(support, Box::new(refresh_annotations))?;
        Ok(Started {
            events,
            support,
            folders,
            options: params.initialization_options.unwrap_or_default(),
            settings: Arc::default(),
        })
    }

    /// Asks for our section as it is after so many changes. Nothing waits for the answer.
    fn pull_settings(&self, started: &Started, changes: usize) {
        let (client, settings) = (self.client.clone(), started.settings.clone());
        let events = started.events.clone();
        tokio::spawn(async move {
            let item =
                ConfigurationItem { scope_uri: None, section: Some(settings::SECTION.into()) };
            let Ok(answer) = client.configuration(vec![item]).await else { return };
            change_settings(&settings, &events, |settings| {
                if settings.changes == changes {
                    settings.update(answer.first().unwrap_or(&Value::Null));
                }
            });
        });
    }

    async fn explain(&self, params: custom::ExplainParams) -> Result<String> {
        self.ask(WaitFor::Nothing, None, move |_| custom::explain(&params)).await
    }

    async fn graph(&self, params: custom::GraphParams) -> Result<Option<custom::Graph>> {
        self.ask(WaitFor::Index, None, move |session| Ok(custom::graph(session, &params))).await
    }

    async fn rules(&self) -> Result<Vec<custom::RuleSummary>> {
        Ok(custom::rules())
    }

    async fn status(&self) -> Result<custom::Status> {
        self.ask(WaitFor::Idle, None, |session| Ok(custom::status(session))).await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let started = self.start(params).map_err(|error| Error {
            message: error.to_string().into(),
            ..Error::internal_error()
        })?;
        let support = self.started.get_or_init(|| started).support;
        Ok(InitializeResult {
            capabilities: capabilities::offered(support),
            server_info: Some(ServerInfo {
                name: "harnesslint".into(),
                version: Some(env!("CARGO_PKG_VERSION").into()),
            }),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let Some(started) = self.started.get() else { return };
        change_settings(&started.settings, &started.events, |settings| {
            *settings = EditorSettings::new(&started.options);
        });
        self.tell(Event::Folders { added: started.folders.clone(), removed: Vec::new() });
        if started.support.watches_files {
            let (client, events) = (self.client.clone(), started.events.clone());
            // Spawned, so that a client that never answers holds nothing up.
            tokio::spawn(async move {
                if client.register_capability(vec![capabilities::file_watching()]).await.is_ok() {
                    let _ = events.send(Event::ClientWatches);
                }
            });
        }
        if started.support.registers_configuration {
            let client = self.client.clone();
            let registration = vec![capabilities::setting_changes()];
            tokio::spawn(async move { client.register_capability(registration).await });
        }
        if started.support.answers_configuration {
            self.pull_settings(started, 0);
        }
    }

    /// Answers after the findings of the last edits have gone out.
    async fn shutdown(&self) -> Result<()> {
        self.ask(WaitFor::Nothing, None, |_| Ok(())).await
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let spelling = self.spellings.take(&params.text_document.uri);
        self.tell(Event::Opened { document: params.text_document, spelling });
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.tell(Event::Changed(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.tell(Event::Saved(params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.tell(Event::Closed(params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.tell(Event::ChangedOnDisk(
            params.changes.into_iter().map(|change| change.uri).collect(),
        ));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.tell(Event::Folders {
            added: uris(params.event.added),
            removed: uris(params.event.removed),
        });
    }

    /// Some clients send their settings, and others only say that it is time to ask.
    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let Some(started) = self.started.get() else { return };
        change_settings(&started.settings, &started.events, |settings| {
            settings.changes += 1;
            match settings::section(&params.settings) {
                Value::Null if started.support.answers_configuration => {
                    self.pull_settings(started, settings.changes);
                }
                section => settings.update(section),
            }
        });
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let (wait_for, uri) =
            (actions::wait_for(&params.context), params.text_document.uri.clone());
        self.ask(wait_for, Some(uri), move |session| Ok(Some(actions::actions(session, &params))))
            .await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let is_offered = self.started.get().is_some_and(|it| it.support.fixes_by_command());
        let edit = actions::edit_of(params).filter(|_| is_offered);
        let edit =
            edit.ok_or_else(|| Error::invalid_params("the server offered no such command"))?;
        self.client.apply_edit(edit).await.map(|_| None)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        let about = Some(at.text_document.uri.clone());
        self.ask(WaitFor::IndexBriefly, about, move |session| {
            Ok(completion::complete(session, &at))
        })
        .await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        let about = Some(at.text_document.uri.clone());
        self.ask(WaitFor::IndexBriefly, about, move |session| Ok(annotations::hover(session, &at)))
            .await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let about = Some(params.text_document.uri.clone());
        self.ask(WaitFor::IndexBriefly, about, move |session| {
            Ok(annotations::hints(session, &params))
        })
        .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        self.ask(WaitFor::Nothing, None, move |session| {
            Ok(annotations::tokens(session, &params.text_document.uri, None).map(Into::into))
        })
        .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let (uri, range) = (params.text_document.uri, Some(params.range));
        self.ask(WaitFor::Nothing, None, move |session| {
            Ok(annotations::tokens(session, &uri, range).map(Into::into))
        })
        .await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        let about = Some(at.text_document.uri.clone());
        self.ask(WaitFor::Index, about, move |session| Ok(navigation::definition(session, &at)))
            .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let about = Some(params.text_document_position.text_document.uri.clone());
        self.ask(WaitFor::Index, about, move |session| Ok(navigation::references(session, &params)))
            .await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.ask(WaitFor::Nothing, None, move |session| {
            Ok(symbols::outline(session, &params.text_document.uri))
        })
        .await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        self.ask(WaitFor::Index, None, move |session| {
            Ok(Some(symbols::search(session, &params.query)))
        })
        .await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let about = Some(params.text_document.uri.clone());
        self.ask(WaitFor::Index, about, move |session| rename::prepare(session, &params)).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let about = Some(params.text_document_position.text_document.uri.clone());
        self.ask(WaitFor::Index, about, move |session| rename::rename(session, &params)).await
    }
}

/// Tells the analysis under the lock, so that it hears of changes in their order.
fn change_settings(
    settings: &Mutex<EditorSettings>,
    events: &Sender<Event>,
    change: impl FnOnce(&mut EditorSettings),
) {
    if let Ok(mut settings) = settings.lock() {
        change(&mut settings);
        let _ = events.send(Event::Scope(settings.scope));
    }
}

fn uris(folders: Vec<WorkspaceFolder>) -> Vec<Url> {
    folders.into_iter().map(|folder| folder.uri).collect()
}
