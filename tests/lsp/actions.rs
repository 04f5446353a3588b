//! Quick fixes, ignores and fixing all.

use serde_json::{Value, json};

use crate::client::{Client, Repo, options, rules};
use crate::fixtures::*;

const URI: &str = "untitled:a";

fn actions(client: &mut Client, uri: &str, range: Value, only: Value) -> Vec<Value> {
    let params = json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": [], "only": only}});
    client.request("textDocument/codeAction", params).as_array().unwrap().clone()
}

fn applied(text: &str, action: &Value) -> String {
    apply(text, &action["edit"]["documentChanges"][0]["edits"])
}

#[test]
fn a_safe_fix_is_preferred_versioned_and_keeps_line_endings() {
    let mut client = Client::start(options(&[]));
    let style = |text: String| text.replace("name: lock", "name: lock # é🚀").replace('\n', "\r\n");
    let text = style(late_queue("a", "k"));
    client.open(URI, "");
    let found = client.replace(URI, 7, &text);

    let fix = &actions(&mut client, URI, range(&text, "Queue"), json!(["quickfix"]))[0];

    assert_eq!(fix["isPreferred"], true);
    assert_eq!(fix["diagnostics"], json!(found));
    assert_eq!(
        fix["edit"]["documentChanges"][0]["textDocument"],
        json!({"uri": URI, "version": 7})
    );
    assert_eq!(applied(&text, fix), style(pipeline("a", "k")));
}

#[test]
fn a_client_without_versioned_edits_gets_plain_changes() {
    let mut client = Client::start(
        json!({"capabilities": {"textDocument": {"codeAction": {"codeActionLiteralSupport": {}}}}}),
    );
    let text = late_queue("a", "k");
    client.open(URI, &text);
    let edit = &actions(&mut client, URI, range(&text, "Queue"), Value::Null)[0]["edit"];
    assert_eq!(edit.get("documentChanges"), None);
    assert_eq!(apply(&text, &edit["changes"][URI]), pipeline("a", "k"));
}

#[test]
fn fixes_are_offered_on_the_finding_s_line_only() {
    let mut client = Client::start(options(&[]));
    let text = late_queue("a", "k");
    let line = client.open(URI, &text)[0]["range"]["start"]["line"].as_u64().unwrap();
    for (line, offered) in [(line - 1, false), (line, true), (line + 1, false)] {
        let cursor = json!({"line": line, "character": 0});
        let found =
            actions(&mut client, URI, json!({"start": cursor, "end": cursor}), json!(["quickfix"]));
        assert_eq!(!found.is_empty(), offered, "line {line}");
    }
}

#[test]
fn only_the_kinds_asked_for_are_given() {
    let mut client = Client::start(options(&[]));
    let text = late_queue("a", "k");
    client.open(URI, &text);
    let fix_all = "source.fixAll.harnesslint";
    for (only, expected) in [
        (Value::Null, &["quickfix", fix_all][..]),
        (json!(["quickfix"]), &["quickfix"]),
        (json!(["source"]), &[fix_all]),
        (json!(["source.fixAll"]), &[fix_all]),
        (json!([fix_all]), &[fix_all]),
        (json!(["source.fix", "source.fixAll.other", "refactor"]), &[]),
    ] {
        let found = actions(&mut client, URI, range(&text, "Queue"), only.clone());
        let mut kinds: Vec<_> =
            found.iter().map(|action| action["kind"].as_str().unwrap()).collect();
        kinds.dedup();
        assert_eq!(kinds, expected, "{only}");
    }
}

#[test]
fn fixing_all_leaves_choices_to_the_user() {
    let repo = Repo::new(&[("b.yaml", &pipeline("b", "two"))]);
    let mut client = Client::at(&repo);
    let (uri, text) = (repo.uri("a.yaml"), late_queue("a", "one"));
    client.open(&uri, &text);

    let all = actions(&mut client, &uri, range(&text, "pipeline"), json!(["source.fixAll"]));
    let fixed = applied(&text, &all[0]);
    assert_eq!(fixed, pipeline("a", "one"));
    client.settle();
    assert!(client.rules(&uri).contains(&LATE_QUEUE), "an offer changes nothing");

    assert_eq!(rules(&client.replace(&uri, 2, &fixed)), [MISMATCH]);
    assert_eq!(actions(&mut client, &uri, range(&fixed, "one"), json!(["source.fixAll"])), [""; 0]);
    let choice = &actions(&mut client, &uri, range(&fixed, "one"), Value::Null)[0];
    assert_eq!(choice["isPreferred"], false);
    assert_eq!(applied(&fixed, choice), pipeline("a", "two"));
}

#[test]
fn an_ignore_can_be_inserted_for_the_line_or_the_file() {
    let mut client = Client::start(options(&[]));
    let text = late_queue("a", "k");
    for (extent, comment) in [("on this line", "ignore"), ("in this file", "ignore-file")] {
        client.open(URI, &text);
        let found = actions(&mut client, URI, range(&text, "Queue"), Value::Null);
        let ignore = found
            .iter()
            .find(|action| action["title"] == format!("Ignore {LATE_QUEUE} {extent}"))
            .unwrap();
        let ignored = applied(&text, ignore);
        assert!(ignored.contains(&format!("# harnesslint: {comment}[{LATE_QUEUE}]")), "{ignored}");
        assert_eq!(rules(&client.replace(URI, 2, &ignored)), NOTHING);
        client.close(URI);
    }
}
