//! The keys that a mapping may still take.

use super::required::{Filler, rank};
use super::{Cursor, Offer, Stub, inputs};
use crate::ide::glossary;
use crate::model::catalogue::{Completeness, Key, Mapping, Role};
use crate::syntax::Node;

pub fn offers<'a>(cursor: &Cursor<'a>, node: Node<'a>) -> Vec<Offer> {
    inputs::keys(cursor, node).or_else(|| from_catalogue(cursor, node)).unwrap_or_default()
}

fn from_catalogue<'a>(cursor: &Cursor<'a>, node: Node<'a>) -> Option<Vec<Offer>> {
    let mapping = cursor.catalogue.mapping_at(node, cursor.entity.dialect)?;
    let is_entity_root = node.parent().is_none() && node.tree().host().is_none();
    if (mapping.role().is_wrapper() || is_entity_root) && node.entries().count() > 1 {
        return None;
    }
    let mut keys: Vec<_> = mapping.form.keys().filter(|key| is_open(mapping, key)).collect();
    let needed = cursor.run.keys_needed_in(cursor.unit, node);
    let is_needed = |key: &Key| needed.contains(&&*key.name);
    keys.sort_by_key(|key| (!mapping.lacks(key) && !is_needed(key), rank(key)));
    let offer = |key: &'a Key| {
        let about = glossary::key(mapping.form.shape, &key.name).map(glossary::summary);
        let detail = match (mapping.requires(key) || is_needed(key), about) {
            (true, Some(about)) => format!("Required. {about}"),
            (true, None) => format!("Required: {}", glossary::kinds(&key.value)),
            (false, about) => about.unwrap_or_else(|| glossary::kinds(&key.value)),
        };
        cursor.key(&key.name, detail, || value(cursor, mapping, key))
    };
    Some(keys.into_iter().map(offer).collect())
}

/// A unit has either a `type` and a body, or a `template`.
fn is_open(mapping: Mapping<'_>, key: &Key) -> bool {
    let has = |name| mapping.node.get(name).is_some();
    let is_unit =
        matches!(mapping.role(), Role::Stage | Role::Step | Role::StepGroup | Role::Pipeline);
    let body = ["type", "spec", "steps", "stages"];
    let is_excluded = match &*key.name {
        "template" => body.into_iter().any(has),
        name => body.contains(&name) && has("template"),
    };
    !(has(&key.name) || is_unit && is_excluded)
}

fn value<'a>(cursor: &Cursor<'a>, mapping: Mapping<'a>, key: &'a Key) -> Stub {
    let is_nested = key.value.scalar.is_none() && key.value.map.is_some();
    match inputs::under(cursor, mapping.node, &key.name) {
        Some(inputs) => inputs,
        None if is_nested && mapping.slot(key).completeness == Completeness::Sparse => Stub::Below,
        // The types of steps depend on the stage, and completing the value knows that.
        None if mapping.role() == Role::Step && &*key.name == "type" => Stub::fixed(""),
        None => {
            let is_whole = &*key.name == "spec" && mapping.form.variant.is_some();
            Filler { cursor, is_whole }.value(mapping.form, key)
        }
    }
}
