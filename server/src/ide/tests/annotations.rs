//! Inlay hints and semantic tokens.

use super::*;
use crate::ide::{inlay_hints, semantic_tokens};

/// Each hint after the word that it follows.
fn hints(editor: &Editor) -> Vec<String> {
    let found = inlay_hints(&editor.project, editor.file, 0..usize::MAX, &editor.settings);
    let word = |offset| editor.text()[..offset].rsplit(' ').next().unwrap();
    found.iter().map(|hint| format!("{} «{}»", word(hint.offset), hint.label)).collect()
}

fn queue(key: &str) -> String {
    iacm(&step("q", "Queue", &format!("spec: {{key: {key}, scope: Stage}}")))
}

#[test]
fn a_key_is_hinted_when_resolving_it_says_something() {
    for (key, expected) in [
        ("<+project.identifier>-<+workspace.identifier>", Some("= shop-net")),
        ("'<+pipeline.variables.tier>'", Some("= gold")),
        ("<+org.identifier>-<+trigger.type>", Some("= acme-<+trigger.type>")),
        ("<+trigger.type>", None),
        ("<+input>.default(a)", None),
        ("plain", None),
    ] {
        let expected = Vec::from_iter(expected.map(|label| format!("{key} «{label}»")));
        assert_eq!(hints(&Editor::new(&queue(key))), expected);
    }
}

#[test]
fn a_key_inside_a_template_is_hinted_at_the_call() {
    let text = custom("- step: {identifier: a, template: {templateRef: lock, versionLabel: v9}}");
    assert_eq!(hints(&Editor::new(&text)), ["lock «key shared»"]);
}

#[test]
fn hints_keep_to_the_range_asked_about() {
    let Editor { project, file, settings, .. } = Editor::new(&queue("<+org.identifier>"));
    assert_eq!(inlay_hints(&project, file, 0..100, &settings), []);
}

#[test]
fn an_approval_is_hinted_when_a_shorter_clock_cuts_it() {
    let gate = step("gate", "HarnessApproval", "timeout: 30h");
    let pod = format!(
        "- stepGroup:\n    stepGroupInfra: {{type: KubernetesDirect}}\n    steps:\n      {gate}"
    );
    for (stage, steps, flag, expected) in [
        ("timeout: 2h", &gate, None, Some("cut to 2h by the stage")),
        ("timeout: 30h", &gate, None, None),
        ("timeout: <+input>", &gate, None, None),
        ("", &pod, Some(true), Some("cut to 24h by the pod")),
        ("timeout: 2d", &pod, Some(false), Some("cut to 24h by the pod")),
        ("timeout: 2d", &pod, None, Some("may be cut to 24h by the pod")),
        ("timeout: 2d", &pod, Some(true), None),
    ] {
        let mut editor = Editor::new(&pipeline("Custom", stage, steps));
        editor.settings.stage_timeout_flag = flag;
        assert_eq!(
            hints(&editor),
            Vec::from_iter(expected.map(|it| format!("30h «{it}»"))),
            "{stage} {flag:?}"
        );
    }
    let default = pipeline("IACM", "timeout: 30m", "- step: {type: IACMApproval}");
    assert_eq!(hints(&Editor::new(&default)), ["IACMApproval «cut to 30m by the stage»"]);
}

/// The tokens of a step's lines, without the delimiters.
fn tokens(lines: &str) -> String {
    let editor = Editor::new(&custom(&format!("- step:\n    identifier: a\n    ‸{lines}")));
    let all = semantic_tokens(&editor.project, editor.file).into_iter();
    let own = all.filter(|it| {
        it.range.start >= editor.offset && it.kind != crate::ide::TokenKind::Delimiter
    });
    own.map(|it| format!("{}:{:?}", &editor.text()[it.range], it.kind))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_parts_of_an_expression_are_told_apart() {
    for (lines, expected) in [
        ("x: é <+pipeline.variables.region>", "pipeline:Root variables:Property region:Variable"),
        ("x: <+pipeline.variables.regoin", "pipeline:Root variables:Property regoin:Property"),
        (
            "x: \"\\t<+steps.a.name.split(\\\",\\\")[0]>\"",
            "steps:Root a:Unit name:Property split:Method \\\",\\\":String 0:Number",
        ),
        (
            "when: {condition: <+env.type> != null}",
            "env:Root type:Property !:Operator =:Operator null:Keyword",
        ),
        ("x: <+input>.default(a)", "input:Root default:Method"),
        ("x: |\n      <+f('a\n      b')>", "f:Method 'a:String b':String"),
        ("x: a > b # <+not.one>", ""),
    ] {
        assert_eq!(tokens(lines), expected);
    }
}
