//! Plants mistakes of shape in generated steps: misspelt keys and values, misplaced keys and
//! missing wrappers.

use fastrand::Rng;
use serde_json::Value;

use crate::text;

pub fn plant(rng: &mut Rng, value: &mut Value) {
    match value {
        // An input has to find its step as it is written.
        Value::Object(item) if item.contains_key("step") => {
            let step = &item["step"];
            let is_whole = step.get("name").is_some() && step.get("spec").is_some();
            if is_whole
                && !step.to_string().contains("<+input>")
                && rng.u8(..if step["type"] == "Queue" { 3 } else { 8 }) == 0
            {
                plant_in_step(rng, value);
            }
        }
        Value::Object(entries) => entries.values_mut().for_each(|it| plant(rng, it)),
        Value::Array(list) => list.iter_mut().for_each(|it| plant(rng, it)),
        _ => {}
    }
}

fn plant_in_step(rng: &mut Rng, item: &mut Value) {
    let step = &mut item["step"];
    let take = |owner: &mut Value, key| owner.as_object_mut().unwrap().shift_remove(key).unwrap();
    // Putting one of these right would bring a timeout past the maximum into force.
    let has_short_timeout = !text(&step["timeout"]).ends_with(['d', 'w']);
    let is_queue = step["type"] == "Queue";
    match rng.u8(..if is_queue { 8 } else { 4 }) {
        0 if has_short_timeout => step["timout"] = take(step, "timeout"),
        1 if has_short_timeout => step["spec"]["timeout"] = take(step, "timeout"),
        2 => {
            let mut letters = text(&step["type"]).as_bytes().to_vec();
            let last = letters.len() - 1;
            letters.swap(last - 1, last);
            step["type"] = String::from_utf8(letters).unwrap().into();
        }
        4 => step["key"] = take(&mut step["spec"], "key"),
        5..=7 => step["spec"]["scope"] = "stage".into(),
        _ => *item = step.take(),
    }
}
