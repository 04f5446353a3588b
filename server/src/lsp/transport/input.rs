//! Reads standard input on a thread of its own, and passes the valid messages to tower-lsp.

use std::io::{self, Cursor};
use std::pin::Pin;
use std::sync::mpsc;
use std::task::{Context, Poll, ready};
use std::thread;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tower_lsp::jsonrpc::{Error, Id, Response};
use tower_lsp::lsp_types::MessageType;

use super::frames::{self, Frame};
use super::{output, repair};

const MAX_MESSAGE_MIB: u64 = 64;

/// How the conversation ended, which decides the exit code.
pub enum Ending {
    AfterShutdown,
    Abrupt,
}

/// Starts the thread. Its queue is unbounded because some clients read nothing while they write.
pub fn read_stdin(ended: mpsc::Sender<Ending>) -> io::Result<impl AsyncRead + Unpin> {
    let (messages, queue) = unbounded_channel();
    let reader = InputReader { messages, ending: Ending::Abrupt };
    thread::Builder::new().name("input".into()).spawn(move || ended.send(reader.run()))?;
    Ok(Input { queue, message: None })
}

struct InputReader {
    messages: UnboundedSender<Vec<u8>>,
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
        let method = message["method"].as_str();
        let is_sound = match method {
            Some(_) => message["jsonrpc"] == "2.0" && !matches!(id, Some(Err(_))),
            None => Response::deserialize(&message).is_ok(),
        };
        let has_id = id.is_some();
        let refuse = |error| output::refuse(id.and_then(Result::ok).unwrap_or_default(), error);
        let is_response = message.get("result").or(message.get("error")).is_some();
        match method {
            _ if !is_sound && is_response => return,
            _ if !is_sound => return refuse(Error::invalid_request()),
            Some("shutdown") => self.ending = Ending::AfterShutdown,
            // tower-lsp takes all of these for notifications.
            Some(method) if method.starts_with("$/") && has_id => {
                return refuse(Error::method_not_found());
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
            let error = Error { message: reason.into(), ..Error::invalid_request() };
            return output::refuse(id, error);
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
