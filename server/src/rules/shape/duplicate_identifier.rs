//! The rule `duplicate-identifier`.

use rustc_hash::FxHashMap;

use super::scan;
use super::scan::Field;
use super::undetermined::{is_partly_read, is_unknown};
use super::wording::quoted;
use crate::edit::Op;
use crate::model::catalogue::{Completeness, Role};
use crate::rules::{Change, Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::Node;

pub static RULE: Rule = Rule {
    name: "duplicate-identifier",
    severity: Severity::Error,
    on_by_default: true,
    summary: "Two sibling stages, groups or steps have the same identifier.",
    explanation: "Harness addresses a node by the identifiers on the way to it, and refuses a pipeline \
in which two nodes have one address. `parallel` adds nothing to an address, so its members clash with \
their neighbours. The same identifier in two step groups, or in `steps` and `rollbackSteps`, is fine.

Two variables of one name in a list, and repeats in inputs, fragments and v1, are warnings. The fix \
adds a number to the second identifier; it is unsafe, since expressions may mean either node.",
    bad: &[("template.yaml", "\
template:
  name: pauses
  identifier: pauses
  versionLabel: v1
  type: StepGroup
  spec:
    steps:
      - step: {name: pause, identifier: pause, type: Wait, spec: {duration: 5m}}
      - step: {name: pause, identifier: pause, type: Wait, spec: {duration: 1h}}
")],
    correction: &[("pause, type: Wait, spec: {duration: 5m}}
      - step: {name: pause, identifier: pause", "short_pause, type: Wait, spec: {duration: 5m}}
      - step: {name: pause, identifier: long_pause")],
    check: Check::File(check),
};

/// A sibling's identifier, and the list item that it is reached through.
#[derive(Clone, Copy)]
struct Sibling<'a> {
    identifier: Node<'a>,
    item: Node<'a>,
}

impl<'a> Sibling<'a> {
    /// The identifier, or the item when an alias brings the identifier in from elsewhere.
    fn mark(self) -> Node<'a> {
        if self.item.contains(self.identifier) { self.identifier } else { self.item }
    }
}

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let mut siblings = Vec::new();
    for (role, list) in &scan(context).lists {
        // A `parallel` is read with the list around it.
        let is_parallel = &*list.key.name == "parallel"
            || (*role == Role::V1Item
                && list.owner.node.key().and_then(Node::text) == Some("parallel"));
        if !is_parallel {
            siblings.clear();
            collect(list.node, *role, &mut siblings);
            if siblings.len() > 1 && !is_partly_read(list.node) {
                report_repeats(&siblings, *role, list, report);
            }
        }
    }
}

fn collect<'a>(list: Node<'a>, role: Role, siblings: &mut Vec<Sibling<'a>>) {
    for item in list.items() {
        let identifier = match (role, item.get("parallel")) {
            (Role::Variable, _) => item.get("name"),
            (Role::FailureStrategy, _) => return,
            (_, Some(parallel)) => {
                let branches = parallel.get("steps").or_else(|| parallel.get("stages"));
                collect(branches.unwrap_or(parallel), role, siblings);
                continue;
            }
            (Role::V1Item, None) => item.get("id").or_else(|| item.at("group.id")),
            (_, None) => ["step", "stage", "stepGroup", "insert"]
                .iter()
                .find_map(|key| item.get(key)?.get("identifier")),
        };
        siblings.extend(identifier.map(|identifier| Sibling { identifier, item }));
    }
}

fn report_repeats(
    siblings: &[Sibling<'_>],
    role: Role,
    list: &Field<'_>,
    report: &mut Reporter<'_>,
) {
    let mut firsts = FxHashMap::with_capacity_and_hasher(siblings.len(), Default::default());
    let mut repeats = Vec::new();
    for (index, sibling) in siblings.iter().enumerate() {
        let Some(text) = sibling.identifier.text().filter(|it| !it.is_empty() && !is_unknown(it))
        else {
            continue;
        };
        let first = *firsts.entry(text).or_insert(index);
        repeats.extend((first != index).then_some((text, siblings[first], *sibling)));
    }
    let mut numbers = FxHashMap::default();
    for (text, first, second) in repeats {
        let (noun, help) = match role {
            Role::Variable => {
                ("variable name", "only one of the values can apply; rename or remove one")
            }
            _ => (
                "identifier",
                "Harness refuses siblings that share an identifier; give each its own",
            ),
        };
        let message = format!("the {noun} {} is already used in this list", quoted(text));
        let finding = report.at_node(second.mark(), message);
        let is_sparse = list.owner.slot(list.key).completeness == Completeness::Sparse;
        finding
            .help(help)
            .related_node(first.mark(), "first used here")
            .warning_unless(role.is_wrapper() && !is_sparse);
        let mut candidates =
            numbers.entry(text).or_insert(2..).map(|number: u32| format!("{text}_{number}"));
        let fresh = candidates.find(|name| !firsts.contains_key(name.as_str())).unwrap_or_default();
        let is_renamable = role != Role::Variable && second.mark() == second.identifier.target();
        let change = Change::here([Op::set(second.identifier, &fresh)]).filter(|_| is_renamable);
        finding.unsafe_fix(format!("Rename to `{fresh}`"), change);
    }
}
