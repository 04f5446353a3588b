//! The rule `unknown-type`.

use super::wording::{did_you_mean, quoted};
use super::{scan, spelling};
use crate::model::catalogue::{Role, Scalar};
use crate::rules::{Check, FileContext, Reporter, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "unknown-type",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A stage or step has a type that Harness does not have.",
    explanation: "Harness cannot plan a stage or step whose type it does not know. With a near \
match this is an error, and the fix is safe when it corrects a slip. With none it is a warning, \
because Harness adds types every month; `schema:` in the configuration teaches harnesslint the \
new ones. The keys in the `spec` of an unknown type are not checked.",
    bad: &[(
        "steps.yaml",
        "- step:\n    type: Wiat\n    name: pause\n    identifier: pause\n    spec: {duration: 5m}\n",
    )],
    correction: &[("Wiat", "Wait")],
    check: Check::File(check),
};

/// What Harness's own pages call a stage, and its type.
const LABELS: [(&str, &str); 3] = [("Build", "CI"), ("CD", "Deployment"), ("Deploy", "Deployment")];

/// Types that only a stage has, and the steps that do that work.
const STAGE_TYPES: [(&str, &[&str]); 6] = [
    ("Approval", &["HarnessApproval", "JiraApproval", "ServiceNowApproval", "CustomApproval"]),
    ("CI", &["Run", "BuildAndPushDockerRegistry"]),
    ("Custom", &["ShellScript", "Run"]),
    ("Deployment", &["K8sRollingDeploy", "HelmDeploy"]),
    ("FeatureFlag", &["FlagConfiguration"]),
    ("IACM", &["IACMTerraformPlugin", "IACMOpenTofuPlugin"]),
];

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    for field in scan(context).suspect_values.iter().filter(|field| applies_to(field)) {
        let (owner, written) = (field.owner, field.node.text().unwrap_or_default());
        let noun = if owner.role() == Role::Stage { "stage" } else { "step" };
        let mut near = spelling::nearest(written, owner.form.values(&Scalar::Variant));
        if let Some((_, meant)) =
            LABELS.iter().find(|(label, _)| noun == "stage" && *label == written)
        {
            near = vec![meant];
        }
        if let Some((_, steps)) = STAGE_TYPES.iter().find(|it| noun == "step" && it.0 == written) {
            report
                .at_node(field.node, format!("`{written}` is a type of stage, not of step"))
                .severity(Severity::Warning)
                .help(did_you_mean(steps))
                .offer_words(field.node, steps, false);
            continue;
        }
        let is_admitted = |name: &&str| {
            let mut steps = context.settings.catalogue().step_types(owner.stage_type);
            noun == "step" && steps.any(|step| &*step.name == *name)
        };
        if near.len() > 1 && near.iter().any(is_admitted) {
            near.retain(is_admitted);
        }
        let is_typo = near.first().is_some_and(|known| is_likely_typo(written, known));
        let help = match (near.is_empty(), is_typo) {
            (false, true) => did_you_mean(&near),
            (false, false) => format!("unless the type is new in Harness, {}", did_you_mean(&near)),
            (true, _) => "if the type is new in Harness, point `schema:` in the configuration at a newer schema".to_owned(),
        };
        let finding =
            report.at_node(field.node, format!("{} is not a known {noun} type", quoted(written)));
        finding.help(help).warning_unless(is_typo).offer_words(field.node, &near, is_typo);
    }
}

/// Whether this rule, and not `invalid-value`, speaks of the field.
pub fn applies_to(field: &scan::Field<'_>) -> bool {
    field.expected.scalar == Some(Scalar::Variant)
        && matches!(field.owner.role(), Role::Stage | Role::Step)
        && field.node.text().is_some_and(|text| !text.is_empty())
}

/// Harness names sibling types by acronym (`SaveCacheGCS`), so two changed capitals are more
/// likely a new sibling than a slip of the hand.
fn is_likely_typo(written: &str, known: &str) -> bool {
    let new_capitals = written
        .chars()
        .filter(|&c| c.is_ascii_uppercase() && !known.contains([c, c.to_ascii_lowercase()]));
    let is_one_edit = strsim::osa_distance(&written.to_lowercase(), &known.to_lowercase()) <= 1;
    let ends_in_acronym = written.chars().rev().take(2).all(|c| c.is_ascii_uppercase());
    let is_label = LABELS.iter().any(|(label, _)| *label == written);
    // In a word of two letters, one letter is half of it.
    let is_guess = is_label || (written.len() <= 2 && !written.eq_ignore_ascii_case(known));
    !is_guess && (is_one_edit || (new_capitals.count() == 0 && !ends_in_acronym))
}
