//! The start and end of a conversation, and messages that are not sound.

use serde_json::{Value, json};

use crate::client::{Client, options, rules};
use crate::fixtures::{LATE_QUEUE, late_queue};

const UNTITLED: &str = "untitled:Untitled-1";

#[test]
fn exits_with_0_after_shutdown_while_its_input_is_open() {
    let mut client = Client::start(options(&[]));
    assert_eq!(client.request("shutdown", Value::Null), Value::Null);
    assert_eq!(client.refusal("harnesslint/rules", Value::Null)["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));
}

#[test]
fn exits_with_1_without_shutdown() {
    let mut client = Client::start(options(&[]));
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn exits_when_its_input_ends_within_a_message() {
    let mut client = Client::start(options(&[]));
    client.send_bytes(b"Content-Length: 50\r\n\r\n{");
    client.close_input();
    assert_eq!(client.exit_code(), Some(1));
}

#[cfg(unix)]
#[test]
fn exits_when_the_process_that_it_serves_dies() {
    use std::process::{Command, Stdio};
    let mut editor = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let mut client = Client::start(json!({"processId": editor.id(), "capabilities": {}}));
    client.settle();
    editor.kill().unwrap();
    editor.wait().unwrap();
    assert_eq!(client.exit_code(), Some(1));
}

#[test]
fn refuses_requests_before_initialize() {
    assert_eq!(Client::spawn().refusal("harnesslint/rules", Value::Null)["code"], -32002);
}

#[test]
fn serves_a_whole_conversation_that_is_sent_without_waiting() {
    let mut client = Client::spawn();
    client.ask("initialize", options(&[]));
    client.notify("initialized", json!({}));
    let document =
        json!({"uri": UNTITLED, "languageId": "yaml", "version": 1, "text": late_queue("a", "k")});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
    let shutdown = client.ask("shutdown", Value::Null);
    client.notify("exit", Value::Null);

    assert_eq!(client.response(shutdown).get("result"), Some(&Value::Null));
    assert_eq!(client.rules(UNTITLED), [LATE_QUEUE]);
    assert_eq!(client.exit_code(), Some(0));
}

#[test]
fn answers_malformed_messages_and_goes_on() {
    let mut client = Client::start(options(&[]));
    let too_deep = "[".repeat(10_000);
    for (body, id, code) in [
        ("{not json", Value::Null, -32700),
        ("", Value::Null, -32700),
        (&too_deep, Value::Null, -32700),
        ("[1, 2]", Value::Null, -32600),
        (r#"{"jsonrpc":"2.0","id":1.5,"method":"shutdown"}"#, Value::Null, -32600),
        (r#"{"id":"a","method":"shutdown"}"#, json!("a"), -32600),
        (r#"{"jsonrpc":"2.0","id":"b","method":7}"#, json!("b"), -32600),
        (r#"{"jsonrpc":"2.0","id":"c","method":"no/such"}"#, json!("c"), -32601),
        (r#"{"jsonrpc":"2.0","id":"e","method":"$/no/such"}"#, json!("e"), -32601),
        (
            r#"{"jsonrpc":"2.0","id":"d","method":"textDocument/codeAction","params":1}"#,
            json!("d"),
            -32602,
        ),
    ] {
        client.send_body(body);
        assert_eq!(client.response(id)["error"]["code"], code, "{body}");
    }
    client.send_bytes(b"noise\r\n\r\nContent-Length: many\r\n\r\n");
    client.send_body(r#"{"jsonrpc":"2.0","id":99,"result":null}"#);
    client.change("file:///never/opened.yaml", 2, json!([{"text": "a: 1"}]));
    assert_eq!(rules(&client.open(UNTITLED, &late_queue("a", "k"))), [LATE_QUEUE]);
}

#[test]
fn keeps_in_step_after_half_a_surrogate_pair() {
    let mut client = Client::start(options(&[]));
    client.open(UNTITLED, &late_queue("a", "k"));
    let start = json!({"line": 0, "character": 0});
    let change = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": {
        "textDocument": {"uri": UNTITLED, "version": 2},
        "contentChanges": [{"range": {"start": start, "end": start}, "text": "# HALF\n"}],
    }});
    let line = client.diagnostics[UNTITLED][0]["range"]["start"]["line"].as_u64().unwrap();
    client.send_body(&change.to_string().replace("HALF", r"\ud83d"));
    assert_eq!(client.published(UNTITLED, 2)[0]["range"]["start"]["line"], line + 1);
}

#[test]
fn stops_following_a_document_whose_edit_was_over_the_size_limit() {
    let mut client = Client::start(options(&[]));
    client.open(UNTITLED, &late_queue("a", "k"));
    let filler = "x".repeat(64 << 20);
    client.send_body(&format!(
        r#"{{"jsonrpc":"2.0","method":"textDocument/didChange","params":{{"contentChanges":[{{"text":"{filler}"}}],"textDocument":{{"uri":"{UNTITLED}","version":2}}}}}}"#
    ));
    let message = client.told("window/showMessage")["message"].to_string();
    assert!(message.contains("64 MiB") && message.contains(UNTITLED), "{message}");
    client.wait_for_rules(UNTITLED, &[]);

    client.send_body(&format!(r#"{{"jsonrpc":"2.0","id":"big","method":"harnesslint/explain","params":{{"rule":"{filler}"}}}}"#));
    assert_eq!(client.response("big")["error"]["code"], -32600);
    assert_eq!(rules(&client.open(UNTITLED, &late_queue("a", "k"))), [LATE_QUEUE]);
}

#[test]
fn lists_and_explains_the_rules() {
    let mut client = Client::start(options(&[]));
    let listed = client.request("harnesslint/rules", json!({}));
    let rule = listed.as_array().unwrap().iter().find(|rule| rule["name"] == LATE_QUEUE).unwrap();
    assert_eq!(rule["severity"], "error");

    let explanation = client.request("harnesslint/explain", json!({"rule": LATE_QUEUE}));
    let explanation = explanation.as_str().unwrap();
    assert!(
        explanation.contains(rule["summary"].as_str().unwrap()) && explanation.contains("```yaml")
    );
    assert_eq!(client.refusal("harnesslint/explain", json!({"rule": "no-such"}))["code"], -32602);
    assert_eq!(client.capabilities.get("executeCommandProvider"), None);
}
