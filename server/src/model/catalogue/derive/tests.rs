use serde_json::json;

use super::*;
use crate::model::catalogue::Catalogue;

fn link(name: &str) -> Json {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn typed(name: &str, spec: Json) -> Json {
    json!({
        "type": "object",
        "required": ["identifier", "type"],
        "properties": {
            "description": {"desc": "Never copied"},
            "identifier": {"type": "string", "pattern": "^[a-z_]{0,127}$"},
            "type": {"type": "string", "enum": [name]},
        },
        "allOf": [{
            "if": {"properties": {"type": {"const": name}}},
            "then": {"properties": {"spec": spec}},
        }],
    })
}

fn wrapper(key: &str, alternatives: &[&str]) -> Json {
    let alternatives: Vec<_> = alternatives.iter().map(|name| link(name)).collect();
    json!({"type": "object", "properties": {key: {"oneOf": alternatives}}})
}

fn schema() -> Json {
    let steps = |item| json!({"properties": {"steps": {"type": "array", "items": link(item)}}});
    json!({
        "properties": {"pipeline": link("pipeline")},
        "definitions": {
            "pipeline": {"properties": {"stages": {"type": "array", "items": link("stages")}}},
            "stages": wrapper("stage", &["Build", "Ship"]),
            "Build": typed("Build", steps("build/ExecutionWrapperConfig")),
            "Ship": typed("Ship", steps("ship/ExecutionWrapperConfig")),
            "build": {"ExecutionWrapperConfig": wrapper("step", &["Nap"])},
            "ship": {"ExecutionWrapperConfig": wrapper("step", &["Nap", "Teleport"])},
            "Nap": typed("Nap", json!({"type": "object"})),
            "Teleport": typed("Teleport", link("TeleportInfo")),
            "TeleportInfo": {
                "type": "object",
                "required": ["mode"],
                "oneOf": [{"required": ["near"]}, {"required": ["far"]}],
                "properties": {
                    "mode": {"oneOf": [
                        {"type": "string", "enum": ["Fast", "Safe"]},
                        {"type": "string", "pattern": "^<\\+.*"},
                    ]},
                    "near": {"oneOf": [{"type": "boolean"}, {"type": "string"}]},
                    "far": {"type": "array", "items": {"type": "integer"}},
                    "wait": {"type": "string", "pattern": "[0-9]+[smhwd]"},
                },
            },
        },
    })
}

fn derived(schema: Json) -> Result<Catalogue, String> {
    Catalogue::derive(vec![(Part::of_schema(&schema).unwrap(), schema)])
}

#[test]
fn steps_become_variants_with_the_stages_that_admit_them() {
    let catalogue = derived(schema()).unwrap();
    let step = "\nStep\n  identifier!: identifier\n  spec: any\n  type!: variant\n  by type\n  \
                when Nap in Build Ship\n    spec: @Map\n  \
                when Teleport in Ship\n    spec: @TeleportInfo\n";
    let spec = "\nTeleportInfo\n  far: [number]\n  mode!: (Fast Safe)\n  near: boolean\n  \
                wait: duration\n  needs far near\n";
    assert!(catalogue.table().contains(step), "{}", &catalogue.table()[..1500]);
    assert!(catalogue.table().contains(spec), "{}", &catalogue.table()[..1500]);
    assert!(!catalogue.table().contains("Never copied"));
}

#[test]
fn parts_that_a_copy_lacks_stay_as_built_in_and_the_overlay_still_applies() {
    let catalogue = derived(schema()).unwrap();
    assert!(catalogue.named("RunStepInfo").is_none());
    assert!(
        catalogue.named("v1/Pipeline").is_some() && catalogue.named("trigger/trigger").is_some()
    );
    assert!(catalogue.named("Stage").unwrap().keys.iter().any(|key| &*key.name == "dependsOn"));
    assert_eq!(&Catalogue::derive(Vec::new()).unwrap(), Catalogue::builtin());
}

#[test]
fn cycles_and_dangling_references_end() {
    let mut schema = schema();
    let definitions = &mut schema["definitions"];
    definitions["Ring"] = json!({"allOf": [link("Ring")], "properties": {"again": link("Ring")}});
    definitions["Echo"] = json!({"oneOf": [link("Echo"), link("Gone")]});
    definitions["Deep"] = json!({"type": "array", "items": link("Deep")});
    definitions["TeleportInfo"] =
        json!({"properties": {"a": link("Ring"), "b": link("Echo"), "c": link("Deep"), "x y": {}}});
    let spec = "\nTeleportInfo\n  a: @Ring\n  b: any\n  c: [[[[[any]]]]]\n\n";
    assert!(derived(schema).unwrap().table().contains(spec));
}

#[test]
fn a_schema_with_no_steps_is_refused() {
    let error = derived(json!({"properties": {"pipeline": {"type": "object"}}})).unwrap_err();
    assert_eq!(error, "it defines no step types");
}
