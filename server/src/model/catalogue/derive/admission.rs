//! Finds which stage types admit which step types.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use super::schema::{Definitions, allowed, alternatives, descendants};

/// For each step type, the stage types from whose definitions it can be reached.
pub fn stages_by_step<'j>(
    definitions: &Definitions<'j>,
    document: &'j Json,
) -> BTreeMap<&'j str, BTreeSet<&'j str>> {
    let mut admitted: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for stage in listed_under("stage", definitions, document) {
        let mut seen = FxHashSet::<*const Json>::default();
        let mut pending = vec![stage];
        while let Some(definition) = pending.pop() {
            for step in listed_under("step", definitions, definition).flat_map(types) {
                admitted.entry(step).or_default().extend(types(stage));
            }
            let targets = descendants(definition).filter_map(|part| definitions.target(part));
            pending.extend(targets.filter(|&target| seen.insert(target)));
        }
    }
    admitted
}

/// The definitions that may stand under the wrapper key `wrapper`, anywhere in `schema`.
fn listed_under<'j>(
    wrapper: &str,
    definitions: &Definitions<'j>,
    schema: &'j Json,
) -> impl Iterator<Item = &'j Json> {
    descendants(schema)
        .flat_map(move |part| alternatives(&part["properties"][wrapper]))
        .filter_map(|node| definitions.target(node))
}

fn types(node: &Json) -> impl Iterator<Item = &str> {
    allowed(&node["properties"]["type"])
}
