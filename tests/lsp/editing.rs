//! Completion, hover, navigation and the other editor features, through the protocol.

use serde_json::{Value, json};

use crate::client::{Client, Repo, options, rules};
use crate::fixtures::*;

const URI: &str = "untitled:a";
const EXPRESSION: &str = "<+pipeline.variables.region>";

/// Its queue key holds a variable, after characters that are wider in bytes than in UTF-16.
fn with_variable(name: &str) -> String {
    let variables = "  variables:\n    - {name: region, type: String, value: eu}\n  stages:";
    pipeline(name, &format!("é🚀-{EXPRESSION}")).replace("  stages:", variables)
}

/// The cursor one character into the last `token`.
fn at(uri: &str, text: &str, token: &str) -> Value {
    json!({"textDocument": {"uri": uri}, "position": position(text, text.rfind(token).unwrap() + 1)})
}

fn with(mut params: Value, key: &str, value: Value) -> Value {
    params[key] = value;
    params
}

fn opened(options: Value, text: &str) -> Client {
    let mut client = Client::start(options);
    client.open(URI, text);
    client
}

fn completions(client: &mut Client, text: &str, offset: usize) -> Vec<Value> {
    let params = json!({"textDocument": {"uri": URI}, "position": position(text, offset)});
    client.request("textDocument/completion", params)["items"].as_array().unwrap().clone()
}

#[test]
fn completion_replaces_the_half_typed_word() {
    let whole = with_variable("a");
    let text = whole.replace("variables.region>", "variables.re>");
    let items = completions(&mut opened(options(&[]), &text), &text, text.find("re>").unwrap() + 2);
    let item = items.iter().find(|item| item["label"] == "region").unwrap();
    assert_eq!(apply(&text, &json!([item["textEdit"]])), whole);
    assert!(items.is_sorted_by_key(|item| item["sortText"].as_str()));
}

#[test]
fn a_step_is_a_snippet_or_else_indented_plain_text() {
    let text = (pipeline("a", "k") + "              - ").replace('\n', "\r\n");
    let step = |client: &mut Client| {
        let is_wait = |item: &Value| {
            item["kind"] == 15 && item["textEdit"]["newText"].to_string().contains("type: Wait")
        };
        completions(client, &text, text.len()).into_iter().find(is_wait).unwrap()
    };
    let snippet = step(&mut opened(options(&[]), &text));
    assert_eq!(snippet["insertTextFormat"], 2);
    assert!(snippet["textEdit"]["newText"].to_string().contains("${"));

    let mut client = opened(json!({"capabilities": {}}), &text);
    let plain = step(&mut client);
    assert_eq!(plain["insertTextFormat"], 1);
    let completed = apply(&text, &json!([plain["textEdit"]]));
    assert!(
        !completed.contains("${") && !completed.replace("\r\n", "").contains('\n'),
        "{completed}"
    );
    assert!(completed.contains("\r\n                  type: Wait\r\n"), "{completed}");
    assert!(!rules(&client.replace(URI, 2, &completed)).contains(&"yaml-syntax"));
}

#[test]
fn hover_shows_a_computed_value() {
    let text = with_variable("a");
    for (format, kind) in [("markdown", "markdown"), ("plaintext", "plaintext")] {
        let options =
            json!({"capabilities": {"textDocument": {"hover": {"contentFormat": [format]}}}});
        let hover = opened(options, &text).request("textDocument/hover", at(URI, &text, "region"));
        assert_eq!(hover["contents"]["kind"], kind);
        assert!(hover["contents"]["value"].to_string().contains("eu"), "{hover}");
        assert!(covered(&text, &hover["range"]).contains("region"));
    }
}

#[test]
fn definition_and_references_cross_files_even_straight_after_the_start() {
    let (template, text) = (lock_template("k"), caller("a"));
    let repo = Repo::new(&[("lock.yaml", &template), ("a.yaml", &text), ("b.yaml", &caller("b"))]);
    let cursor = at(&repo.uri("a.yaml"), &text, "lock");
    for (links, uri, range) in
        [(false, "uri", "range"), (true, "targetUri", "targetSelectionRange")]
    {
        let mut client = Client::start(
            json!({"capabilities": {"textDocument": {"definition": {"linkSupport": links}}}}),
        );
        client.open(&repo.uri("a.yaml"), &text);
        let target = client.request("textDocument/definition", cursor.clone())[0].take();
        assert_eq!(target[uri], repo.uri("lock.yaml"));
        assert_eq!(covered(&template, &target[range]), "lock");
    }
    for (include, expected) in
        [(false, &["a.yaml", "b.yaml"][..]), (true, &["a.yaml", "b.yaml", "lock.yaml"])]
    {
        let params = with(cursor.clone(), "context", json!({"includeDeclaration": include}));
        let found = Client::at(&repo).request("textDocument/references", params);
        let mut uris: Vec<_> =
            found.as_array().unwrap().iter().map(|place| place["uri"].as_str().unwrap()).collect();
        uris.sort_unstable();
        assert_eq!(uris, expected.iter().map(|name| repo.uri(name)).collect::<Vec<_>>());
    }
}

