//! What the file alone does not determine. No rule here speaks of it.

use crate::syntax::{Node, Style};

/// Whether text holds an expression, or a blank that a tool or a reader is meant to fill in:
/// `<+input>`, `${x}`, `{{ x }}`, `$X`, `<your name>`.
pub fn is_unknown(text: &str) -> bool {
    text.bytes().enumerate().any(|(at, byte)| match byte {
        b'<' => text[at + 1..].starts_with(['+', '%']) || text[at..].contains('>'),
        b'$' => text[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric() || "_(".contains(c)),
        b'{' => true,
        _ => false,
    })
}

/// A placeholder such as `{name}`, which YAML reads as a mapping.
pub fn is_braced_blank(node: Node<'_>) -> bool {
    node.style() == Style::FlowMapping && node.entries().all(|(_, value)| value.range().is_empty())
}

/// Whether lines of this node may be unread, or may have slid in from a damaged line nearby.
pub fn is_partly_read(node: Node<'_>) -> bool {
    let is_stage = |outer: &Node<'_>| outer.key().and_then(Node::text) == Some("stage");
    !node.tree().gaps().is_empty()
        && (node.has_gap() || node.ancestors().find(is_stage).is_some_and(Node::is_damaged))
}
