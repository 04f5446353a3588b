//! Derives a table from Harness's JSON Schemas, keeping names and facts only.

mod admission;
mod scalar;
mod schema;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::shape::{Key, Scalar, Shape, ShapeRef, Value, Variant};
use super::table::is_word;
use schema::{Definitions, Leaf, Object};

/// One of the schemas that Harness publishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Pipeline,
    Trigger,
    V1,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Pipeline, Self::Trigger, Self::V1];

    /// What the names of this part's shapes start with.
    fn prefix(self) -> &'static str {
        match self {
            Self::Pipeline => "",
            Self::Trigger => "trigger/",
            Self::V1 => "v1/",
        }
    }

    pub fn of_shape(name: &str) -> Self {
        let mut prefixed = [Self::Trigger, Self::V1].into_iter();
        prefixed.find(|part| name.starts_with(part.prefix())).unwrap_or(Self::Pipeline)
    }

    pub fn of_schema(schema: &Json) -> Option<Self> {
        let keys =
            [("version", Self::V1), ("trigger", Self::Trigger), ("pipeline", Self::Pipeline)];
        let found = keys.into_iter().find(|(key, _)| schema["properties"].get(key).is_some());
        found.map(|(_, part)| part)
    }
}

/// Our names for the shapes that the rules and the overlay lean on.
const RENAMED: [(&str, &str); 12] = [
    ("pipeline", "Pipeline"),
    ("stages", "StageItem"),
    ("StageItem.stage", "Stage"),
    ("ExecutionElementConfig", "Execution"),
    ("ExecutionWrapperConfig", "StepItem"),
    ("StepItem.step", "Step"),
    ("StepGroupElementConfig", "StepGroup"),
    ("FailureStrategyConfig", "FailureStrategy"),
    ("FailureStrategyActionConfig", "FailureAction"),
    ("StrategyConfig", "Strategy"),
    ("TemplateLinkConfig", "TemplateLink"),
    ("NumberNGVariable+SecretNGVariable+StringNGVariable", "Variable"),
];

/// The overlay's shape for a mapping of which nothing is known.
const ANY_MAP: &str = "Map";

/// Lists of lists deeper than this are not described.
const MAX_LIST_DEPTH: usize = 4;

/// The shapes that the roots of `documents` lead to.
pub fn shapes(part: Part, documents: &[Json]) -> Result<Vec<Shape>, String> {
    let mut deriver = Deriver {
        definitions: Definitions::new(documents),
        prefix: part.prefix(),
        named: FxHashMap::default(),
        taken: FxHashSet::default(),
        pending: VecDeque::new(),
    };
    deriver.value(&documents.iter().collect::<Vec<_>>(), "Document", 0);
    let mut shapes = Vec::new();
    while let Some((name, objects)) = deriver.pending.pop_front() {
        shapes.push(deriver.shape(&name, objects));
    }
    if let (Part::Pipeline, [document, ..]) = (part, documents) {
        let admitted = admission::stages_by_step(&deriver.definitions, document);
        let steps = shapes.iter_mut().find(|shape| &*shape.name == "Step");
        let steps = steps.filter(|_| !admitted.is_empty()).ok_or("it defines no step types")?;
        for variant in &mut steps.variants {
            let stages = admitted.get(&*variant.name).into_iter().flatten();
            variant.stages = stages.filter(|s| is_word(s)).flat_map(|stage| [" ", stage]).collect();
        }
    }
    Ok(shapes)
}

struct Deriver<'j> {
    definitions: Definitions<'j>,
    prefix: &'static str,
    /// The name given to each set of object schemas.
    named: FxHashMap<BTreeSet<*const Json>, ShapeRef>,
    taken: FxHashSet<String>,
    pending: VecDeque<(String, Vec<Object<'j>>)>,
}

/// What a mapping looks like for each value of its selector; `None` is for no value.
type Forms<'j> = BTreeMap<Option<&'j str>, Object<'j>>;

