//! Nodes as a run sees them: a definition with the values of its callers laid over it.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{FileId, Location};
use crate::model::input;
use crate::syntax::{Kind, Node};

/// A node and how the run came by it.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub node: Node<'a>,
    pub file: FileId,
    /// The outermost unit whose template brought this node in.
    pub(super) via: Option<u32>,
    /// Whether it fills a `<+input>`.
    pub is_supplied: bool,
}

impl<'a> Value<'a> {
    pub fn new(file: FileId, node: Node<'a>) -> Self {
        Self { node, file, via: None, is_supplied: false }
    }

    /// Another node of the same origin.
    pub fn with(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    /// Whether the run's own files hold it, rather than a template that others share.
    pub fn is_own(self) -> bool {
        self.via.is_none()
    }

    /// A scalar's text, unless it is null or empty.
    pub fn text(self) -> Option<&'a str> {
        self.node.text().filter(|text| !text.is_empty() && !self.node.is_null())
    }

    /// Whether it is a scalar that is null or empty.
    pub fn is_blank(self) -> bool {
        self.node.text().is_some() && self.text().is_none()
    }

    /// A list's items, or a scalar as a list of one.
    pub fn items_or_self(self) -> impl Iterator<Item = Self> {
        self.node.items().map(move |item| self.with(item)).chain(self.node.text().map(|_| self))
    }

    pub fn location(self) -> Location {
        Location { file: self.file, range: self.node.range() }
    }

    /// Where a part of a scalar's value stands.
    pub fn location_of(self, part: Range<usize>) -> Location {
        Location { file: self.file, range: self.node.source_range(part) }
    }
}

#[derive(Clone, Debug)]
pub struct View<'a> {
    pub value: Value<'a>,
    /// The same place in each caller's inputs, nearest caller first.
    overlays: Vec<Value<'a>>,
    /// For a `parallel`, from the list around it, so that each does not index that list again.
    outer_items: Option<Rc<Vec<Items<'a>>>>,
}

/// A caller's list, and its items by identity.
type Items<'a> = (Value<'a>, FxHashMap<&'a str, Node<'a>>);

impl<'a> View<'a> {
    /// Only a `<+input>` takes a caller's value; anything else stays as defined.
    pub fn new(mut value: Value<'a>, mut overlays: Vec<Value<'a>>) -> Self {
        while !overlays.is_empty()
            && let Some(own) = value.node.text()
        {
            let supplied = Value { is_supplied: true, ..overlays.remove(0) };
            let keeps_own = supplied.node.is_null()
                || supplied.is_blank() && is_in_input_set(supplied.node)
                || supplied.node.text().is_some_and(|text| {
                    input::is_input(text)
                        && (text == input::INPUT || input::default_of(own).is_some())
                });
            if !input::is_input(own) {
                overlays.clear();
            } else if !keeps_own {
                value = supplied;
            }
        }
        Self { value, overlays, outer_items: None }
    }

    pub fn node(&self) -> Node<'a> {
        self.value.node
    }

    /// This node, and the same place in each caller's inputs.
    pub fn layers(&self) -> Vec<Value<'a>> {
        std::iter::once(self.value).chain(self.overlays.iter().copied()).collect()
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<Self> {
        let value = self.value.with(self.node().get(key)?);
        Some(match self.overlays.is_empty() {
            true => Self { value, overlays: Vec::new(), outer_items: None },
            false => self.overlaid(key, value),
        })
    }

    fn overlaid(&self, key: &str, value: Value<'a>) -> Self {
        let inside = |overlay: &Value<'a>| match overlay.node.kind() {
            // A `parallel` is handed its whole list, because inputs match through it.
            Kind::Sequence if key == "parallel" => Some(*overlay),
            _ => Some(overlay.with(overlay.node.get(key)?)),
        };
        let view = Self::new(value, self.overlays.iter().filter_map(inside).collect());
        Self { outer_items: self.outer_items.clone().filter(|_| key == "parallel"), ..view }
    }

    /// `get` along a dotted path.
    pub fn at(&self, path: &str) -> Option<Self> {
        match path.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.get(&path[..dot])?.at(&path[dot + 1..]),
            None => self.get(path),
        }
    }

    pub fn value_at(&self, path: &str) -> Option<Value<'a>> {
        self.at(path).map(|view| view.value)
    }

    pub fn text_at(&self, path: &str) -> Option<&'a str> {
        self.value_at(path)?.text()
    }

    /// The items of the sequence under a path.
    pub fn items_at(&self, path: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.at(path).into_iter().flat_map(|list| list.items())
    }

    /// The value under a key as this mapping has it, which no caller can fill in.
    pub fn own(&self, key: &str) -> Option<Value<'a>> {
        Some(self.value.with(self.node().get(key)?))
    }

    /// A sequence's items, each matched with the callers' by identifier, name or key.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let by_identity = |&overlay: &Value<'a>| {
            let mut items = FxHashMap::default();
            index_items(overlay.node, &mut items);
            (overlay, items)
        };
        let lists = || self.overlays.iter().map(|overlay| overlay.node);
        let outer = self.outer_items.clone().filter(|it| it.iter().map(|it| it.0.node).eq(lists()));
        let index = || Rc::new(self.overlays.iter().map(by_identity).collect());
        let overlays = (!self.overlays.is_empty()).then(|| outer.unwrap_or_else(index));
        let list = self.value;
        self.node().items().map(move |item| {
            let Some(all) = &overlays else { return Self::new(list.with(item), Vec::new()) };
            let is_parallel = item.get("parallel").is_some();
            let matching = |(overlay, items): &Items<'a>| match is_parallel {
                true => Some(*overlay),
                false => Some(overlay.with(*items.get(Self::identity(item)?)?)),
            };
            let view = Self::new(list.with(item), all.iter().filter_map(matching).collect());
            Self { outer_items: is_parallel.then(|| all.clone()), ..view }
        })
    }

    /// What tells a list item from its siblings.
    pub fn identity(item: Node<'a>) -> Option<&'a str> {
        let own = ["identifier", "name", "key"].iter().find_map(|key| item.text_of(key));
        own.or_else(|| item.entries().next()?.1.text_of("identifier"))
    }
}

/// There, and in a trigger's `inputYaml`, `""` fills nothing.
fn is_in_input_set(node: Node<'_>) -> bool {
    let outermost = node.ancestors().filter_map(Node::key).last();
    node.tree().host().is_some() || outermost.and_then(Node::text) == Some("inputSet")
}

fn index_items<'a>(list: Node<'a>, index: &mut FxHashMap<&'a str, Node<'a>>) {
    for item in list.items() {
        if let Some(branches) = item.get("parallel") {
            index_items(branches, index);
        } else if let Some(identity) = View::identity(item) {
            index.entry(identity).or_insert(item);
        }
    }
}
