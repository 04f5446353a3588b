//! `.harnesslint.yaml` and the editor's settings.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, Repo, options, rules};
use crate::fixtures::*;

const CONFIG: &str = ".harnesslint.yaml";
const INVALID: &str = "invalid-configuration";
const OFF: &str = "rules: {queue-after-plan: off}\n";
const MISSPELT: &str = "rules: {queue-after-plam: off}\n";

#[test]
fn the_closest_configuration_is_followed_as_it_comes_and_goes() {
    let repo = Repo::new(&[("team/a.yaml", &late_queue("a", "k"))]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("team/a.yaml"));
    assert_eq!(client.rules(&uri), [LATE_QUEUE]);

    repo.write(CONFIG, OFF);
    client.wait_for_rules(&uri, &[]);
    repo.write("team/.harnesslint.yaml", "rules: {queue-after-plan: info}\n");
    client.wait_for_rules(&uri, &[LATE_QUEUE]);
    client.message(|message| message["params"]["diagnostics"][0]["severity"] == 3);
    fs::remove_file(repo.root.join("team").join(CONFIG)).unwrap();
    client.wait_for_rules(&uri, &[]);
}

#[test]
fn a_broken_configuration_is_shown_and_the_last_good_one_stays() {
    let repo = Repo::new(&[(CONFIG, OFF), ("a.yaml", &late_queue("a", "k"))]);
    let (mut client, uri) = (Client::at(&repo), repo.uri(CONFIG));
    repo.write("draft", MISSPELT);
    fs::rename(repo.root.join("draft"), repo.root.join(CONFIG)).unwrap();

    client.wait_for_rules(&uri, &[INVALID]);
    assert_eq!(client.diagnostics[&uri][0]["range"], range(MISSPELT, "queue-after-plam"));
    let message = client.told("window/showMessage")["message"].to_string();
    assert!(message.contains(LATE_QUEUE) && message.contains("last good"), "{message}");
    assert_eq!(rules(&client.open(&repo.uri("a.yaml"), &late_queue("a", "k"))), NOTHING);

    fs::remove_file(repo.root.join(CONFIG)).unwrap();
    client.wait_for_rules(&uri, &[]);
    client.wait_for_rules(&repo.uri("a.yaml"), &[LATE_QUEUE]);
}

#[test]
fn an_unsaved_configuration_applies_and_puts_up_no_message_until_it_is_saved() {
    let repo = Repo::new(&[(CONFIG, ""), ("a.yaml", &late_queue("a", "k"))]);
    let (mut client, uri) = (Client::at(&repo), repo.uri(CONFIG));
    client.open(&uri, OFF);
    assert_eq!(rules(&client.replace(&uri, 2, MISSPELT)), [INVALID]);
    client.settle();
    assert_eq!(client.rules(&repo.uri("a.yaml")), NOTHING);
    assert_eq!(client.take("window/showMessage"), [""; 0]);

    repo.write(CONFIG, MISSPELT);
    client.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
    assert_eq!(client.told("window/showMessage")["type"], 1);
}

#[test]
fn excluded_files_are_neither_checked_nor_context() {
    let legacy = late_queue("b", "two");
    let repo = Repo::new(&[
        (CONFIG, "exclude: [legacy/**]\n"),
        ("a.yaml", &pipeline("a", "one")),
        ("legacy/b.yaml", &legacy),
    ]);
    let mut client = Client::at(&repo);
    assert_eq!(rules(&client.open(&repo.uri("legacy/b.yaml"), &legacy)), NOTHING);
    client.settle();
    assert_eq!(client.rules(&repo.uri("a.yaml")), NOTHING);

    repo.write(CONFIG, "exclude: []\n");
    client.wait_for_rules(&repo.uri("a.yaml"), &[MISMATCH]);
    repo.write(CONFIG, "exclude: [legacy/**]\n");
    client.wait_for_rules(&repo.uri("a.yaml"), &[]);
    client.wait_for_rules(&repo.uri("legacy/b.yaml"), &[]);
}

