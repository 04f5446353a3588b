//! What a fix must leave as it is.

use crate::edit::Content;
use crate::syntax::{Kind, Node, Tree};

/// The first thing that differs between the texts without need.
pub fn needless_change(old: &Tree, new: &Tree) -> Option<String> {
    let roots = || old.documents().zip(new.documents());
    (comments(old) != comments(new))
        .then(|| "the comments".to_owned())
        .or_else(|| new.comments().iter().find_map(|it| strayed(old, new, it.clone())))
        .or_else(|| roots().find_map(|(old, new)| respelt(old, new)))
        .or_else(|| form(old, new).map(str::to_owned))
}

/// What shares a line with an ignore comment counts, but not the ignore, which a fix may remove.
pub fn comments(tree: &Tree) -> Vec<&str> {
    let parts = tree.comments().iter().flat_map(|it| tree.text()[it.clone()].split('#').skip(1));
    let mut comments: Vec<_> =
        parts.map(str::trim).filter(|it| !it.starts_with("harnesslint:")).collect();
    comments.sort_unstable();
    comments
}

/// A comment that names its step stays right above it.
fn strayed(old: &Tree, tree: &Tree, comment: std::ops::Range<usize>) -> Option<String> {
    let (_, owner) = tree.text()[comment.clone()].split_once("[ about ")?;
    let is_owner = |node: Node<'_>| node.at("step.identifier").and_then(Node::text) == Some(owner);
    let has_strayed = tree.nodes().any(is_owner)
        && !tree.node_after(comment.end)?.descendants().take(2).any(is_owner);
    let is_unique = tree.text().matches(&format!("about {owner}")).count() == 1
        && old.nodes().filter(|&node| is_owner(node)).count() <= 1;
    (has_strayed && is_unique).then(|| format!("the place of the comment about {owner}"))
}

/// Data that stays where it is keeps its text, byte for byte.
fn respelt(old: Node<'_>, new: Node<'_>) -> Option<String> {
    let source = |node: Node<'_>| node.tree().text()[node.range()].to_owned();
    let is_same = |old: Node<'_>, new: Node<'_>| Content::copy(old) == Content::copy(new);
    if is_same(old, new) {
        let is_alias = old != old.target();
        let has_alias = old.descendants().any(|it| it != it.target());
        return (source(old) != source(new) && !is_alias && !has_alias)
            .then(|| format!("{:?}", source(old)));
    }
    if old.kind() == Kind::Mapping {
        let is_single = |key| old.entries().filter(|it| it.0.text() == Some(key)).count() == 1;
        return old.entries().find_map(|(key, value)| {
            let (new_key, new_value) = new.entry(key.text().filter(|key| is_single(key))?)?;
            let key_change = respelt(key, new_key).filter(|_| is_same(value, new_value));
            key_change.or_else(|| respelt(value, new_value))
        });
    }
    let name = |item: Node<'_>| Some(item.children().nth(1)?.text_of("identifier")?.to_owned());
    old.items().find_map(|item| {
        let is_kin =
            |it: &Node<'_>| is_same(item, *it) || name(item).is_some() && name(*it) == name(item);
        let kin: Vec<_> = new.items().filter(is_kin).collect();
        let [kin] = kin[..] else { return None };
        (old.items().filter(is_kin).count() == 1).then(|| respelt(item, kin))?
    })
}

fn form(old_tree: &Tree, new_tree: &Tree) -> Option<&'static str> {
    let (old, new) = (old_tree.text(), new_tree.text());
    let breaks = |text: &str| {
        let rest = text.replace("\r\n", "");
        [rest.len() < text.len(), rest.contains('\r'), rest.contains('\n')]
    };
    let ends_line = |text: &str| text.ends_with(['\r', '\n']);
    let last_value = new_tree.nodes().last().and_then(Node::text).unwrap_or_default();
    let has_trailing_blanks =
        |text: &str| text.split(['\r', '\n']).any(|line| line.ends_with([' ', '\t']));
    let head = old_tree.nodes().next().map_or(0, |first| first.range().start);
    let head = old[..head].rfind("Ours.").map_or("", |end| &old[..end]);
    let checks = [
        ("the line breaks", breaks(new).iter().zip(breaks(old)).all(|(&new, old)| old || !new)),
        ("the final line break", ends_line(old) == ends_line(new) || ends_line(last_value)),
        ("trailing blanks", has_trailing_blanks(old) || !has_trailing_blanks(new)),
        ("the heading", new.starts_with(head)),
        ("the style of JSON", json_style(old).is_none_or(|style| json_style(new) == Some(style))),
    ];
    checks.into_iter().find(|(_, holds)| !holds).map(|(what, _)| what)
}

/// Which of the usual JSON writers gives exactly this text.
fn json_style(text: &str) -> Option<usize> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let value: serde_json::Value = serde_json::from_str(&text).ok()?;
    let indented = |step: &str| {
        let mut bytes = Vec::new();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
        let mut writer = serde_json::Serializer::with_formatter(&mut bytes, formatter);
        serde::Serialize::serialize(&value, &mut writer).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    let styles = [value.to_string(), indented(" "), indented("  "), indented("    ")];
    styles.iter().position(|style| style == text.trim_end())
}
