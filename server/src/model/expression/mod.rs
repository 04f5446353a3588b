//! Harness expressions, `<+...>`.

mod spans;

pub use spans::{outermost, whole};
