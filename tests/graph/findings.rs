//! `check` reports the collisions that `locks` sees, and no others.

use crate::locks::{applies, locked, report};
use crate::repo::*;

const RULES: &str = "queue-after-plan,queue-bypassed,queue-key-mismatch,queue-deadlock,not-checked";

/// Each as its rule and its message.
fn findings(repo: &Repo) -> Vec<String> {
    let (_, output, _) = repo.run(&format!("check --format concise --select {RULES}"));
    output.lines().map(|it| it.split_once('[').unwrap().1.replace("]:", "")).collect()
}

#[track_caller]
fn finds(repo: &Repo, starts: &[&str]) {
    let found = findings(repo);
    let agrees = found.iter().zip(starts).all(|(it, start)| it.starts_with(start));
    assert!(agrees && found.len() == starts.len(), "{found:#?}");
}

/// With a variable `e`.
fn with_variable(value: &str, stages: &[String]) -> Repo {
    let variables = format!("variables: [{{name: e, type: String, value: '{value}'}}]\n  stages:");
    Repo::new().with("a.yaml", &pipeline("a", stages).replace("stages:", &variables))
}

fn with_choice(stages: &[String]) -> Repo {
    with_variable("<+input>.allowedValues(x,y)", stages)
}

fn only_for(choice: &str, item: String) -> String {
    let status = if item.starts_with("{stage") { "pipelineStatus" } else { "stageStatus" };
    let condition = format!("<+pipeline.variables.e> == \"{choice}\"");
    with_field(item, &format!("when: {{{status}: Success, condition: '{condition}'}}"))
}

fn chain(child: &str) -> String {
    let spec = format!("{{org: o, project: p, pipeline: '{child}'}}");
    format!("{{stage: {{name: chain, identifier: chain, type: Pipeline, spec: {spec}}}}}")
}

fn parent(id: &str, key: &str, child: &str) -> String {
    pipeline(id, &[custom("lock", &[queue(key, "Pipeline")]), chain(child)])
}

#[test]
fn the_queue_of_an_optional_stage_counts_only_where_it_is_needed() {
    let optional = only_for("x", custom("first", &[queue("j", "Pipeline")]));
    let before = |stage| with_choice(&[optional.clone(), stage]);
    let own = || applies("s", &[queue("k", "Stage")]);
    finds(&before(own()), &[]);
    finds(&before(own()).with("b.yaml", &pipeline("b", &locked(&["k"]))), &[]);
    finds(&before(own()).with("b.yaml", &pipeline("b", &locked(&["j"]))), &["queue-bypassed"]);
    finds(&before(applies("s", &[])), &["queue-bypassed"]);
    let late = iacm("s", "w", &[terraform("plan"), queue("k", "Stage"), terraform("apply")]);
    finds(&before(late), &["queue-after-plan"]);
    let covered = [terraform("plan"), queue("k", "Stage"), only_for("x", terraform("apply"))];
    finds(&before(iacm("s", "w", &covered)), &[]);
    let [j, k] = ["j", "k"].map(|key| queue(key, "Stage"));
    let crossed = [
        applies("s", &[j.clone(), only_for("x", k.clone())]),
        applies("t", &[only_for("y", j.clone()), k]),
    ];
    finds(&with_choice(&crossed), &["queue-bypassed", "queue-bypassed"]);
    let afterwards = [only_for("x", j), terraform("apply"), queue("tests", "Stage"), wait("w")];
    finds(&with_choice(&[iacm("s", "w", &afterwards)]), &["queue-bypassed"]);
}

