//! Tests of nodes' ranges, and of the limits.

use super::{PIPELINE, parse};
use crate::syntax::{Node, Tree};

fn source(node: Node<'_>) -> &str {
    &node.tree().text()[node.range()]
}

fn root(tree: &Tree) -> Node<'_> {
    tree.documents().next().unwrap()
}

#[test]
fn ranges_are_exact() {
    let tree = parse(
        "\u{feff}é: 🚀 b  # c\r\nq: \"a\\\"\"\r\nf: [x, {y: z}]\r\nl:\r\n- 1\r\n- 2\r\nb: |  # h\r\n  t\r\ne:\r\n",
    );
    let sources: Vec<_> = root(&tree).children().map(source).collect();
    let expected = [
        "é",
        "🚀 b",
        "q",
        "\"a\\\"\"",
        "f",
        "[x, {y: z}]",
        "l",
        "- 1\r\n- 2",
        "b",
        "|  # h\r\n  t",
        "e",
        "",
    ];
    assert_eq!(sources, expected);
}

#[test]
fn comments_are_found_only_outside_scalars() {
    let tree = parse(PIPELINE);
    let comments: Vec<_> = tree.comments().iter().map(|range| &PIPELINE[range.clone()]).collect();
    assert_eq!(comments, ["# A pipeline with one of everything.", "# first", "# between"]);
}

#[test]
fn parts_of_a_value_map_to_the_source() {
    for text in [
        "a: |\n  é 🚀\n\n    x <+here> y\n",
        "a: >-\r\n  é\r\n  <+here>\r\n",
        "a: \"\\u00e9\\n \\\n  \\ \\\" <+here>\"",
        "a: 'it''s\n\n  <+here>'",
        "a: one\n  two <+here>",
        r#"a: "\ud83d\ude80 <+here>""#,
    ] {
        let tree = parse(text);
        let node = root(&tree).get("a").unwrap();
        let at = node.text().unwrap().find("<+").unwrap();
        let range = node.source_range(at..at + 7);
        assert_eq!(&text[range.clone()], "<+here>", "{text}");
        assert_eq!(node.value_offset(range.start), at, "{text}");
    }
}

#[test]
fn embedded_yaml_points_into_its_host() {
    let text = "a: \"p:\\n  key: \\\"é\\\"\\n  other: value\\n\"";
    let tree = parse(text);
    let inner = Tree::embedded(root(&tree).get("a").unwrap()).unwrap();
    assert_eq!(&text[root(&inner).at("p.other").unwrap().range()], "value");
}

#[test]
fn aliases_and_merges_are_followed() {
    let tree = parse("base: &b {x: 1, y: 2}\nuse:\n  <<: *b\n  y: 3\nsame: *b\n");
    let text = |path| root(&tree).at(path).unwrap().text().unwrap();
    assert_eq!([text("use.x"), text("use.y"), text("same.y")], ["1", "3", "2"]);
    assert_eq!(source(root(&tree).get("same").unwrap()), "*b");
}

#[test]
fn limits_give_a_refusal() {
    let laughs: String = (1..12)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)))
        .collect();
    for (text, word) in [
        (format!("a0: &a0 x\n{laughs}"), "aliases expanded"),
        ("[".repeat(100_000), "nests deeper"),
        ("- ".repeat(100_000), "nests deeper"),
        ("a: &a [*a]".to_owned(), "own anchor"),
    ] {
        assert!(parse(&text).refusal().is_some_and(|why| why.contains(word)), "{word}");
    }
}
