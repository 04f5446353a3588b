//! Editor features, as functions of a project and an offset. Knows nothing of the protocol.

mod completion;
mod config_schema;
mod glossary;
pub mod graph;
mod hints;
mod hover;
mod locate;
mod navigation;
mod outline;
mod rename;
mod results;
#[cfg(test)]
mod tests;
mod tokens;

pub use completion::{STARTERS, Starter, complete, complete_configuration, complete_new_file};
pub use hints::inlay_hints;
pub use hover::{hover, hover_configuration};
pub use navigation::{definition, references};
pub use outline::{outline, workspace_symbols};
pub use rename::{Outsider, leftovers, prepare_rename, rename};
pub use results::*;
pub use tokens::semantic_tokens;
