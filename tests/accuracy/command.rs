//! `harnesslint catalogue`, and the `schema:` setting that shares its code.

use std::fs;

use serde_json::json;

use crate::{findings, harnesslint, reference_material};

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn the_committed_table_is_what_the_command_derives() {
    let output = harnesslint(&reference_material::path("harness-schema"), &["catalogue", "."]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let is_current = output.stdout == include_bytes!("../../schemas/catalogue.txt");
    assert!(is_current, "schemas/catalogue.txt is stale; see schemas/README.md");
}

#[test]
fn a_configured_schema_teaches_a_new_step_type() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let rules = || findings(folder.path()).iter().map(|f| f["rule"].clone()).collect::<Vec<_>>();
    write("p.yaml", "steps:\n- step: {identifier: a, type: Teleport, spec: {destinaton: moon}}\n");
    assert_eq!(rules(), ["unknown-type"]);

    let link = |name: &str| json!({"$ref": format!("#/definitions/{name}")});
    let typed = |name, spec| json!({"properties": {"identifier": {}, "type": {"enum": [name]}, "spec": spec}});
    let steps = json!({"type": "array", "items": link("ExecutionWrapperConfig")});
    let schema = json!({
        "properties": {"pipeline": {"properties": {"stage": {"oneOf": [link("Custom")]}}}},
        "definitions": {
            "Custom": typed("Custom", json!({"properties": {"steps": steps}})),
            "ExecutionWrapperConfig": {"properties": {"step": {"oneOf": [link("Nap"), link("Teleport")]}}},
            "Nap": typed("Nap", json!({})),
            "Teleport": typed("Teleport", json!({"properties": {"destination": {"type": "string"}}})),
        },
    });
    write("newer.json", &schema.to_string());
    write(".harnesslint.yaml", "schema: newer.json\n");
    assert_eq!(rules(), ["misspelt-key"]);
}

#[test]
fn a_bad_copy_gets_a_reason_and_leaves_the_table_alone() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("table.txt", "kept"), ("cut.json", "{\"a\":"), ("other.json", "{}")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for (path, reason) in [
        (".", "holds none of v0/pipeline.json"),
        ("absent.json", "cannot use absent.json"),
        ("cut.json", "it is not JSON"),
        ("other.json", "it is not Harness's pipeline or trigger schema"),
    ] {
        let output = harnesslint(folder.path(), &["catalogue", path, "--output", "table.txt"]);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2));
        assert!(errors.contains(reason), "{errors}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("table.txt")).unwrap(), "kept");
}
