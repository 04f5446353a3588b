//! The ways to make a tree: from a text, from an edited text, or from a scalar's value.

use super::tree::Host;
use super::{Node, Tree, recovery};

impl Tree {
    /// Always gives a tree; what could not be read is in `errors`.
    pub fn parse(text: String) -> Self {
        recovery::parse(text, None)
    }

    /// Equals `Tree::parse(text)`, but parses only the list item around the change where it can.
    pub fn reparse(&self, text: String) -> Self {
        match &self.hosted {
            Some(hosted) => {
                let found = (hosted.reader)(&text);
                Self::hosted(text, found, hosted.reader.clone())
            }
            None => recovery::parse(text, Some(self)),
        }
    }

    /// Parses a scalar's value as YAML. The new nodes' ranges point into the scalar's own file.
    /// `None` after a syntax error; past a limit the tree is refused like any other.
    pub fn embedded(scalar: Node<'_>) -> Option<Self> {
        let tree = Self::parse(scalar.text()?.to_owned());
        let host = Host { node: scalar.target().id(), map: scalar.position_map() };
        tree.errors.is_empty().then_some(Self { host: Some(host), ..tree })
    }
}
