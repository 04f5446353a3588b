//! The language server.
//!
//! `transport` frames messages, and `backend` turns each into an event for the one `analysis`
//! thread, which owns the workspace. `disk` reads and watches files on another thread. `features`
//! answers requests in the protocol's terms.

mod analysis;
mod backend;
mod capabilities;
mod client_support;
mod disk;
mod features;
mod parent;
mod positions;
mod settings;
mod threads;
mod transport;

use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use tower_lsp::Server;

use transport::{Ending, Output};

/// How long requests that were sent before the end may still take.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// Speaks the protocol on standard input and output until the client leaves.
pub fn serve() -> ExitCode {
    match run_until_exit() {
        Ok(Ending::AfterShutdown) => ExitCode::SUCCESS,
        Ok(Ending::Abrupt) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("harnesslint: cannot start the language server: {error}");
            ExitCode::from(2)
        }
    }
}

fn run_until_exit() -> io::Result<Ending> {
    let (ended, ending) = mpsc::channel();
    let (drained, draining) = mpsc::channel();
    let input = transport::read_stdin(ended.clone())?;
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    thread::Builder::new().name("protocol".into()).spawn(move || {
        let (service, socket) = backend::service(ended);
        // With a limit, requests that wait for the index would hold back the edits behind them.
        let server = Server::new(input, Output::default(), socket).concurrency_level(usize::MAX);
        runtime.block_on(server.serve(service));
        drained.send(())
    })?;
    let ending = ending.recv().unwrap_or(Ending::Abrupt);
    let _ = draining.recv_timeout(EXIT_TIMEOUT);
    Ok(ending)
}
