//! Completion of what other files define: keys, templates and inputs.

use super::*;
use crate::rules::WORKSPACE_KEY;

const FEEDER: &str = "  identifier: x\n  orgIdentifier: acme\n  projectIdentifier: shop\n";

fn call(link: &str) -> String {
    custom(&format!("- step:\n    identifier: a\n    template:\n{}", indented(link, 6)))
}

fn stages(items: &str) -> String {
    custom("- step: {identifier: a}") + &indented(items, 4)
}

#[test]
fn the_key_in_use_for_the_workspace_comes_first() {
    let queue = "- step:\n    type: Queue\n    spec:\n      key: ne‸";
    assert_eq!(labels(&iacm(queue))[..2], ["net-eu", WORKSPACE_KEY]);
    assert_offers(&iacm(queue), "dns-north !ne");
    assert_eq!(labels(&iacm(queue).replace("workspace: net", "workspace: new"))[0], WORKSPACE_KEY);
    assert_eq!(labels(&custom(queue)), ["dns-north", "dns-south", "net-eu"]);
    assert!(accept(&iacm("- ‸"), "Queue").contains("key: net-eu\n"));
}

#[test]
fn a_key_that_others_compute_is_offered_as_they_write_it() {
    let mut editor = Editor::new(&iacm("- step:\n    type: Queue\n    spec:\n      key: ‸"));
    let nightly = NEIGHBOURS[3].1.replace("net-eu", WORKSPACE_KEY);
    editor.add("nightly.yaml", nightly);
    let first = &editor.completions()[0];
    assert_eq!((&*first.text, &*first.detail), (WORKSPACE_KEY, "Guards net in nightly"));
}

#[test]
fn workspaces_are_those_of_the_project() {
    assert_eq!(labels(&iacm("").replace("workspace: net", "workspace: n‸")), ["net"]);
}

#[test]
fn templates_are_those_in_reach_of_the_right_type() {
    assert_eq!(labels(&call("templateRef: ‸")), ["lock"]);
    assert_eq!(labels(&stages("- stage:\n    template:\n      templateRef: ‸")), ["org.deploy"]);
    assert_eq!(labels(&call("templateRef: lock\nversionLabel: ‸")), ["v10", "v9"]);
}

#[test]
fn template_inputs_are_what_the_template_leaves_open() {
    let link = |rest| call(&format!("templateRef: lock\nversionLabel: v10\n{rest}"));
    let inputs = "templateInputs:\n  type: Queue\n  spec:\n    key: <+input>\n    scope: Stage";
    assert_eq!(accept(&link("‸"), "templateInputs"), link(inputs));
    assert_eq!(labels(&link("templateInputs:\n  ‸")), ["type", "spec"]);
    assert_eq!(labels(&link("templateInputs:\n  spec:\n    key: k\n    ‸")), ["scope"]);
    assert_eq!(labels(&link("templateInputs:\n  spec:\n    scope: ‸")), ["Pipeline", "Stage"]);
    assert_offers(&link("templateInputs:\n  type: Queue\n  spec:\n    key: ‸"), "net-eu");
}

#[test]
fn a_call_of_a_template_is_one_snippet() {
    let call = "\
- stage:
    name: deploy
    identifier: deploy
    template:
      templateRef: org.deploy
      versionLabel: \"1\"
      templateInputs:
        type: Custom
        variables:
          - name: target
            type: String
            value: <+input>
        spec:
          execution:
            steps:
              - parallel:
                  - step:
                      identifier: soak
                      type: Wait
                      spec:
                        duration: <+input>";
    assert_eq!(accept(&stages("- ‸"), "org.deploy"), stages(call));
}

#[test]
fn an_input_set_is_offered_the_inputs_that_it_lacks() {
    let set = |rest| format!("{}{rest}", NEIGHBOURS[4].1);
    assert_eq!(labels(&set("      - ‸")), ["owner"]);
    assert_eq!(
        accept(&set("      ‸"), "owner"),
        set("      - name: owner\n        type: String\n        value: <+input>")
    );
    assert_eq!(labels(&set("").replace("north", "‸")), ["north", "south"]);
    assert_eq!(labels(&set("").replace("nightly", "‸")), ["nightly"]);
}

#[test]
fn a_trigger_is_completed_inside_its_input_yaml() {
    let trigger = |rest| format!("trigger:\n{FEEDER}  pipelineIdentifier: nightly\n{rest}");
    let yaml =
        "  inputYaml: |\n    pipeline:\n      identifier: nightly\n      variables:\n        - ‸\n";
    assert_eq!(labels(&trigger(yaml)), ["zone", "owner"]);
    assert_eq!(labels(&trigger("  inputSetRefs:\n    - ‸")), ["europe"]);
}

#[test]
fn a_chained_pipeline_and_its_inputs() {
    let chain = |rest| {
        stages(&format!(
            "- stage:\n    type: Pipeline\n    spec:\n      org: acme\n      project: shop\n      {rest}"
        ))
    };
    assert_eq!(labels(&chain("pipeline: ‸")), ["nightly"]);
    let of_own_org = chain("pipeline: ‸").replace("org: acme", "org: <+org.identifier>");
    assert_eq!(labels(&of_own_org), ["nightly"]);
    assert_eq!(
        labels(&chain("pipeline: nightly\n      inputs:\n        ‸")),
        ["identifier", "variables"]
    );
}

#[test]
fn stages_and_barriers_of_this_pipeline() {
    assert_eq!(labels(&stages("- stage:\n    identifier: b\n    dependsOn: [‸]")), ["work"]);
    let barrier = custom(&step("a", "Barrier", "spec: {barrierRef: ‸}"));
    assert_eq!(labels(&(barrier + "  flowControl:\n    barriers: [{identifier: meet}]")), ["meet"]);
}

#[test]
fn a_default_does_not_hide_the_other_values() {
    let link =
        "templateRef: lock\nversionLabel: v10\ntemplateInputs:\n  type: Queue\n  spec: {scope: ‸}";
    let mut editor = Editor::new(&call(link));
    editor.add(NEIGHBOURS[1].0, NEIGHBOURS[1].1.replace(".allowedValues(Pipeline,Stage)", ""));
    assert_eq!(editor.labels(), ["Stage", "Pipeline"]);
}
