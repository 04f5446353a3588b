//! An expansion as one JSON document: the YAML with each template's contents beside its link.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::{Expansion, FileId, Unit, Value, View};
use crate::syntax::{Kind, Node, NodeId, Style, has_placeholder};

pub const MAX_EXPANDED_VALUES: usize = 2_000_000;

pub struct Expanded<'r, 'a> {
    /// What stands under `pipeline` or `template`.
    pub body: Json,
    /// The calls whose templates are not in `body`, each with its `templateRef`.
    pub unexpanded: Vec<(&'r Unit<'a>, Value<'a>)>,
    /// Whether a syntax error hides a part, or another tool fills one in.
    pub is_partial: bool,
}

impl<'a> Expansion<'a> {
    /// For a `templateRef` of [`Expanded::unexpanded`].
    pub fn why_unexpanded(&self, template: &str) -> String {
        match self.overflows.is_empty() {
            true => format!("template `{template}` is absent, or its version cannot be told"),
            false => format!("template `{template}` is absent, in a cycle, or past a limit"),
        }
    }

    /// For the classic syntax. `None` past [`MAX_EXPANDED_VALUES`].
    pub fn expanded(&self) -> Option<Expanded<'_, 'a>> {
        let call = |unit| {
            let outer = self.ancestors(unit).skip(1).find(|it| it.template.is_some());
            ((outer.map(|it| it.id), unit.head.value.file, unit.head.node().id()), unit)
        };
        let calls = self.units.iter().filter(|unit| unit.template.is_some()).map(call).collect();
        let mut builder = Builder { calls, values: 0, unexpanded: Vec::new(), is_partial: false };
        let layers = self.binding.as_ref().map(|it| it.layers.clone()).unwrap_or_default();
        let body = View::new(Value::new(self.id.file, self.entity.body), layers);
        let body = builder.json(&body, None)?;
        Some(Expanded { body, unexpanded: builder.unexpanded, is_partial: builder.is_partial })
    }
}

struct Builder<'r, 'a> {
    /// By the call around it and its node, since one template's nodes serve many calls.
    calls: FxHashMap<(Option<usize>, FileId, NodeId), &'r Unit<'a>>,
    values: usize,
    unexpanded: Vec<(&'r Unit<'a>, Value<'a>)>,
    is_partial: bool,
}

impl<'r, 'a> Builder<'r, 'a> {
    fn json(&mut self, view: &View<'a>, outer: Option<usize>) -> Option<Json> {
        let node = view.node();
        self.values += 1 + node.text().map_or(0, |text| text.len() / 32);
        if self.values > MAX_EXPANDED_VALUES {
            return None;
        }
        self.is_partial |= node.has_gap() || is_filled_in(node);
        match node.kind() {
            Kind::Scalar => Some(scalar(node)),
            Kind::Sequence => view.items().map(|item| self.json(&item, outer)).collect(),
            Kind::Mapping => match self.calls.get(&(outer, view.value.file, node.id())) {
                Some(call) => self.call(call),
                None => self.object(keys(node), |key| view.get(key), outer).map(Json::Object),
            },
        }
    }

    fn call(&mut self, unit: &'r Unit<'a>) -> Option<Json> {
        let overrides = unit.head.at("template.templateOverrides");
        let holders = [&unit.head, &unit.body].into_iter().chain(&overrides);
        let names = holders.flat_map(|holder| keys(holder.node())).collect();
        let mut object = self.object(names, |key| unit.setting(key), Some(unit.id))?;
        if let Some(reference) = unit.body.value_at("template.templateRef") {
            self.unexpanded.push((unit, reference));
        } else if let Some(Json::Object(link)) = object.get_mut("template") {
            // Their values are in place now, and a search of the document must not meet them twice.
            link.retain(|key, _| key != "templateInputs" && key != "templateOverrides");
        }
        self.is_partial |= unit.body.node().has_gap();
        Some(Json::Object(object))
    }

    fn object(
        &mut self,
        keys: Vec<&str>,
        get: impl Fn(&str) -> Option<View<'a>>,
        outer: Option<usize>,
    ) -> Option<Map<String, Json>> {
        let mut object = Map::new();
        for key in keys {
            if let Some(value) = get(key).filter(|_| !object.contains_key(key)) {
                object.insert(key.to_owned(), self.json(&value, outer)?);
            }
        }
        Some(object)
    }
}

/// Those that `<<` brings in too.
fn keys(mapping: Node<'_>) -> Vec<&str> {
    let own = mapping.entries().filter_map(|(key, _)| key.text()).filter(|key| *key != "<<");
    own.chain(mapping.merged().flat_map(keys)).collect()
}

/// A script has `${x}` of its own, but a name, a reference or a first word in Terraform does not.
fn is_filled_in(node: Node<'_>) -> bool {
    let is_name = |key: &str| ["name", "dentifier", "Ref"].iter().any(|end| key.ends_with(end));
    let is_word = |text: &str| {
        let start = text.split(char::is_whitespace).next().unwrap_or_default();
        node.tree().is_hosted()
            && !text.contains('\n')
            && (start.contains("${") || start.contains("%{"))
    };
    let text = node.text().filter(|text| has_placeholder(text));
    text.is_some_and(|text| is_word(text) || node.key().and_then(Node::text).is_some_and(is_name))
}

fn scalar(node: Node<'_>) -> Json {
    let text = node.text().unwrap_or_default();
    match text {
        _ if node.target().style() != Style::Plain => text.into(),
        _ if node.is_null() => Json::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => text.parse().map_or_else(|_| text.into(), Json::Number),
    }
}
