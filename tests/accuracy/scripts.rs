//! `script-syntax` against `bash -n`, on every Sh and Bash script of the corpus.

use std::collections::BTreeSet;
use std::fs;

use serde::Deserialize;
use serde_json::json;
use serde_yaml::Value;

use crate::{findings, reference_material, support};

/// Finds them without harnesslint.
fn add_scripts(value: &Value, scripts: &mut BTreeSet<String>) {
    let is_shell =
        value["shell"].as_str().is_none_or(|it| it.to_lowercase().ends_with("sh") && it != "Pwsh");
    let script = [
        &value["command"],
        &value["source"]["spec"]["script"],
        &value["run"]["script"],
        &value["run"],
    ];
    if is_shell && (value["shell"].is_string() || !value["run"].is_null()) {
        scripts.extend(script.into_iter().find_map(Value::as_str).map(str::to_owned));
    }
    let items = value.as_sequence().into_iter().flatten();
    let values = value.as_mapping().into_iter().flat_map(|it| it.values());
    items.chain(values).for_each(|child| add_scripts(child, scripts));
}

/// Each expression becomes a word. `None` if one has no end.
fn filled(script: &str) -> Option<String> {
    let mut text = script.to_owned();
    for (opener, closer) in [("<+", ">"), ("${{", "}}")] {
        while let Some(start) = text.rfind(opener) {
            text.replace_range(start..start + text[start..].find(closer)? + closer.len(), "word");
        }
    }
    Some(text)
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn syntax_findings_agree_with_bash() {
    let mut scripts = BTreeSet::new();
    for entry in
        ignore::WalkBuilder::new(reference_material::path("corpus")).standard_filters(false).build()
    {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        let documents = serde_yaml::Deserializer::from_str(&text);
        documents
            .map_while(|it| Value::deserialize(it).ok())
            .for_each(|it| add_scripts(&it, &mut scripts));
    }
    scripts.retain(|script| !script.starts_with("<+input>"));
    let whole = scripts.len();
    // Few real scripts are broken, so each also comes without its second half.
    let halves: Vec<String> = (scripts.iter())
        .map(|it| it.split_inclusive('\n').take(it.lines().count().div_ceil(2)).collect())
        .collect();
    scripts.extend(halves);
    let scripts: Vec<_> = scripts.iter().filter_map(|it| Some((it, filled(it)?))).collect();
    let folder = tempfile::tempdir().unwrap();
    let mut refused = BTreeSet::new();
    for (index, (script, filled)) in scripts.iter().enumerate() {
        let name = format!("{index}.yaml");
        let spec = json!({"shell": "Bash", "command": script});
        let step = json!([{"step": {"type": "Run", "name": "a", "identifier": "a", "spec": spec}}]);
        fs::write(folder.path().join(&name), serde_yaml::to_string(&step).unwrap()).unwrap();
        // Bash only warns of a here-document without an end.
        let bash = support::command("bash")
            .args(["-O", "extglob", "-n", "-c", "--", filled])
            .output()
            .unwrap();
        refused.extend((!bash.status.success() || !bash.stderr.is_empty()).then_some(name));
    }
    let found = findings(folder.path()).into_iter().filter(|it| it["rule"] == "script-syntax");
    let found: BTreeSet<_> = found.map(|it| it["path"].as_str().unwrap().to_owned()).collect();
    println!(
        "{whole} scripts, {} with their halves; Bash refuses {}",
        scripts.len(),
        refused.len()
    );
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let disputed: Vec<_> = found.symmetric_difference(&refused).map(read).collect();
    assert!(disputed.is_empty(), "{}", disputed.join("\n"));
    assert!(scripts.len() > 500 && !refused.is_empty());
}
