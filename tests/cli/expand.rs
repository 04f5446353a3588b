//! `harnesslint expand`.

use serde_json::{Value, json};

use crate::pipelines::wait_template;
use crate::policies::{PIPELINE, TEMPLATE};
use crate::repo::Repo;

const SHIP: &str = "/pipeline/stages/1/parallel/0/stage";

fn project() -> Repo {
    Repo::new().with("p.yaml", PIPELINE).with("t.yaml", TEMPLATE)
}

fn expanded(repo: &Repo, arguments: &str, pointer: &str) -> Value {
    let json = repo.run(&format!("expand --format json {arguments}")).ends(0, "").json();
    json.pointer(pointer).unwrap_or_else(|| panic!("no {pointer} in {json:#}")).clone()
}

#[test]
fn a_template_stands_beside_its_link_with_the_callers_values() {
    let repo = project();
    let mut spec =
        serde_yaml::from_str::<Value>(TEMPLATE).unwrap()["template"]["spec"]["spec"].take();
    spec["execution"]["steps"][0]["step"]["timeout"] = "5m".into();
    let link = json!({"templateRef": "deploy", "versionLabel": "v2"});
    let mut expected: Value = serde_yaml::from_str(PIPELINE).unwrap();
    *expected.pointer_mut(SHIP).unwrap() = json!({"name": "Ship", "identifier": "ship", "template": link, "type": "Custom", "spec": spec});
    assert_eq!(expanded(&repo, "p.yaml", ""), expected);
    assert_eq!(serde_yaml::from_str::<Value>(&repo.run("expand p.yaml").stdout).unwrap(), expected);
}

#[test]
fn nested_templates_take_each_callers_own_values() {
    let outer = "template: {name: o, identifier: outer, orgIdentifier: default, projectIdentifier: platform, versionLabel: v1, type: Pipeline, spec: \
        {timeout: 1h, stages: [{stage: {name: s, identifier: s, type: Custom, spec: {execution: {steps: [\
        {step: {identifier: a, template: {templateRef: pause, templateInputs: {spec: {duration: 1m}}}}}, \
        {step: {identifier: b, template: {templateRef: pause, templateInputs: {spec: {duration: <+input>}}}}}\
        ]}}}}]}}";
    let given = |duration| {
        format!(
            "template: {{templateRef: outer, templateInputs: {{stages: [{{stage: {{identifier: s, spec: \
             {{execution: {{steps: [{{step: {{identifier: b, template: {{templateInputs: {{spec: \
             {{duration: {duration}}}}}}}}}}}]}}}}}}}}]}}}}"
        )
    };
    let set = format!(
        "inputSet: {{name: i, identifier: slow, pipeline: {{identifier: p, {}}}}}",
        given("9m")
    );
    let repo = (Repo::new().with("w.yaml", wait_template("<+input>")).with("o.yaml", outer))
        .with("p.yaml", format!("pipeline: {{name: p, identifier: p, {}}}", given("<+input>")))
        .with("i.yaml", set);
    let durations = |arguments| {
        let steps = expanded(&repo, arguments, "/pipeline/stages/0/stage/spec/execution/steps");
        [0, 1].map(|it| steps[it]["step"]["spec"]["duration"].clone())
    };
    assert_eq!(durations("p.yaml"), ["1m", "<+input>"]);
    assert_eq!(durations("p.yaml --input-set slow"), ["1m", "9m"]);
    assert_eq!(expanded(&repo, "p.yaml", "/pipeline/timeout"), "1h");
    let nested = "/template/spec/stages/0/stage/spec/execution/steps/0/step/type";
    assert_eq!(expanded(&repo, "o.yaml", nested), "Wait");
    repo.run("expand p.yaml --input-set fast").ends(2, "it has no input set `fast`; it has slow");
}

#[test]
fn only_the_overrides_that_a_template_allows_are_applied() {
    let overrides = "versionLabel: v2\n              templateOverrides: {when: {pipelineStatus: All}, strategy: {parallelism: 2}}";
    let repo = (project().with("p.yaml", PIPELINE.replace("versionLabel: v2", overrides)))
        .with("t.yaml", format!("{TEMPLATE}  allowedOverrides: [ConditionalExecution]\n"));
    let stage = expanded(&repo, "p.yaml", SHIP);
    assert_eq!(
        [&stage["when"], &stage["strategy"]],
        [&json!({"pipelineStatus": "All"}), &Value::Null]
    );
    assert_eq!(stage["template"].get("templateOverrides"), None);
}

#[test]
fn scalars_keep_their_types_and_aliases_are_resolved() {
    let text = "pipeline:\n  name: p\n  identifier: p\n  x: &x {a: 1, b: '1', c: 1.5, d: true, e: no}\n  \
                tags: {<<: *x, a: 010, f: ~}\n  stages: []\n";
    let tags = expanded(&Repo::new().with("p.yaml", text), "p.yaml", "/pipeline/tags");
    assert_eq!(tags, json!({"a": "010", "b": "1", "c": 1.5, "d": true, "e": "no", "f": null}));
}

#[test]
fn an_absent_template_is_left_as_it_is_with_a_warning() {
    let repo = project().without("t.yaml");
    repo.run("expand p.yaml")
        .ends(0, "warning: `ship` is left as it is: template `deploy` is absent");
    assert_eq!(expanded(&repo, "p.yaml", ""), serde_yaml::from_str::<Value>(PIPELINE).unwrap());
}

#[test]
fn what_cannot_be_expanded_is_an_error() {
    let repo = (project().with("broken.yaml", PIPELINE.replace("type: CI", "type CI")))
        .with("steps.yaml", "- step: {type: Wait, name: w, identifier: w, spec: {duration: 5m}}\n")
        .with("v1.yaml", "version: 1\npipeline:\n  stages:\n    - steps:\n        - run: make\n")
        .with("other.yaml", "a: 1\n");
    for (file, reason) in [
        ("broken.yaml", "it is not valid YAML"),
        ("steps.yaml", "it holds no pipeline and no template"),
        ("v1.yaml", "only the classic syntax"),
        ("other.yaml", "it is not a Harness file"),
        (".", "it is a folder"),
    ] {
        let run = repo.run(&format!("expand {file}"));
        assert_eq!(run.ends(2, &format!("cannot expand {file}: {reason}")).stdout, "");
    }
}
