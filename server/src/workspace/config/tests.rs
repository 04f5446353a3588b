//! Tests of reading the configuration, and of its schema and manual.

use serde_json::{Value, json};

use super::parse::{FEATURE_FLAGS, IGNORE_KEYS, KEYS, LEVELS, WORKSPACE_KEYS};
use super::*;
use crate::rules::Severity;

fn parse(text: &str) -> Result<Config, ConfigError> {
    Config::parse(Path::new("/repo/.harnesslint.yaml"), text)
}

#[test]
fn reads_every_setting() {
    let config = parse(
        "rules: {queue-after-plan: info, queue-key-mismatch: off, approval-outlives-pod: false}\n\
         exclude: [legacy/**]\n\
         feature-flags: {CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT: true}\n\
         workspaces:\n  net_prod: {connector: account.github, public-repository: false}\n",
    )
    .unwrap();
    let severity = |name| config.severity(rules::find(name).unwrap());
    assert_eq!(severity("queue-after-plan"), Some(Severity::Info));
    assert_eq!(severity("queue-key-mismatch"), None);
    assert_eq!(severity("approval-outlives-pod"), None);
    assert!(config.excludes(Path::new("/repo/legacy/a.yaml")));
    assert!(!config.excludes(Path::new("/repo/new/legacy/a.yaml")));
    assert_eq!(config.settings.stage_timeout_flag, Some(true));
    let facts = &config.settings.workspaces["net_prod"];
    assert_eq!(facts.connector.as_deref(), Some("account.github"));
    assert_eq!(facts.public_repository, Some(false));
}

#[test]
fn an_empty_file_or_section_sets_nothing() {
    for text in ["", "# nothing yet\n", "---\n", "rules:\nexclude:\nignore:\nworkspaces:\n"] {
        assert!(parse(text).unwrap().settings.levels.is_empty(), "{text}");
    }
}

#[test]
fn a_mistake_is_marked_and_explained() {
    let cases = [
        ("# é日\nexlude: [a]", "exlude", "did you mean `exclude`?"),
        ("rules:\r\n  queue-afer-plan: off", "queue-afer-plan", "`queue-after-plan`?"),
        ("rules: {queue-after-plan: warn}", "warn", "did you mean `warning`?"),
        ("rules: {queue-after-plan: true}", "true", "must be one of error, warning, info, off"),
        ("rules: 3", "3", "`rules` must be a mapping"),
        ("exclude: [a, 'b[']", "'b['", "invalid pattern `b[`"),
        ("exclude:\n  - **/a.yaml", "*/a.yaml", "in quotes"),
        ("feature-flags: {CDS_STAGE_TIMEOUT: true}", "CDS_STAGE_TIMEOUT", "GROUP_STAGE_TIMEOUT`?"),
        ("workspaces: {a: {public: true}}", "public", "`public-repository`?"),
        ("workspaces: {a: {public-repository: maybe}}", "maybe", "must be true or false"),
        ("ignore:\n- {rules: queue-after-plan, path: a}", "path", "did you mean `paths`?"),
        ("ignore: [queue-after-plan]", "queue-after-plan", "needs `rules`, and `paths` or"),
        ("include: [../absent]", "../absent", "cannot include `../absent`"),
        ("schema: absent", "absent", "cannot use the schema `absent`"),
    ];
    for (text, marked, message) in cases {
        let error = parse(text).err().expect(text);
        assert_eq!(&text[error.range.clone()], marked, "{error}");
        assert_eq!(error.line, text.lines().count(), "{error}");
        assert!(error.message.contains(message), "{error}");
    }
}

/// `UPDATE_SCHEMA=1 cargo test` writes a new rule's name into the schema.
#[test]
fn the_json_schema_names_what_the_parser_accepts() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schemas/harnesslint.schema.json");
    let mut schema: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let mut names: Vec<_> = rules::all().map(|rule| rule.name).collect();
    names.sort_unstable();
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        schema["definitions"]["rule"]["enum"] = json!(names);
        std::fs::write(path, format!("{schema:#}\n")).unwrap();
    }
    assert_eq!(schema["definitions"]["rule"]["enum"], json!(names), "run with UPDATE_SCHEMA=1");

    let keys = |pointer: &str| -> Vec<&str> {
        let object = schema.pointer(pointer).unwrap();
        assert_eq!(object["additionalProperties"], false, "{pointer}");
        object["properties"].as_object().unwrap().keys().map(String::as_str).collect()
    };
    assert_eq!(keys(""), KEYS);
    assert_eq!(keys("/definitions/ignore"), IGNORE_KEYS);
    assert_eq!(keys("/properties/feature-flags"), FEATURE_FLAGS);
    assert_eq!(keys("/properties/workspaces/additionalProperties"), WORKSPACE_KEYS);

    let levels = schema["properties"]["rules"]["additionalProperties"]["enum"].as_array().unwrap();
    assert_eq!(levels.iter().filter_map(Value::as_str).collect::<Vec<_>>(), LEVELS);
    for level in levels {
        assert!(parse(&format!("rules: {{queue-after-plan: {level}}}")).is_ok(), "{level}");
    }
}

#[test]
fn the_examples_in_the_manual_are_valid() {
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/configuration.md");
    let manual = std::fs::read_to_string(manual).unwrap().replace("\r\n", "\n");
    let blocks = manual.split("```yaml\n# .harnesslint.yaml\n").skip(1);
    let examples: Vec<_> = blocks.filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert_eq!(parse(example).err(), None);
    }
}
