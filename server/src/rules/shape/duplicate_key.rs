//! The rule `duplicate-key`.

use rustc_hash::FxHashMap;

use super::undetermined::is_partly_read;
use super::wording::quoted;
use crate::edit::{Content, Op};
use crate::model::Dialect;
use crate::rules::{Change, Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::{Kind, Node, Style};

pub static RULE: Rule = Rule {
    name: "duplicate-key",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A mapping has the same key twice.",
    explanation: "Harness refuses a file with a repeated key, although many YAML tools quietly keep \
the last. Removing the repeat is a safe fix when both values are the same; otherwise a person picks \
the one to keep. A key that overrides one from `<<` is not a repeat. In v1 it is a warning, as \
Harness's own samples repeat keys.",
    bad: &[(
        "steps.yaml",
        "- step:\n    type: Wait\n    identifier: pause\n    timeout: 10m\n    spec: {duration: 5m}\n    timeout: 20m\n",
    )],
    correction: &[("    timeout: 10m\n", "")],
    check: Check::File(check),
};

/// Up to this many keys, comparing each pair is faster than hashing.
const FEW: usize = 16;

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let mut names = Vec::new();
    for entity in context.document.entities() {
        let nodes = entity.root.descendants();
        for mapping in
            nodes.filter(|node| matches!(node.style(), Style::BlockMapping | Style::FlowMapping))
        {
            names.clear();
            names.extend(mapping.entries().filter_map(|(key, _)| key.text()));
            let may_repeat =
                names.len() > FEW || (1..names.len()).any(|at| names[..at].contains(&names[at]));
            if may_repeat && !is_partly_read(mapping) {
                report_repeats(mapping, entity.dialect, report);
            }
        }
    }
}

/// No fix drops a whole block unseen, which could drop a step or an approval.
fn report_repeats(mapping: Node<'_>, dialect: Dialect, report: &mut Reporter<'_>) {
    let (mut latest, mut repeats) = (FxHashMap::default(), Vec::new());
    for (key, value) in mapping.entries() {
        let Some(name) = key.text().filter(|name| !name.is_empty()) else { continue };
        // The last entry that gave a new value, so that all repeats can go in one round.
        let (earlier_key, earlier) = *latest.entry(name).or_insert((key, value));
        if earlier_key == key {
            continue;
        }
        let is_echo = is_same(earlier, value);
        if !is_echo {
            latest.insert(name, (key, value));
        }
        repeats.push((name, (earlier_key, earlier), (key, value), is_echo));
    }
    // Where other values differ, two list items may have run together, and each needs its keys.
    let is_one_item = repeats.iter().all(|(.., is_echo)| *is_echo);
    for (name, (earlier_key, earlier), (key, value), is_echo) in repeats {
        let message =
            format!("the key {} is repeated, which Harness's YAML reader refuses", quoted(name));
        let finding = report.at_node(key, message);
        finding
            .related_node(earlier_key, "already written here")
            .warning_unless(dialect == Dialect::V0);
        let remove = |value| Change::here([Op::remove(value)]);
        if is_echo {
            finding.help("both have the same value; remove one").fix_safe_if(
                is_one_item,
                "Remove the repeated key",
                remove(value),
            );
        } else if value.kind() == Kind::Scalar {
            finding.help("keep one of the two values");
            let removal = remove(earlier).filter(|_| earlier.kind() == Kind::Scalar);
            finding.unsafe_fix("Keep the later value", removal);
            finding.unsafe_fix("Keep the earlier value", remove(value));
        } else {
            finding.help("merge the two, or start a new list item with `- ` if one was meant");
        }
    }
}

fn is_same(first: Node<'_>, second: Node<'_>) -> bool {
    let length = |node: Node<'_>| node.descendants().size_hint().0;
    length(first) == length(second) && Content::copy(first) == Content::copy(second)
}
