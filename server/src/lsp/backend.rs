//! The handlers of the protocol's requests and notifications. Each passes its message to the
//! analysis before its first `await`, which keeps messages in the order in which they were sent.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;
use tokio::runtime::Handle;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use super::analysis::{self, Events, Request, Session, WaitFor};
use super::capabilities;
use super::client_support::ClientSupport;
use super::features::{actions, annotations, completion, custom, navigation, rename, symbols};
use super::parent;
use super::settings::{self, EditorSettings};
use super::transport::Ending;

pub(super) fn service(ended: Sender<Ending>) -> (LspService<Backend>, ClientSocket) {
    LspService::build(|client| Backend { client, ended, started: OnceLock::new() })
        .custom_method("harnesslint/explain", Backend::explain)
        .custom_method("harnesslint/graph", Backend::graph)
        .custom_method("harnesslint/rules", Backend::rules)
        .custom_method("harnesslint/status", Backend::status)
        .finish()
}

pub(super) struct Backend {
    client: Client,
    ended: Sender<Ending>,
    started: OnceLock<Arc<Started>>,
}

struct Started {
    events: Events,
    support: ClientSupport,
    /// Kept until `initialized`, because nothing may be published before then.
    folders: Vec<Url>,
    options: Value,
    settings: Mutex<EditorSettings>,
}

impl Started {
    /// Tells the analysis under the lock, so that it hears of changes in their order.
    fn change_settings(&self, change: impl FnOnce(&mut EditorSettings)) {
        if let Ok(mut settings) = self.settings.lock() {
            change(&mut settings);
            let scope = settings.scope;
            self.events.send(move |session| session.set_scope(scope));
        }
    }
}

impl Backend {
    fn tell(&self, event: impl FnOnce(&mut Session) + Send + 'static) {
        if let Some(started) = self.started.get() {
            started.events.send(event);
        }
    }

    async fn ask<T: Send + 'static>(
        &self,
        wait_for: WaitFor,
        about: Option<Url>,
        work: impl FnOnce(&mut Session) -> T + Send + 'static,
    ) -> Result<T> {
        let (request, response) = Request::new(wait_for, about, work);
        self.tell(|session| session.admit(request));
        response.await.unwrap_or_else(|_| Err(Error::internal_error()))
    }

    async fn ask_at<T: Send + 'static>(
        &self,
        wait_for: WaitFor,
        at: TextDocumentPositionParams,
        work: impl FnOnce(&mut Session, &TextDocumentPositionParams) -> T + Send + 'static,
    ) -> Result<T> {
        let about = Some(at.text_document.uri.clone());
        self.ask(wait_for, about, move |session| work(session, &at)).await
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
        let options = params.initialization_options.unwrap_or_default();
        Ok(Started { events, support, folders, options, settings: Mutex::default() })
    }

    /// Asks for our section as it is after so many changes. Nothing waits for the answer.
    fn pull_settings(&self, started: &Arc<Started>, changes: usize) {
        let (client, started) = (self.client.clone(), started.clone());
        tokio::spawn(async move {
            let item =
                ConfigurationItem { scope_uri: None, section: Some(settings::SECTION.into()) };
            let Ok(answer) = client.configuration(vec![item]).await else { return };
            started.change_settings(|settings| {
                if settings.changes == changes {
                    settings.update(answer.first().unwrap_or(&Value::Null));
                }
            });
        });
    }

    async fn explain(&self, params: custom::ExplainParams) -> Result<String> {
        self.ask(WaitFor::Nothing, None, move |_| custom::explain(&params)).await?
    }

    async fn graph(&self, params: custom::GraphParams) -> Result<Option<custom::Graph>> {
        self.ask(WaitFor::Index, None, move |session| custom::graph(session, &params)).await
    }

    async fn rules(&self) -> Result<Vec<custom::RuleSummary>> {
        Ok(custom::rules())
    }

    async fn status(&self) -> Result<custom::Status> {
        self.ask(WaitFor::Idle, None, |session| custom::Status { files: session.file_count() })
            .await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let started = self.start(params).map_err(|error| Error {
            message: error.to_string().into(),
            ..Error::internal_error()
        })?;
        let support = self.started.get_or_init(|| Arc::new(started)).support;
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
        started.change_settings(|settings| *settings = EditorSettings::new(&started.options));
        let folders = started.folders.clone();
        self.tell(move |session| session.change_folders(&folders, &[]));
        if started.support.watches_files {
            let (client, events) = (self.client.clone(), started.events.clone());
            // Spawned, so that a client that never answers holds nothing up.
            tokio::spawn(async move {
                if client.register_capability(vec![capabilities::file_watching()]).await.is_ok() {
                    events.send(Session::rely_on_client_watches);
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
        self.ask(WaitFor::Nothing, None, |_| ()).await
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.tell(|session| session.open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.tell(|session| session.change(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.tell(move |session| session.save(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.tell(move |session| session.close(&params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let uris: Vec<_> = params.changes.into_iter().map(|change| change.uri).collect();
        self.tell(move |session| session.reread(&uris));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let (added, removed) = (uris(params.event.added), uris(params.event.removed));
        self.tell(move |session| session.change_folders(&added, &removed));
    }

    /// Some clients send their settings, and others only say that it is time to ask.
    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        let Some(started) = self.started.get() else { return };
        started.change_settings(|settings| {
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
        let wait_for = actions::wait_for(&params.context);
        let about = Some(params.text_document.uri.clone());
        self.ask(wait_for, about, move |session| Some(actions::actions(session, &params))).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let is_offered = self.started.get().is_some_and(|it| it.support.fixes_by_command());
        let edit = actions::edit_of(params).filter(|_| is_offered);
        let edit =
            edit.ok_or_else(|| Error::invalid_params("the server offered no such command"))?;
        self.client.apply_edit(edit).await.map(|_| None)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.ask_at(WaitFor::IndexBriefly, params.text_document_position, completion::complete)
            .await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        self.ask_at(WaitFor::IndexBriefly, at, annotations::hover).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let about = Some(params.text_document.uri.clone());
        self.ask(WaitFor::IndexBriefly, about, move |it| annotations::hints(it, &params)).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        let uri = params.text_document.uri;
        self.ask(WaitFor::Nothing, None, move |it| annotations::tokens(it, &uri, None)).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let (uri, range) = (params.text_document.uri, Some(params.range));
        self.ask(WaitFor::Nothing, None, move |it| annotations::tokens(it, &uri, range)).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        self.ask_at(WaitFor::Index, at, navigation::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let (at, context) = (params.text_document_position, params.context);
        self.ask_at(WaitFor::Index, at, move |it, at| navigation::references(it, at, context)).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let uri = params.text_document.uri;
        self.ask(WaitFor::Nothing, None, move |session| symbols::outline(session, &uri)).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        self.ask(WaitFor::Index, None, move |it| Some(symbols::search(it, &params.query))).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.ask_at(WaitFor::Index, params, rename::prepare).await?
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let (at, name) = (params.text_document_position, params.new_name);
        self.ask_at(WaitFor::Index, at, move |session, at| rename::rename(session, at, &name))
            .await?
    }
}

fn uris(folders: Vec<WorkspaceFolder>) -> Vec<Url> {
    folders.into_iter().map(|folder| folder.uri).collect()
}
