//! Findings across files, and following the disk.

use std::fs;

use serde_json::json;

use crate::client::{Client, Repo, options, rules, uri};
use crate::fixtures::*;

fn mismatched() -> Repo {
    Repo::new(&[(".harness/a.yaml", &pipeline("a", "one")), ("sub/b.yml", &pipeline("b", "two"))])
}

#[test]
fn unsaved_text_wins_over_the_disk_until_it_is_closed() {
    let repo = mismatched();
    let (a, b) = (repo.uri(".harness/a.yaml"), repo.uri("sub/b.yml"));
    let mut client = Client::at(&repo);
    assert_eq!((client.rules(&a), client.rules(&b)), (vec![MISMATCH], vec![MISMATCH]));
    let related = &client.diagnostics[&a][0]["relatedInformation"][0]["location"];
    assert_eq!(*related, json!({"uri": b, "range": range(&pipeline("b", "two"), "two")}));

    assert_eq!(rules(&client.open(&b, &pipeline("b", "one"))), NOTHING);
    repo.write("sub/b.yml", &pipeline("b", "three"));
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": b, "type": 2}]}));
    client.settle();
    assert_eq!(client.rules(&a), NOTHING);

    client.close(&b);
    client.settle();
    assert_eq!(client.rules(&b), [MISMATCH]);
    assert!(client.diagnostics[&a][0].to_string().contains("three"));
}

#[test]
fn a_related_place_follows_its_line_and_unchanged_files_are_not_published_again() {
    let repo = mismatched();
    let (a, b) = (repo.uri(".harness/a.yaml"), repo.uri("sub/b.yml"));
    let mut client = Client::at(&repo);
    client.open(&b, &(pipeline("b", "two") + "# below\n"));
    client.settle();
    assert_eq!(client.take("textDocument/publishDiagnostics"), [""; 0]);

    let shifted = format!("# above\n{}", pipeline("b", "two"));
    client.replace(&b, 2, &shifted);
    client.settle();
    assert_eq!(
        client.diagnostics[&a][0]["relatedInformation"][0]["location"]["range"],
        range(&shifted, "two")
    );
}

#[test]
fn editing_a_template_updates_its_callers() {
    let repo = Repo::new(&[
        ("lock.yaml", &lock_template("one")),
        ("a.yaml", &caller("a")),
        ("b.yaml", &pipeline("b", "one")),
    ]);
    let (template, b) = (repo.uri("lock.yaml"), repo.uri("b.yaml"));
    let mut client = Client::at(&repo);
    client.open(&template, &lock_template("two"));
    client.wait_for_rules(&b, &[MISMATCH]);
    client.replace(&template, 2, &lock_template("one"));
    client.wait_for_rules(&b, &[]);

    let without_a_lock = lock_template("x")
        .replace("Queue", "Wait")
        .replace("key: x\n      scope: Stage", "duration: 1m");
    client.replace(&template, 3, &without_a_lock);
    client.wait_for_rules(&repo.uri("a.yaml"), &["missing-queue"]);
}

#[test]
fn files_and_folders_are_followed_for_a_client_that_does_not_watch() {
    let repo = Repo::new(&[("a.yaml", &pipeline("a", "one"))]);
    let (mut client, a) = (Client::at(&repo), repo.uri("a.yaml"));

    repo.write("new/deep/b.yaml", &pipeline("b", "two"));
    client.wait_for_rules(&a, &[MISMATCH]);
    client.wait_for_rules(&repo.uri("new/deep/b.yaml"), &[MISMATCH]);

    fs::rename(repo.root.join("new"), repo.root.join("moved")).unwrap();
    client.wait_for_rules(&repo.uri("new/deep/b.yaml"), &[]);
    client.wait_for_rules(&repo.uri("moved/deep/b.yaml"), &[MISMATCH]);

    repo.write("moved/deep/b.yaml", &late_queue("b", "one"));
    client.wait_for_rules(&repo.uri("moved/deep/b.yaml"), &[LATE_QUEUE]);
    client.wait_for_rules(&a, &[]);

    fs::remove_dir_all(repo.root.join("moved")).unwrap();
    client.wait_for_rules(&repo.uri("moved/deep/b.yaml"), &[]);
}

