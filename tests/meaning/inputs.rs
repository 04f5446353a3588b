//! Moves generated stages, groups and steps into templates, and values into inputs.
//!
//! A value that is to come from outside carries a mark. Each file that it passes through writes
//! `<+input>` in its place, until a call or an input set supplies it.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const MARK: char = '§';

pub fn from_outside(value: &str) -> String {
    format!("{MARK}{value}")
}

/// Replaces each marked value.
pub fn supply(value: &Value, with: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => text.strip_prefix(MARK).map_or(text.clone(), with).into(),
        Value::Array(list) => list.iter().map(|it| supply(it, with)).collect(),
        Value::Object(it) => it.iter().map(|(key, it)| (key.clone(), supply(it, with))).collect(),
        _ => value.clone(),
    }
}

pub fn ask(value: &Value) -> Value {
    supply(value, &|_| "<+input>".into())
}

/// The sparse copy that holds the marked values, as `templateInputs` and input sets are written.
pub fn sparse(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => text.starts_with(MARK).then(|| value.clone()),
        Value::Array(list) => {
            let kept: Vec<_> = list.iter().filter_map(sparse).collect();
            (!kept.is_empty()).then(|| kept.into())
        }
        Value::Object(entries) => {
            let kept: Map<_, _> =
                entries.iter().filter_map(|(key, it)| Some((key.clone(), sparse(it)?))).collect();
            let label = if entries.contains_key("identifier") { "identifier" } else { "name" };
            let labels = entries.iter().filter(|(key, _)| *key == label || *key == "type");
            let labels = labels.map(|(key, it)| (key.clone(), it.clone()));
            (!kept.is_empty()).then(|| labels.chain(kept).collect())
        }
        _ => None,
    }
}

/// Turns a unit into a call, and gives the template's own fields.
pub fn extract_template(rng: &mut Rng, unit: &mut Value, kind: &str) -> Value {
    let mut body = unit.as_object().unwrap().clone();
    let [name, identifier] = ["name", "identifier"].map(|key| body.shift_remove(key).unwrap());
    let reference = format!("{}_template", crate::text(&name));
    let body = Value::from(body);
    let mut call = json!({"templateRef": reference, "versionLabel": "v1"});
    if let Some(inputs) = sparse(&body) {
        call["templateInputs"] = if rng.bool() { supply(&inputs, &str::to_owned) } else { inputs };
    }
    *unit = json!({"name": name, "identifier": identifier, "template": call});
    json!({
        "name": reference, "identifier": reference, "versionLabel": "v1", "type": kind,
        "spec": ask(&body),
    })
}
