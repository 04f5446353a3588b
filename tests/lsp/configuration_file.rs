//! Completion, hover and quick fixes in `.harnesslint.yaml`.

use serde_json::{Value, json};

use crate::client::{Client, Repo};
use crate::fixtures::*;

struct ConfigEditor {
    _repo: Repo,
    client: Client,
    uri: String,
}

impl ConfigEditor {
    fn new() -> Self {
        let repo = Repo::new(&[(".harnesslint.yaml", ""), ("a.yaml", &late_queue("a", "k"))]);
        Self { client: Client::at(&repo), uri: repo.uri(".harnesslint.yaml"), _repo: repo }
    }

    /// Opens the text, and makes a request at its `‸`.
    fn ask(&mut self, method: &str, marked: &str) -> Value {
        let (text, at) = (marked.replace('‸', ""), position(marked, marked.find('‸').unwrap()));
        self.client.close(&self.uri);
        self.client.open(&self.uri, &text);
        self.client.settle();
        let params = json!({
            "textDocument": {"uri": self.uri},
            "position": at,
            "range": {"start": at, "end": at},
            "context": {"triggerKind": 1, "diagnostics": []},
        });
        self.client.request(&format!("textDocument/{method}"), params)
    }

    fn labels(&mut self, marked: &str) -> Vec<String> {
        let items = self.ask("completion", marked)["items"].take();
        items.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap().into()).collect()
    }
}

#[test]
fn keys_values_and_rule_names_are_completed() {
    let mut editor = ConfigEditor::new();
    let schema: Value =
        serde_json::from_str(include_str!("../../schemas/harnesslint.schema.json")).unwrap();
    let keys: Vec<_> = schema["properties"].as_object().unwrap().keys().cloned().collect();
    assert_eq!(editor.labels("‸"), keys);
    assert_eq!(editor.labels("rules:\n  barrier: ‸\n"), ["error", "warning", "info", "off"]);
    assert_eq!(editor.labels("workspaces:\n  a:\n    public-repository: ‸"), ["true", "false"]);
    for (text, offered, absent) in [
        ("exclude: [a]\r\nru‸\r\n", "rules", "exclude"),
        ("ignore:\n‸", "rules", "rules, paths"),
        ("rules:\n  barrier: off\n  queue-a‸\n", LATE_QUEUE, "barrier"),
        ("ignore:\n  - rules: [barrier, que‸\n", LATE_QUEUE, "barrier"),
        ("ignore:\n  - rules:\n      - ‸\n", LATE_QUEUE, "paths"),
        ("ignore:\n  - rules: barrier\n    ‸\n", "identifiers", "rules"),
        ("ignore:\n  ‸\n", "rules, paths", "reason"),
        ("workspaces: {net: {‸}}", "connector", "rules"),
    ] {
        let labels = editor.labels(text);
        let has = |wanted| labels.iter().any(|label| label == wanted);
        assert!(has(offered) && !has(absent), "{labels:?} in {text}");
    }
    let entry = editor.ask("completion", "ignore:\n  - ‸")["items"][0]["textEdit"].take();
    assert_eq!(entry["newText"], "rules:\n    - ${1}\n  paths:\n    - ${2}");
}

#[test]
fn hover_explains_keys_and_rules() {
    let mut editor = ConfigEditor::new();
    for (text, wanted) in [
        ("excl‸ude: [a]", "Files to leave out"),
        ("rules: {queue-af‸ter-plan: off}", "`error` by default"),
        ("rules: {queue-after-plan: o‸ff}", "`warning`, `info`"),
        ("ignore:\n  - rules: [queue-af‸ter-plan]\n    paths: a", "`error` by default"),
        ("ignore:\n  - rules: barrier\n    paths: [bar‸rier]", "Only in these files"),
    ] {
        let hover = editor.ask("hover", text);
        assert!(hover["contents"]["value"].to_string().contains(wanted), "{hover} in {text}");
    }
    assert_eq!(editor.ask("hover", "unkn‸own: 1"), Value::Null);
}

#[test]
fn a_misspelt_word_and_an_unused_ignore_have_quick_fixes() {
    let mut editor = ConfigEditor::new();
    let used = format!("  - {{rules: [{LATE_QUEUE}], paths: [a.yaml]}}\n");
    let unused = "  - rules: [‸barrier]\n    paths: [a.yaml]\n    reason: old\n";
    for (text, fixed) in [
        ("# é\r\n‸exlude: [a] # why\r\n", "# é\r\nexclude: [a] # why\r\n"),
        ("rules: {‸'queue-afer-plan': off}", "rules: {'queue-after-plan': off}"),
        ("rules:\n  barrier: ‸of\n", "rules:\n  barrier: off\n"),
        (&format!("ignore:\n{unused}{used}"), &format!("ignore:\n{used}")),
        (&format!("ignore:\n{}", used.replace("[q", "[‸barrier, q")), &format!("ignore:\n{used}")),
        (&format!("ignore:\n{unused}exclude: [b]\n"), "exclude: [b]\n"),
        (&format!("# Ours.\nignore:\n{unused}"), "# Ours.\n\n"),
    ] {
        let actions = editor.ask("codeAction", text);
        let edits = &actions[0]["edit"]["documentChanges"][0]["edits"];
        assert!(edits.is_array(), "{actions} for {text}");
        assert_eq!(apply(&text.replace('‸', ""), edits), fixed);
    }
    assert_eq!(editor.ask("codeAction", "exclude: [a]\n‸exlude: [b]\n"), json!([]));
}
