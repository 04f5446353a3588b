//! The sample in Harness's page on approvals in container step groups.

use std::fs;

use crate::{findings, reference_material};

fn sample() -> String {
    let page = reference_material::path("harness-docs/approvals-in-container-step-groups.txt");
    let page = fs::read_to_string(page).unwrap();
    let lines = page.lines().skip_while(|line| *line != "execution:");
    lines.take_while(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

fn errors(text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sample.yaml"), text).unwrap();
    let errors = findings(folder.path()).into_iter().filter(|it| it["severity"] == "error");
    errors.map(|it| it["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn the_sample_has_no_error_until_it_is_given_one() {
    assert_eq!(errors(&sample()), [""; 0]);

    let jira = sample().replace("type: HarnessApproval", "type: JiraApproval");
    assert_eq!(errors(&jira), ["unsupported-approval-in-container-group"]);

    let long = sample().replace("timeout: 1d", "timeout: 30h").replace('\n', "\n    ");
    let stage = format!("stage:\n  identifier: deploy\n  timeout: 2h\n  spec:\n    {long}");
    assert_eq!(errors(&stage), ["stage-timeout-below-approval"]);
}
