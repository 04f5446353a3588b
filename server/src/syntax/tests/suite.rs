//! The public YAML test suite, with granit-parser as a second opinion on ranges.

use granit_parser::{Parser, ScalarStyle};
use serde_json::Value;

use super::parse;
use crate::syntax::{Kind, Node, Style, Tree};

/// Invalid YAML that is accepted, because it lacks an indent or a blank that libyaml does not ask for.
const LENIENT: &[&str] = &["9C9N", "9JBA", "QB6E", "SU5Z", "VJP3/00"];

fn agrees(node: Node<'_>, json: &Value) -> bool {
    match (node.kind(), json) {
        (Kind::Sequence, Value::Array(items)) => {
            node.items().count() == items.len()
                && node.items().zip(items).all(|(node, json)| agrees(node, json))
        }
        (Kind::Mapping, Value::Object(entries)) => {
            node.entries().count() == entries.len()
                && entries
                    .iter()
                    .all(|(key, json)| node.get(key).is_some_and(|node| agrees(node, json)))
        }
        (Kind::Scalar, Value::String(text)) => node.text() == Some(text),
        (Kind::Scalar, Value::Null) => node.is_null(),
        (kind, json) => kind == Kind::Scalar && (json.is_number() || json.is_boolean()),
    }
}

fn ranges_agree(tree: &Tree) -> bool {
    let theirs =
        Parser::new_from_str(tree.text()).map_while(Result::ok).filter_map(|(event, span)| {
            let (_, style) = event.scalar()?;
            span.byte_range().filter(|it| {
                !it.is_empty()
                    && !matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. })
            })
        });
    let is_inline = |node: &Node<'_>| {
        matches!(node.style(), Style::Plain | Style::SingleQuoted | Style::DoubleQuoted)
    };
    let ours = tree.nodes().filter(is_inline).map(Node::range).filter(|range| !range.is_empty());
    let theirs: Vec<_> = theirs.collect();
    ours.into_iter().all(|range| theirs.contains(&range))
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn yaml_test_suite() {
    let path = crate::reference_material::path("yaml-test-suite.jsonl");
    let (mut accepted, mut wrong) = (Vec::new(), Vec::new());
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (id, tree) =
            (case["id"].as_str().unwrap().to_owned(), parse(case["yaml"].as_str().unwrap()));
        crate::syntax::block_parser_agrees(tree.text());
        let is_read = tree.errors().is_empty() && tree.refusal().is_none();
        if case["valid"] == false {
            accepted.extend(is_read.then_some(id));
            continue;
        }
        let json = case["json"].as_str().map(|text| {
            serde_json::Deserializer::from_str(text)
                .into_iter::<Value>()
                .map(Result::unwrap)
                .collect::<Vec<_>>()
        });
        let has_values = |json: Vec<Value>| {
            json.len() == tree.documents().count()
                && tree.documents().zip(&json).all(|(node, json)| agrees(node, json))
        };
        let verdict =
            (is_read && tree.gaps().is_empty(), json.is_none_or(has_values), ranges_agree(&tree));
        if verdict != (true, true, true) {
            wrong.push(format!("{id} {verdict:?} {:?}", tree.text()));
        }
    }
    accepted.sort_unstable();
    assert!(wrong.is_empty() && accepted == LENIENT, "misread: {wrong:#?}\naccepted: {accepted:?}");
}
