//! Projects on disk: finding files, reading, fixing and writing them, and their configuration.
//!
//! The command line and the language server both go through this layer, so they agree.

mod config;
mod encoding;
mod explanation;
mod file;
mod gitignore;
mod layout;
mod names;
mod walk;

pub use config::{CONFIG_FILE, Config, ConfigError};
pub use encoding::{Encoding, Source};
pub use file::{MAX_FILE_SIZE, ReadError, read, read_from, reason, write};
pub use gitignore::prepare_walk;
pub use layout::{Layout, absolute};
use names::nearest;
pub use names::rule_named;
pub use walk::{is_yaml, walk, walker};
