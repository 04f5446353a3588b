//! Finds what the catalogue expects at a node of a document.

use super::{Catalogue, Completeness, Form, Key, Role, Value};
use crate::model::Dialect;
use crate::model::deployment::is_bare_overrides;
use crate::model::format::Format;
use crate::model::recognise::is_bare_inputs;
use crate::syntax::{Kind, Node};

/// A place for a value, and what is expected there.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    pub value: &'a Value,
    pub completeness: Completeness,
    /// The type of the enclosing stage, if the catalogue knows it.
    pub stage_type: Option<&'a str>,
}

/// A mapping and the form that it has. The node may also be empty, as while it is being typed.
#[derive(Clone, Copy, Debug)]
pub struct Mapping<'a> {
    pub node: Node<'a>,
    pub form: Form<'a>,
    pub completeness: Completeness,
    /// The type of this stage or of the enclosing one, if the catalogue knows it.
    pub stage_type: Option<&'a str>,
}

impl Catalogue {
    /// The imaginary mapping above a document, and the key that its root stands under.
    pub fn above<'a>(&'a self, root: Node<'a>, dialect: Dialect) -> Option<(Mapping<'a>, &'a Key)> {
        let name = match (dialect, root.kind()) {
            _ if root.tree().host().is_some() => "inputs",
            (Dialect::V1, _) => "v1",
            (Dialect::V0, _) if root.get("pipeline").is_some_and(is_bare_inputs) => "inputs",
            (Dialect::V0, Kind::Sequence) if root.items().any(holds_stage) => "stages",
            (Dialect::V0, Kind::Sequence) => "steps",
            (Dialect::V0, _) if root.at("template.templateRef").is_some() => "link",
            (Dialect::V0, _) if is_bare_overrides(root) => "overrides",
            (Dialect::V0, _) => "v0",
        };
        let form = Form { shape: self.named("Root")?, variant: None };
        let completeness = Completeness::Whole;
        Some((Mapping { node: root, form, completeness, stage_type: None }, form.key(name)?))
    }

    /// What is expected of `node`, a root, value or list item, where it is written.
    pub fn slot_at<'a>(&'a self, node: Node<'a>, dialect: Dialect) -> Option<Slot<'a>> {
        let Some(parent) = node.parent() else {
            return self.above(node, dialect).map(|(above, key)| above.slot(key));
        };
        let outer = self.slot_at(parent, dialect)?;
        if parent.kind() == Kind::Sequence {
            return outer.item();
        }
        let mapping = self.mapping(parent, outer)?;
        Some(mapping.slot(mapping.form.key(node.key()?.text()?)?))
    }

    /// Reads `node` as the mapping that is expected where it is written.
    pub fn mapping_at<'a>(&'a self, node: Node<'a>, dialect: Dialect) -> Option<Mapping<'a>> {
        self.mapping(node, self.slot_at(node, dialect)?)
    }

    /// The mapping and the key that a value, or the list that it is an item of, stands under.
    pub fn field_at<'a>(
        &'a self,
        node: Node<'a>,
        dialect: Dialect,
    ) -> Option<(Mapping<'a>, &'a Key)> {
        let key = node.key().or_else(|| node.parent()?.key())?;
        let mapping = self.mapping_at(key.parent()?, dialect)?;
        Some((mapping, mapping.form.key(key.text()?)?))
    }

    /// Reads `node` as the mapping that `slot` expects, picking the variant by its `type`.
    pub fn mapping<'a>(&'a self, node: Node<'a>, slot: Slot<'a>) -> Option<Mapping<'a>> {
        let shape = self.shape_of(slot.value)?;
        let variant = shape.selector.as_ref().and_then(|key| shape.variant(node.text_of(key)?));
        let stage_type = match shape.role {
            Role::Stage => variant.map(|variant| &*variant.name),
            _ => slot.stage_type,
        };
        let form = Form { shape, variant };
        Some(Mapping { node, form, completeness: slot.completeness, stage_type })
    }
}

fn holds_stage(item: Node<'_>) -> bool {
    item.get("stage").is_some()
        || item.get("parallel").is_some_and(|it| it.items().any(holds_stage))
}

impl Slot<'_> {
    /// The slot of each item, if a list may stand here.
    pub fn item(self) -> Option<Self> {
        Some(Self { value: self.value.list.as_deref()?, ..self })
    }
}

impl<'a> Mapping<'a> {
    pub fn role(self) -> Role {
        self.form.shape.role
    }

    /// The slot under one of this mapping's keys.
    pub fn slot(self, key: &'a Key) -> Slot<'a> {
        let is_sparse = self.completeness == Completeness::Sparse;
        let completeness = if is_sparse { Completeness::Sparse } else { key.value.completeness };
        Slot { value: &key.value, completeness, stage_type: self.stage_type }
    }

    /// The grammar of the text under one of this mapping's keys.
    pub fn format(self, key: &Key) -> Option<Format> {
        key.format?.within(self.node)
    }

    /// Whether `key` has to be written in this very mapping.
    pub fn requires(self, key: &Key) -> bool {
        let is_label = || matches!(&*key.name, "name" | "identifier");
        // A linked node takes all but its label from the template.
        let is_linked = || self.role() != Role::Other && self.node.get("template").is_some();
        key.required
            && match self.completeness {
                Completeness::Whole => is_label() || !is_linked(),
                Completeness::Body => !is_label() && !is_linked(),
                Completeness::Sparse => false,
            }
    }

    /// Whether the key is written with something after its colon.
    pub fn fills(self, key: &str) -> bool {
        self.node.get(key).is_some_and(|value| !value.range().is_empty())
    }

    /// The groups of keys of which this mapping needs one and fills none.
    pub fn open_choices(self) -> impl Iterator<Item = &'a [Box<str>]> {
        let is_sparse = self.completeness == Completeness::Sparse;
        let choices = self.form.shape.choices.iter().filter(move |_| !is_sparse);
        let is_given = move |key: &str| self.node.get(key).is_some_and(|value| !value.is_null());
        choices.filter(move |keys| !keys.iter().any(|key| is_given(key))).map(Vec::as_slice)
    }

    /// Whether writing `key` would supply something that has to be here.
    pub fn lacks(self, key: &Key) -> bool {
        (self.requires(key) && !self.fills(&key.name))
            || self.open_choices().any(|keys| keys.contains(&key.name))
    }
}
