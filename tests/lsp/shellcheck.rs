//! ShellCheck in the editor, with the real program.

use serde_json::json;

use crate::client::{Client, Repo, rules};

const STEPS: &str = "\
- step:
    type: Run
    name: clean
    identifier: clean
    spec:
      command: rm $OLD <+trigger.prTitle>
";

#[test]
#[ignore = "needs ShellCheck"]
fn it_runs_on_open_and_save_and_after_the_other_rules() {
    let repo = Repo::new(&[(".harnesslint.yaml", "rules: {shellcheck: warning}")]);
    let (mut client, uri) = (Client::at(&repo), repo.uri("steps.yaml"));
    assert_eq!(rules(&client.open(&uri, STEPS)), ["script-injection"]);
    client.wait_for_rules(&uri, &["shellcheck", "script-injection"]);

    let moved = client.replace(&uri, 2, &format!("# The script is unchanged.\n{STEPS}"));
    assert_eq!(moved[0]["range"]["start"], json!({"line": 6, "character": 18}));
    let changed = client.replace(&uri, 3, &STEPS.replace("OLD", "NEW"));
    assert_eq!(rules(&changed), ["script-injection"]);

    client.notify("textDocument/didSave", json!({"textDocument": {"uri": uri}}));
    client.wait_for_rules(&uri, &["shellcheck", "script-injection"]);
}