#[test]
fn the_outline_is_nested_or_else_flat() {
    let (text, params) = (pipeline("a", "k"), json!({"textDocument": {"uri": URI}}));
    let nested = opened(options(&[]), &text).request("textDocument/documentSymbol", params.clone());
    let step = &nested[0]["children"][0]["children"][2];
    assert_eq!(
        (step["name"].as_str(), covered(&text, &step["selectionRange"])),
        (Some("plan"), "plan")
    );

    let flat =
        opened(json!({"capabilities": {}}), &text).request("textDocument/documentSymbol", params);
    let listed = flat.as_array().unwrap().iter().find(|symbol| symbol["name"] == "plan").unwrap();
    assert_eq!(
        (&listed["containerName"], &listed["location"]["range"]),
        (&json!("provision"), &step["range"])
    );
}

#[test]
fn workspace_symbols_come_from_every_folder() {
    let repos =
        ["nightly_eu", "nightly_us"].map(|name| Repo::new(&[("a.yaml", &pipeline(name, "k"))]));
    let mut client = Client::start(options(&[&repos[0].root, &repos[1].root]));
    let found = client.request("workspace/symbol", json!({"query": "nightly"}));
    for (repo, name) in repos.iter().zip(["nightly_eu", "nightly_us"]) {
        let symbol =
            found.as_array().unwrap().iter().find(|symbol| symbol["name"] == name).unwrap();
        assert_eq!(symbol["location"]["uri"], repo.uri("a.yaml"));
    }
}

#[test]
fn rename_edits_open_and_closed_files() {
    let repo = Repo::new(&[("b.yaml", &pipeline("b", "old_key"))]);
    let (mut client, uri, text) = (Client::at(&repo), repo.uri("a.yaml"), pipeline("a", "old_key"));
    client.open(&uri, &text);
    let cursor = at(&uri, &text, "old_key");
    let prepared = client.request("textDocument/prepareRename", cursor.clone());
    assert_eq!(prepared, json!({"range": range(&text, "old_key"), "placeholder": "old_key"}));

    let edit = client.request("textDocument/rename", with(cursor, "newName", json!("new_key")));
    for (name, version) in [("a", json!(1)), ("b", Value::Null)] {
        let document = json!({"uri": repo.uri(&format!("{name}.yaml")), "version": version});
        let change = edit["documentChanges"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["textDocument"] == document);
        assert_eq!(
            apply(&pipeline(name, "old_key"), &change.unwrap()["edits"]),
            pipeline(name, "new_key")
        );
    }
}

#[test]
fn a_refused_rename_says_why() {
    let text = with_variable("a");
    let params = with(at(URI, &text, "region"), "newName", json!("two words"));
    let error = opened(options(&[]), &text).refusal("textDocument/rename", params);
    assert_eq!(error["code"], -32803);
    assert!(!error["message"].as_str().unwrap().is_empty());
}

#[test]
fn a_hint_shows_the_resolved_key() {
    let text = with_variable("a");
    let params = json!({"textDocument": {"uri": URI}, "range": range(&text, &text)});
    let hints = opened(options(&[]), &text).request("textDocument/inlayHint", params);
    assert!(hints[0]["label"].to_string().contains("é🚀-eu"), "{hints}");
    assert_eq!(hints[0]["position"], range(&text, EXPRESSION)["end"]);
}

#[test]
fn the_client_is_asked_to_refresh_when_another_file_bears_on_an_open_one() {
    let repo = Repo::new(&[("lock.yaml", &lock_template("one"))]);
    let mut options = options(&[&repo.root]);
    options["capabilities"]["workspace"] =
        json!({"inlayHint": {"refreshSupport": true}, "semanticTokens": {"refreshSupport": true}});
    let mut client = Client::start(options);
    client.settle();
    client.open(&repo.uri("a.yaml"), &caller("a"));
    repo.write("lock.yaml", &lock_template("two"));
    for method in ["workspace/inlayHint/refresh", "workspace/semanticTokens/refresh"] {
        assert!(client.message(|message| message["method"] == method)["id"].is_number());
    }
}