#[test]
fn a_late_queue_is_found_in_one_of_two_branches() {
    let branch = |choice, steps: [String; 3]| {
        let steps = steps.join(", ");
        let group = format!("{{name: {choice}, identifier: {choice}, steps: [{steps}]}}");
        only_for(choice, format!("{{stepGroup: {group}}}"))
    };
    let sound = branch("x", [queue("k", "Stage"), terraform("plan"), terraform("apply")]);
    let also_sound = [queue("k", "Stage"), terraform("plan-destroy"), terraform("destroy")];
    let preview = step("preview", "IACMTerraformPlugin", "command: plan");
    let both = with_choice(&[iacm("s", "w", &[preview, sound.clone(), branch("y", also_sound)])]);
    finds(&both, &[]);
    assert_eq!(report(&both, ".")["workspaces"][0]["changes_exclusive"]["answer"], "yes");
    let late = branch("y", [terraform("plan-destroy"), queue("k", "Stage"), terraform("destroy")]);
    finds(
        &with_choice(&[iacm("s", "w", &[sound, late])]),
        &["queue-after-plan Queue `queue_k` runs after plan `plan_destroy`"],
    );
}

#[test]
fn a_plugin_is_known_by_the_image_that_a_variable_gives() {
    let plugin = |command| {
        let spec = format!("image: <+pipeline.variables.e>, settings: {{command: {command}}}");
        step(command, "Plugin", &spec)
    };
    let stages = [iacm("s", "w", &[plugin("plan"), queue("k", "Stage"), plugin("apply")])];
    finds(&with_variable("plugins/harness_terraform:1", &stages), &["queue-after-plan"]);
    finds(&with_variable("<+input>", &stages), &["not-checked", "not-checked"]);
    finds(&with_variable("acme/kubectl:<+trigger.tag>", &stages), &[]);
    finds(&with_variable("alpine", &stages), &[]);
}

#[test]
fn a_parent_holds_only_the_keys_of_the_runs_that_start_the_child() {
    let of = |choice| {
        let lock = only_for("x", custom("lock", &[queue("k", "Pipeline")]));
        with_choice(&[lock, only_for(choice, chain("c"))])
            .with("c.yaml", &pipeline("c", &locked(&["k"])))
    };
    finds(&of("x"), &["queue-deadlock"]);
    finds(&of("y"), &[]);
}

#[test]
fn a_parent_that_locks_for_its_child_is_compared_with_others() {
    let beside = |other: String| {
        let child = Repo::new().with("c.yaml", &pipeline("c", &locked(&[])));
        child.with("a.yaml", &parent("a", "k", "c")).with("b.yaml", &other)
    };
    finds(&beside(parent("b", "k", "c")), &[]);
    finds(&beside(pipeline("b", &locked(&["k"]))), &[]);
    finds(&beside(parent("b", "j", "c")), &["queue-key-mismatch"]);
    finds(&beside(pipeline("b", &locked(&["j"]))), &["queue-key-mismatch"]);
}

#[test]
fn no_safe_fix_adds_a_queue_to_a_pipeline_that_may_have_a_parent() {
    let is_fixed = |caller: String| {
        let repo = Repo::new().with("c.yaml", &pipeline("c", &locked(&[])));
        let repo = repo.with("b.yaml", &pipeline("b", &locked(&["k"])));
        let repo = repo.with("a.yaml", &caller);
        !repo.run("check --diff --select missing-queue").1.is_empty()
    };
    assert_eq!(["other", "<+input>"].map(|it| is_fixed(parent("a", "k", it))), [true, false]);
    let header = "name: t, identifier: t, versionLabel: v1, type: Pipeline";
    assert!(!is_fixed(format!("template: {{{header}, spec: {{stages: [{}]}}}}", chain("c"))));
}

#[test]
fn a_template_on_another_branch_may_differ_from_the_one_that_is_here() {
    let template = "template:\n  name: t\n  identifier: t\n  versionLabel: v1\n  type: Step\n  \
        orgIdentifier: o\n  projectIdentifier: p\n  spec: {type: Queue, spec: {key: k, scope: Stage}}\n";
    let from = |branch| {
        let late = call("q", &format!("t, versionLabel: v1, gitBranch: {branch}"));
        let stage = iacm("s", "w", &[terraform("plan"), late, terraform("apply")]);
        Repo::new().with("t.yaml", template).with("a.yaml", &pipeline("a", &[stage]))
    };
    finds(&from("main"), &["queue-after-plan"]);
    finds(&from("next"), &["not-checked", "queue-after-plan"]);
    let is_fixed =
        |branch| !from(branch).run("check --diff --select queue-after-plan").1.is_empty();
    assert_eq!(["main", "next"].map(is_fixed), [true, false]);
    assert_eq!(from("next").run("check --select queue-after-plan --fail-on error").0, 0);
}