#[test]
fn a_client_that_watches_is_asked_to() {
    let repo = mismatched();
    let mut options = options(&[&repo.root]);
    options["capabilities"]["workspace"]["didChangeWatchedFiles"] =
        json!({"dynamicRegistration": true});
    let mut client = Client::start(options);
    let registration = client.told("client/registerCapability");
    assert_eq!(registration["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    client.settle();
    assert_eq!(client.rules(&repo.uri("sub/b.yml")), [MISMATCH]);

    fs::remove_dir_all(repo.root.join("sub")).unwrap();
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": repo.uri("sub"), "type": 3}]}),
    );
    assert_eq!(client.settle()["files"], 1);
    assert!(client.diagnostics.values().all(Vec::is_empty));
}

#[test]
fn what_git_ignores_is_left_out() {
    let repo = mismatched();
    repo.write(".gitignore", "sub/\n");
    let (mut client, a) = (Client::at(&repo), repo.uri(".harness/a.yaml"));
    repo.write("sub/c.yaml", &pipeline("c", "three"));
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": repo.uri("sub/c.yaml"), "type": 1}]}),
    );
    assert_eq!(client.settle()["files"], 1);
    let config = repo.uri("sub/.harnesslint.yaml");
    repo.write("sub/.harnesslint.yaml", "unknown: key\n");
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": config, "type": 1}]}),
    );
    client.settle();
    assert!(client.diagnostics.get(&config).is_none_or(Vec::is_empty));
    repo.write("sub/.harnesslint.yaml", "");

    repo.write(".gitignore", "");
    client.wait_for_rules(&a, &[MISMATCH]);
    repo.write(".gitignore", "sub/\n");
    client.wait_for_rules(&a, &[]);
}

#[test]
fn a_file_outside_the_workspace_gets_its_project_while_it_is_open() {
    let repo = mismatched();
    let (mut client, a) = (Client::start(options(&[])), repo.uri(".harness/a.yaml"));
    client.open(&a, &pipeline("a", "one"));
    client.settle();
    assert_eq!(client.rules(&a), [MISMATCH]);
    assert_eq!(client.diagnostics.len(), 1, "its other files are context only");

    repo.write("sub/b.yml", &late_queue("b", "one").replace("network", "other"));
    client.wait_for_rules(&a, &[]);
    client.close(&a);
    assert_eq!(client.settle()["files"], 0);
}

#[test]
fn a_workspace_folder_below_the_git_root_sees_the_whole_repository() {
    let repo = mismatched();
    let mut client = Client::start(json!({"capabilities": {}, "rootUri": repo.uri("sub")}));
    client.settle();
    assert_eq!(client.diagnostics.keys().collect::<Vec<_>>(), [&repo.uri("sub/b.yml")]);
    assert_eq!(client.rules(&repo.uri("sub/b.yml")), [MISMATCH]);
}

#[test]
fn a_nested_repository_is_a_project_of_its_own() {
    let repo = mismatched();
    repo.write("sub/.git/HEAD", "");
    let mut client = Client::at(&repo);
    assert_eq!(client.settle()["files"], 2);
    assert!(client.diagnostics.is_empty());
}

#[test]
fn workspace_folders_come_and_go() {
    let (first, second) = (Repo::new(&[("a.yaml", &late_queue("a", "k"))]), mismatched());
    let mut client = Client::at(&first);
    let folder = |repo: &Repo| json!([{"uri": uri(&repo.root), "name": "folder"}]);
    let event = json!({"added": folder(&second), "removed": folder(&first)});
    client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    assert_eq!(client.settle()["files"], 2);
    assert_eq!(client.rules(&first.uri("a.yaml")), NOTHING);
    assert_eq!(client.rules(&second.uri("sub/b.yml")), [MISMATCH]);
}

#[test]
fn every_spelling_of_a_uri_is_one_file() {
    let repo = Repo::new(&[("é x/a@b.yaml", &late_queue("a", "one"))]);
    let (ours, root) = (repo.uri("é x/a@b.yaml"), uri(&repo.root));
    for name in ["%c3%a9%20x/a%40b.yaml", "é x/a@b.yaml"] {
        let (mut client, theirs) = (Client::at(&repo), format!("{root}/{name}"));
        assert_eq!(rules(&client.open(&theirs, &late_queue("a", "two"))), [LATE_QUEUE]);
        assert_eq!(client.settle()["files"], 1);
        assert_eq!(client.rules(&ours), NOTHING);

        client.change(&ours, 2, json!([{"text": pipeline("a", "two")}]));
        assert_eq!(rules(&client.published(&theirs, 2)), NOTHING);
    }
}

#[cfg(unix)]
#[test]
fn links_lead_to_one_file_which_keeps_the_client_s_name() {
    use std::os::unix::fs::symlink;
    let (repo, elsewhere) = (mismatched(), Repo::new(&[]));
    symlink(&repo.root, elsewhere.root.join("link")).unwrap();
    symlink("b.yml", repo.root.join("sub/twin.yml")).unwrap();
    symlink("..", repo.root.join("sub/loop")).unwrap();
    let mut client = Client::start(options(&[&elsewhere.root.join("link")]));
    assert_eq!(client.settle()["files"], 2);
    let a = elsewhere.uri("link/.harness/a.yaml");
    assert_eq!(client.rules(&a), [MISMATCH]);

    let (real, twin) = (repo.uri("sub/b.yml"), repo.uri("sub/twin.yml"));
    client.open(&real, &pipeline("b", "two"));
    client.open(&twin, &pipeline("b", "one"));
    assert_eq!(client.settle()["files"], 2);
    assert_eq!(client.rules(&a), NOTHING);

    client.close(&twin);
    client.settle();
    assert_eq!((client.rules(&a), client.rules(&real)), (vec![MISMATCH], vec![MISMATCH]));
}
