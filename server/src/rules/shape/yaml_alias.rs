use super::survey::each_entry;
use crate::edit::{Content, Op};
use crate::rules::{Change, Check, FileContext, Report, Rule, Severity};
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
    good: &[(
        "steps.yaml",
        "\
- step: {identifier: a, type: Wait, spec: {duration: 5m}}
- step: {identifier: b, type: Wait, spec: {duration: 5m}}
",
    )],
    check: Check::File(check),
};

/// A larger value, or one among more siblings, gets no fix: each fix holds a copy and a position.
const MOST_NODES: usize = 500;

fn check<'a>(context: &'a FileContext<'a>, report: &mut Report<'a>) {
    let document = context.document;
    if !document.tree().has_aliases() {
        return;
    }
    let nodes = document.entities().flat_map(|entity| entity.root.descendants());
    for alias in nodes.filter(|node| node.style() == Style::Alias) {
        let written = &document.text()[alias.range()];
        report
            .at_range(
                alias.range(),
                format!("Harness may not expand the alias `{written}`, and read it as plain text"),
            )
            .help("write the value out, or share it through a variable or a template")
            .related_node(alias.target(), "the value that it stands for")
            .unsafe_fix("Write the value out", expansion(alias));
    }
}

fn expansion(alias: Node<'_>) -> Option<Change> {
    let (parent, target) = (alias.parent()?, alias.target());
    let is_flat = target
        .descendants()
        .enumerate()
        .all(|(count, node)| count < MOST_NODES && node.style() != Style::Alias);
    let index =
        parent.children().take(MOST_NODES).position(|child| child == alias).filter(|_| is_flat)?;
    let mut ops = vec![Op::remove(alias)];
    if parent.kind() == Kind::Sequence {
        // One of several merged mappings cannot be written out by itself.
        let is_merged = parent.key().and_then(Node::text) == Some("<<");
        ops.push(Op::insert_item(parent, index, Content::copy(target)));
        return Change::here(ops).filter(|_| !is_merged);
    }
    let name = alias.key()?.text()?;
    if name == "<<" {
        each_entry(parent, &mut |key, value| {
            let merged = key.text().filter(|_| target.contains(key));
            ops.extend(merged.map(|key| Op::insert_entry(parent, name, key, Content::copy(value))));
        });
    } else {
        ops.push(Op::insert_entry(parent, name, name, Content::copy(target)));
    }
    Change::here(ops)
}
