//! Renames that reach many files, and those that they must leave alone.

use serde_json::{Value, json};

use crate::client::{Client, Repo, options};
use crate::fixtures::*;

/// The edits by URI, and the warnings.
fn rename(client: &mut Client, uri: &str, text: &str, token: &str, name: &str) -> (Value, String) {
    client.open(uri, text);
    let position = &range(text, token)["start"];
    let params = json!({"textDocument": {"uri": uri}, "position": position, "newName": name});
    let changes = client.request("textDocument/rename", params)["documentChanges"].take();
    let by_uri =
        |it: &Value| (it["textDocument"]["uri"].as_str().unwrap().to_owned(), it["edits"].clone());
    client.settle();
    let warnings = json!(client.take("window/showMessage")).to_string();
    (Value::Object(changes.as_array().unwrap().iter().map(by_uri).collect()), warnings)
}

#[test]
fn a_template_keeps_its_scope_prefix_and_version() {
    let template = lock_template("k").replace("  projectIdentifier: infra\n", "");
    let v0 = caller("a").replace("templateRef: lock", "templateRef: 'org.lock'");
    let repo = Repo::new(&[("lock.yaml", &template), ("a.yaml", &v0)]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("a.yaml"));
    let (edits, warnings) = rename(&mut client, &uri, &v0, "org.lock", "guard");
    assert_eq!(apply(&v0, &edits[&uri]), v0.replace("org.lock", "org.guard"));
    let renamed = template.replace("identifier: lock", "identifier: guard");
    assert_eq!(apply(&template, &edits[repo.uri("lock.yaml")]), renamed);
    assert!(warnings.contains("as a new template") && !warnings.contains("old name"), "{warnings}");

    let template = "template:\n  id: lock\n  step:\n    run: echo\n";
    let v1 = "pipeline:\n  stages:\n    - steps:\n        - template:\n            uses: account.lock@1\n";
    let repo = Repo::new(&[("lock.yaml", template), ("a.yaml", v1)]);
    let (edits, _) =
        rename(&mut Client::at(&repo), &repo.uri("lock.yaml"), template, "lock", "guard");
    assert_eq!(apply(v1, &edits[repo.uri("a.yaml")]), v1.replace("lock", "guard"));
}

#[test]
fn the_files_that_keep_the_old_name_are_named() {
    let (template, unrelated) = (lock_template("k"), pipeline("d", "lock"));
    let repo = Repo::new(&[
        (".harnesslint.yaml", "exclude: [old]\n"),
        ("lock.yaml", &template),
        ("old/b.yaml", &caller("b")),
        ("old/d.yaml", &unrelated),
    ]);
    let other =
        Repo::new(&[("c.yaml", &caller("c")), ("e.yaml", &caller("e").replace("infra", "pay"))]);
    let mut client = Client::start(options(&[&repo.root, &other.root]));
    let uri = repo.uri("lock.yaml");
    let (edits, warnings) = rename(&mut client, &uri, &template, "lock\n  version", "guard");
    assert_eq!(edits.as_object().unwrap().len(), 1);
    for named in ["b.yaml (excluded)", "c.yaml (in another project)"] {
        assert!(warnings.contains(named), "{warnings}");
    }
    assert!(!warnings.contains("d.yaml") && !warnings.contains("e.yaml"), "{warnings}");
}

#[test]
fn a_queue_key_and_the_configuration_are_named_too() {
    let text = late_queue("a", "old_key");
    let config = format!(
        "exclude: [b.yaml]\nignore: [{{rules: [{LATE_QUEUE}], identifiers: [provision]}}]\n"
    );
    let repo = Repo::new(&[(".harnesslint.yaml", &config), ("b.yaml", &pipeline("b", "old_key"))]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("a.yaml"));
    let (_, warnings) = rename(&mut client, &uri, &text, "old_key", "new_key");
    assert!(warnings.contains("b.yaml (excluded) still has"), "{warnings}");
    let (_, warnings) = rename(&mut client, &uri, &text, "provision\n        type", "build");
    assert!(
        warnings.contains(" .harnesslint.yaml still has the old name `provision`"),
        "{warnings}"
    );
}

#[test]
fn terraforms_own_text_is_named_and_not_edited() {
    let resource = |identifier: &str| {
        let yaml =
            lock_template("k").replace("identifier: lock", &format!("identifier: {identifier}"));
        format!(
            "locals {{ id = \"lock\" }}\nresource \"harness_platform_template\" \"t\" {{\n  \
            template_yaml = <<EOT\n{yaml}EOT\n}}\n"
        )
    };
    let (text, call) = (resource("lock"), "lock\n                    version");
    let repo = Repo::new(&[("main.tf", &text), ("a.yaml", &caller("a"))]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("a.yaml"));
    let (edits, warnings) = rename(&mut client, &uri, &caller("a"), call, "guard");
    assert_eq!(apply(&text, &edits[repo.uri("main.tf")]), resource("guard"));
    assert!(warnings.contains("main.tf:1 (Terraform is not edited)"), "{warnings}");

    client.open(&repo.uri("main.tf"), &resource("${local.id}"));
    let position = &range(&caller("a"), call)["start"];
    let params = json!({"textDocument": {"uri": uri}, "position": position, "newName": "guard"});
    let refusal = client.refusal("textDocument/rename", params).to_string();
    assert!(refusal.contains("Terraform fills in the name at main.tf:6"), "{refusal}");
}

#[test]
fn a_broken_reference_and_a_service_that_reads_the_name_are_listed() {
    let template = lock_template("k");
    let broken = caller("a").replace("templateRef: lock", "templateRef: \"lock");
    let repo = Repo::new(&[("lock.yaml", &template), ("a.yaml", &broken)]);
    let uri = repo.uri("lock.yaml");
    let (_, warnings) = rename(&mut Client::at(&repo), &uri, &template, "lock\n  version", "guard");
    assert!(warnings.contains("a.yaml:") && warnings.contains("not valid YAML"), "{warnings}");

    let text = "pipeline:\n  name: p\n  identifier: p\n  variables: [{name: tier, type: String, value: a}]\n  stages: []\n";
    let service = "service:\n  name: s\n  identifier: s\n  serviceDefinition:\n    type: Kubernetes\n    \
        spec:\n      variables: [{name: v, type: String, value: <+pipeline.variables.tier>}]\n";
    let repo = Repo::new(&[("p.yaml", text), ("s.yaml", service)]);
    let (_, warnings) = rename(&mut Client::at(&repo), &repo.uri("p.yaml"), text, "tier", "level");
    assert!(warnings.contains("s.yaml:7"), "{warnings}");
}
