//! Tests of the rule engine on input that would expand without end.

use super::{Files, check};

fn findings_of(files: &Files, name: &str) -> Vec<(&'static str, String)> {
    let checked = check(files, &[]);
    let own = checked.findings.iter().filter(|(file, _)| checked.project.name(*file) == name);
    own.map(|(_, finding)| (finding.rule.name, finding.message.clone())).collect()
}

#[test]
fn an_exploding_expansion_is_one_finding_at_the_call() {
    let calls = |template: usize| {
        let call = |id| {
            format!(
                "{{stepGroup: {{identifier: g{id}, template: {{templateRef: account.t{template}}}}}}}"
            )
        };
        (0..10).map(call).collect::<Vec<_>>().join(", ")
    };
    let template = |id: usize| {
        let text = format!(
            "template: {{identifier: t{id}, versionLabel: v, type: StepGroup, spec: {{steps: [{}]}}}}\n",
            calls(id + 1)
        );
        (format!("t{id}.yaml"), text)
    };
    let mut files: Files = (0..6).map(template).collect();
    files.insert("steps.yaml".into(), format!("steps: [{}]\n", calls(0)));

    let found = findings_of(&files, "steps.yaml");

    assert!(matches!(&found[..], [("template-input", why)] if why.contains("20000")), "{found:?}");
}

#[test]
fn variables_that_refer_to_each_other_are_unknown() {
    let text = "\
pipeline:
  identifier: p
  variables:
    - {name: a, type: String, value: <+pipeline.variables.b><+pipeline.variables.b>}
    - {name: b, type: String, value: <+pipeline.variables.a><+pipeline.variables.a>}
  stages:
    - stage:
        identifier: s
        type: Approval
        timeout: <+pipeline.variables.a>
        spec: {execution: {steps: [step: {type: JiraApproval, identifier: j, timeout: 1d}]}}
";
    let found = findings_of(&Files::from([("p.yaml".into(), text.into())]), "p.yaml");
    assert!(found.iter().all(|(rule, _)| *rule == "missing-field"), "{found:?}");
}
