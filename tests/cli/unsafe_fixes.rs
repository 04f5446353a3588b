//! Corrections that look like those of a slip, but that a person has to choose.

use crate::repo::Repo;

const APPROVAL: &str = "type: HarnessApproval, name: gate, identifier: gate, spec: {approvalMessage: m, \
    includePipelineExecutionHistory: true, \
    approvers: {userGroups: [sre], minimumCount: 1, disallowPipelineExecutor: true}}";

fn pipeline(stage_settings: &str, steps: &str) -> String {
    format!(
        "pipeline:\n  name: p\n  identifier: p\n  orgIdentifier: o\n  projectIdentifier: p\n  stages:\n  \
         - stage: {{name: s, identifier: s, {stage_settings}, spec: {{execution: {{steps: [{steps}]}}}}}}\n"
    )
}

/// The flags that it takes to change the file.
fn needed_flags(stage_type: &str, steps: &str, rule: &str) -> Option<&'static str> {
    let text = pipeline(&format!("type: {stage_type}"), steps);
    let repo = Repo::new().with("a.yaml", &text);
    ["--fix", "--fix --unsafe-fixes"].into_iter().find(|flags| {
        repo.run(&format!("check {flags} --select {rule}"));
        repo.read("a.yaml") != text
    })
}

fn step(step_type: &str, rest: &str) -> String {
    format!("{{step: {{type: {step_type}, name: {step_type}, identifier: {step_type}, {rest}}}}}")
}

/// The same mistake has a safe fix in the first steps, and an unsafe one in the second.
#[track_caller]
fn differ(stage_type: &str, rule: &str, steps: [String; 2]) {
    let flags = steps.map(|it| needed_flags(stage_type, &it, rule));
    assert_eq!(flags, [Some("--fix"), Some("--fix --unsafe-fixes")]);
}

#[test]
fn a_repeated_key_stays_where_two_items_may_have_run_together() {
    let repeats =
        |more| step("Wait", &format!("timeout: 1m, timeout: 1m, spec: {{duration: 1m}}{more}"));
    differ("Custom", "duplicate-key", ["", ", identifier: other"].map(repeats));
}

#[test]
fn no_safe_fix_makes_a_step_destroy() {
    let init = step("IACMOpenTofuPlugin", "spec: {command: init}");
    let plan =
        "{step: {type: IACMOpenTofuPlugin, name: p, identifier: p, spec: {command: plan-destroy}}}";
    let of = |spec| {
        format!("{init}, {plan}, {}", step("IACMTerraformPlugin", &format!("spec: {{{spec}}}")))
    };
    differ("IACM", "invalid-value", ["command: plna", "command: plan-destory"].map(of));
    differ("IACM", "misspelt-key", ["comand: plan", "comand: destroy"].map(of));
}

#[test]
fn no_safe_fix_lets_a_run_go_on_after_a_failure() {
    let with = |action| {
        let strategy = format!("{{onFailure: {{errors: [Unknown], action: {{type: {action}}}}}}}");
        step("Wait", &format!("spec: {{duration: 1m}}, failure_strategies: [{strategy}]"))
    };
    differ("Custom", "misspelt-key", ["Abort", "Ignore"].map(with));
}

#[test]
fn a_stage_gets_a_timeout_only_if_its_waits_are_known() {
    let pod = format!(
        "{{stepGroup: {{name: g, identifier: g, stepGroupInfra: {{type: KubernetesDirect}}, \
         steps: [{{step: {{{APPROVAL}, timeout: 30h}}}}]}}}}"
    );
    let after = |wait| format!("{pod}, {}", step("Wait", &format!("spec: {{duration: {wait}}}")));
    differ("Custom", "approval-outlives-pod", ["1h", "<+input>"].map(after));
}

#[test]
fn a_queue_after_a_plan_that_nothing_applies_may_be_there_for_other_steps() {
    let (plan, queue) = (
        step("IACMTerraformPlugin", "spec: {command: plan}"),
        step("Queue", "spec: {key: k, scope: Stage}"),
    );
    let last = [
        step("IACMOpenTofuPlugin", "spec: {command: apply}"),
        step("Run", "spec: {command: ./comment}"),
    ];
    differ("IACM", "queue-after-plan", last.map(|it| format!("{plan}, {queue}, {it}")));
}

#[test]
fn an_item_with_a_template_may_be_a_step_or_a_group() {
    let item = |rest| format!("{{name: a, identifier: a, {rest}}}");
    differ(
        "Custom",
        "missing-field",
        ["type: Wait, spec: {duration: 1m}", "template: {templateRef: t}"].map(item),
    );
}

#[test]
fn an_empty_text_in_an_input_set_fills_nothing() {
    let steps = format!("{{step: {{{APPROVAL}, timeout: '<+input>.default(1h)'}}}}");
    let input_set = |timeout| {
        format!(
            "inputSet:\n  name: i\n  identifier: i\n  orgIdentifier: o\n  projectIdentifier: p\n  pipeline:\n    \
             identifier: p\n    stages: [{{stage: {{identifier: s, type: Custom, spec: {{execution: \
             {{steps: [{{step: {{identifier: gate, type: HarnessApproval, timeout: '{timeout}'}}}}]}}}}}}}}]\n"
        )
    };
    let findings = |timeout| {
        let repo = Repo::new().with("a.yaml", pipeline("type: Custom, timeout: 2h", &steps));
        repo.with("i.yaml", input_set(timeout))
            .findings("--select stage-timeout-below-approval")
            .len()
    };
    assert_eq!([findings("3h"), findings("")], [1, 0]);
}
