//! Clients that support less than usual, or more than the protocol's version 3.17 knows.

use serde_json::{Value, json};

use crate::client::{Client, Repo, options, uri};
use crate::fixtures::*;

/// Asks for everything about a late Queue, and gives all that the server said.
fn conversation(client: &mut Client, uri: &str) -> Value {
    let text = late_queue("a", "k");
    let diagnostics = client.open(uri, &text);
    let (document, queue) = (json!({"uri": uri}), range(&text, "Queue"));
    let at = |token| json!({"textDocument": document, "position": range(&text, token)["start"]});
    let foreign = json!({"range": queue, "message": "", "severity": "fatal", "code": 1.5});
    let context = json!({"diagnostics": [foreign], "triggerKind": 9});
    let actions = json!({"textDocument": document, "range": queue, "context": context});
    let mut rename = at("provision\n        type");
    rename["newName"] = json!("build");
    let said = json!({
        "diagnostics": diagnostics,
        "actions": client.request("textDocument/codeAction", actions),
        "hover": client.request("textDocument/hover", at("Queue"))["contents"],
        "values": client.request("textDocument/completion", at("Stage"))["items"],
        "symbols": client.request("textDocument/documentSymbol", json!({"textDocument": document})),
        "rename": client.request("textDocument/rename", rename),
    });
    client.settle();
    said
}

#[test]
fn a_client_with_no_optional_capability_gets_no_optional_feature() {
    let repo = Repo::new(&[("b.yaml", &pipeline("b", "k"))]);
    let mut client = Client::start(json!({"capabilities": {}, "rootPath": repo.root}));
    assert_eq!(client.settle()["files"], 1);
    assert_eq!(client.capabilities["renameProvider"], true);
    assert_eq!(client.capabilities["codeActionProvider"], false);

    let said = conversation(&mut client, &repo.uri("a.yaml"));
    assert_eq!(said["diagnostics"][0]["code"], LATE_QUEUE);
    assert_eq!(said["actions"], json!([]));
    assert_eq!(said["hover"]["kind"], "plaintext");
    assert!(!said["hover"]["value"].as_str().unwrap().contains('`'), "{said}");
    assert_eq!(said["values"][0]["kind"], 12);
    assert!(said["rename"]["changes"].is_object());
    for optional in ["relatedInformation", "insertTextMode", "documentChanges", "children"] {
        assert!(!said.to_string().contains(optional), "{optional} in {said}");
    }

    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.settle();
    for request in [
        "client/registerCapability",
        "workspace/configuration",
        "workspace/inlayHint/refresh",
        "workspace/semanticTokens/refresh",
    ] {
        assert_eq!(client.take(request), [""; 0]);
    }
}

#[test]
fn unknown_values_are_passed_over_and_the_known_ones_beside_them_count() {
    let repo = Repo::new(&[("b.yaml", &pipeline("b", "k"))]);
    let mut options = options(&[]);
    options["trace"] = json!("compact");
    options["processId"] = json!(-1);
    options["rootUri"] = json!("");
    options["workspaceFolders"] = json!([{"uri": "no uri"}, {"uri": uri(&repo.root)}]);
    let capabilities = &mut options["capabilities"];
    capabilities["general"] = json!({"positionEncodings": ["utf-7", 8, "utf-8"], "markdown": 1});
    capabilities["workspace"]["workspaceEdit"]["resourceOperations"] = json!(["copy"]);
    capabilities["workspace"]["workspaceEdit"]["failureHandling"] = json!("retry");
    let document = &mut capabilities["textDocument"];
    document["hover"]["contentFormat"] = json!(["asciidoc", "markdown", "plaintext"]);
    document["completion"]["completionItem"]["documentationFormat"] = json!(["html"]);
    document["completion"]["completionItemKind"] = json!({"valueSet": [1, 20, 999]});
    document["foldingRange"] = json!({"foldingRangeKind": {"valueSet": ["block"]}});
    document["definition"] = json!("yes");
    let mut client = Client::start(options);
    assert_eq!(client.settle()["files"], 1);
    assert_eq!(client.capabilities["positionEncoding"], "utf-8");

    let said = conversation(&mut client, &repo.uri("a.yaml"));
    assert!(said["diagnostics"][0]["relatedInformation"].is_array());
    assert_eq!(said["actions"][0]["isPreferred"], true);
    assert_eq!(said["hover"]["kind"], "markdown");
    assert_eq!(said["values"][0]["kind"], 20);
    assert!(said["rename"]["documentChanges"].is_array());
}

#[test]
fn a_client_without_code_action_literals_fixes_by_command() {
    let uri = "untitled:Untitled-1";
    let mut client = Client::start(json!({"capabilities": {"workspace": {"applyEdit": true}}}));
    client.answers.insert("workspace/applyEdit", json!({"applied": true}));
    let command = conversation(&mut client, uri)["actions"][0].take();
    assert_eq!(client.capabilities["executeCommandProvider"]["commands"][0], command["command"]);

    client.request("workspace/executeCommand", command);
    let edits = client.told("workspace/applyEdit")["edit"]["changes"][uri].take();
    assert_eq!(apply(&late_queue("a", "k"), &edits), pipeline("a", "k"));
    let unknown = json!({"command": "harnesslint.other", "arguments": [{}]});
    assert_eq!(client.refusal("workspace/executeCommand", unknown)["code"], -32602);
}
