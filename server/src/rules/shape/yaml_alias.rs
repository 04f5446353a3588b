//! The rule `yaml-alias`.

use super::scan::each_entry;
use crate::edit::{Content, Op};
use crate::rules::{Change, Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::{Kind, Node, Style};

pub static RULE: Rule = Rule {
    name: "yaml-alias",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A YAML alias is used, and Harness may not expand it.",
    explanation: "The YAML reader in Harness's server, as last published, reads `*name` as the text \
`name` and `<<` as an ordinary key. Harness documents nothing on this, and newer servers may differ. \
harnesslint's other rules read aliases as YAML defines them. Use a variable or a template to share a \
value. The fix writes the value out; it is unsafe, because the copies can then drift apart.",
    bad: &[(
        "steps.yaml",
        "\
- step: {identifier: a, type: Wait, spec: &pause {duration: 5m}}
- step: {identifier: b, type: Wait, spec: *pause}
",
    )],
    correction: &[(
        "&pause {duration: 5m}}\n- step: {identifier: b, type: Wait, spec: *pause",
        "{duration: 5m}}\n- step: {identifier: b, type: Wait, spec: {duration: 5m}",
    )],
    check: Check::File(check),
};

/// A larger value gets no fix, because each fix holds a copy.
const MOST_NODES: usize = 500;

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let document = context.document;
    if !document.tree().has_aliases() {
        return;
    }
    let nodes = document.entities().flat_map(|entity| entity.root.descendants());
    let collections = nodes.filter(|node| node.style() != Style::Alias);
    let children = collections.flat_map(|collection| collection.children().enumerate());
    for (index, alias) in children.filter(|(_, child)| child.style() == Style::Alias) {
        let written = &document.text()[alias.range()];
        let message =
            format!("Harness may not expand the alias `{written}`, and read it as plain text");
        report
            .at_range(alias.range(), message)
            .help("write the value out, or share it through a variable or a template")
            .related_node(alias.target(), "the value that it stands for")
            .unsafe_fix("Write the value out", expansion(alias, index));
    }
}

/// `index` counts its parent's children, keys included.
fn expansion(alias: Node<'_>, index: usize) -> Option<Change> {
    let (parent, target) = (alias.parent()?, alias.target());
    let mut nodes = target.descendants().enumerate();
    if nodes.any(|(count, node)| count >= MOST_NODES || node.style() == Style::Alias) {
        return None;
    }
    if parent.kind() == Kind::Sequence {
        // One of several merged mappings cannot be written out by itself.
        let is_merged = parent.key().and_then(Node::text) == Some("<<");
        let ops = Op::replace_item(alias, index, [Content::copy(target)]);
        return Change::here(ops).filter(|_| !is_merged);
    }
    let (name, mut ops) = (alias.key()?.text()?, vec![Op::remove(alias)]);
    let insert = |key, value| Op::insert_entry_at(parent, index / 2 + 1, key, Content::copy(value));
    if name == "<<" {
        each_entry(target, &mut |key, value| {
            let wins = |name: &&str| parent.entry(name).is_some_and(|(winner, _)| winner == key);
            ops.extend(key.text().filter(wins).map(|name| insert(name, value)));
        });
    } else {
        ops.push(insert(name, target));
    }
    Change::here(ops)
}
