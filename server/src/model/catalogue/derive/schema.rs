//! Reads the parts of JSON Schema that Harness uses.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use crate::model::catalogue::table::is_word;

/// Definitions by their last name. Harness repeats `StepGroupElementConfig` and its like for
/// each stage type, and a reference to one is read as a reference to all.
pub struct Definitions<'j> {
    documents: &'j [Json],
    by_name: FxHashMap<&'j str, Vec<&'j Json>>,
    /// The definition that each part of one is written in.
    owners: FxHashMap<*const Json, &'j str>,
}

/// A schema that is neither a reference nor a union, and the definition it is, if any.
#[derive(Clone, Copy)]
pub struct Leaf<'j> {
    pub schema: &'j Json,
    pub name: Option<&'j str>,
}

/// An object schema with its `allOf` parts folded in.
#[derive(Clone, Default)]
pub struct Object<'j> {
    pub keys: BTreeMap<&'j str, Vec<&'j Json>>,
    pub required: BTreeSet<&'j str>,
    pub choices: BTreeSet<BTreeSet<&'j str>>,
    pub is_free_form: bool,
    pub cases: Vec<Case<'j>>,
}

/// `if` a key has a value, `then` a schema applies.
#[derive(Clone, Copy)]
pub struct Case<'j> {
    pub key: &'j str,
    pub value: &'j str,
    pub then: &'j Json,
}

/// The schemas already read. It ends reference cycles.
type Seen = FxHashSet<*const Json>;

/// No real schema chains this many references; a longer chain is cut to spare the stack.
const MAX_DEPTH: usize = 64;

impl<'j> Definitions<'j> {
    pub fn new(documents: &'j [Json]) -> Self {
        let mut by_name: FxHashMap<_, Vec<&Json>> = FxHashMap::default();
        let mut owners = FxHashMap::default();
        for document in documents {
            let references: BTreeSet<_> = descendants(document).filter_map(reference).collect();
            for path in references {
                let Some(target) = document.pointer(path) else { continue };
                let known = by_name.entry(last_name(path)).or_default();
                if !known.contains(&target) {
                    known.push(target);
                    let parts = descendants(target).filter(|part| part.is_object());
                    owners.extend(parts.map(|part| (std::ptr::from_ref(part), last_name(path))));
                }
            }
        }
        Self { documents, by_name, owners }
    }

