//! The content that an edit inserts: new data, or a node that is moved or copied.

use super::scalar::reads_as_string;
use crate::syntax::{Kind, Node, NodeId, Style};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// A string, quoted where it has to be.
    Text(String),
    /// A number or a boolean, never quoted.
    Literal(String),
    Sequence(Vec<Content>),
    Mapping(Vec<(String, Content)>),
    /// An item or an entry's value that another operation removes, with its text and comments.
    Moved(NodeId),
}

impl Content {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn literal(value: impl ToString) -> Self {
        Self::Literal(value.to_string())
    }

    pub fn mapping<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Mapping(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub fn moved(node: Node<'_>) -> Self {
        Self::Moved(node.id())
    }

    /// A node's value without its layout and comments.
    pub fn copy(node: Node<'_>) -> Self {
        let text = |node: Node<'_>| node.text().unwrap_or_default().to_owned();
        match node.kind() {
            Kind::Sequence => Self::Sequence(node.items().map(Self::copy).collect()),
            Kind::Mapping => Self::Mapping(
                node.entries().map(|(key, value)| (text(key), Self::copy(value))).collect(),
            ),
            Kind::Scalar
                if node.target().style() == Style::Plain && !reads_as_string(&text(node)) =>
            {
                Self::Literal(text(node))
            }
            Kind::Scalar => Self::Text(text(node)),
        }
    }
}
