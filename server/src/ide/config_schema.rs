//! Reads the configuration's JSON Schema, to tell what may stand where in `.harnesslint.yaml`.

use std::sync::LazyLock;

use serde_json::Value;

use crate::syntax::Node;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let text = include_str!("../../../schemas/harnesslint.schema.json");
    serde_json::from_str(text).expect("the tests read this schema")
});

/// The schemas that a value may meet, with `$ref` and `anyOf` followed. The usual one is first.
#[derive(Default)]
pub struct ConfigSchema(Vec<&'static Value>);

impl ConfigSchema {
    /// For a value or a list item.
    pub fn at(node: Node<'_>) -> Self {
        match (node.parent(), node.key()) {
            (None, _) => Self::of([&*SCHEMA]),
            (Some(mapping), Some(key)) => Self::at(mapping).under(key.text().unwrap_or_default()),
            (Some(list), None) => Self::at(list).item(),
        }
    }

    fn of(schemas: impl IntoIterator<Item = &'static Value>) -> Self {
        let mut all = Vec::new();
        for schema in schemas.into_iter().filter(|schema| schema.is_object()) {
            let named =
                schema["$ref"].as_str().and_then(|it| SCHEMA.pointer(it.strip_prefix('#')?));
            all.push(schema);
            all.extend(Self::of(named.into_iter().chain(listed(&schema["anyOf"]))).0);
        }
        Self(all)
    }

    pub fn under(&self, key: &str) -> Self {
        Self::of(
            self.0
                .iter()
                .map(|it| it["properties"].get(key).unwrap_or(&it["additionalProperties"])),
        )
    }

    pub fn item(&self) -> Self {
        Self::of(self.0.iter().map(|it| &it["items"]))
    }

    pub fn is_list(&self) -> bool {
        !self.item().0.is_empty()
    }

    pub fn is_mapping(&self) -> bool {
        self.0.iter().any(|it| it.get("properties").or(it.get("additionalProperties")).is_some())
    }

    pub fn keys(&self) -> Vec<String> {
        let named = self.0.iter().filter_map(|it| it["properties"].as_object());
        let free = Self::of(self.0.iter().map(|it| &it["propertyNames"])).values();
        named.flat_map(|it| it.keys().cloned()).chain(free).collect()
    }

    /// Enough keys for a valid mapping: its own required ones, and those of its first alternative.
    pub fn required(&self) -> impl Iterator<Item = &'static str> {
        let lists = self.0.iter().filter_map(|it| it["required"].as_array());
        lists.take(2).flatten().filter_map(Value::as_str)
    }

    /// Without the second spellings that follow them, such as `on` after `true`.
    pub fn values(&self) -> Vec<String> {
        if self.0.iter().any(|it| it["type"] == "boolean") {
            return vec![true.to_string(), false.to_string()];
        }
        let all = self.0.iter().map(|it| listed(&it["enum"])).find(|it| !it.is_empty());
        let all = all.unwrap_or_default();
        let usual = all.iter().filter(|value| value.is_string() == all[0].is_string());
        usual.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect()
    }

    pub fn description(&self) -> Option<&'static str> {
        self.0.iter().find_map(|it| it["description"].as_str())
    }
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
