//! The rule `missing-field`.

use super::scan::Scan;
use super::undetermined::{is_partly_read, is_unknown};
use super::wording::{listed, subject};
use super::{scalars, scan};
use crate::edit::{Content, Op};
use crate::model::catalogue::{Key, Mapping, Role, Scalar};
use crate::rules::{Change, Check, FileContext, FindingBuilder, Reporter, Rule, Severity};
use crate::syntax::{Kind, Node};

pub static RULE: Rule = Rule {
    name: "missing-field",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A required key, or the `step:` or `stage:` wrapper of a list item, is absent.",
    explanation:
        "It is an error for the structure of a pipeline (its stages, groups and steps) and \
for a Queue, which Harness is known to refuse. Elsewhere, and for a display `name` or another step's `spec`, it is a warning, because Harness's schema \
requires some keys that its server does without.

Input sets, template inputs and fragments lack nothing, nor does a part that is damaged or that a \
templating tool fills in. A key that is misspelt or at the wrong level is reported by \
`misspelt-key` alone. Adding a wrapper is a safe fix; adding a value is unsafe.",
    bad: &[(
        "template.yaml",
        "\
template:
  name: lock
  identifier: lock
  versionLabel: v1
  type: Step
  spec:
    type: Queue
    spec:
      key: network
",
    )],
    correction: &[("network\n", "network\n      scope: Stage\n")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let scan = scan(context);
    for &mapping in &scan.incomplete {
        let shape = mapping.form.shape;
        let has_unknown_key =
            mapping.node.entries().any(|(key, _)| key.text().is_some_and(is_hidden_key));
        if (shape.is_v1() && !shape.certain)
            || has_unknown_key
            || is_partly_read(mapping.node)
            || is_written_twice(mapping.node)
        {
            continue;
        }
        let is_unexplained =
            |keys: &&'a [Box<str>]| keys.iter().all(|key| !scan.is_intended(mapping.node, key));
        let choices: Vec<_> = mapping.open_choices().filter(is_unexplained).collect();
        match choices[..] {
            [wrappers] if shape.role.is_wrapper() => unwrapped(mapping, wrappers, report),
            _ => incomplete(mapping, &absent(mapping, scan), &choices, report),
        }
    }
}

/// Then the other copy may have the keys, and `duplicate-key` names the cause.
fn is_written_twice(value: Node<'_>) -> bool {
    let name = value.key().and_then(Node::text);
    let siblings = value.parent().into_iter().flat_map(Node::children);
    name.is_some() && siblings.filter(|it| it.is_key() && it.text() == name).nth(1).is_some()
}

/// A placeholder that may stand for any key; `<<` is no such thing, as it is followed.
fn is_hidden_key(name: &str) -> bool {
    name != "<<" && is_unknown(name)
}

fn absent<'a>(mapping: Mapping<'a>, scan: &Scan<'a>) -> Vec<&'a Key> {
    let is_absent = |key: &&'a Key| {
        // An empty text is a value, unless it is one that the pipeline's structure rests on.
        let is_filled = match key.value.scalar {
            Some(_) if !mapping.form.shape.certain => mapping.node.get(&key.name).is_some(),
            _ => mapping.fills(&key.name),
        };
        // `approval-without-approvers` says more about this one.
        let is_taken =
            (&*mapping.form.shape.name, &*key.name) == ("HarnessApprovalStepInfo", "approvers");
        mapping.requires(key)
            && !is_filled
            && !is_taken
            && !scan.is_intended(mapping.node, &key.name)
    };
    mapping.form.keys().filter(is_absent).collect()
}

