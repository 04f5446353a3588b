//! No output prints a secret that a file holds, and the groups of rules.

use crate::pipelines::{clean, keyed, late_queue};
use crate::repo::{NONE, Repo};

/// Made up. Its prefix is added apart, so that no scanner takes this file for a leak.
const BODY: &str = "Zq8vT2mLw9RkB4nHc7YdF1sJ6gXe3UaP5oWi";

/// The token is beside a finding, in a step that a fix moves, and quoted by a message.
fn leaky() -> Repo {
    let token = format!("ghp_{BODY}");
    let text = late_queue("net")
        .replace("name: queue\n", &format!("name: queue\n{:18}description: {token}\n", ""))
        .replacen("timeout: 10m", &format!("timeout: soon after the release of {token}"), 1);
    Repo::new().with("net.yaml", text)
}

#[track_caller]
fn assert_hidden(output: &str) {
    let pieces = (0..BODY.len() - 8).map(|start| &BODY[start..start + 8]);
    assert_eq!(pieces.into_iter().find(|piece| output.contains(piece)), None, "{output}");
}

#[test]
fn no_format_prints_a_secret() {
    let repo = leaky();
    let refusal = repo.run("check --format none").stderr;
    let formats = refusal.split_once("values: ").unwrap().1.split_once(']').unwrap().0;
    for format in formats.split(',') {
        for ignore in ["", "--ignore secret-in-plain-text"] {
            let run = repo.run(&format!("check --format {format} {ignore}"));
            assert!(run.stdout.contains("invalid-timeout"), "{run:?}");
            assert_hidden(&(run.stdout + &run.stderr));
        }
    }
    assert!(repo.run("check").stdout.contains(&format!("ghp_{}", "*".repeat(BODY.len()))));
    for command in ["graph net.yaml", "expand net.yaml", "expand net.yaml --format json"] {
        assert_hidden(&repo.run(command).ends(0, "").stdout);
    }
}

#[test]
fn locks_does_not_print_a_secret_in_a_key() {
    let repo = Repo::new().with("a.yaml", keyed("a", &format!("ghp_{BODY}")));
    for command in ["locks", "locks --format json"] {
        let output = repo.run(command).stdout;
        assert!(output.contains("ghp_***"), "{output}");
        assert_hidden(&output);
    }
}

#[test]
fn a_secret_counts_after_an_escape_and_where_terraform_writes_it() {
    let repo = Repo::new().with("a.yaml", format!("# a%3Dghp_{BODY}\n{}", clean("a")));
    assert_eq!(repo.findings(""), ["a.yaml secret-in-plain-text"]);
    let text = clean("a").replacen("pipeline:\n", "pipeline:\n  description: ${local.t}\n", 1);
    let module = format!(
        "locals {{ t = \"ghp_{BODY}\" }}\n\
         resource \"harness_platform_pipeline\" \"p\" {{\n  yaml = <<E\n{text}E\n}}\n"
    );
    let repo = Repo::new().with("main.tf", module);
    assert_eq!(repo.findings(""), ["main.tf secret-in-plain-text"]);
    assert_hidden(&repo.run("check").stdout);
}

#[test]
fn a_patch_is_masked_and_a_fix_keeps_the_secret() {
    let repo = leaky();
    assert_hidden(&repo.run("check --diff").ends(1, "so it will not apply").stdout);
    // A masked edit would damage the file of whoever applied it.
    assert!(!repo.run("check --format json --select queue-after-plan").stdout.contains("***"));
    repo.run("check --fix").ends(1, "");
    assert_eq!(repo.findings("--select queue-after-plan"), NONE);
    assert_eq!(repo.read("net.yaml").matches(BODY).count(), 2);
}

#[test]
fn a_secret_in_a_comment_counts() {
    let repo = Repo::new().with("a.yaml", format!("# Was ghp_{BODY}\n{}", clean("a")));
    assert_eq!(repo.findings(""), ["a.yaml secret-in-plain-text"]);
}

#[test]
fn a_group_stands_for_its_rules() {
    let repo = leaky();
    assert_eq!(repo.findings("--select security"), ["net.yaml secret-in-plain-text"; 2]);
    assert_eq!(repo.findings("--ignore security,shape"), ["net.yaml queue-after-plan"]);
    repo.run("check --select securty").ends(2, "did you mean `security`?");
    let list = repo.run("rules").stdout;
    let line = list.lines().find(|line| line.starts_with("secret-in-plain-text")).unwrap();
    assert_eq!(line.split_whitespace().nth(2), Some("security"));
}

#[test]
fn sarif_ranks_every_security_rule_and_no_other() {
    let log = Repo::new().with("a.yaml", clean("a")).run("check --format sarif").json();
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    for rule in rules {
        let properties = &rule["properties"];
        let is_ranked = properties["security-severity"].is_string();
        assert_eq!(properties["tags"][0] == "security", is_ranked, "{}", rule["id"]);
    }
    let secret = rules.iter().find(|rule| rule["id"] == "secret-in-plain-text").unwrap();
    assert_eq!(secret["properties"]["security-severity"], "8.0");
}
