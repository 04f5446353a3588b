//! Hover.

use super::*;

fn shown(editor: &Editor) -> String {
    let hover = editor.hover().expect("a hover");
    format!("«{}» {}", &editor.text()[hover.range], hover.markdown)
}

#[track_caller]
fn assert_shows(text: &str, parts: &[&str]) {
    let shown = shown(&Editor::new(text));
    for part in parts {
        assert!(shown.contains(part), "no {part:?} in:\n{shown}");
    }
}

fn queue(key: &str, scope: &str) -> String {
    iacm(&step("q", "Qu‸eue", &format!("spec: {{key: {key}, scope: {scope}}}")))
}

/// The command of a step that runs between `a` and `c`.
fn command(text: &str) -> String {
    let steps = [
        step("a", "Run", "spec: {outputVariables: [{name: sha}]}"),
        step("b", "Run", &format!("spec: {{command: '{text}'}}")),
        step("c", "Wait", "spec: {}"),
    ];
    custom(&steps.concat())
}

fn gate_in_pod(stage_timeout: &str, timeout: &str) -> String {
    let group = "- stepGroup:\n    identifier: g\n    stepGroupInfra: {type: KubernetesDirect}\n    steps:\n      ";
    let steps =
        step("a", "Wait", "timeout: 3h") + group + &step("gate", "HarnessApproval", timeout);
    pipeline("Custom", stage_timeout, &steps)
}

#[test]
fn a_queue_shows_its_key_how_long_it_is_held_and_who_else_takes_it() {
    let text = queue("net-<+pipeline.variables.region>", "Stage");
    let facts = "The key is `net-eu`. It is held until stage `work` ends.

Also taken by:
- pipeline `nightly` at `nightly.yaml:18`";
    assert_shows(&text, &["«Queue» `Queue` step: Waits until", facts]);
    assert_shows(
        &text.replace(CURSOR, "").replace("key:", "‸key:"),
        &["«key» `key` (required)", facts],
    );
    assert_shows(&queue("own", "Pipeline"), &["the whole run ends", "No other Queue"]);
    assert_shows(&queue("<+input>", "Stage"), &["The key is a runtime input."]);
    assert_shows(&queue("a<+pipeline.executionId>", "Stage"), &["so no run waits"]);
}

#[test]
fn an_open_value_shows_what_input_sets_make_of_it() {
    let (name, text) = NEIGHBOURS[3];
    let shown = shown(&Editor::named(name, &text.replace("variables.zone", "variables.‸zone")));
    for part in
        ["Its value is a runtime input.", "- `north` from `europe`", "- `dns-north` from `europe`"]
    {
        assert!(shown.contains(part), "{shown}");
    }
}

#[test]
fn a_workspace_shows_who_else_works_on_it() {
    let text = iacm(&step("a", "IACMTerraformPlugin", "spec: {command: apply}"));
    let parts = ["This stage changes `net` with no Queue.", "`nightly` works on it under `net-eu`"];
    assert_shows(&text.replace("workspace: net", "workspace: ‸net"), &parts);
}

#[test]
fn a_timeout_shows_the_chain_of_clocks() {
    let expected = "«2h» The clocks around its longest approval:
- pipeline `main`: not set, so the account's limit
- stage `work`: 2h
- pod of group `g`: 24h
- step `gate`: 30h

Of the known ones, the stage's clock ends first, after 2h. When a stage expires, its rollback \
steps do not run. Earlier steps may use 3h of the stage's time.";
    assert_eq!(shown(&Editor::new(&gate_in_pod("timeout: ‸2h", "timeout: 30h"))), expected);
    assert_shows(
        &gate_in_pod("timeout: <+input>", "timeout: ‸1h"),
        &["`work`: not known (`<+input>`)"],
    );
    assert_shows(&iacm("- step: {type: ‸IACMApproval}"), &["1h (the default)"]);
}