#[test]
fn an_approval_in_a_group_that_may_be_a_container_is_not_checked() {
    let of = |approval, infra| {
        let approval = step("gate", approval, "");
        let group = format!("name: g, identifier: g, stepGroupInfra: {infra}, steps: [{approval}]");
        let stage = custom("s", &[format!("{{stepGroup: {{{group}}}}}")]);
        Repo::new().with("a.yaml", &pipeline("a", &[stage]))
    };
    finds(&of("JiraApproval", "<+input>"), &["not-checked"]);
    finds(&of("JiraApproval", "{type: Delegate}"), &[]);
    finds(&of("HarnessApproval", "<+input>"), &[]);
}

#[test]
fn a_pipeline_that_terraform_computes_may_reach_any_workspace_of_its_project() {
    let unresolved = |project| {
        let resource = format!(
            "resource \"harness_platform_pipeline\" \"b\" {{\n  org_id = \"o\"\n  \
             project_id = \"{project}\"\n  yaml = yamlencode(local.b)\n}}\n"
        );
        let repo = Repo::new().with("a.yaml", &pipeline("a", &locked(&["k"])));
        report(&repo.with("main.tf", &resource), ".")["workspaces"][0]["unresolved_stages"].clone()
    };
    assert_eq!(["p", "other"].map(unresolved), [1, 0]);
}

#[test]
fn a_queue_that_is_skipped_waits_for_nothing() {
    let skipped = with_variable("y", &[only_for("x", custom("s", &[queue("k", "Stage")]))]);
    finds(&skipped.with("b.yaml", &parent("b", "k", "a")), &[]);
    let opposite = pipeline("b", &[custom("s", &[queue("k", "Stage"), queue("j", "Stage")])]);
    let of = |choice| {
        let first = only_for("x", custom("s", &[queue("j", "Pipeline")]));
        let second = only_for(choice, custom("t", &[queue("k", "Stage")]));
        with_choice(&[first, second]).with("b.yaml", &opposite)
    };
    finds(&of("x"), &["queue-deadlock", "queue-deadlock"]);
    finds(&of("y"), &[]);
}

fn lacks_queue(repo: &Repo) -> Vec<String> {
    let (_, output, _) = repo.run("check --format concise --select missing-queue");
    output.lines().map(|it| it.split_once(':').unwrap().0.to_owned()).collect()
}

#[test]
fn a_parent_does_not_keep_its_children_apart() {
    let lock = || custom("lock", &[queue("j", "Pipeline")]);
    let of = |stages: &[String], keys| {
        lacks_queue(&with_choice(stages).with("c.yaml", &pipeline("c", &locked(keys))))
    };
    let again = || chain("c").replace(": chain", ": again");
    let twice = || parallel(&[chain("c"), again()]);
    assert_eq!(of(&[lock(), twice()], &[]), ["a.yaml"]);
    assert_eq!(of(&[twice()], &[]), ["a.yaml"]);
    assert_eq!(of(&[lock(), parallel(&[chain("c"), applies("own", &[])])], &[]), ["a.yaml"]);
    let looped = |limit| {
        let strategy = format!("strategy: {{matrix: {{r: [eu, us], maxConcurrency: {limit}}}}}");
        of(&[lock(), with_field(chain("c"), &strategy)], &[])
    };
    assert_eq!([2, 1].map(|it| looped(it).len()), [1, 0]);
    assert!(of(&[lock(), twice()], &["k"]).is_empty());
    assert!(of(&[lock(), chain("c"), again()], &[]).is_empty());
    let either = parallel(&[only_for("x", chain("c")), only_for("y", again())]);
    assert!(of(&[lock(), either], &[]).is_empty());
    let by_default = pipeline("c", &[iacm("s", "<+input>.default(w)", &[terraform("apply")])]);
    assert!(lacks_queue(&with_choice(&[lock(), twice()]).with("c.yaml", &by_default)).is_empty());
}