#[test]
fn semantic_tokens_cover_the_parts_of_an_expression() {
    let text = with_variable("a");
    let mut client = opened(options(&[]), &text);
    let legend = client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"].take();
    let mut tokens = |method: &str, range: Value| {
        let found = client.request(method, json!({"textDocument": {"uri": URI}, "range": range}));
        let data: Vec<usize> = serde_json::from_value(found["data"].clone()).unwrap();
        let (mut line, mut column) = (0, 0);
        let decode = |token: &[usize]| {
            (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
            let range = json!({"start": {"line": line, "character": column}, "end": {"line": line, "character": column + token[2]}});
            (covered(&text, &range), legend[token[3]].as_str().unwrap())
        };
        data.chunks(5).map(decode).collect::<Vec<_>>()
    };
    let all = tokens("textDocument/semanticTokens/full", Value::Null);
    assert_eq!(all[..2], [("<+", "macro"), ("pipeline", "namespace")]);
    assert!(all.contains(&("region", "variable")));
    assert_eq!(tokens("textDocument/semanticTokens/range", range(&text, "<+pipeline")), all[..2]);
}

#[test]
fn the_graph_draws_the_unsaved_text() {
    let mut client = opened(options(&[]), &pipeline("a", "unsaved_key"));
    let params = json!({"textDocument": {"uri": URI}});
    let graph = client.request("harnesslint/graph", params.clone());
    let svg = graph["svg"].as_str().unwrap();
    assert!(roxmltree::Document::parse(svg).unwrap().root_element().has_tag_name("svg"));
    assert!(svg.contains("unsaved_key"));

    client.replace(URI, 2, "kind: Pod\n");
    assert_eq!(client.request("harnesslint/graph", params), Value::Null);
}

#[test]
fn every_request_takes_positions_out_of_range_and_unknown_documents() {
    let mut client = opened(options(&[]), &with_variable("a"));
    let far = json!({"line": 1_000_000, "character": 1_000_000});
    for method in [
        "completion",
        "hover",
        "definition",
        "references",
        "documentSymbol",
        "inlayHint",
        "semanticTokens/range",
        "codeAction",
    ] {
        let mut ask = |uri: &str| {
            let params = json!({
                "textDocument": {"uri": uri}, "position": far, "range": {"start": far, "end": {"line": 0, "character": 99}},
                "context": {"diagnostics": [], "includeDeclaration": true, "triggerKind": 1},
            });
            client.request(&format!("textDocument/{method}"), params)
        };
        ask(URI);
        let unknown = ask("file:///no/such.yaml");
        assert!(unknown.is_null() || unknown == json!([]), "{method}: {unknown}");
    }
}

#[test]
fn an_empty_file_gets_starters_from_its_project_even_with_no_folder_open() {
    let repo = Repo::new(&[(".harness/a.yaml", &pipeline("a", "net-lock"))]);
    let mut client = Client::start(options(&[]));
    let mut complete = |name: &str, text: &str| {
        let uri = repo.uri(name);
        client.open(&uri, text);
        client.settle();
        let at = json!({"textDocument": {"uri": uri}, "position": position(text, text.len())});
        client.request("textDocument/completion", at)
    };
    let starters = complete(".harness/b.yaml", "");
    let first = starters["items"][0]["textEdit"]["newText"].as_str().unwrap();
    assert!(first.contains(":infra}") && first.contains(":net-lock}"), "{first}");
    assert_eq!(starters["isIncomplete"], true);
    assert_eq!(complete("values.yaml", "")["items"], json!([]));
    assert_eq!(complete("c.yaml", "template:")["items"][0]["label"], "Template");
    assert_eq!(complete("d.yaml", "replicas: 2\n"), json!(null));
}

#[test]
fn the_graph_can_be_drawn_under_an_input_set() {
    let text = with_variable("a").replace("value: eu", "value: <+input>");
    let set = "inputSet: {identifier: far, pipeline: {identifier: a, variables: [{name: region, value: asia}]}}";
    let repo = Repo::new(&[("a.yaml", &text), ("far.yaml", set)]);
    let mut client = Client::at(&repo);
    for (input_set, is_bound) in
        [(json!("far"), true), (json!(null), false), (json!("gone"), false)]
    {
        let params = json!({"textDocument": {"uri": repo.uri("a.yaml")}, "inputSet": input_set});
        let graph = client.request("harnesslint/graph", params);
        assert_eq!(graph["inputSets"], json!(["far"]));
        assert_eq!(graph["svg"].as_str().unwrap().contains("-asia"), is_bound, "{input_set}");
    }
}
