//! Completion inside `<+`.

use super::*;

/// The script of the step `here`, which runs after `first` and a group, beside `twin`, before `last`.
fn script(text: &str) -> String {
    let steps = format!(
        "\
- step: {{identifier: first, type: ShellScript, spec: {{outputVariables: [{{name: sha}}, {{name: a-b}}]}}}}
- step: {{identifier: off, type: Wait, when: {{condition: 'false'}}}}
- stepGroup:
    identifier: group
    steps:
      - step: {{identifier: inner, type: Wait}}
- parallel:
    - step: {{identifier: twin, type: Wait}}
    - step:
        identifier: here
        type: Run
        spec:
          command: {text}
- step: {{identifier: last, type: Wait}}"
    );
    pipeline("Custom", "variables: [{name: size, value: 3}]", &steps)
        + "    - stage: {identifier: later, type: Custom}\n"
}

#[test]
fn each_segment_offers_what_exists_and_has_run() {
    for (path, expected) in [
        ("pipeline.variables.", &["region", "tier"][..]),
        ("stage.variables.", &["size"]),
        ("pipeline.stages.", &["work"]),
        ("pipeline.stages.work.spec.", &["execution"]),
        ("pipeline.stages.work.spec.execution.steps.", &["first", "group"]),
        ("execution.", &["steps"]),
        ("execution.steps.group.steps.", &["inner"]),
        ("steps.first.output.", &["outputVariables"]),
        ("steps.first.output.outputVariables.", &["sha", "a-b"]),
        ("org.", &["identifier", "name"]),
        ("pipeline.triggeredBy.", &["name", "email"]),
        ("pipeline.stages.nowhere.", &[]),
        ("unheard.of.", &[]),
    ] {
        assert_eq!(labels(&script(&format!("echo <+{path}‸"))), expected, "{path}");
    }
}

#[test]
fn roots_depend_on_the_place() {
    let wanted =
        "pipeline stage steps secrets !input !matrix !repeat !stepGroup !workspace !service";
    assert_offers(&script("echo <+‸"), wanted);
    let whole = "pipeline.variables.region stage.variables.size execution.steps.first.output.outputVariables.sha";
    assert_offers(&script("echo <+‸"), whole);
    let looped = step("a", "Run", "strategy: {matrix: {os: [a]}}, spec: {command: <+‸}");
    assert_offers(&iacm(&looped), "input matrix strategy workspace !repeat !steps");
    assert_eq!(labels(&iacm(&looped.replace("<+", "<+matrix."))), ["os"]);
}

#[test]
fn an_expression_is_completed_in_any_kind_of_scalar() {
    for (typed, done) in [
        ("<+pipeline.variables.re‸>", "<+pipeline.variables.region>"),
        (r#""{\"a\": \"<+pipeline.variables.‸"#, r#""{\"a\": \"<+pipeline.variables.region"#),
        ("<+pipeline.variables.t‸ier> > log", "<+pipeline.variables.region> > log"),
        ("\"é🚀 \\t <+pipeline.variables.‸", "\"é🚀 \\t <+pipeline.variables.region"),
        ("<+<+org.name> == pipeline.variables.‸", "<+<+org.name> == pipeline.variables.region"),
        (
            "|\n            a: b\n            # <+pipeline.variables.‸",
            "|\n            a: b\n            # <+pipeline.variables.region",
        ),
    ] {
        assert_eq!(accept(&script(typed), "region"), script(done));
    }
    let when = step("a", "Wait", "when: {condition: pipeline.variables.‸ == 1}");
    assert_eq!(labels(&custom(&when)), ["region", "tier"]);
    assert_eq!(labels(&script("<+org.name>.‸")), [""; 0]);
}

#[test]
fn a_name_that_cannot_follow_a_dot_is_quoted() {
    let path = "<+steps.first.output.outputVariables.";
    assert_eq!(accept(&script(&format!("{path}‸")), "a-b"), script(&format!("{path}get(\"a-b\")")));
}

#[test]
fn a_runtime_input_is_closed_and_offered_its_methods() {
    assert_eq!(accept(&script("<+in‸"), "input"), script("<+input>"));
    assert_eq!(accept(&script("<+in‸>"), "input"), script("<+input>"));
    assert_offers(&script("<+input>.default(a).‸"), "allowedValues executionInput !default");
}

#[test]
fn a_variable_is_not_offered_to_itself() {
    let text = custom("").replace("value: eu", "value: <+pipeline.variables.‸>");
    assert_eq!(labels(&text), ["tier"]);
}

#[test]
fn v1_has_inputs_and_braces() {
    let text = "pipeline:\n  inputs:\n    my-zone: {type: string}\n  stages:\n    - steps:\n        - run: echo ${{ inputs.‸";
    assert_eq!(accept(text, "my-zone"), text.replace(CURSOR, "my-zone"));
}

#[test]
fn a_template_is_offered_the_variables_of_its_callers() {
    let call = "- step: {identifier: a, template: {templateRef: lock, versionLabel: v9}}";
    let caller = pipeline("Custom", "variables: [{name: size, value: 3}]", call);
    for (path, expected) in [("pipeline", &["region", "tier"][..]), ("stage", &["size"])] {
        let template = NEIGHBOURS[0].1.replace("shared", &format!("<+{path}.variables.‸>"));
        let mut editor = Editor::named(NEIGHBOURS[0].0, &template);
        editor.add("caller.yaml", caller.clone());
        assert_eq!(editor.labels(), expected);
    }
}

#[test]
fn a_comparison_is_offered_the_values_that_can_occur() {
    let of = |condition: &str| {
        let step = format!("- step:\n    type: Wait\n    when:\n      condition: {condition}");
        let variables = "variables: [{name: size, value: '<+input>.allowedValues(s,m)'}]";
        labels(&pipeline("Custom", variables, &step))
    };
    assert_eq!(of("<+trigger.event> == \"‸\""), ["PR", "PUSH"]);
    assert_eq!(of("<+stage.variables.size> != '‸'"), ["s", "m"]);
    assert!(of("<+trigger.branch> == \"‸\"").is_empty());
}
