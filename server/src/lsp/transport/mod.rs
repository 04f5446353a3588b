//! Standard input and output, between the client and tower-lsp.
//!
//! Left to itself tower-lsp ends on one bad message, buffers a message of any size, rejects
//! `shutdown` with null parameters and hangs on `exit`. It only ever sees what `input` lets by.

mod frames;
mod input;
mod output;
mod repair;

pub(super) use input::{Ending, read_stdin};
pub(super) use output::{Output, log, notify, show};
