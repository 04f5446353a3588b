//! Starts the server's working threads, and keeps a panic from ending one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, thread};

use tower_lsp::lsp_types::MessageType;

use super::transport;

/// Documents are walked recursively, down to the nesting limit. Unused stack costs no memory.
const STACK_SIZE: usize = 64 << 20;

pub(super) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(work).map(drop)
}

/// Runs `work`, and logs a panic instead of letting it end the thread.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let panic = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => return Some(result),
        Err(panic) => panic,
    };
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let cause = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
    transport::log(MessageType::ERROR, format!("Internal error (a bug in harnesslint): {cause}"));
    None
}