    pub fn owner(&self, schema: &Json) -> Option<&'j str> {
        self.owners.get(&std::ptr::from_ref(schema)).copied()
    }

    /// The one definition that a reference names.
    pub fn target(&self, schema: &Json) -> Option<&'j Json> {
        let path = reference(schema)?;
        self.documents.iter().find_map(|document| document.pointer(path))
    }

    /// Everything that a value under one of `schemas` may be.
    pub fn leaves(&self, schemas: &[&'j Json]) -> Vec<Leaf<'j>> {
        let mut leaves = Vec::new();
        let mut seen = Seen::default();
        let mut pending: Vec<_> =
            schemas.iter().rev().map(|&schema| Leaf { schema, name: None }).collect();
        while let Some(leaf) = pending.pop() {
            if !seen.insert(leaf.schema) {
                continue;
            }
            if let Some(name) = reference(leaf.schema).map(last_name) {
                let targets = self.by_name.get(name).into_iter().flatten().rev();
                pending.extend(targets.map(|&schema| Leaf { schema, name: Some(name) }));
            } else if is_union(leaf.schema) {
                pending
                    .extend(alternatives(leaf.schema).rev().map(|schema| Leaf { schema, ..leaf }));
            } else {
                leaves.push(leaf);
            }
        }
        leaves
    }

    /// Folds `schema` into `object`; what comes later describes a key more closely.
    pub fn extend(&self, object: &mut Object<'j>, schema: &'j Json) {
        self.fold(object, schema, &mut Seen::default(), 0);
    }

    fn fold(&self, object: &mut Object<'j>, schema: &'j Json, seen: &mut Seen, depth: usize) {
        if depth > MAX_DEPTH || !seen.insert(schema) {
            return;
        }
        for part in self.target(schema).into_iter().chain(items(&schema["allOf"])) {
            self.fold(object, part, seen, depth + 1);
        }
        for (key, value) in schema["properties"].as_object().into_iter().flatten() {
            // Harness's generator files each definition's own description among its keys.
            let is_note = key == "description" && value.get("type").is_none();
            if is_word(key) && !is_note {
                object.keys.insert(key, vec![value]);
            }
        }
        object.required.extend(strings(&schema["required"]));
        object.is_free_form |= schema.get("additionalProperties").is_some_and(|it| *it != false);
        object.is_free_form |=
            schema["patternProperties"].as_object().is_some_and(|it| !it.is_empty());

        let required = |part| strings(Json::get(part, "required").unwrap_or(&Json::Null));
        if alternatives(schema).all(|part| required(part).next().is_some()) {
            let choice: BTreeSet<_> = alternatives(schema).flat_map(required).collect();
            object.choices.extend((choice.len() > 1).then_some(choice));
        }

        let cases = cases(schema);
        let then = schema.get("then").filter(|_| cases.is_empty());
        object.cases.extend(cases);
        // Under any other condition, keys are known but nothing is required.
        for part in alternatives(schema).chain(then).chain(schema.get("else")) {
            let mut possible = Object::default();
            self.fold(&mut possible, part, seen, depth + 1);
            for (key, schemas) in possible.keys {
                object.keys.entry(key).or_default().extend(schemas);
            }
            object.is_free_form |= possible.is_free_form;
        }
    }
}

fn cases(schema: &Json) -> Vec<Case<'_>> {
    let tests = schema["if"]["properties"].as_object().into_iter().flatten();
    let Ok((key, test)) = tests.exactly_one() else { return Vec::new() };
    // Harness has misplaced a few `then`s inside their `if`.
    let then = schema.get("then").unwrap_or(&schema["if"]["then"]);
    allowed(test).filter(|value| is_word(value)).map(|value| Case { key, value, then }).collect()
}

/// A union of whole schemas, as opposed to an object with alternative requirements.
fn is_union(schema: &Json) -> bool {
    let is_whole =
        |part: &Json| ["$ref", "type", "enum", "oneOf"].iter().any(|k| !part[k].is_null());
    schema.get("properties").is_none()
        && schema.get("allOf").is_none()
        && alternatives(schema).any(is_whole)
}

pub fn is_object(schema: &Json) -> bool {
    let keywords = ["properties", "allOf", "if", "required", "additionalProperties"];
    match schema.get("type") {
        Some(_) => has_type(schema, "object"),
        None => keywords.iter().any(|keyword| schema.get(keyword).is_some()),
    }
}

pub fn has_type(schema: &Json, name: &str) -> bool {
    schema["type"] == name || strings(&schema["type"]).any(|listed| listed == name)
}

/// The strings of an `enum` or `const`.
pub fn allowed(schema: &Json) -> impl Iterator<Item = &str> {
    items(&schema["enum"]).chain(schema.get("const")).filter_map(Json::as_str)
}

/// `root` and every JSON value inside it.
pub fn descendants(root: &Json) -> impl Iterator<Item = &Json> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(items(next).chain(next.as_object().into_iter().flat_map(|o| o.values())));
        Some(next)
    })
}

pub fn alternatives(schema: &Json) -> impl DoubleEndedIterator<Item = &Json> {
    items(&schema["oneOf"]).chain(items(&schema["anyOf"]))
}

fn items(list: &Json) -> impl DoubleEndedIterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

fn strings(list: &Json) -> impl Iterator<Item = &str> {
    items(list).filter_map(Json::as_str).filter(|text| is_word(text))
}

fn reference(schema: &Json) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix('#')
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
