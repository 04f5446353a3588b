//! YAML as a flat tree with exact byte ranges and comments. Knows nothing of Harness.

mod builder;
mod causes;
mod cursor;
mod draft;
mod incremental;
mod leniency;
mod limits;
mod masks;
mod node;
mod offsets;
mod recovery;
mod shortcut;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod wide;

pub use incremental::Island;
pub use masks::{has_directive, has_placeholder, may_be_masked};
pub use node::{Kind, Node};
#[cfg(any(fuzzing, test))]
pub use shortcut::shortcut_agrees;
pub use text::{
    LineIndex, TextEdit, apply, content_end, indent_at, is_hidden, line_end, line_start, lines,
};
pub use tree::{NodeId, Style, Tree};
