//! Reads a tree as it will be once some operations are carried out.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::layout::each_member;
use super::{Content, Op};
use crate::syntax::{Kind, Node, NodeId, Style, TextEdit, Tree, apply};

/// Values without their layout, in document order. A mapping holds its keys and values in turn.
#[derive(PartialEq)]
pub(super) enum Token<'a> {
    Scalar(Cow<'a, str>),
    Alias(&'a str),
    Start(Kind),
    End,
}

pub(super) struct IntendedTree<'a> {
    /// By the node that they name.
    ops: FxHashMap<NodeId, Vec<&'a Op>>,
    /// Otherwise an alias reads as its name.
    expands_aliases: bool,
    pub tokens: Vec<Token<'a>>,
    /// For each node among the tokens, the node that it was. A new one has none.
    pub origins: Vec<Option<NodeId>>,
}

impl<'a> IntendedTree<'a> {
    pub fn read(
        roots: impl IntoIterator<Item = Node<'a>>,
        all: &'a [Op],
        expands_aliases: bool,
    ) -> Self {
        let mut ops = FxHashMap::<_, Vec<_>>::default();
        for op in all {
            ops.entry(op.node()).or_default().push(op);
        }
        let mut intended = Self { ops, expands_aliases, tokens: Vec::new(), origins: Vec::new() };
        roots.into_iter().for_each(|root| intended.add_node(root));
        intended
    }

    fn ops_on(&self, node: Node<'_>) -> &[&'a Op] {
        self.ops.get(&node.id()).map_or(&[], Vec::as_slice)
    }

    fn push(&mut self, token: Token<'a>, origin: Option<Node<'_>>) {
        self.tokens.push(token);
        self.origins.push(origin.map(Node::id));
    }

    fn add_node(&mut self, node: Node<'a>) {
        if node.style() == Style::Alias && !self.expands_aliases {
            return self.push(Token::Alias(&node.tree().text()[node.range()]), Some(node));
        }
        if node.kind() == Kind::Scalar {
            return self.push(Token::Scalar(self.text(node)), Some(node));
        }
        self.push(Token::Start(node.kind()), Some(node));
        let insertions = self.ops_on(node.target()).iter().filter_map(|&op| match op {
            Op::Insert { position, key, content, .. } => Some((*position, key.as_deref(), content)),
            _ => None,
        });
        let mut insertions = insertions.sorted_by_key(|(position, ..)| *position).peekable();
        for (index, member) in each_member(node).map(Some).chain([None]).enumerate() {
            while let Some((_, key, content)) = insertions.next_if(|it| it.0 == index) {
                self.add_content(key, content, node.tree());
            }
            if let Some(member) = member.filter(|&it| !self.ops_on(it).contains(&&Op::remove(it))) {
                member.key().into_iter().chain([member]).for_each(|it| self.add_node(it));
            }
        }
        self.tokens.push(Token::End);
    }

    fn add_content(&mut self, key: Option<&'a str>, content: &'a Content, tree: &'a Tree) {
        if let Some(key) = key {
            let origin = if let Content::Moved(id) = *content { tree.node(id).key() } else { None };
            self.push(Token::Scalar(key.into()), origin);
        }
        match content {
            Content::Text(text) | Content::Literal(text) => {
                self.push(Token::Scalar(text.into()), None);
            }
            Content::Sequence(items) => {
                self.push(Token::Start(Kind::Sequence), None);
                items.iter().for_each(|item| self.add_content(None, item, tree));
                self.tokens.push(Token::End);
            }
            Content::Mapping(entries) => {
                self.push(Token::Start(Kind::Mapping), None);
                entries.iter().for_each(|(key, value)| self.add_content(Some(key), value, tree));
                self.tokens.push(Token::End);
            }
            Content::Moved(id) => self.add_node(tree.node(*id)),
        }
    }

    fn text(&self, scalar: Node<'a>) -> Cow<'a, str> {
        let mut text = scalar.text().unwrap_or_default();
        let mut patches = Vec::new();
        for &op in self.ops_on(scalar) {
            match op {
                Op::Set { value, .. } => text = value,
                Op::Patch { part, text, .. } => {
                    patches.push(TextEdit { range: part.clone(), text: text.clone() });
                }
                _ => {}
            }
        }
        patches.sort_by_key(|patch| patch.range.start);
        if patches.is_empty() { text.into() } else { apply(text, &patches).into() }
    }
}