#[test]
fn a_parent_that_can_skip_its_queue_does_not_lock_for_its_child() {
    let of = |start| {
        let lock = only_for("x", custom("lock", &[queue("k", "Pipeline")]));
        let repo = with_choice(&[lock, start]).with("c.yaml", &pipeline("c", &locked(&[])));
        lacks_queue(&repo.with("b.yaml", &pipeline("b", &locked(&["k"]))))
    };
    assert_eq!(of(chain("c")), ["c.yaml"]);
    assert!(of(only_for("x", chain("c"))).is_empty());
    let triggered = |choice| {
        let trigger = format!(
            "trigger:\n  name: t\n  identifier: t\n  orgIdentifier: o\n  projectIdentifier: p\n  \
             pipelineIdentifier: a\n  source: {{type: Scheduled, spec: {{type: Cron, spec: {{expression: 0 2 * * *}}}}}}\n  \
             inputYaml: 'pipeline: {{identifier: a, variables: [{{name: e, type: String, value: {choice}}}]}}'\n"
        );
        let lock = only_for("x", custom("lock", &[queue("k", "Pipeline")]));
        let repo = with_choice(&[lock, chain("c")]).with("c.yaml", &pipeline("c", &locked(&[])));
        lacks_queue(&repo.with("t.yaml", &trigger)).len()
    };
    assert_eq!(["x", "y"].map(triggered), [0, 1]);
}

#[test]
fn copies_that_a_choice_selects_need_not_run_together() {
    let when = "when: {pipelineStatus: Success, condition: <+matrix.r> == <+pipeline.variables.e>}";
    let of = |fields: &str| {
        let matrix = |more| format!("{fields}strategy: {{matrix: {{r: [x, y, z]{more}}}}}");
        let lock = custom("lock", &[queue("k", "Pipeline")]);
        let overlaps =
            lacks_queue(&with_choice(&[lock, with_field(applies("s", &[]), &matrix(""))]));
        let waits = custom("s", &[step("w", "Wait", "duration: 2h")]);
        let stages = [with_field(waits, &matrix(", maxConcurrency: 1"))];
        let variable = "variables: [{name: e, type: String, value: <+input>}]";
        let text = pipeline("a", &stages)
            .replace("stages:", &format!("timeout: 3h\n  {variable}\n  stages:"));
        let (_, output, _) = Repo::new().with("a.yaml", &text).run("check --select timeout-budget");
        [!overlaps.is_empty(), !output.is_empty()]
    };
    assert_eq!(of(""), [true, true]);
    assert_eq!(of(&format!("{when}, ")), [false, false]);
    assert_eq!(of(&format!("{}, ", when.replace("==", "!="))), [true, true]);
}