fn incomplete(
    mapping: Mapping<'_>,
    keys: &[&Key],
    choices: &[&[Box<str>]],
    report: &mut Reporter<'_>,
) {
    let names: Vec<_> = keys.iter().map(|key| &*key.name).collect();
    let mut wanted: Vec<_> =
        choices.iter().map(|keys| format!("either {}", listed(keys, "or"))).collect();
    wanted.splice(..0, (!names.is_empty()).then(|| listed(&names, "and")));
    if wanted.is_empty() {
        return;
    }
    let shape = mapping.form.shape;
    // A key left empty is a blank in a scaffold, or a `spec:` that the server may read as `{}`.
    let is_blank = choices.is_empty() && names.iter().all(|name| mapping.node.get(name).is_some());
    // Only the schema asks for these: a run needs no display name, and many steps no settings.
    let may_lack_spec = shape.role == Role::Step && mapping.node.text_of("type") != Some("Queue");
    let is_formal = |name: &&str| *name == "name" || (*name == "spec" && may_lack_spec);
    let is_formality = choices.is_empty() && names.iter().all(is_formal);
    let is_certain = shape.certain && !shape.is_v1() && !is_blank && !is_formality;
    let finding = report
        .at_node(mapping.node, format!("{} needs {}", subject(mapping), wanted.join(", and ")));
    finding.warning_unless(is_certain).help(match (is_blank, is_certain) {
        (true, _) if names == ["spec"] => {
            "it is empty; indent its keys below it, or write `spec: {}`"
        }
        (true, _) => "nothing follows the colon; fill in the value",
        (_, true) => "Harness refuses the pipeline until this is added",
        (_, false) => "Harness's schema requires it, so saving or running may fail",
    });
    if let ([key], []) = (keys, choices)
        && mapping.node.get(&key.name).is_none()
    {
        offer_values(mapping, key, finding);
    }
}

/// Of a key's values, these come first, and so are what `--unsafe-fixes` takes.
const USUAL_VALUES: [&str; 7] = ["Stage", "Success", "String", "Bash", "Linux", "Amd64", "GET"];

fn offer_values(mapping: Mapping<'_>, key: &Key, finding: &mut FindingBuilder<'_>) {
    let label =
        |other| mapping.node.text_of(other).filter(|text| !text.is_empty() && !is_unknown(text));
    let mut values: Vec<String> = match &key.value.scalar {
        Some(Scalar::Name) => label("identifier").map(str::to_owned).into_iter().collect(),
        Some(kind @ Scalar::Identifier) => {
            label("name").map(|name| scalars::legal_form(kind, name)).into_iter().collect()
        }
        Some(Scalar::OneOf(values)) if values.len() <= 4 => {
            values.iter().map(|it| it.to_string()).collect()
        }
        _ => Vec::new(),
    };
    let after = if &*key.name == "name" { "identifier" } else { "name" };
    values.sort_by_key(|value| !USUAL_VALUES.contains(&value.as_str()));
    for value in &values {
        let insert = Op::insert_entry(mapping.node, after, &key.name, Content::text(value));
        finding.unsafe_fix(format!("Add `{}: {value}`", key.name), Change::here([insert]));
    }
}

/// A list item whose wrapper is absent, or has nothing indented below it.
fn unwrapped(item: Mapping<'_>, wrappers: &[Box<str>], report: &mut Reporter<'_>) {
    let node = item.node;
    let has = |key| node.get(key).is_some();
    let empty = wrappers.iter().find_map(|wrapper| Some((node.entry(wrapper)?.0, &**wrapper)));
    let wrapper = match (empty, item.role()) {
        (Some((_, wrapper)), _) => wrapper,
        (None, Role::StageItem) => "stage",
        (None, _) if has("steps") => "stepGroup",
        (None, _) => "step",
    };
    let finding = match empty {
        Some((key, _)) => {
            report.at_node(key, format!("`{wrapper}` is empty, so Harness has nothing to run here"))
        }
        None => report
            .at_node(node, format!("{} has no {} wrapper", subject(item), listed(wrappers, "or"))),
    };
    if empty.is_some() && node.entries().count() == 1 {
        finding.help("fill it in or remove it");
        return;
    }
    finding.help(format!("Harness reads only what is indented below `{wrapper}:`"));
    let change =
        (has("identifier") && wrapper != "parallel").then(|| wrap(node, wrapper)).flatten();
    // A template may be a step or a group.
    let is_sure = empty.is_some() || wrapper != "step" || !has("template");
    finding.fix_safe_if(is_sure, format!("Put the keys inside `{wrapper}`"), change);
}

fn wrap(item: Node<'_>, wrapper: &str) -> Option<Change> {
    let list = item.parent().filter(|list| list.kind() == Kind::Sequence)?;
    // The search is linear, so a list far longer than any real one goes without this fix.
    let position = list.items().take(1_000).position(|other| other == item)?;
    let entries = item.entries().filter(|(key, _)| key.text() != Some(wrapper));
    let moved = entries.map(|(key, value)| Some((key.text()?, Content::moved(value))));
    let wrapped =
        Content::mapping([(wrapper, Content::mapping(moved.collect::<Option<Vec<_>>>()?))]);
    Change::here(Op::replace_item(item, position, [wrapped]))
}
