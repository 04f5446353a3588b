use super::survey::{Survey, each_entry};
use super::unknown::{is_partly_read, is_unknown};
use super::wording::{listed, subject};
use super::{scalars, survey};
use crate::edit::{Content, Op};
use crate::model::catalogue::{Key, Mapping, Role, Scalar};
use crate::rules::{Change, Check, Draft, FileContext, Report, Rule, Severity};
use crate::syntax::Node;

pub static RULE: Rule = Rule {
    name: "missing-field",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A required key, or the `step:` or `stage:` wrapper of a list item, is absent.",
    explanation:
        "It is an error for the structure of a pipeline (its stages, groups and steps) and \
for a Queue, which Harness is known to refuse. Elsewhere it is a warning, because Harness's schema \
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
    good: &[(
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
      scope: Stage
",
    )],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Report<'a>) {
    let survey = survey(context);
    for &mapping in &survey.incomplete {
        let shape = mapping.form.shape;
        let has_unknown_key =
            mapping.node.entries().any(|(key, _)| key.text().is_some_and(is_hidden_key));
        if (shape.is_v1() && !shape.certain) || has_unknown_key || is_partly_read(mapping.node) {
            continue;
        }
        let is_unexplained =
            |keys: &&'a [Box<str>]| keys.iter().all(|key| !survey.is_intended(mapping.node, key));
        let choices: Vec<_> = mapping.open_choices().filter(is_unexplained).collect();
        match choices[..] {
            [wrappers] if shape.role.is_wrapper() => unwrapped(mapping, wrappers, report),
            _ => incomplete(mapping, &absent(mapping, survey), &choices, report),
        }
    }
}

/// A placeholder that may stand for any key; `<<` is no such thing, as it is followed.
fn is_hidden_key(name: &str) -> bool {
    name != "<<" && is_unknown(name)
}

fn absent<'a>(mapping: Mapping<'a>, survey: &Survey<'a>) -> Vec<&'a Key> {
    let is_absent = |key: &&'a Key| {
        // An empty text is a value, unless it is one that the pipeline's structure rests on.
        let is_filled = match key.value.scalar {
            Some(_) if !mapping.form.shape.certain => mapping.node.get(&key.name).is_some(),
            _ => mapping.fills(&key.name),
        };
        mapping.requires(key) && !is_filled && !survey.is_intended(mapping.node, &key.name)
    };
    mapping.form.keys().filter(is_absent).collect()
}

fn incomplete(
    mapping: Mapping<'_>,
    keys: &[&Key],
    choices: &[&[Box<str>]],
    report: &mut Report<'_>,
) {
    let names: Vec<_> = keys.iter().map(|key| &*key.name).collect();
    let mut wanted: Vec<_> =
        choices.iter().map(|keys| format!("either {}", listed(keys, "or"))).collect();
    wanted.splice(..0, (!names.is_empty()).then(|| listed(&names, "and")));
    if wanted.is_empty() {
        return;
    }
    let shape = mapping.form.shape;
    // An empty `spec:` is refused by the schema, but the server may read it as it reads `{}`.
    let is_blank_spec = names == ["spec"] && mapping.node.get("spec").is_some();
    let is_certain = shape.certain && !shape.is_v1() && !is_blank_spec;
    let draft = report
        .at_node(mapping.node, format!("{} needs {}", subject(mapping), wanted.join(", and ")));
    draft.warning_unless(is_certain).help(match (is_blank_spec, is_certain) {
        (true, _) => "`spec` is empty; indent its keys below it, or write `spec: {}`",
        (_, true) => "Harness refuses the pipeline until this is added",
        (_, false) => "Harness's schema requires it, so saving or running may fail",
    });
    if let ([key], []) = (keys, choices)
        && mapping.node.get(&key.name).is_none()
    {
        offer_values(mapping, key, draft);
    }
}

fn offer_values(mapping: Mapping<'_>, key: &Key, draft: &mut Draft<'_>) {
    let label =
        |other| mapping.node.text_of(other).filter(|text| !text.is_empty() && !is_unknown(text));
    let values: Vec<String> = match &key.value.scalar {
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
    for value in &values {
        let insert = Op::insert_entry(mapping.node, after, &key.name, Content::text(value));
        let (title, change) = (format!("Add `{}: {value}`", key.name), Change::here([insert]));
        // Between several values, none is a better guess than another.
        if values.len() == 1 {
            draft.unsafe_fix(title, change);
        } else {
            draft.manual_fix(title, change);
        }
    }
}

/// A list item whose wrapper is absent, or has nothing indented below it.
fn unwrapped(item: Mapping<'_>, wrappers: &[Box<str>], report: &mut Report<'_>) {
    let node = item.node;
    let mut body = Vec::new();
    each_entry(node, &mut |key, value| {
        body.extend(
            key.text().filter(|name| item.form.key(name).is_none()).map(|name| (name, value)),
        );
    });
    if let Some((key, blank)) = wrappers.iter().find_map(|wrapper| node.entry(wrapper)) {
        let name = key.text().unwrap_or_default();
        let draft =
            report.at_node(key, format!("`{name}` is empty, so Harness has nothing to run here"));
        if body.is_empty() {
            draft.help("fill it in or remove it");
            return;
        }
        let moved =
            Content::mapping(body.iter().map(|&(name, value)| (name, Content::moved(value))));
        let removals = body.iter().map(|&(_, value)| value).chain([blank]).map(Op::remove);
        let ops = removals.chain([Op::insert_entry(node, name, name, moved)]);
        let is_plain = name != "parallel" && node.merged().next().is_none();
        draft.help(format!("indent the keys beside `{name}` so that they are inside it"));
        draft.safe_fix(
            format!("Indent the keys into `{name}`"),
            Change::here(ops).filter(|_| is_plain),
        );
        return;
    }
    let has = |key| node.get(key).is_some();
    let wrapper = match item.role() {
        Role::StageItem => "stage",
        _ if has("steps") => "stepGroup",
        _ => "step",
    };
    let draft = report
        .at_node(node, format!("{} has no {} wrapper", subject(item), listed(wrappers, "or")));
    draft.help(format!(
        "Harness reads nothing else in such an item; put its keys under `{wrapper}:`"
    ));
    let change =
        node.parent().filter(|_| has("identifier")).and_then(|list| wrap(node, list, wrapper));
    draft.safe_fix(format!("Wrap it in `{wrapper}`"), change);
}

fn wrap(item: Node<'_>, list: Node<'_>, wrapper: &str) -> Option<Change> {
    let position = list.items().position(|other| other == item)?;
    let wrapped = Content::mapping([(wrapper, Content::moved(item))]);
    Change::here([Op::remove(item), Op::insert_item(list, position, wrapped)])
}