/// The identifiers of the steps after the safe fixes of a rule.
fn fixed_order(repo: &Repo, rule: &str) -> String {
    repo.run(&format!("check --fix --select {rule}"));
    let text = repo.output("expand a.yaml --format json");
    let all: serde_json::Value = serde_json::from_str(&text).unwrap();
    let steps = all["pipeline"]["stages"][0]["stage"]["spec"]["execution"]["steps"].as_array();
    let names = steps
        .unwrap()
        .iter()
        .map(|it| it.get("step").unwrap_or(&it["stepGroup"])["identifier"].as_str().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn no_safe_fix_holds_a_lock_through_a_barrier_or_an_approval_before_the_plan() {
    let [plan, apply, lock] = [terraform("plan"), terraform("apply"), queue("k", "Stage")];
    let gate = step("gate", "JiraApproval", "issueKey: A-1");
    let meet = step("meet", "Barrier", "barrierRef: b");
    let of = |steps: &[&String], rule| {
        let steps: Vec<_> = steps.iter().map(|it| it.to_string()).collect();
        let repo = Repo::new().with("a.yaml", &pipeline("a", &[iacm("s", "w", &steps)]));
        fixed_order(&repo.with("b.yaml", &pipeline("b", &locked(&["k"]))), rule)
    };
    assert_eq!(of(&[&gate, &plan, &lock, &apply], "queue-after-plan"), "gate queue_k plan apply");
    assert_eq!(of(&[&plan, &gate, &lock, &apply], "queue-after-plan"), "queue_k plan gate apply");
    assert_eq!(of(&[&meet, &plan, &lock, &apply], "queue-after-plan"), "meet queue_k plan apply");
    assert_eq!(of(&[&plan, &meet, &lock, &apply], "queue-after-plan"), "plan meet queue_k apply");
    assert_eq!(of(&[&gate, &plan, &apply], "missing-queue"), "gate queue plan apply");
    assert_eq!(of(&[&plan, &meet, &apply], "missing-queue"), "plan meet apply");
    let other = terraform("taint");
    assert_eq!(of(&[&other, &gate, &plan, &apply], "missing-queue"), "queue taint gate plan apply");
    let group = format!("{{stepGroup: {{name: g, identifier: g, steps: [{gate}, {plan}]}}}}");
    assert_eq!(of(&[&group, &lock, &apply], "queue-after-plan"), "queue_k g apply");
}

#[test]
fn no_safe_fix_gives_an_approval_the_time_to_expire_into_success() {
    let is_fixed = |action| {
        let strategy =
            format!("[{{onFailure: {{errors: [Timeout], action: {{type: {action}}}}}}}]");
        let gate = step("gate", "JiraApproval", "issueKey: A-1");
        let gate = with_field(gate, &format!("timeout: 1d, failureStrategies: {strategy}"));
        let stage = with_field(custom("s", &[gate, wait("w")]), "timeout: 2h");
        let repo = Repo::new().with("a.yaml", &pipeline("a", &[stage]));
        !repo.run("check --diff --select stage-timeout-below-approval").1.is_empty()
    };
    assert_eq!(["Abort", "Ignore"].map(is_fixed), [true, false]);
}

fn v1(steps: &str) -> Repo {
    let steps = ["plan", "apply"].iter().fold(steps.to_owned(), |steps, command| {
        let call = format!("{{uses: terraformStep@1.0.0, with: {{command: {command}}}}}");
        steps.replace(&command.to_uppercase(), &format!("{{id: {command}, template: {call}}}"))
    });
    let stage = format!("{{id: s, workspace: w, steps: [{steps}]}}");
    let text =
        format!("pipeline:\n  id: a\n  inputs: {{go: {{type: boolean}}}}\n  stages: [{stage}]\n");
    Repo::new().with("a.yaml", &text)
}

#[test]
fn a_v1_group_has_its_settings_inside_or_beside_it() {
    let steps = "steps: [{id: q, queue: {key: k, scope: Stage}}]";
    for setting in ["if: '${{ inputs.go }}'", "on-failure: {errors: all, action: ignore}"] {
        for group in
            [format!("group: {{{setting}, {steps}}}"), format!("{setting}, group: {{{steps}}}")]
        {
            finds(&v1(&format!("{{{group}}}, PLAN, APPLY")), &["queue-bypassed"]);
        }
    }
    finds(&v1(&format!("{{group: {{{steps}}}}}, PLAN, APPLY")), &[]);
}

#[test]
fn a_v1_queue_with_needs_may_run_later_than_it_stands() {
    let queue = "{id: q, needs: [plan], queue: {key: k, scope: Stage}}";
    finds(&v1(&format!("{queue}, PLAN, APPLY")), &["not-checked"]);
    assert_eq!(v1(&format!("PLAN, {queue}, APPLY")).run("check --diff").1, "");
}
