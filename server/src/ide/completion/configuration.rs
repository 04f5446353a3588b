//! Completion in `.harnesslint.yaml`, from its JSON Schema.

use itertools::Itertools;

use super::probe::{PROBE, ProbedText};
use super::{Offer, Stub, finish};
use crate::ide::config_schema::ConfigSchema;
use crate::ide::{Completion, CompletionKind};
use crate::model::Document;
use crate::rules;
use crate::syntax::{Kind, Node};

/// More values than this are easier to find by completing them.
const MAX_CHOICES: usize = 8;

pub fn complete_configuration(text: &str, offset: usize) -> Vec<Completion> {
    let readings = ProbedText::of_structure(&Document::new(text.to_owned()), offset);
    let answer = |probed| Some(finish(probed, offers(probed)?));
    readings.iter().filter_map(answer).flatten().collect()
}

fn offers(probed: &ProbedText) -> Option<Vec<Offer>> {
    let probe = probed.node().filter(|node| node.text() == Some(PROBE))?;
    if !probe.is_key() {
        return Some(values(probe));
    }
    let mapping = probe.parent()?;
    let (schema, is_alone) = (ConfigSchema::at(mapping), mapping.entries().count() == 1);
    let is_item = mapping.parent().is_some_and(|it| it.kind() == Kind::Sequence);
    let mut offers = Vec::new();
    if is_alone && probed.starts_block(probe) {
        // The other reading of this line, with or without a dash, has the answer.
        if schema.is_list() || mapping.parent().is_some_and(|it| probed.starts_flush_list(it)) {
            return None;
        }
        offers.extend(is_item.then(|| values(mapping)).into_iter().flatten());
        if is_item && schema.required().next().is_some() {
            let keys = schema.required().join(", ");
            offers.push(Offer::new(&keys, CompletionKind::Snippet, "A whole entry", stub(&schema)));
        }
    }
    let open = schema.keys().into_iter().filter(|key| mapping.get(key).is_none());
    offers.extend(open.filter(|_| !probed.adds_dash).map(|key| {
        let value = schema.under(&key);
        let about = value.description().unwrap_or_else(|| summary(&key));
        Offer::new(&key, CompletionKind::Key, about, probed.entry(probe, &key, || stub(&value)))
    }));
    Some(offers)
}

/// Those that the list around `node` does not hold yet.
fn values(node: Node<'_>) -> Vec<Offer> {
    let given: Vec<_> = node.parent().into_iter().flat_map(Node::items).map(Node::text).collect();
    let open = ConfigSchema::at(node).values().into_iter();
    let open = open.filter(|value| !given.contains(&Some(value)));
    open.map(|value| Offer::word(&value, CompletionKind::Value, summary(&value))).collect()
}

fn summary(word: &str) -> &'static str {
    rules::find(word).map_or("", |rule| rule.summary)
}

fn stub(schema: &ConfigSchema) -> Stub {
    let values = schema.values();
    if schema.is_list() {
        Stub::List(vec![stub(&schema.item())])
    } else if schema.required().next().is_some() {
        Stub::map(schema.required().map(|key| (key, stub(&schema.under(key)))))
    } else if schema.is_mapping() {
        Stub::Below
    } else if values.len() <= MAX_CHOICES {
        Stub::choice(values, "")
    } else {
        Stub::stop("")
    }
}
