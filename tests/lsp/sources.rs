//! Terraform files and included checkouts, through the protocol.

use serde_json::{Value, json};

use crate::client::{Client, Repo, options, rules};
use crate::fixtures::*;

fn resource(yaml: &str) -> String {
    let lines: String = yaml.lines().map(|line| format!("\t\t{line}\n")).collect();
    format!("resource \"harness_platform_pipeline\" \"p\" {{\n\tyaml = <<-EOT\n{lines}\tEOT\n}}\n")
}

fn at(uri: &str, text: &str, token: &str) -> Value {
    json!({"textDocument": {"uri": uri}, "position": position(text, text.find(token).unwrap() + 2)})
}

#[test]
fn a_heredoc_has_hover_and_completion_and_the_terraform_around_it_has_none() {
    let repo = Repo::new(&[]);
    let (uri, text) = (repo.uri("main.tf"), resource(&pipeline("a", "${var.key}")));
    let mut client = Client::at(&repo);
    assert_eq!(rules(&client.open(&uri, &text)), NOTHING);
    let hover = client.request("textDocument/hover", at(&uri, &text, "scope"));
    assert_eq!(covered(&text, &hover["range"]), "scope");
    for token in ["resource", "yaml =", "var.key"] {
        let items = client.request("textDocument/completion", at(&uri, &text, token));
        assert_eq!(items["items"].as_array().map_or(0, Vec::len), 0, "{token}");
        for method in ["textDocument/hover", "textDocument/prepareRename"] {
            assert_eq!(client.request(method, at(&uri, &text, token)), Value::Null, "{token}");
        }
    }
    let whole = json!({"textDocument": {"uri": uri}});
    assert_eq!(client.request("textDocument/semanticTokens/full", whole), Value::Null);

    let typed = text.replace("scope: Stage", "sco");
    client.replace(&uri, 2, &typed);
    let items = client.request("textDocument/completion", at(&uri, &typed, "sco\n"));
    assert!(items["items"].as_array().unwrap().iter().any(|it| it["label"] == "scope"), "{items}");
}

#[test]
fn editing_a_local_updates_the_heredocs_and_templates_that_read_it() {
    let locals = |key| format!("locals {{ key = \"{key}\" }}\n");
    let call = "resource \"harness_platform_pipeline\" \"q\" {\n  yaml = templatefile(\"b.txt\", { k = local.other })\n}\n";
    let repo = Repo::new(&[
        ("main.tf", &(resource(&pipeline("a", "${local.key}")) + call)),
        ("b.txt", &pipeline("b", "${k}")),
        ("locals.tf", &locals("one")),
        ("other.tf", &locals("two").replace("key", "other")),
    ]);
    let mut client = Client::at(&repo);
    client.wait_for_rules(&repo.uri("b.txt"), &[MISMATCH]);
    client.open(&repo.uri("locals.tf"), &locals("two"));
    client.wait_for_rules(&repo.uri("main.tf"), &[]);
    client.wait_for_rules(&repo.uri("b.txt"), &[]);

    client.open(&repo.uri("b.txt"), &late_queue("b", "${k}"));
    client.wait_for_rules(&repo.uri("b.txt"), &[LATE_QUEUE]);
    client.close(&repo.uri("b.txt"));
    client.wait_for_rules(&repo.uri("b.txt"), &[]);
}

#[test]
fn an_included_checkout_is_watched_and_never_edited() {
    let shared = Repo::new(&[("lock.yaml", &lock_template("two"))]);
    let repo = Repo::new(&[
        (".harnesslint.yaml", &format!("include: [{:?}]", shared.root)),
        ("a.yaml", &caller("a")),
        ("b.yaml", &pipeline("b", "one")),
    ]);
    let b = repo.uri("b.yaml");
    let mut client = Client::start(options(&[&repo.root]));
    client.wait_for_rules(&b, &[MISMATCH]);
    shared.write("lock.yaml", &lock_template("one"));
    client.wait_for_rules(&b, &[]);

    let mut rename = at(&b, &pipeline("b", "one"), "one");
    rename["newName"] = "three".into();
    let edited = client.request("textDocument/rename", rename)["documentChanges"].take();
    assert_eq!(
        (edited.as_array().unwrap().len(), &edited[0]["textDocument"]["uri"]),
        (1, &json!(b))
    );
    assert!(client.told("window/showMessage").to_string().contains("lock.yaml (included)"));

    let mut rename = at(&repo.uri("a.yaml"), &caller("a"), "lock\n                    version");
    rename["newName"] = "guard".into();
    assert!(client.refusal("textDocument/rename", rename).to_string().contains("read-only"));
    assert!(!client.diagnostics.contains_key(&shared.uri("lock.yaml")));
}

#[test]
fn a_services_names_complete_lead_to_it_and_follow_its_edits() {
    let service = "service:\n  name: shop\n  identifier: shop\n  serviceDefinition:\n    type: Kubernetes\n    spec:\n      variables: [{name: replicas, type: String, value: three}]\n";
    let stage = "stage:\n  identifier: a\n  type: Deployment\n  description: x\n  variables: [{name: n, type: String, value: <+serviceVariables.replicas>}]\n  spec:\n    service: {serviceRef: shop}\n";
    let repo = Repo::new(&[("shop.yaml", service), ("stage.yaml", stage)]);
    let (shop, uri) = (repo.uri("shop.yaml"), repo.uri("stage.yaml"));
    let mut client = Client::at(&repo);
    for (token, defined) in [("replicas", "replicas"), ("shop", "shop\n  serviceD")] {
        let found = client.request("textDocument/definition", at(&uri, stage, token));
        let line = &position(service, service.find(defined).unwrap())["line"];
        let target = found[0].get("targetRange").unwrap_or(&found[0]["range"]);
        assert!(found.to_string().contains(&shop) && target["start"]["line"] == *line, "{found}");
        let items = client.request("textDocument/completion", at(&uri, stage, token));
        assert_eq!(items["items"][0]["label"], token, "{items}");
        let mut params = at(&shop, service, defined);
        params["context"] = json!({"includeDeclaration": false});
        assert_eq!(client.request("textDocument/references", params)[0]["uri"], uri, "{token}");
    }
    let hover = client.request("textDocument/hover", at(&uri, stage, "replicas"));
    assert!(hover.to_string().contains("three"), "{hover}");

    client.open(&shop, &service.replace("replicas", "replica"));
    client.wait_for_rules(&uri, &["undefined-reference"]);
    client.replace(&shop, 2, &service.replace("shop", "shops"));
    client.wait_for_rules(&uri, &["deployment-target"]);
}
