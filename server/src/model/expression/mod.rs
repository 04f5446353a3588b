//! Harness expressions, `<+...>`, conditions, and the methods of a runtime input.

pub mod condition;
mod lexer;
mod parser;
pub mod runtime_input;
pub mod slips;
mod spans;
#[cfg(test)]
mod tests;
pub mod vocabulary;

pub use lexer::{Syntax, TokenKind, tokens};
pub use parser::{Expressions, Path, Segment, SegmentKind, parse};
pub use spans::{all_outermost, outermost};
