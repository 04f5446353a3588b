//! What a step's script does: whose text it runs, which secrets it shows, what it sets and fetches.

mod downloads;
mod injection;
mod leaks;
mod outputs;
mod quoting;
mod shell;
pub mod shellcheck;

pub use downloads::{Download, DownloadKind};
pub(super) use injection::ParentRuns;
pub use injection::{Injection, Outsider};
pub use leaks::{Leak, LeakKind};
pub use quoting::read_from_environment;
pub use shell::Shell;
