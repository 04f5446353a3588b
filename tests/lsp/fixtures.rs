//! Pipelines to open, and the client's side of positions and edits (in UTF-16).

use serde_json::{Value, json};

pub const LATE_QUEUE: &str = "queue-after-plan";
pub const MISMATCH: &str = "queue-key-mismatch";
pub const NOTHING: [&str; 0] = [];

/// A sound pipeline that takes `key` before it changes the workspace `network`.
pub fn pipeline(name: &str, key: &str) -> String {
    with_steps(name, &[queue(key), terraform("init"), terraform("plan"), terraform("apply")])
}

/// The same, with its Queue after the plan.
pub fn late_queue(name: &str, key: &str) -> String {
    with_steps(name, &[terraform("init"), terraform("plan"), queue(key), terraform("apply")])
}

/// The same, with its Queue taken from `lock_template`.
pub fn caller(name: &str) -> String {
    let lock = "- step:\n    name: lock\n    identifier: lock\n    template:\n      templateRef: lock\n      versionLabel: v1\n";
    with_steps(name, &[lock.into(), terraform("init"), terraform("plan"), terraform("apply")])
}

pub fn lock_template(key: &str) -> String {
    format!(
        "\
template:
  name: lock
  identifier: lock
  versionLabel: v1
  type: Step
  orgIdentifier: default
  projectIdentifier: infra
  spec:
    type: Queue
    timeout: 2h
    spec:
      key: {key}
      scope: Stage
"
    )
}

pub fn with_steps(name: &str, steps: &[String]) -> String {
    let steps: String =
        steps.concat().lines().map(|line| format!("              {line}\n")).collect();
    format!(
        "\
pipeline:
  name: {name}
  identifier: {name}
  orgIdentifier: default
  projectIdentifier: infra
  stages:
    - stage:
        name: provision
        identifier: provision
        type: IACM
        spec:
          workspace: network
          platform: {{os: Linux, arch: Amd64}}
          runtime: {{type: Cloud, spec: {{}}}}
          execution:
            steps:
{steps}"
    )
}

pub fn queue(key: &str) -> String {
    step("Queue", "lock", &format!("key: {key}\n      scope: Stage"))
}

pub fn terraform(command: &str) -> String {
    step("IACMTerraformPlugin", command, &format!("command: {command}"))
}

fn step(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "- step:\n    type: {kind}\n    name: {name}\n    identifier: {name}\n    timeout: 1h\n    spec:\n      {spec}\n"
    )
}

pub fn position(text: &str, offset: usize) -> Value {
    let line_start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    json!({"line": text[..offset].matches('\n').count(), "character": text[line_start..offset].encode_utf16().count()})
}

/// The range of the first `token` that does not begin in the middle of a word.
pub fn range(text: &str, token: &str) -> Value {
    let splits_word = |at: usize| {
        text[..at].ends_with(char::is_alphabetic) && token.starts_with(char::is_alphabetic)
    };
    let start = text.match_indices(token).map(|(at, _)| at).find(|&at| !splits_word(at)).unwrap();
    json!({"start": position(text, start), "end": position(text, start + token.len())})
}

pub fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<_> = text[start..].encode_utf16().take(column).collect();
    start + String::from_utf16(&units).unwrap().len()
}

pub fn covered<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

pub fn apply(text: &str, edits: &Value) -> String {
    let mut edits: Vec<_> = edits.as_array().unwrap().iter().collect();
    edits.sort_by_key(|edit| offset(text, &edit["range"]["start"]));
    let mut edited = text.to_owned();
    for edit in edits.into_iter().rev() {
        let [start, end] = ["start", "end"].map(|key| offset(text, &edit["range"][key]));
        edited.replace_range(start..end, edit["newText"].as_str().unwrap());
    }
    edited
}
