//! Steps are found by the words that people use, and the likeliest comes first.

use super::*;

fn tool(command: &str) -> String {
    step(command, "IACMTerraformPlugin", &format!("spec: {{command: {command}}}"))
}

/// The first offer's type, and its command if it has one.
fn best(text: &str) -> String {
    let editor = Editor::new(text);
    let first = editor.completions().remove(0);
    assert!(first.filter.starts_with(&text[first.range.start..editor.offset]), "{first:?}");
    let command = first.text.split_once("command: ").filter(|_| first.label.starts_with("IACM"));
    format!("{} {}", first.label, command.map_or("", |it| it.1)).trim().to_owned()
}

#[test]
fn an_iacm_stage_answers_to_terraforms_words() {
    for (word, wanted) in [
        ("terraform", "IACMTerraformPlugin init"),
        ("init", "IACMTerraformPlugin init"),
        ("pl", "IACMTerraformPlugin plan"),
        ("plan", "IACMTerraformPlugin plan"),
        ("apply", "IACMTerraformPlugin apply"),
        ("destroy", "IACMTerraformPlugin destroy"),
        ("drift", "IACMTerraformPlugin detect-drift"),
        ("tofu", "IACMOpenTofuPlugin init"),
        ("approval", "IACMApproval"),
        ("jira", "JiraApproval"),
        ("queue", "Queue"),
        ("step", "step"),
    ] {
        assert_eq!(best(&iacm(&format!("- {word}‸"))), wanted, "{word}");
    }
    assert_eq!(best(&iacm("- step:\n    type: terraform‸")), "IACMTerraformPlugin");
}

#[test]
fn other_stages_have_their_own_first_choice() {
    for (stage, word, wanted) in [
        ("CI", "", "Run"),
        ("CI", "script", "Run"),
        ("CI", "docker", "BuildAndPushDockerRegistry"),
        ("Custom", "script", "ShellScript"),
        ("Custom", "approv", "HarnessApproval"),
        ("Custom", "plan", "TerraformPlan"),
        ("Deployment", "kube", "K8sRollingDeploy"),
    ] {
        assert_eq!(best(&pipeline(stage, "", &format!("- {word}‸"))), wanted, "{stage} {word}");
    }
}

#[test]
fn the_first_offer_is_what_comes_next() {
    let mut steps = String::new();
    for (wanted, written) in [
        ("Queue", step("queue", "Queue", "spec: {key: k, scope: Stage}")),
        ("IACMTerraformPlugin init", tool("init")),
        ("IACMTerraformPlugin plan", tool("plan")),
        ("IACMApproval", step("gate", "IACMApproval", "spec: {}")),
        ("IACMTerraformPlugin apply", tool("apply")),
    ] {
        assert_eq!(best(&iacm(&format!("{steps}- ‸\n{written}"))), wanted);
        steps += &written;
    }
    let tofu = tool("init").replace("Terraform", "OpenTofu");
    assert_eq!(best(&iacm(&format!("{tofu}- plan‸"))), "IACMOpenTofuPlugin plan");
    let plan = step("plan", "TerraformPlan", "spec: {}");
    assert_eq!(best(&custom(&format!("{plan}- ‸"))), "HarnessApproval");
}
