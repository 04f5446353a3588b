//! The findings of one open document.

use serde_json::json;

use crate::client::{Client, Repo, options, rules};
use crate::fixtures::*;

#[test]
fn a_finding_has_its_token_code_source_help_and_related_place() {
    let repo = Repo::new(&[]);
    let (uri, text) = (repo.uri("a.yaml"), late_queue("a", "k"));
    let [found] = &Client::at(&repo).open(&uri, &text)[..] else { panic!("expected one finding") };

    assert_eq!(found["range"], range(&text, "Queue"));
    assert_eq!(
        (&found["code"], &found["source"], &found["severity"]),
        (&json!(LATE_QUEUE), &json!("harnesslint"), &json!(1))
    );
    assert_eq!(found["message"].as_str().unwrap().lines().count(), 2);
    assert_eq!(found["relatedInformation"][0]["location"]["uri"], uri);
}

#[test]
fn each_version_is_published_even_if_its_findings_are_the_same() {
    let mut client = Client::start(options(&[]));
    let (uri, text) = ("untitled:a", late_queue("a", "k"));
    let first = client.open(uri, &text);
    assert_eq!(client.replace(uri, 2, &text), first);
    assert_eq!(rules(&client.replace(uri, 3, &pipeline("a", "k"))), NOTHING);
    assert_eq!(rules(&client.replace(uri, 4, &pipeline("a", "k"))), NOTHING);
}

#[test]
fn columns_count_what_was_negotiated() {
    let inline = "- step: {description: é🚀, type: Queue, name: q, identifier: q, spec: {key: k, scope: Stage}}\n";
    let steps = [terraform("init"), terraform("plan"), inline.into(), terraform("apply")];
    let text = with_steps("a", &steps).replace('\n', "\r\n");
    let in_utf16 = range(&text, "Queue")["start"]["character"].as_u64().unwrap();
    for (offered, chosen, column) in
        [(["utf-8", "utf-16"], "utf-8", in_utf16 + 3), (["utf-32", "utf-16"], "utf-16", in_utf16)]
    {
        let mut client =
            Client::start(json!({"capabilities": {"general": {"positionEncodings": offered}}}));
        assert_eq!(client.capabilities["positionEncoding"], chosen);
        let token = client.open("untitled:a", &text).remove(0)["range"].take();
        assert_eq!(token["start"]["character"], column);

        client.change("untitled:a", 2, json!([{"range": token, "text": "'Queue'"}]));
        let edited = client.published("untitled:a", 2);
        assert_eq!(edited, client.replace("untitled:a", 3, &text.replace("Queue", "'Queue'")));
    }
}

#[test]
fn positions_out_of_range_mean_the_nearest_place() {
    let mut client = Client::start(options(&[]));
    let text = late_queue("a", "k");
    let expected = client.open("untitled:a", &text);
    client.replace("untitled:a", 2, "pipeline:\n  junk");
    let everything = json!({"start": {"line": -1, "character": -1}, "end": {"line": 1u64 << 53, "character": 1e30}});
    client.change("untitled:a", 3, json!([{"range": everything, "text": text}]));
    assert_eq!(client.published("untitled:a", 3), expected);
}

#[test]
fn a_half_typed_line_gives_one_syntax_error() {
    let mut client = Client::start(options(&[]));
    let text = pipeline("a", "k");
    client.open("untitled:a", &text);
    client.change(
        "untitled:a",
        2,
        json!([{"range": range(&text, "timeout: 1h"), "text": "timeo"}]),
    );
    assert_eq!(rules(&client.published("untitled:a", 2)), ["yaml-syntax"]);
}

#[test]
fn other_yaml_gets_an_empty_list_and_nothing_else() {
    let mut client = Client::start(options(&[]));
    let text = "apiVersion: v1\nkind: [Pod\n";
    assert_eq!(rules(&client.open("untitled:a", text)), NOTHING);
    let params = json!({"textDocument": {"uri": "untitled:a"}, "range": range(text, "Pod"), "context": {"diagnostics": []}});
    assert_eq!(client.request("textDocument/codeAction", params), json!([]));

    assert_eq!(rules(&client.replace("untitled:a", 2, &late_queue("a", "k"))), [LATE_QUEUE]);
    assert_eq!(rules(&client.replace("untitled:a", 3, text)), NOTHING);
}

#[test]
fn untitled_documents_stand_alone_and_are_cleared_when_closed() {
    let repo = Repo::new(&[("a.yaml", &pipeline("a", "one"))]);
    let mut client = Client::at(&repo);
    client.open("untitled:b", &late_queue("b", "two"));
    client.open("untitled:c", &pipeline("c", "three"));
    client.settle();
    assert_eq!(client.rules("untitled:b"), [LATE_QUEUE]);
    assert_eq!(client.rules(&repo.uri("a.yaml")), NOTHING);

    client.close("untitled:b");
    client.close("untitled:c");
    assert_eq!(client.settle()["files"], 1);
    assert_eq!(client.rules("untitled:b"), NOTHING);
}

#[test]
fn a_file_past_a_limit_says_which() {
    let large = pipeline("a", "k") + &"# padding\n".repeat(2 << 20);
    let repo = Repo::new(&[("large.yaml", &large), ("b.yaml", &late_queue("b", "k"))]);
    let mut client = Client::at(&repo);
    assert!(
        client.diagnostics[&repo.uri("large.yaml")][0]["message"].to_string().contains("16 MiB")
    );
    assert_eq!(client.rules(&repo.uri("b.yaml")), [LATE_QUEUE]);

    let deep = format!("{}  tags: {}{}\n", pipeline("c", "k"), "[".repeat(5000), "]".repeat(5000));
    let found = client.open("untitled:c", &deep);
    assert!(found.len() == 1 && found[0]["message"].to_string().contains("limit"), "{found:?}");
}
