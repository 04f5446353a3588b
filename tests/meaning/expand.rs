//! Expands a repository into its runs: each pipeline with its templates, alone and with each of
//! its input sets.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{Files, items, text};

/// Each run's pipeline, by the names of the files that start it.
pub fn runs(files: &Files) -> BTreeMap<String, Value> {
    let parse =
        |text: &String| serde_yaml::from_str(text).unwrap_or_else(|e| panic!("{e}\n{text}"));
    let roots: Vec<(&String, Value)> = files.iter().map(|(name, it)| (name, parse(it))).collect();
    let all = |key: &'static str| {
        roots.iter().filter_map(move |(name, root)| Some((*name, root.get(key)?)))
    };
    let templates = all("template").map(|(_, it)| (text(&it["identifier"]), &it["spec"])).collect();
    let mut runs = BTreeMap::new();
    for (name, pipeline) in all("pipeline") {
        runs.insert(name.clone(), pipeline.clone());
        for (set_name, set) in all("inputSet") {
            if set["pipeline"]["identifier"] == pipeline["identifier"] {
                let mut filled = pipeline.clone();
                fill(&mut filled, &set["pipeline"]);
                runs.insert(format!("{name} with {set_name}"), filled);
            }
        }
    }
    runs.values_mut().for_each(|pipeline| inline_templates(pipeline, &templates));
    runs
}

fn inline_templates(value: &mut Value, templates: &BTreeMap<&str, &Value>) {
    match value {
        Value::Object(unit) => {
            if let Some(call) = unit.shift_remove("template") {
                let mut body = templates[text(&call["templateRef"])].clone();
                fill(&mut body, &call["templateInputs"]);
                unit.extend(body.as_object().unwrap().clone());
            }
            unit.values_mut().for_each(|it| inline_templates(it, templates));
        }
        Value::Array(list) => list.iter_mut().for_each(|it| inline_templates(it, templates)),
        _ => {}
    }
}

/// Only a runtime input takes a value, and list items are matched by identifier or name.
fn fill(target: &mut Value, inputs: &Value) {
    match target {
        Value::String(it) if it == "<+input>" && inputs.is_string() => *target = inputs.clone(),
        Value::Object(entries) => entries.iter_mut().for_each(|(key, it)| fill(it, &inputs[key])),
        Value::Array(list) => {
            for item in list {
                let own = label(item).to_owned();
                items(inputs).iter().filter(|it| label(it) == own).for_each(|it| fill(item, it));
            }
        }
        _ => {}
    }
}

/// Empty for `parallel`, whose branches are matched in their turn.
fn label(item: &Value) -> &str {
    let body = ["stage", "stepGroup", "step"].iter().find_map(|key| item.get(key)).unwrap_or(item);
    text(body.get("identifier").unwrap_or(&body["name"]))
}
