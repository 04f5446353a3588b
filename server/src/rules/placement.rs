//! Decides where a finding about an expanded run goes, and which fixes may go with it.

use std::ops::Range;

use super::finding::{Mark, token_range};
use super::{Finding, FindingBuilder, Fix, Related, Rule, Settings, Severity};
use crate::analysis::{Project, Run};
use crate::edit;
use crate::project::{FileId, Location, Value};
use crate::syntax::{Node, Tree};

/// A finding lands where the user can correct it: on a value from an input set, else on the marked
/// value, else on a value given to the template, else on the call of the template.
pub(super) fn place(finding: &FindingBuilder<'_>, file: FileId, run: Option<&Run<'_>>) -> Location {
    let (mark, run) = match (&finding.mark, run) {
        (Mark::Value(mark), Some(run)) => (*mark, run),
        (Mark::Value(mark), None) => return finding.marked().unwrap_or(token(*mark)),
        (Mark::Range(range), _) => return Location { file, range: range.clone() },
    };
    let own = || finding.causes.iter().copied().chain([mark]).filter(|value| value.is_own());
    let from_inputs = own().find(|value| value.file != run.id.file);
    let chosen = from_inputs.or(Some(mark).filter(|mark| mark.is_own())).or_else(|| own().next());
    match chosen {
        Some(value) => finding.marked().filter(|_| value.node == mark.node).unwrap_or(token(value)),
        None => run.own_location(mark),
    }
}

fn token(value: Value<'_>) -> Location {
    Location { file: value.file, range: token_range(value.node) }
}

pub(super) fn finish(
    finding: FindingBuilder<'_>,
    rule: &'static Rule,
    at: Location,
    project: &Project,
    settings: &Settings,
) -> Finding {
    let tree = project.document(at.file).tree();
    let marked = finding.marked();
    let mut related = finding.related;
    if let (Mark::Value(mark), Some(marked)) = (&finding.mark, marked) {
        let message =
            if mark.is_own() { "the value is used here" } else { "the template has it here" };
        related.insert(0, (message.to_owned(), Some(mark.file), marked.range));
    }
    let related = related.into_iter().map(|(message, file, range)| Related {
        message,
        file: file.unwrap_or(at.file),
        range,
    });
    let offered = |(file, fix): (Option<FileId>, Fix)| {
        let is_possible = file.is_none_or(|file| file == at.file)
            && !touches_damage(&fix, tree, at.range.start)
            && (!tree.is_hosted() || edit::is_allowed(tree, &fix.ops));
        is_possible.then_some(fix)
    };
    let around = tree.node_at(at.range.start).into_iter().flat_map(Node::ancestors);
    let owners =
        around.filter_map(|node| node.text_of("identifier").or_else(|| node.text_of("id")));
    let configured = settings.levels.get(rule.name).copied().flatten();
    Finding {
        rule,
        severity: configured.or(finding.severity).unwrap_or(rule.severity),
        message: finding.message,
        help: finding.help,
        policy: finding.policy,
        is_in_baseline: false,
        related: related.filter(|it| (it.file, &it.range) != (at.file, &at.range)).collect(),
        owners: owners.map(str::to_owned).collect(),
        fixes: finding.fixes.into_iter().filter_map(offered).collect(),
        range: at.range,
    }
}

/// What Terraform's `%{ if }` encloses may not be there. A finding whose two ends lie in separate
/// branches may never hold, and one whose other end alone is in a branch is not certain.
pub(super) fn survives_branches(
    finding: &mut Finding,
    project: &Project,
    file: FileId,
    settings: &Settings,
) -> bool {
    let tree = project.document(file).tree();
    let own = tree.branch_around(&finding.range);
    let holds = |outer: &Range<usize>, inner: &Range<usize>| {
        outer.start <= inner.start && inner.end <= outer.end
    };
    let others = finding.related.iter().filter(|it| it.file == file);
    for other in others
        .filter_map(|it| tree.branch_around(&it.range))
        .filter(|it| !holds(it, &finding.range))
    {
        if own.is_some_and(|own| !holds(own, other)) {
            return false;
        } else if !settings.levels.contains_key(finding.rule.name) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
    true
}

/// In a stage with a syntax error, the tree may not be what the user means.
fn touches_damage(fix: &Fix, tree: &Tree, marked: usize) -> bool {
    let is_stage = |node: &Node<'_>| {
        let list_key = node.parent().and_then(Node::key).and_then(Node::text);
        list_key == Some("stages") || node.key().and_then(Node::text) == Some("stage")
    };
    let is_damaged = |node: Node<'_>| {
        node.ancestors()
            .find(is_stage)
            .or(node.parent().filter(|_| node.text().is_none()))
            .unwrap_or(node)
            .is_damaged()
    };
    !tree.errors().is_empty()
        && fix.ops.iter().map(|op| op.subject(tree)).chain(tree.node_at(marked)).any(is_damaged)
}
