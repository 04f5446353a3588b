//! Names that the project already uses.

use super::*;

/// Among pipelines of the same project, of its org, and of another org.
fn editor(text: &str) -> Editor {
    let mut editor = Editor::new(text);
    let run = |connector| step("a", "Run", &format!("spec: {{connectorRef: {connector}}}"));
    let steps = [
        run("hub"),
        run("hub"),
        run("<+input>"),
        step("b", "JiraApproval", "spec: {connectorRef: org.jira, delegateSelectors: [eu]}"),
        step("c", "HarnessApproval", "spec: {approvers: {userGroups: [account.sre]}}"),
        step("d", "Run", r#"spec: {command: 'a <+secrets.getValue("db-key")> b'}"#),
    ];
    let fields = "variables: [{name: t, type: Secret, value: org.token}]";
    let targets = "          service: {serviceRef: web}
          environment: {environmentRef: prod, infrastructureDefinitions: [{identifier: east}]}\n";
    editor.add("same.yaml", pipeline("Deployment", fields, &steps.concat()) + targets);
    editor.add("org.yaml", custom(&(run("own") + &run("org.ecr"))).replace("shop", "pay"));
    editor.add("far.yaml", custom(&(run("org.far") + &run("account.all"))).replace("acme", "zeta"));
    editor
}

#[test]
fn connectors_are_those_in_reach_and_the_same_purpose_comes_first() {
    let offered =
        |step_type| editor(&custom(&step("a", step_type, "spec: {connectorRef: h‸}"))).labels();
    assert_eq!(offered("Run"), ["hub", "account.all", "org.ecr", "org.jira"]);
    assert_eq!(offered("JiraApproval")[0], "org.jira");
}

#[test]
fn each_kind_of_name_is_offered_in_its_own_places() {
    let deployment = |line: &str| pipeline("Deployment", "", "") + &indented(line, 10);
    let script =
        |text| custom(&format!("- step:\n    type: Run\n    spec:\n      command: {text}"));
    for (text, wanted) in [
        (custom("").replace("acme", "‸"), "acme zeta"),
        (custom("").replace("shop", "sh‸"), "shop pay"),
        (
            custom(&step("a", "HarnessApproval", "spec: {approvers: {userGroups: [‸]}}")),
            "account.sre",
        ),
        (pipeline("Custom", "delegateSelectors:\n  - ‸", ""), "eu"),
        (deployment("service:\n  serviceRef: ‸"), "web"),
        (deployment("environment:\n  environmentRef: ‸"), "prod"),
        (deployment("environment:\n  infrastructureDefinitions:\n    - identifier: ‸"), "east"),
        (
            pipeline("Custom", "variables: [{name: a, type: Secret, value: ‸}]", ""),
            "org.token db-key",
        ),
        (script(r#"echo <+secrets.getValue("d‸"#), "db-key org.token"),
        (script(r#""<+secrets.getValue(\"‸x\")>""#), "db-key org.token"),
    ] {
        let labels = editor(&text).labels();
        let wanted: Vec<_> = wanted.split(' ').collect();
        assert!(labels.iter().take(wanted.len()).eq(&wanted), "{labels:?} for\n{text}");
        assert!(!labels.iter().any(|it| ["sh", "d", "x", "hub"].contains(&&**it)), "{labels:?}");
    }
}
