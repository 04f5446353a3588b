//! Rough use: bursts of edits, a branch switch, and a long session.

use std::fs;

use serde_json::json;

use crate::client::{Client, Repo, options};
use crate::equality::{checked, shown};
use crate::fixtures::*;

#[test]
fn a_burst_of_edits_with_cancelled_requests() {
    let original = late_queue("a", "one");
    let repo = Repo::new(&[("a.yaml", &original), ("b.yaml", &pipeline("b", "two"))]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("a.yaml"));
    client.open(&uri, &original);

    let (mut text, mut version, mut requests) = (original.clone(), 1, Vec::new());
    for round in 0..5000 {
        let (at, typed) =
            (round * 7919 % text.len(), ["x", "\n", ": ", "- ", "[", "\"", " #"][round % 7]);
        let start = position(&text, at);
        client.change(
            &uri,
            version + 1,
            json!([{"range": {"start": start, "end": start}, "text": typed}]),
        );
        text.insert_str(at, typed);
        let typed_range = json!({"start": start, "end": position(&text, at + typed.len())});
        if round % 25 == 0 {
            let params = json!({"textDocument": {"uri": uri}, "range": typed_range, "context": {"diagnostics": []}});
            let id = client.ask("textDocument/codeAction", params);
            requests.push(id);
            client.notify("$/cancelRequest", json!({"id": if round % 2 == 0 { id } else { -1 }}));
        }
        client.change(&uri, version + 2, json!([{"range": typed_range, "text": ""}]));
        text.replace_range(at..at + typed.len(), "");
        version += 2;
    }
    client.published(&uri, version);
    client.settle();

    assert_eq!(shown(&client), checked(&repo));
    assert!(client.rules(&uri).contains(&LATE_QUEUE));
    let logged = client.take("window/logMessage");
    assert!(logged.iter().all(|line| line["type"] != 1), "{logged:?}");
    for id in requests {
        let response = client.response(id);
        assert!(response["result"].is_array() || response["error"]["code"] == -32800, "{response}");
    }
}

#[test]
fn a_branch_switch_that_rewrites_a_thousand_files() {
    let repo = Repo::new(&[]);
    let name = |number: usize| format!("team{}/p{number}.yaml", number / 100);
    let check_out = |branch: usize| {
        for number in branch * 100..branch * 100 + 1000 {
            let write = if (number + branch).is_multiple_of(7) { late_queue } else { pipeline };
            let key = if (number + branch).is_multiple_of(11) { "odd" } else { "usual" };
            let text =
                write(&format!("p{number}"), key).replace("network", &format!("w{}", number / 4));
            repo.write(&name(number), &format!("# branch {branch}\n{text}"));
        }
    };
    check_out(0);
    let mut client = Client::at(&repo);
    assert_eq!(shown(&client), checked(&repo));

    fs::remove_dir_all(repo.root.join("team0")).unwrap();
    check_out(1);
    let expected = checked(&repo);
    assert!(expected.len() > 200);
    // The server hears of the changes in its own time.
    client.wait_until(|client| client.settle()["files"] == 1000 && shown(client) == expected);
}

#[test]
fn an_ignore_is_not_called_unused_while_the_index_is_being_built() {
    let text = pipeline("a", "one")
        .replace("key: one", "key: one # harnesslint: ignore[queue-key-mismatch]");
    let repo = Repo::new(&[("a.yaml", &text), ("b.yaml", &pipeline("b", "two"))]);
    let (mut client, uri) = (Client::start(options(&[])), repo.uri("a.yaml"));
    assert_eq!(client.open(&uri, &text), [""; 0]);

    fs::remove_file(repo.root.join("b.yaml")).unwrap();
    client.wait_for_rules(&uri, &["unused-ignore"]);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_creep() {
    const BALLAST_KIB: usize = 256;
    const WARM_UP: usize = 30;
    const ROUNDS: usize = 100;
    let repo = Repo::new(&[("b.yaml", &pipeline("b", "two"))]);
    let mut client = Client::at(&repo);
    let ballast = format!("# {}\n", "x".repeat(BALLAST_KIB << 10));
    let kept = repo.uri("kept.yaml");
    client.open(&kept, "");
    let mut churn = |rounds: std::ops::Range<usize>| {
        for round in rounds {
            let text = late_queue(&format!("p{round}"), "one") + &ballast;
            if round % 2 == 0 {
                client.replace(&kept, round as i32 + 2, &text);
            } else {
                let uri = repo.uri(&format!("p{round}.yaml"));
                client.open(&uri, &text);
                client.close(&uri);
            }
            assert_eq!(client.settle()["files"], 2);
        }
        client.resident_kib()
    };
    let warm = churn(0..WARM_UP);
    let growth = churn(WARM_UP..WARM_UP + ROUNDS).saturating_sub(warm);
    // Keeping the texts of either kind of round would take half of all the ballast.
    assert!(growth < ROUNDS * BALLAST_KIB / 3, "it grew by {growth} KiB from {warm} KiB");
}
