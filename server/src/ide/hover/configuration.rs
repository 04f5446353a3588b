//! Hover in `.harnesslint.yaml`: what its JSON Schema says of a key, and what a rule finds.

use super::markdown::{Page, code, codes};
use crate::ide::Hover;
use crate::ide::config_schema::ConfigSchema;
use crate::rules;
use crate::syntax::{Node, Tree};

pub fn hover_configuration(text: &str, offset: usize) -> Option<Hover> {
    let tree = Tree::parse(text.to_owned());
    let node = tree.node_at(offset)?;
    let (word, value) = (node.text()?, node.value().unwrap_or(node));
    let allowed = match node.is_key() {
        true => ConfigSchema::at(node.parent()?).keys(),
        false => ConfigSchema::at(node).values(),
    };
    let mut page = Page::default();
    if let Some(rule) = rules::find(word).filter(|_| allowed.iter().any(|it| it == word)) {
        let default = if rule.on_by_default { rule.severity.name() } else { "off" };
        page.add(format!("{} is {} by default. {}", code(word), code(default), rule.summary));
        page.add(rule.explanation.trim());
    } else {
        let schema = ConfigSchema::at(value);
        let described = |node: Node<'_>| ConfigSchema::at(node).description();
        let above = value.parent().filter(|it| it.parent().is_some() && !node.is_key());
        page.add(schema.description().or_else(|| described(above?))?);
        let values = schema.values();
        if !values.is_empty() && !schema.is_list() {
            page.add(format!("Values: {}.", codes(values.iter().map(String::as_str))));
        }
    }
    Some(Hover { range: node.range(), markdown: page.finish()? })
}
