//! Reads standard input on a thread of its own, and passes the valid messages to tower-lsp.

use std::io::{self, Cursor};
use std::pin::Pin;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Poll, ready};
use std::thread;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tower_lsp::jsonrpc::{Error, Id, Response};
use tower_lsp::lsp_types::{MessageType, Url};

use super::frames::{self, Frame};
use super::{output, repair};

const MAX_MESSAGE_MIB: u64 = 64;

/// How the conversation ended, which decides the exit code.
pub(in crate::lsp) enum Ending {
    AfterShutdown,
    Abrupt,
}

/// The client's spelling of each open document's URI, where parsing it as a `Url` changes it.
#[derive(Clone, Default)]
pub(in crate::lsp) struct UriSpellings(Arc<Mutex<FxHashMap<Url, String>>>);

impl UriSpellings {
    pub(in crate::lsp) fn take(&self, uri: &Url) -> String {
        let spelling = self.0.lock().ok().and_then(|mut spellings| spellings.remove(uri));
        spelling.unwrap_or_else(|| uri.to_string())
    }

    fn note(&self, spelling: &str) {
        if let Ok(uri) = Url::parse(spelling)
            && uri.as_str() != spelling
            && let Ok(mut spellings) = self.0.lock()
        {
            spellings.insert(uri, spelling.to_owned());
        }
    }
}

/// Starts the thread. Its queue is unbounded because some clients read nothing while they write.
pub(in crate::lsp) fn read_stdin(
    spellings: UriSpellings,
    ended: mpsc::Sender<Ending>,
) -> io::Result<impl AsyncRead + Unpin> {
    let (messages, queue) = unbounded_channel();
    let reader = InputReader { messages, spellings, ending: Ending::Abrupt };
    thread::Builder::new().name("input".into()).spawn(move || ended.send(reader.run()))?;
    Ok(Input { queue, message: None })
}

struct InputReader {
    messages: UnboundedSender<Vec<u8>>,
    spellings: UriSpellings,
    ending: Ending,
}

impl InputReader {
    fn run(mut self) -> Ending {
        let mut stdin = io::stdin().lock();
        while let Ok(frame) = frames::read(&mut stdin, MAX_MESSAGE_MIB << 20) {
            match frame {
                Frame::Oversized { sample } => {
                    self.refuse_oversized(&String::from_utf8_lossy(&sample))
                }
                Frame::Body(body) => match repair::parse(&body) {
                    Ok(message) if message["method"] == "exit" => break,
                    Ok(message) => self.accept(message),
                    Err(_) => output::refuse(Id::Null, Error::parse_error()),
                },
            }
        }
        self.ending
    }

    fn accept(&mut self, mut message: Value) {
        let id = message.get("id").map(Id::deserialize);
        let sound = match message["method"].as_str() {
            Some(_) => message["jsonrpc"] == "2.0" && !matches!(id, Some(Err(_))),
            None => Response::deserialize(&message).is_ok(),
        };
        if !sound {
            let is_response = message.get("result").or(message.get("error")).is_some();
            if !is_response {
                output::refuse(
                    id.and_then(Result::ok).unwrap_or_default(),
                    Error::invalid_request(),
                );
            }
            return;
        }
        match (message["method"].as_str(), message["params"]["textDocument"]["uri"].as_str()) {
            (Some("shutdown"), _) => self.ending = Ending::AfterShutdown,
            (Some("textDocument/didOpen"), Some(uri)) => self.spellings.note(uri),
            // tower-lsp takes all of these for notifications.
            (Some(method), _) if method.starts_with("$/") && id.is_some() => {
                let id = id.and_then(Result::ok).unwrap_or_default();
                return output::refuse(id, Error::method_not_found());
            }
            _ => {}
        }
        repair::parameters(&mut message);
        // The receiver goes only when the process is about to end.
        let _ = self.messages.send(frames::frame(message.to_string().as_bytes()));
    }

    fn refuse_oversized(&mut self, sample: &str) {
        let mut reason = format!("a message was over the limit of {MAX_MESSAGE_MIB} MiB");
        if let Some(id) = field::<Id>(sample, "id") {
            return output::refuse(
                id,
                Error { message: reason.into(), ..Error::invalid_request() },
            );
        }
        // Without this edit our copy is wrong, and a fix computed on it would damage the user's.
        if let Some(uri) = field::<String>(sample, "uri") {
            reason += &format!(", so {uri} is not followed until it is opened again");
            let params = json!({"textDocument": {"uri": uri}});
            self.accept(
                json!({"jsonrpc": "2.0", "method": "textDocument/didClose", "params": params}),
            );
        }
        output::show(MessageType::WARNING, &reason);
    }
}

/// A field's value in a piece of JSON. Inside a string the quotes would be escaped.
fn field<T: for<'a> Deserialize<'a>>(json: &str, name: &str) -> Option<T> {
    let (_, rest) = json.split_once(&format!("\"{name}\""))?;
    T::deserialize(&mut serde_json::Deserializer::from_str(rest.trim_start().strip_prefix(':')?))
        .ok()
}

/// Yields to the runtime after each message, so that its handler starts before the next is read.
/// Otherwise tower-lsp discards whatever arrives on the heels of `initialize`.
struct Input {
    queue: UnboundedReceiver<Vec<u8>>,
    message: Option<Cursor<Vec<u8>>>,
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        if self.message.is_none() {
            self.message = ready!(self.queue.poll_recv(context)).map(Cursor::new);
        }
        match &mut self.message {
            None => Poll::Ready(Ok(())),
            Some(message) if message.position() < message.get_ref().len() as u64 => {
                Pin::new(message).poll_read(context, buffer)
            }
            Some(_) => {
                self.message = None;
                context.waker().wake_by_ref();
                Poll::Pending
            }
        }
    }
}