#[test]
fn the_scope_setting_limits_findings_to_open_files() {
    let repo = Repo::new(&[("a.yaml", &pipeline("a", "one")), ("b.yaml", &pipeline("b", "two"))]);
    let (a, b) = (repo.uri("a.yaml"), repo.uri("b.yaml"));
    let mut options = options(&[&repo.root]);
    options["initializationOptions"] = json!({"harnesslint": {"diagnosticScope": "openFiles"}});
    options["capabilities"]["workspace"]["configuration"] = json!(true);
    let mut client = Client::start(options);
    client.open(&a, &pipeline("a", "one"));
    client.settle();
    assert_eq!((client.rules(&a), client.diagnostics.get(&b)), (vec![MISMATCH], None));

    let settings = json!({"harnesslint": {"diagnosticScope": "workspace"}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    client.wait_for_rules(&b, &[MISMATCH]);

    client.answers.insert("workspace/configuration", json!([{"diagnosticScope": "openFiles"}]));
    client.notify("workspace/didChangeConfiguration", json!({"settings": Value::Null}));
    client.wait_for_rules(&b, &[]);
    client.close(&a);
    client.wait_for_rules(&a, &[]);
}

#[test]
fn settings_are_pulled_at_the_start_and_a_removed_one_returns_to_its_default() {
    let repo = Repo::new(&[("a.yaml", &late_queue("a", "k"))]);
    let (uri, open_files) = (repo.uri("a.yaml"), json!({"diagnosticScope": "openFiles"}));
    let mut options = options(&[&repo.root]);
    options["capabilities"]["workspace"] =
        json!({"configuration": true, "didChangeConfiguration": {"dynamicRegistration": true}});
    let mut client = Client::start(options);
    client.answers.insert("workspace/configuration", json!([open_files]));
    assert_eq!(
        client.told("workspace/configuration")["items"],
        json!([{"section": "harnesslint"}])
    );
    let registered = client.told("client/registerCapability")["registrations"][0].take();
    assert_eq!(registered["method"], "workspace/didChangeConfiguration");
    client.wait_until(|client| client.settle()["files"] == 1 && client.rules(&uri).is_empty());

    client.answers.insert("workspace/configuration", json!([null]));
    for removed in [Value::Null, json!({"harnesslint": {}}), json!({"yaml": {}})] {
        client.notify("workspace/didChangeConfiguration", json!({"settings": removed}));
        client.wait_for_rules(&uri, &[LATE_QUEUE]);
        let settings = json!({"harnesslint": open_files});
        client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
        client.wait_for_rules(&uri, &[]);
    }
}

#[test]
fn a_bad_setting_is_named() {
    let options = json!({"capabilities": {}, "initializationOptions": {"diagnosticScope": "open"}});
    let message = Client::start(options).told("window/showMessage")["message"].to_string();
    assert!(message.contains("diagnosticScope") && message.contains("openFiles"), "{message}");
}

#[test]
fn an_ignore_in_the_configuration_silences_a_finding_or_is_reported() {
    let ignoring = |path| format!("ignore:\n  - {{rules: [{LATE_QUEUE}], paths: [{path}]}}\n");
    let repo = Repo::new(&[(CONFIG, &ignoring("b.yaml")), ("a.yaml", &late_queue("a", "k"))]);
    let (mut client, config, a) = (Client::at(&repo), repo.uri(CONFIG), repo.uri("a.yaml"));
    assert_eq!(
        (client.rules(&config), client.rules(&a)),
        (vec!["unused-ignore"], vec![LATE_QUEUE])
    );

    assert_eq!(rules(&client.open(&config, &ignoring("a.yaml"))), NOTHING);
    client.settle();
    assert_eq!((client.rules(&config), client.rules(&a)), (vec![], vec![]));
}

#[test]
fn an_ignore_is_unused_exactly_while_it_has_no_finding() {
    let ignoring = format!("ignore:\n  - {{rules: [{LATE_QUEUE}], paths: [a.yaml]}}\n");
    let repo = Repo::new(&[(CONFIG, &ignoring), ("a.yaml", &late_queue("a", "k"))]);
    let (mut client, config, a) = (Client::at(&repo), repo.uri(CONFIG), repo.uri("a.yaml"));
    assert_eq!(client.rules(&config), NOTHING);

    client.open(&a, &pipeline("a", "k"));
    client.settle();
    assert_eq!(client.rules(&config), ["unused-ignore"]);

    client.replace(&a, 2, &late_queue("a", "k"));
    client.settle();
    assert_eq!(client.rules(&config), NOTHING);

    client.close(&a);
    fs::remove_file(repo.root.join("a.yaml")).unwrap();
    client.wait_for_rules(&config, &["unused-ignore"]);
}

#[test]
fn a_finding_in_the_baseline_is_a_hint_until_its_entry_goes() {
    let baseline = |entries: Value| {
        json!({"version": 1, "findings": {"pipeline default/platform/a": entries}}).to_string()
    };
    let text = late_queue("a", "k");
    let repo = Repo::new(&[(CONFIG, "baseline: old.json\n"), ("a.yaml", &text)]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("a.yaml"));
    client.wait_for_rules(&repo.uri(CONFIG), &[INVALID]);

    let mut check = crate::support::command(env!("CARGO_BIN_EXE_harnesslint"));
    check.args(["check", "-q", "--write-baseline", "old.json"]).current_dir(&repo.root);
    assert!(check.status().unwrap().success());
    client.wait_for_rules(&repo.uri(CONFIG), &[]);
    assert_eq!(client.open(&uri, &text)[0]["severity"], 4);

    repo.write("old.json", &baseline(json!([])));
    client.wait_until(|client| {
        client.settle();
        client.diagnostics[&uri][0]["severity"] == 1
    });
}

#[test]
fn an_extended_file_is_followed_and_an_enforced_rule_cannot_be_ignored() {
    let (text, own) = (late_queue("a", "k"), format!("extends: standard.yaml\n{OFF}"));
    let repo = Repo::new(&[(CONFIG, &own), ("standard.yaml", ""), ("a.yaml", &text)]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("a.yaml"));
    assert_eq!(rules(&client.open(&uri, &text)), NOTHING);

    repo.write("standard.yaml", "enforce: [queue-after-plan]\n");
    client.wait_for_rules(&uri, &[LATE_QUEUE]);
    client.wait_for_rules(&repo.uri(CONFIG), &["enforced-rule"]);
    let (range, context) =
        (client.diagnostics[&uri][0]["range"].clone(), json!({"diagnostics": []}));
    let params = json!({"textDocument": {"uri": uri}, "range": range, "context": context});
    let actions = client.request("textDocument/codeAction", params).to_string();
    assert!(actions.contains("quickfix") && !actions.contains("Ignore"), "{actions}");
}

#[test]
fn an_ignored_file_is_checked_if_git_tracks_it() {
    let repo = Repo::new(&[(".gitignore", "gen/\n"), ("gen/a.yaml", &late_queue("a", "k"))]);
    fs::remove_dir_all(repo.root.join(".git")).ok();
    for words in [&["init", "--quiet"][..], &["add", "--force", "gen"]] {
        let status = crate::support::command("git").args(words).current_dir(&repo.root).status();
        assert!(status.unwrap().success());
    }
    assert_eq!(Client::at(&repo).rules(&repo.uri("gen/a.yaml")), [LATE_QUEUE]);
}

#[test]
fn policies_are_followed_as_they_change() {
    let text = pipeline("a", "k");
    let denies = "package p\ndeny[\"no\"] { input.pipeline }\n";
    let repo =
        Repo::new(&[(CONFIG, "policies: rego\n"), ("rego/a.rego", denies), ("a.yaml", &text)]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("a.yaml"));
    assert_eq!(rules(&client.open(&uri, &text)), ["policy"]);

    repo.write("rego/a.rego", "package p\ndeny { input.metadata.user }\n");
    client.wait_for_rules(&uri, &[]);
    client.wait_for_rules(&repo.uri(CONFIG), &["policy-not-evaluated"]);
    repo.write("rego/b.rego", denies);
    client.wait_for_rules(&uri, &["policy"]);
}