impl<'j> Deriver<'j> {
    /// `place` names a mapping that is not a definition of its own.
    fn value(&mut self, schemas: &[&'j Json], place: &str, depth: usize) -> Value {
        let leaves = self.definitions.leaves(schemas);
        let is_known = |leaf: &Leaf| {
            schema::is_object(leaf.schema)
                || ["type", "enum"].iter().any(|k| !leaf.schema[k].is_null())
        };
        if depth > MAX_LIST_DEPTH || !leaves.iter().all(is_known) {
            return Value::default();
        }
        let schemas = || leaves.iter().map(|leaf| leaf.schema);
        let lists = schemas().filter(|schema| schema::has_type(schema, "array"));
        let items: Vec<_> = lists.map(|list| &list["items"]).collect();
        let maps: Vec<_> = leaves.iter().filter(|leaf| schema::is_object(leaf.schema)).collect();
        Value {
            scalar: scalar::covering(schemas()),
            map: (!maps.is_empty()).then(|| self.map(&maps, place)),
            list: (!items.is_empty()).then(|| Box::new(self.value(&items, place, depth + 1))),
            ..Value::default()
        }
    }

    fn map(&mut self, leaves: &[&Leaf<'j>], place: &str) -> ShapeRef {
        let identity: BTreeSet<_> = leaves.iter().map(|l| std::ptr::from_ref(l.schema)).collect();
        if let Some(known) = self.named.get(&identity) {
            return known.clone();
        }
        let mut objects = vec![Object::default(); leaves.len()];
        for (object, leaf) in objects.iter_mut().zip(leaves) {
            self.definitions.extend(object, leaf.schema);
        }
        // `ParameterField...` definitions describe a Java wrapper, not the YAML inside it.
        let is_wrapper =
            leaves.iter().any(|l| l.name.is_some_and(|n| n.starts_with("ParameterField")));
        let shape = if is_wrapper || objects.iter().all(|o| o.keys.is_empty() && o.cases.is_empty())
        {
            ShapeRef::new(ANY_MAP)
        } else {
            let name = self.fresh_name(leaves, place);
            let shape = ShapeRef::new(&format!("{}{name}", self.prefix));
            self.pending.push_back((name, objects));
            shape
        };
        self.named.insert(identity, shape.clone());
        shape
    }

    fn fresh_name(&mut self, leaves: &[&Leaf<'j>], place: &str) -> String {
        let names: Option<BTreeSet<_>> =
            leaves.iter().map(|l| l.name.filter(|n| is_shape_name(n))).collect();
        let joined = names.filter(|names| names.len() <= 3).map(|n| n.iter().join("+"));
        let wanted = match joined.as_deref() {
            Some(name) if !name.contains('+') || renamed(name) != name => name,
            _ => place,
        };
        let wanted = renamed(wanted);
        let mut names =
            [wanted.to_owned()].into_iter().chain((2..).map(|n| format!("{wanted}-{n}")));
        names.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    fn shape(&mut self, name: &str, mut objects: Vec<Object<'j>>) -> Shape {
        if name == "Step" {
            // Harness lists one definition among the steps that is not a step.
            objects.retain(|object| object.keys.contains_key("identifier"));
        }
        let selector = self.selector(&objects);
        let forms = self.forms(objects, selector);
        let mut shape = Shape {
            name: format!("{}{name}", self.prefix).into(),
            selector: selector.map(Box::from),
            ..Shape::default()
        };
        let variants = forms.keys().flatten();
        shape.variants =
            variants.map(|&v| Variant { name: v.into(), ..Variant::default() }).collect();
        let keys = forms.values().flat_map(|form| form.keys.keys().copied());
        for key in keys.chain(selector).collect::<BTreeSet<_>>() {
            let required = forms.values().all(|form| form.required.contains(key));
            if Some(key) == selector {
                let value = Value { scalar: Some(Scalar::Variant), ..Value::default() };
                shape.keys.push(Key::new(key, required, value));
            } else {
                self.share_key(&mut shape, &forms, name, key, required);
            }
        }
        shape.free_form = forms.values().any(|form| form.is_free_form).then(Value::default);
        let choices = forms.values().take(1).flat_map(|form| &form.choices);
        let shared = choices.filter(|&c| forms.values().all(|form| form.choices.contains(c)));
        shape.choices = shared.map(|c| c.iter().map(|&key| key.into()).collect()).collect();
        shape
    }

    /// Puts what most forms say of a key in the shape, and the differences in the variants.
    fn share_key(
        &mut self,
        shape: &mut Shape,
        forms: &Forms<'j>,
        owner: &str,
        key: &str,
        required: bool,
    ) {
        let mut described = Vec::new();
        for (&variant, form) in forms {
            let Some(schemas) = form.keys.get(key) else { continue };
            let definition = schemas.first().and_then(|schema| self.definitions.owner(schema));
            let owner = definition.filter(|name| is_shape_name(name)).map_or(owner, renamed);
            let value = self.value(schemas, &format!("{owner}.{key}"), 0);
            let required = form.required.contains(key);
            described.push((variant, Key::new(key, required, value)));
        }
        let shared = match &described[..] {
            [(None, untyped), ..] => Some(untyped.value.clone()),
            all if all.len() * 2 > forms.len() => {
                let count =
                    |value: &Value| all.iter().filter(|(_, key)| key.value == *value).count();
                let mut values = all.iter().map(|(_, key)| &key.value);
                let usual = values.find(|&value| count(value) * 10 >= all.len() * 9);
                Some(usual.cloned().unwrap_or_default())
            }
            _ => None,
        };
        let shared = shared.map(|value| Key::new(key, required, value));
        for (name, key) in described {
            let variant = shape.variants.iter_mut().find(|variant| Some(&*variant.name) == name);
            if let Some(variant) = variant.filter(|_| shared.as_ref() != Some(&key)) {
                variant.keys.push(key);
            }
        }
        shape.keys.extend(shared);
    }

    fn selector(&self, objects: &[Object<'j>]) -> Option<&'j str> {
        let typed = objects.iter().map(|object| self.values_of(object, "type"));
        if !typed.filter(|values| !values.is_empty()).all_equal() {
            return Some("type");
        }
        let mut keys = objects.iter().flat_map(|object| &object.cases).map(|case| case.key);
        keys.find(|key| is_word(key))
    }

    fn values_of(&self, object: &Object<'j>, key: &str) -> BTreeSet<&'j str> {
        let leaves = self.definitions.leaves(object.keys.get(key).map_or(&[], |schemas| schemas));
        let listed = leaves.into_iter().flat_map(|leaf| schema::allowed(leaf.schema));
        let tested = object.cases.iter().filter(|case| case.key == key).map(|case| case.value);
        listed.chain(tested).filter(|value| is_word(value)).collect()
    }

    fn forms(&self, objects: Vec<Object<'j>>, selector: Option<&'j str>) -> Forms<'j> {
        let mut forms = Forms::new();
        for object in objects {
            let values = selector.map(|key| self.values_of(&object, key)).unwrap_or_default();
            let untyped = values.is_empty().then_some(None);
            for value in values.into_iter().map(Some).chain(untyped) {
                let mut form = object.clone();
                for case in &object.cases {
                    if Some(case.key) != selector {
                        // A second selector is rare; its keys are known, and not described.
                        let mut possible = Object::default();
                        self.definitions.extend(&mut possible, case.then);
                        for key in possible.keys.into_keys() {
                            form.keys.entry(key).or_insert_with(|| vec![&Json::Null]);
                        }
                    } else if Some(case.value) == value {
                        self.definitions.extend(&mut form, case.then);
                    }
                }
                match forms.get_mut(&value) {
                    Some(known) => widen(known, form),
                    None => drop(forms.insert(value, form)),
                }
            }
        }
        forms
    }
}

fn renamed(name: &str) -> &str {
    RENAMED.iter().find(|(from, _)| *from == name).map_or(name, |(_, to)| to)
}

fn is_shape_name(name: &str) -> bool {
    is_word(name) && name.starts_with(char::is_alphabetic)
}

/// Makes `known` accept whatever `other` does.
fn widen<'j>(known: &mut Object<'j>, other: Object<'j>) {
    for (key, schemas) in other.keys {
        known.keys.entry(key).or_default().extend(schemas);
    }
    known.required.retain(|key| other.required.contains(key));
    known.choices.retain(|choice| other.choices.contains(choice));
    known.is_free_form |= other.is_free_form;
}
