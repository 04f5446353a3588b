//! Projects on disk: finding files, reading and writing them, and their configuration.
//!
//! The command line and the language server both go through this layer, so they agree.

pub mod config;
mod encoding;
mod file;
mod layout;
mod walk;

pub use config::{CONFIG_FILE, Config, ConfigError};
pub use encoding::{Encoding, Source};
pub use file::{MAX_FILE_SIZE, ReadError, read, read_from, reason, write};
pub use layout::{Layout, absolute};
pub use walk::{is_yaml, walk, walker};
