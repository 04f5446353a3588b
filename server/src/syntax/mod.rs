//! YAML as a flat tree with exact byte ranges and comments. Knows nothing of Harness.

mod block_parser;
mod builder;
mod causes;
mod cursor;
mod embedding;
pub mod hcl;
mod hosted;
mod incremental;
mod key_index;
mod leniency;
mod limits;
mod masks;
mod node;
mod offsets;
mod parse;
mod position_map;
mod recovery;
mod repaired;
pub mod shell;
#[cfg(test)]
mod tests;
mod text;
mod tree;

#[cfg(any(fuzzing, test))]
pub use block_parser::block_parser_agrees;
pub use embedding::{Embedding, Filling, HostReader, HostText, Knowledge};
pub use incremental::ItemLines;
pub use masks::{has_directive, has_placeholder, may_be_masked, next_placeholder};
pub use node::{Kind, Node};
pub use position_map::PositionMap;
pub use text::{
    LineIndex, TextEdit, apply, content_end, indent_at, is_hidden, line_end, line_start, lines,
};
pub use tree::{NodeId, Part, Style, Tree};
