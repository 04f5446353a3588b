//! The rule `unknown-template`.

use itertools::Itertools;

use crate::analysis::Run;
use crate::model::nearest::nearest;
use crate::model::{Dialect, Entity, Name};
use crate::project::{EntityId, TemplateUse, Unit, UnitKind, Value};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};
use crate::syntax::has_placeholder;

pub static RULE: Rule = Rule {
    name: "unknown-template",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A template or a version is not in the project, but a near match is.",
    explanation: "\
Harness refuses a pipeline whose template it cannot find, and harnesslint cannot check what the \
template holds. Many templates are kept in Harness alone, so the rule fires only when the project \
has one of the right type that was probably meant: its name is a near match, the `templateRef` \
lacks its `org.` or `account.`, or the `versionLabel` is another spelling of a version. A name or \
a version that differs in a number is taken for another one.

The fixes are unsafe, because they change which template runs.",
    bad: &[
        TEMPLATE,
        (
            "steps.yaml",
            "- step: {identifier: rest, template: {templateRef: pause, versionLabel: v1}}\n",
        ),
    ],
    correction: &[("templateRef: pause", "templateRef: org.pause")],
    check: Check::Entity(check),
};

const TEMPLATE: (&str, &str) = (
    "pause.yaml",
    "\
template:
  name: pause
  identifier: pause
  versionLabel: v1
  type: Step
  orgIdentifier: default
  spec:
    type: Wait
    spec: {duration: 10m}
",
);

/// What to write in place of a value, and the template that it then names.
type Correction = (String, EntityId);

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for unit in run.units.iter().filter(|unit| unit.head.value.is_own() && !run.is_v1()) {
        let absent =
            |call: &&TemplateUse<'a>| call.definition.is_none() && call.open_version.is_none();
        let Some(reference) = unit.template.as_ref().filter(absent).map(|it| it.reference) else {
            continue;
        };
        let Some(name) = literal(reference) else { continue };
        if run.project.template_versions(name, run.scope).next().is_none() {
            let message =
                format!("no template `{name}` is in the project, so what it holds is not checked");
            offer(run, reference, message, near_templates(run, unit, name), report);
        } else if let Some(version) = unit.head.value_at("template.versionLabel")
            && let Some(label) = literal(version)
        {
            let message = format!(
                "template `{name}` has no version `{label}` in the project, so what it holds is not checked"
            );
            offer(run, version, message, near_versions(run, name, label), report);
        }
    }
}

fn literal(value: Value<'_>) -> Option<&str> {
    value.text().filter(|text| !has_placeholder(text) && !text.contains("<+"))
}

fn near_templates<'a>(run: &Run<'a>, unit: &Unit<'a>, written: &str) -> Vec<Correction> {
    let found = |reference: String| {
        let mut versions = run.project.template_versions(&reference, run.scope);
        let (id, _) = versions.find(|(id, it)| *id != run.id && fits(*it, unit.kind))?;
        Some((reference, id))
    };
    let name = Name::unscoped(written);
    let prefix = &written[..written.len() - name.len()];
    // The part before a dot that is no scope may be a misspelt one.
    let (scope, bare) = written.split_once('.').unwrap_or(("", written));
    let scopes = match scope {
        "" => vec!["org", "account"],
        _ => nearest(scope, ["org", "account"]),
    };
    let rescoped: Vec<_> = scopes.iter().filter_map(|it| found(format!("{it}.{bare}"))).collect();
    if !rescoped.is_empty() {
        return rescoped;
    }
    let near = run.project.near_templates(name);
    let near = near.into_iter().filter(|near| digits(near) == digits(name));
    near.filter_map(|near| found(format!("{prefix}{near}"))).collect()
}

fn digits(name: &str) -> String {
    name.matches(char::is_numeric).collect()
}

fn fits(template: Entity<'_>, kind: UnitKind) -> bool {
    let wanted = match kind {
        UnitKind::Root => "Pipeline",
        UnitKind::Stage => "Stage",
        UnitKind::Group => "StepGroup",
        _ => "Step",
    };
    template.dialect == Dialect::V0 && template.template_type() == Some(wanted)
}

fn near_versions(run: &Run<'_>, template: &str, written: &str) -> Vec<Correction> {
    let bare = |label: &str| label.trim().trim_start_matches(['v', 'V']).to_lowercase();

    let is_near = |label: &str| {
        bare(label) == bare(written)
            || digits(label) == digits(written) && !nearest(written, [label]).is_empty()
    };
    let versions = run.project.template_versions(template, run.scope);
    let versions: Vec<_> = versions.filter_map(|(id, it)| Some((it.version()?, id))).collect();
    // Two different files may both claim to be this version.
    if versions.iter().any(|(label, _)| *label == written) {
        return Vec::new();
    }
    let near = versions.into_iter().filter(|(label, _)| is_near(label));
    near.map(|(label, id)| (label.to_owned(), id)).collect()
}

fn offer<'a>(
    run: &Run<'a>,
    written: Value<'a>,
    message: String,
    mut corrections: Vec<Correction>,
    report: &mut Reporter<'a>,
) {
    corrections.dedup_by(|a, b| a.0 == b.0);
    if corrections.is_empty() {
        return;
    }
    let names = corrections.iter().map(|(text, _)| format!("`{text}`")).join(" or ");
    let finding = report.at(written, message).help(format!("did you mean {names}?"));
    for (text, id) in corrections {
        let header = run.project.entity(id).body;
        let defined = Value::new(id.file, header.get("identifier").unwrap_or(header));
        finding.related(defined, format!("`{text}` is here"));
        finding.unsafe_fix(format!("Change to `{text}`"), Change::set(written, &text));
    }
}
