//! A language client that drives the real binary over standard input and output.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

/// Only turns a hang into a failure: no test depends on how long anything takes.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A git repository in a temporary folder.
pub struct Repo {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
}

impl Repo {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let repo = Self { root: dunce::canonicalize(folder.path()).unwrap(), _folder: folder };
        fs::create_dir(repo.root.join(".git")).unwrap();
        for (name, text) in files {
            repo.write(name, text);
        }
        repo
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn uri(&self, name: &str) -> String {
        uri(&self.root.join(name))
    }
}

pub fn uri(path: &Path) -> String {
    Url::from_file_path(path).unwrap().into()
}

/// The parameters of `initialize` for a client with the usual features, but no file watching.
pub fn options(folders: &[&Path]) -> Value {
    let folders: Vec<_> =
        folders.iter().map(|path| json!({"uri": uri(path), "name": "folder"})).collect();
    json!({"workspaceFolders": folders, "capabilities": {
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {
            "completion": {"completionItem": {"snippetSupport": true}},
            "publishDiagnostics": {"relatedInformation": true},
            "codeAction": {"codeActionLiteralSupport": {}, "isPreferredSupport": true},
            "rename": {"prepareSupport": true},
            "hover": {"contentFormat": ["markdown"]},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
        },
    }})
}

pub struct Client {
    process: Child,
    stdin: Option<ChildStdin>,
    incoming: Receiver<Value>,
    /// Received, and not yet claimed by `message`.
    unclaimed: VecDeque<Value>,
    last_id: i64,
    /// The latest list for each URI.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// What the server said it can do.
    pub capabilities: Value,
    /// The result given to the server's requests, by method. The default is null.
    pub answers: BTreeMap<&'static str, Value>,
}

impl Client {
    pub fn spawn() -> Self {
        let mut process = crate::support::command(env!("CARGO_BIN_EXE_harnesslint"))
            .args(["server", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| read(&mut stdout)).try_for_each(|message| sender.send(message))
        });
        Self {
            stdin: process.stdin.take(),
            process,
            incoming,
            unclaimed: VecDeque::new(),
            last_id: 0,
            diagnostics: BTreeMap::new(),
            capabilities: Value::Null,
            answers: BTreeMap::new(),
        }
    }

    pub fn start(options: Value) -> Self {
        let mut client = Self::spawn();
        client.capabilities = client.request("initialize", options)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    /// A client whose one workspace folder is the repository, once that is indexed.
    pub fn at(repo: &Repo) -> Self {
        let mut client = Self::start(options(&[&repo.root]));
        client.settle();
        client
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn ask(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        self.send_body(&request.to_string());
        self.last_id
    }

    pub fn response(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        self.message(|message| message.get("method").is_none() && message["id"] == id)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert!(response.get("error").is_none(), "{method} failed: {response}");
        response["result"].take()
    }

    pub fn refusal(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        assert!(response.get("error").is_some(), "{method} succeeded: {response}");
        response["error"].take()
    }

    /// Waits until the server has finished with all it has been told.
    pub fn settle(&mut self) -> Value {
        self.request("harnesslint/status", Value::Null)
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        self.take("textDocument/publishDiagnostics");
        let document = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.published(uri, 1)
    }

    pub fn change(&mut self, uri: &str, version: i32, changes: Value) {
        let document = json!({"uri": uri, "version": version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    pub fn replace(&mut self, uri: &str, version: i32, text: &str) -> Vec<Value> {
        self.change(uri, version, json!([{"text": text}]));
        self.published(uri, version)
    }

    pub fn close(&mut self, uri: &str) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }

    pub fn published(&mut self, uri: &str, version: i32) -> Vec<Value> {
        let message = self.message(|message| {
            message["params"]["uri"] == uri && message["params"]["version"] == version
        });
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// The rules last reported for a URI.
    pub fn rules(&self, uri: &str) -> Vec<&str> {
        self.diagnostics.get(uri).map_or(Vec::new(), |diagnostics| rules(diagnostics))
    }

    /// For changes on disk, of which the server hears in its own time.
    pub fn wait_for_rules(&mut self, uri: &str, expected: &[&str]) {
        while self.rules(uri) != expected {
            self.receive();
        }
    }

    /// Claims the first message that matches, waiting for it if need be.
    pub fn message(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        for index in 0.. {
            if index == self.unclaimed.len() {
                self.receive();
            }
            if wanted(&self.unclaimed[index]) {
                return self.unclaimed.remove(index).unwrap();
            }
        }
        unreachable!()
    }

    /// Waits for a request or notification and gives its parameters.
    pub fn told(&mut self, method: &str) -> Value {
        self.message(|message| message["method"] == method)["params"].take()
    }

    /// Claims the parameters of all messages with this method that have been received.
    pub fn take(&mut self, method: &str) -> Vec<Value> {
        let (taken, kept) =
            self.unclaimed.drain(..).partition(|message| message["method"] == method);
        self.unclaimed = kept;
        taken.into_iter().map(|mut message: Value| message["params"].take()).collect()
    }

    #[cfg(target_os = "linux")]
    pub fn resident_kib(&self) -> usize {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse().unwrap()
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.wait_until(|client| client.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap().code()
    }

    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&mut Self) -> bool) {
        let started = Instant::now();
        while !holds(self) {
            assert!(started.elapsed() < TIMEOUT, "what was waited for did not come");
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn receive(&mut self) {
        let message = self.incoming.recv_timeout(TIMEOUT).unwrap_or_else(|error| {
            panic!("{error}; the diagnostics are {:#?}", self.diagnostics);
        });
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => {
                let answer =
                    json!({"jsonrpc": "2.0", "id": id, "result": self.answers.get(method)});
                self.send_body(&answer.to_string());
            }
            (Some("textDocument/publishDiagnostics"), None) => {
                let params = &message["params"];
                let diagnostics = params["diagnostics"].as_array().unwrap().clone();
                self.diagnostics.insert(params["uri"].as_str().unwrap().into(), diagnostics);
            }
            _ => {}
        }
        self.unclaimed.push_back(message);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn rules(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

fn read(stdout: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        stdout.read_line(&mut header).ok().filter(|&read| read > 0)?;
    }
    let length =
        header.trim_end().strip_prefix("Content-Length: ").expect("only messages on stdout");
    let mut body = vec![0; length.parse().unwrap()];
    stdout.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
