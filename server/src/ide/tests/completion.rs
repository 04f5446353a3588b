//! Keys and values from the catalogue.

use super::*;

const V1: &str = "pipeline:\n  stages:\n    - id: a\n      steps:\n        - run: echo\n";

#[test]
fn step_types_are_those_that_the_stage_admits() {
    let typing = "- step:\n    identifier: a\n    type: ‸";
    assert_offers(&iacm(typing), "Queue IACMTerraformPlugin !K8sApply !<+input>");
    assert_offers(&pipeline("CI", "", typing), "Run !Queue");
    assert_offers(&pipeline("CI", "", "- ‸"), "Run stepGroup parallel !Queue");
}

#[test]
fn a_container_group_is_offered_no_approval_that_fails_there() {
    let group = |infra| {
        custom(&format!(
            "- stepGroup:\n    identifier: g\n    stepGroupInfra: {{type: {infra}}}\n    steps:\n      - ‸"
        ))
    };
    assert_offers(&group("KubernetesDirect"), "HarnessApproval !JiraApproval !CustomApproval");
    assert_offers(&group("Delegate"), "JiraApproval");
}

#[test]
fn missing_keys_come_first_and_written_ones_not_at_all() {
    let text = custom("- step:\n    type: Queue\n    identifier: a\n    ‸");
    assert_eq!(labels(&text)[..3], ["name", "spec", "timeout"]);
    assert_offers(&text, "when !type !identifier !template");
    assert_eq!(labels(&custom("- step: {identifier: a}\n  ‸")), [""; 0]);
}

#[test]
fn a_key_that_another_makes_necessary_comes_first() {
    let text = custom(
        "- step:\n    type: BuildAndPushDockerRegistry\n    identifier: a\n    spec:\n      connectorRef: hub\n      repo: a/b\n      ‸",
    );
    assert_eq!(labels(&text)[0], "tags");
}

#[test]
fn a_key_brings_what_it_requires() {
    let step =
        |rest: &str| custom(&format!("- step:\n    type: Wait\n    {rest}\n    identifier: a"));
    assert_eq!(accept(&step("sp‸"), "spec"), step("spec:\n      duration: 10m"));
    assert_eq!(accept(&step("‸"), "when"), step("when:\n      stageStatus: Success"));
    assert_eq!(accept(&step("na‸"), "name"), step("name: "));
    assert_eq!(accept(&step("de‸x: text"), "description"), step("description: text"));
}

#[test]
fn values_are_completed_however_the_line_is_left() {
    for (typed, done) in [
        ("spec:\n      scope: ‸", "spec:\n      scope: Stage"),
        ("spec:\n      scope:‸", "spec:\n      scope: Stage"),
        ("spec:\n      scope: Pi‸peline # why", "spec:\n      scope: Stage # why"),
        ("spec:\n      scope: \"S‸", "spec:\n      scope: \"Stage"),
        ("spec:\n      scope: '‸'", "spec:\n      scope: 'Stage'"),
        ("spec: {key: é🚀, scope: ‸}", "spec: {key: é🚀, scope: Stage}"),
        ("spec: {key: k, scope: St‸", "spec: {key: k, scope: Stage"),
    ] {
        let step =
            |rest| custom(&format!("- step:\n    type: Queue\n    {rest}\n    identifier: a"));
        assert_eq!(accept(&step(typed), "Stage"), step(done));
        assert_eq!(labels(&step(typed).replace('\n', "\r\n")), ["Pipeline", "Stage"], "{typed}");
    }
}

#[test]
fn keys_are_completed_in_flow_style_and_values_in_lists() {
    assert_eq!(labels(&custom(&step("a", "Queue", "spec: {key: k, ‸}"))), ["scope"]);
    let errors = |list| {
        pipeline("Custom", &format!("failureStrategies:\n  - onFailure:\n      errors:{list}"), "")
    };
    for list in [" [Timeout, ‸]", "\n        - ‸", "\n        - Timeout\n        ‸"] {
        assert_offers(&errors(list), "AllErrors");
    }
}

#[test]
fn a_broken_line_elsewhere_does_not_matter() {
    let text = custom(
        "- step:\n    identifier: a\n    timeo\n    name: a\n- step:\n    type: Queue\n    spec:\n      ‸",
    );
    assert_eq!(labels(&text), ["key", "scope"]);
}

#[test]
fn free_text_comments_and_other_yaml_get_nothing() {
    for steps in [
        "- step:\n    identifier: a\n    name: my ‸",
        "- step:\n    identifier: a # ty‸",
        "- step:\n    identifier: a\n    # type: <+‸",
        "- step:\n    identifier: a\n    description: |\n      text\n      ‸",
        "- step:\n    identifier: a\n    timeout: 10m ‸",
        "- step:\n    identifier: a\n      ‸",
    ] {
        assert_eq!(labels(&custom(steps)), [""; 0], "{steps}");
    }
    assert_eq!(labels("apiVersion: v1\nkind: Pod\nspec:\n  ‸"), [""; 0]);
}

#[test]
fn an_identifier_is_made_from_the_name() {
    assert_eq!(
        labels(&custom("- step:\n    name: Wait for DNS\n    identifier: ‸")),
        ["wait_for_dns"]
    );
}

#[test]
fn v1_has_its_own_keys_and_values() {
    assert_offers(&format!("{V1}        - ‸"), "queue approval run !step !Wait");
    assert_offers(&format!("{V1}      ‸"), "workspace timeout !identifier !id");
    assert_offers(&format!("{V1}        - queue:\n            scope: ‸"), "Stage Pipeline");
    let queue = accept(&format!("{V1}        - qu‸"), "queue");
    assert_eq!(queue, format!("{V1}        - queue:\n            key: \n            scope: Stage"));
}

#[test]
fn a_fragment_and_a_second_document_are_completed() {
    assert_offers("- step:\n    identifier: a\n    type: Wait\n- ‸", "Queue Run");
    assert_offers(&format!("kind: Pod\n---\n{}", iacm("- ‸")), "Queue !K8sApply");
}