#[test]
fn the_pod_depends_on_the_feature_flag() {
    for (flag, expected) in [
        (None, "The pod's clock ends first, after 24h, unless that flag is on."),
        (Some(false), "The pod's clock ends first, after 24h."),
        (Some(true), "The step's clock ends first, after 30h."),
    ] {
        let mut editor =
            Editor::new(&(gate_in_pod("timeout: 2d", "‸timeout: 30h") + "  timeout: 3d"));
        editor.settings.stage_timeout_flag = flag;
        assert!(shown(&editor).ends_with(expected), "{}", shown(&editor));
    }
}

#[test]
fn an_expression_shows_its_definition_and_value() {
    for (expression, parts) in [
        (
            "é <+pipe‸line.variables.region>",
            &[
                "«pipeline.variables.region» `region`: variable of the pipeline, defined at `main.yaml:7`.\n\nIts value is `eu`.",
            ][..],
        ),
        (
            "<+pipeline.variables.tier‸",
            &["`gold`, unless a run overrides", "Allowed values: `gold`, `tin`."],
        ),
        ("<+<+‸org.identifier>.toUpperCase()>", &["«org.identifier»", "Its value is `acme`."]),
        (
            "<+steps.a.output.outputVariables.‸sha>",
            &["Output `sha` of step `a`, declared at `main.yaml:17`", "has ended"],
        ),
        (
            "<+execution.steps.‸c.status>",
            &["«execution.steps.c» `c`: step of type `Wait`", "runs later"],
        ),
        ("<+input>.‸default(1)", &["«default» `default`: The value when"]),
    ] {
        assert_shows(&command(expression), parts);
    }
    for silent in ["<+pipeline.variables.‸regoin>", "<+unheard.‸of>", "echo‸ and <+org.name>"]
    {
        assert_eq!(Editor::new(&command(silent)).hover(), None, "{silent}");
    }
}

#[test]
fn a_template_reference_shows_its_inputs() {
    let call =
        |link| custom(&format!("- step: {{identifier: a, template: {{templateRef: {link}}}}}"));
    let inputs = "Template `lock` of type `Queue`, version `v10`, at `lock-v2.yaml:1`.

Inputs:
- `key`: `net-eu`
- `scope`: left as `<+input>.default(Stage).allowedValues(Pipeline,Stage)`

Other versions: `v9`.

The key is `net-eu`.";
    assert_shows(
        &call("‸lock, versionLabel: v10, templateInputs: {spec: {key: net-eu}}"),
        &[inputs],
    );
    assert_shows(&call("‸lock"), &["has the versions `v9`, `v10`"]);
    assert_shows(&call("‸absent"), &["`absent` is not in this project"]);
    let stage = custom("") + "    - stage: {template: {templateRef: ‸org.deploy}}";
    assert_shows(&stage, &["- `variables.target.value`: left as", "- `soak.duration`: left as"]);
}

#[test]
fn the_structure_is_explained_in_v0_and_v1() {
    assert_shows(&custom("- ‸parallel: []"), &["Items that start together."]);
    assert_shows(
        &iacm(&step("a", "IACMOpenTofuPlugin", "spec: {command: ‸apply}")),
        &["Makes the changes"],
    );
    assert_shows(&custom(&step("a", "‸K8sApply", "spec: {}")), &["admit it: `Deployment`."]);
    let v1 = "pipeline:\n  stages:\n    - id: a\n      steps:\n        - ‸queue: {key: net-eu, scope: Stage}";
    assert_shows(v1, &["Waits until no other run", "until stage `a` ends", "`nightly`"]);
    assert_eq!(Editor::new("kind: Pod\n‸timeout: 1h").hover(), None);
}

#[test]
fn users_text_stays_text() {
    let text = queue("\"`a` [b](c) <i>\\n# d\"", "Stage");
    assert_shows(&text, &["The key is `` `a` [b](c) <i>\\n# d ``."]);
}
