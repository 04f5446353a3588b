//! Works out what was meant by a key that does not belong where it is.

use super::spelling;
use super::undetermined::{is_partly_read, is_unknown};
use crate::model::catalogue::{Catalogue, Key, Mapping, Role, Value};
use crate::syntax::{Kind, Node};

pub struct UnknownKey<'a> {
    pub key: Node<'a>,
    pub name: &'a str,
    pub owner: Mapping<'a>,
    pub cause: Cause<'a>,
}

pub enum Cause<'a> {
    /// The keys that it is nearest to, likeliest first. Never empty.
    Misspelt(Vec<&'a Key>),
    /// The mapping, one level up or down, that takes this key.
    Misplaced(Mapping<'a>),
    /// A `condition` with no `when` around it.
    Unwrapped,
}

/// Keys that mean something in so many places that the schema may simply lack one of them.
const COMMON: [&str; 9] =
    ["description", "identifier", "metadata", "name", "spec", "tags", "template", "type", "value"];

/// Keys that govern a step or stage, and do nothing inside its `spec`.
const CONTROLS: [&str; 4] = ["timeout", "when", "failureStrategies", "strategy"];

/// `None` for a key that is merely unknown: Harness's schema lacks many real ones.
pub fn explain<'a>(
    catalogue: &'a Catalogue,
    key: Node<'a>,
    owner: Mapping<'a>,
    outer: Mapping<'a>,
) -> Option<UnknownKey<'a>> {
    let (name, value) = (key.text()?, key.value()?);
    if name.is_empty() || is_unknown(name) || owner.node.parent().is_none() {
        return None;
    }
    let cause = match home(catalogue, name, value, owner, outer) {
        // A damaged or templated line may have moved the key to another level.
        Some(_) if is_partly_read(owner.node) => return None,
        Some(home) => Cause::Misplaced(home),
        None if name == "condition" && lacks_when(owner) => Cause::Unwrapped,
        None => Cause::Misspelt(near_keys(catalogue, name, value, owner)?),
    };
    Some(UnknownKey { key, name, owner, cause })
}

fn lacks_when(owner: Mapping<'_>) -> bool {
    !owner.form.shape.is_v1()
        && owner.role() != Role::Other
        && owner.form.key("when").is_some()
        && owner.node.get("when").is_none()
        && !is_partly_read(owner.node)
}

fn home<'a>(
    catalogue: &'a Catalogue,
    name: &str,
    value: Node<'a>,
    owner: Mapping<'a>,
    outer: Mapping<'a>,
) -> Option<Mapping<'a>> {
    // v1's sources disagree on levels, and a list item with no wrapper is a mistake of its own.
    if owner.form.shape.is_v1()
        || (owner.role().is_wrapper() && owner.open_choices().next().is_some())
    {
        return None;
    }
    let takes = |home: &Mapping<'a>| {
        let Some(key) = home.form.key(name) else { return false };
        let is_control = CONTROLS.contains(&name) && home.role() != Role::Other;
        let is_free = home.node.get(name).is_none();
        suits(value, &key.value)
            && (is_free || (is_control && home.node == outer.node))
            && (!COMMON.contains(&name) || home.lacks(key) || owner.role().is_wrapper())
    };
    let inner = owner.form.keys().filter_map(|key| {
        key.value.map.as_ref()?;
        let node = owner.node.get(&key.name).filter(|node| node.kind() == Kind::Mapping)?;
        catalogue.mapping(node, owner.slot(key))
    });
    let is_adjacent = owner.role().is_wrapper() || owner.node.parent() == Some(outer.node);
    let outer = (is_adjacent && outer.node.parent().is_some()).then_some(outer);
    let governed = outer.filter(|_| CONTROLS.contains(&name));
    governed.into_iter().chain(inner).chain(outer).find(takes)
}

fn near_keys<'a>(
    catalogue: &'a Catalogue,
    name: &str,
    value: Node<'a>,
    owner: Mapping<'a>,
) -> Option<Vec<&'a Key>> {
    let form = owner.form;
    // With no type to go by, as in inputs, a key of any variant may be meant.
    let variants = form.shape.variants.iter().filter(|_| form.variant.is_none());
    let keys = form.keys().chain(variants.flat_map(|variant| &variant.keys));
    // v1's schema joins words with `-`, and some of its documentation with `_`.
    let dashed = form.shape.is_v1().then(|| name.replace('_', "-"));
    if keys.clone().any(|key| &*key.name == dashed.as_deref().unwrap_or(name) || &*key.name == name)
    {
        return None;
    }
    let nearest = |is_present: bool| {
        let fitting = keys.clone().filter(|key| suits(value, &key.value));
        let close = fitting.filter(|key| key.name.len().abs_diff(name.len()) <= 4);
        let open = close.filter(|key| owner.node.get(&key.name).is_some() == is_present);
        let near = spelling::nearest(name, open.map(|key| &*key.name)).into_iter();
        near.filter_map(|near| keys.clone().find(|key| &*key.name == near)).collect::<Vec<_>>()
    };
    let mut near = nearest(false);
    near.sort_by_key(|key| !owner.lacks(key));
    let is_weak = match near.first() {
        Some(key) => name.len() <= 3 && value.kind() == Kind::Scalar && !owner.lacks(key),
        None => {
            near = nearest(true);
            true
        }
    };
    // On weak evidence, a word that is a key elsewhere is more likely one that the schema lacks.
    (!(near.is_empty() || is_weak && catalogue.has_key(name))).then_some(near)
}

/// Whether a value is of a kind that could stand under a key.
fn suits(value: Node<'_>, expected: &Value) -> bool {
    expected.is_any()
        || match value.kind() {
            Kind::Mapping => expected.map.is_some(),
            Kind::Sequence => expected.list.is_some(),
            Kind::Scalar => {
                let is_open = |text: &str| text.is_empty() || is_unknown(text);
                expected.scalar.is_some() || value.is_null() || value.text().is_some_and(is_open)
            }
        }
}
