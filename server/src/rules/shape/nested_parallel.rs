//! The rule `nested-parallel`.

use super::scan;
use super::undetermined::is_partly_read;
use crate::edit::{Content, Op};
use crate::model::catalogue::Role;
use crate::rules::{Change, Check, FileContext, Reporter, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "nested-parallel",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A `parallel` is directly inside another.",
    explanation: "Harness's schema accepts this, but the server, as last published, leaves the inner \
block out of the run and says nothing. Put its members in the outer block, or put a step group \
between the two. The fix does the former; it is unsafe, because work that was skipped starts to run.",
    bad: &[(
        "steps.yaml",
        "\
- parallel:
    - step: {identifier: a, type: Wait, spec: {duration: 5m}}
    - parallel:
        - step: {identifier: b, type: Wait, spec: {duration: 5m}}
",
    )],
    correction: &[("parallel:\n        - ", "")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let lists = scan(context).lists.iter();
    for (role, outer) in
        lists.filter(|(role, list)| role.is_wrapper() && &*list.key.name == "parallel")
    {
        for (position, item) in outer.node.items().enumerate() {
            let Some((key, inner)) = item.entry("parallel") else { continue };
            if is_partly_read(outer.node) {
                break;
            }
            let (members, alternative) = match role {
                Role::StepItem => ("steps", ", or put a step group between the two"),
                _ => ("stages", ""),
            };
            let message =
                format!("this `parallel` is directly inside another, so its {members} never run");
            let finding = report.at_node(key, message);
            finding.help(format!("move them into the outer `parallel`{alternative}"));
            finding.related_node(outer.node, "the outer `parallel`");
            let merged = Op::replace_item(item, position, inner.items().map(Content::moved));
            let is_plain = item.entries().count() == 1
                && inner.items().next().is_some_and(|member| item.contains(member))
                && item.tree().host().is_none();
            let change =
                Change::here(inner.items().map(Op::remove).chain(merged)).filter(|_| is_plain);
            finding.unsafe_fix("Merge it into the outer `parallel`", change);
        }
    }
}
