//! Tests that edits follow the style of their file, and that harmful ones are refused.

use super::{Content, Op, text_edits};
use crate::syntax::{Node, Tree, apply};

fn edited(text: &str, ops: impl Fn(Node<'_>) -> Vec<Op>) -> Option<String> {
    let tree = Tree::parse(text.to_owned());
    let ops = ops(tree.documents().next().unwrap());
    text_edits(&tree, &ops).map(|edits| apply(text, &edits))
}

fn move_item(text: &str, from: usize, to: usize) -> Option<String> {
    edited(text, |root| {
        let list = root.get("l").unwrap();
        let item = list.items().nth(from).unwrap();
        vec![Op::remove(item), Op::insert_item(list, to, Content::moved(item))]
    })
}

#[test]
fn a_value_keeps_its_quotes_and_gains_them_only_when_it_must() {
    for (text, value, expected) in [
        ("a: x  # c\n", "y", "a: y  # c\n"),
        ("a: 'x'\n", "it's", "a: 'it''s'\n"),
        ("a: \"x\"\n", "y", "a: \"y\"\n"),
        ("a: x\n", "p: q", "a: \"p: q\"\n"),
        ("a: x\n", "123", "a: \"123\"\n"),
        ("a: 0\n", "1", "a: 1\n"),
        ("{a: x}", "p,q", "{a: \"p,q\"}"),
        ("a:\nb: 1\n", "y", "a: y\nb: 1\n"),
    ] {
        let result = edited(text, |root| vec![Op::set(root.get("a").unwrap(), value)]);
        assert_eq!(result.as_deref(), Some(expected));
    }
}

#[test]
fn a_move_takes_whole_lines_with_their_comments() {
    for (text, expected) in [
        (
            "l:\n  # one\n  - a\n  # two\n  - b  # end\n    # under\n",
            "l:\n  # two\n  - b  # end\n    # under\n  # one\n  - a\n",
        ),
        ("l:\r\n- a\r\n- b", "l:\r\n- b\r\n- a"),
        ("l:\n  - a\n\n  - b\n\nz: 1\n", "l:\n  - b\n\n  - a\n\nz: 1\n"),
        ("l:\n  - a\n  - |+\n    x\n\nz: 1\n", "l:\n  - |+\n    x\n\n  - a\nz: 1\n"),
        ("l:\n  - |\n    x\n  # note\n  - b", "l:\n  # note\n  - b\n  - |\n    x\n"),
        ("l: [a, {b: c}]\n", "l: [{b: c}, a]\n"),
        ("l: [a,  # c\n  b]\n", "l: [b, a  # c\n  ]\n"),
        ("{\"l\":[1,2]}", "{\"l\":[2,1]}"),
        ("{\"l\": [\n  1,\n  2\n]}", "{\"l\": [\n  2,\n  1\n]}"),
    ] {
        assert_eq!(move_item(text, 1, 0).as_deref(), Some(expected));
    }
    assert_eq!(move_item("l:\n- a\n- b", 0, 2).as_deref(), Some("l:\n- b\n- a"));
}

#[test]
fn a_harmful_edit_is_refused() {
    assert_eq!(move_item("l:\n- &x a\n- *x\n", 1, 0), None, "an alias above its anchor");
    for conditional in [
        "l:\n- a\n# {{- if .x }}\n- b\n# {{- end }}\n",
        "l:\n%{ if x }\n- a\n%{ endif }\n- b\n",
        "l:\n- a\n%{ if x }\n- b\n%{ endif }\n",
    ] {
        assert_eq!(move_item(conditional, 1, 0), None, "a move into or out of a condition");
    }
    for value in ["${x ? 'p' : \"q\"}", "|\n  ${x ? 1 : 2}"] {
        let copy = |root: Node<'_>| {
            vec![Op::insert_entry(root, "", "c", Content::copy(root.get("b").unwrap()))]
        };
        assert_eq!(edited(&format!("a: ${{y ? 1 : 2}}\nb: {value}\n"), copy), None, "{value}");
    }
    let shared = edited("a: &x 1h\nb: *x\n", |root| vec![Op::set(root.get("a").unwrap(), "2h")]);
    assert_eq!(shared, None, "a change to another place");
}

#[test]
fn new_content_follows_the_file() {
    let content = Content::mapping([(
        "k",
        Content::Sequence(vec![Content::mapping([("v", Content::literal(1))])]),
    )]);
    for (text, expected) in [
        (
            "a:\n    b:\n    -   1\n",
            "a:\n    b:\n    -   1\n    n:\n        k:\n        -   v: 1\n",
        ),
        ("a:\r\n  b: 1", "a:\r\n  b: 1\r\n  n:\r\n    k:\r\n      - v: 1"),
        ("a: {}\n", "a: {n: {k: [{v: 1}]}}\n"),
        ("{\"a\": {\"b\": 1}}", "{\"a\": {\"b\": 1, \"n\": {\"k\": [{\"v\": 1}]}}}"),
    ] {
        let result = edited(text, |root| {
            vec![Op::insert_entry(root.get("a").unwrap(), "b", "n", content.clone())]
        });
        assert_eq!(result.as_deref(), Some(expected));
    }
}

#[test]
fn a_removal_leaves_its_comments() {
    let result =
        edited("a: 1\nb:  # why\n  c: 2\nd: 3\n", |root| vec![Op::remove(root.get("b").unwrap())]);
    assert_eq!(result.as_deref(), Some("a: 1\n# why\nd: 3\n"));
}

#[test]
fn a_patch_applies_inside_moved_text() {
    let result = edited("l:\n- a\n- |\n  é old\n", |root| {
        let list = root.get("l").unwrap();
        let item = list.items().nth(1).unwrap();
        vec![
            Op::remove(item),
            Op::insert_item(list, 0, Content::moved(item)),
            Op::patch(item, 3..6, "new"),
        ]
    });
    assert_eq!(result.as_deref(), Some("l:\n- |\n  é new\n- a\n"));
}

#[test]
fn comments_keep_their_places_when_an_item_leaves_flow_style() {
    let text = "l:\n- a\nf: [\n  b,\n  # about c\n  {\n    c: 1  # one\n  }\n]\n";
    let moved = edited(text, |root| {
        let item = root.get("f").unwrap().items().nth(1).unwrap();
        vec![Op::remove(item), Op::insert_item(root.get("l").unwrap(), 0, Content::moved(item))]
    });
    assert_eq!(moved.unwrap(), "l:\n# about c\n- {\n    c: 1  # one\n  }\n- a\nf: [\n  b\n]\n");
}

#[test]
fn a_comment_left_by_the_only_item_does_not_touch_its_successor() {
    let replaced = edited("l: [\n  # note\n  a\n]\n", |root| {
        let list = root.get("l").unwrap();
        vec![Op::remove(list.items().next().unwrap()), Op::insert_item(list, 0, Content::text("b"))]
    });
    assert_eq!(replaced.unwrap(), "l: [\n  b\n  # note\n]\n");
}
