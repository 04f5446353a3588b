//! Everything written to the client. Each message goes out whole, under the lock of standard output.
//!
//! Notifications are written by the thread that makes them, so they keep their order, and a client
//! that is slow to read slows the analysis down instead of filling a queue.

use std::io::{self, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use serde::Serialize;
use tokio::io::AsyncWrite;
use tower_lsp::jsonrpc::{Error, Id, Response};
use tower_lsp::lsp_types::notification::{LogMessage, Notification, ShowMessage};
use tower_lsp::lsp_types::{LogMessageParams, MessageType, ShowMessageParams};

use super::frames;

pub fn notify(method: &str, params: impl Serialize) {
    #[derive(Serialize)]
    struct Message<'a, P> {
        jsonrpc: &'a str,
        method: &'a str,
        params: P,
    }
    send(&Message { jsonrpc: "2.0", method, params });
}

/// Puts a message in front of the user.
pub fn show(typ: MessageType, message: &str) {
    let message = format!("harnesslint: {message}");
    notify(ShowMessage::METHOD, ShowMessageParams { typ, message });
}

/// Adds a line to the client's log of this server.
pub fn log(typ: MessageType, message: String) {
    notify(LogMessage::METHOD, LogMessageParams { typ, message });
}

pub(super) fn refuse(id: Id, error: Error) {
    send(&Response::from_error(id, error));
}

fn send(message: &impl Serialize) {
    if let Ok(body) = serde_json::to_vec(message) {
        write(&frames::frame(&body));
    }
}

/// A failed write means that the client has gone, which the end of the input also tells.
fn write(frames: &[u8]) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(frames).and_then(|()| stdout.flush());
}

/// Where tower-lsp writes. It flushes only between messages.
#[derive(Default)]
pub struct Output(Vec<u8>);

impl AsyncWrite for Output {
    fn poll_write(
        mut self: Pin<&mut Self>,
        _: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.0.extend_from_slice(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        if !self.0.is_empty() {
            write(&std::mem::take(&mut self.0));
        }
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
