//! "Exclusive" covers every run, and "not exclusive" has one that collides.

use crate::locks::{applies, judged, locked, report};
use crate::repo::*;

/// With a pipeline variable `e` of this value, beside a pipeline that holds `k`. Gives the answers
/// for all stages and for those that change `w`, and how many unresolved ones could reach it.
fn verdict(value: &str, stages: &[String]) -> String {
    let variables = format!("variables: [{{name: e, type: String, value: '{value}'}}]\n  stages:");
    beside_a_lock(&pipeline("a", stages).replace("stages:", &variables))
}

fn beside_a_lock(text: &str) -> String {
    let repo = Repo::new().with("a.yaml", text).with("b.yaml", &pipeline("b", &locked(&["k"])));
    let report = report(&repo, ".");
    let mut all = report["workspaces"].as_array().unwrap().iter();
    let own =
        all.find(|it| it["org"] == "o" && it["project"] == "p" && it["identifier"] == "w").unwrap();
    let answer = |field| own[field]["answer"].as_str().unwrap();
    format!("{} {} {}", answer("exclusive"), answer("changes_exclusive"), own["unresolved_stages"])
}

const E: &str = "<+pipeline.variables.e>";
const A_OR_B: &str = "<+input>.allowedValues(a,b)";

fn when(item: String, test: &str) -> String {
    with_field(item, &format!("when: {{stageStatus: Success, condition: '{E}{test}'}}"))
}

fn group(steps: &[String]) -> String {
    format!("{{stepGroup: {{name: g, identifier: g, steps: [{}]}}}}", steps.join(", "))
}

fn in_folder(id: &str, command: &str, folder: &str) -> String {
    step(id, "IACMTerragruntPlugin", &format!("command: {command}, folderPathOverride: {folder}"))
}

fn plugin(image: &str, environment_key: &str, workspace: &str) -> String {
    let environment = format!("{environment_key}: {{PLUGIN_WORKSPACE: {workspace}}}");
    step(
        workspace,
        "Plugin",
        &format!("image: '{image}', settings: {{command: apply}}, {environment}"),
    )
}

fn locked_work() -> [String; 3] {
    [queue("k", "Stage"), terraform("plan"), terraform("apply")]
}

#[test]
fn a_long_stage_is_judged_to_its_last_step() {
    let apply = |id: &str| step(id, "IACMTerraformPlugin", "command: apply");
    let after_many = |last: String| {
        let mut steps = vec![queue("k", "Stage"), terraform("plan")];
        steps.extend((0..100).map(|at| apply(&format!("a{at}"))).chain([last]));
        [iacm("s", "w", &steps)]
    };
    judged(&[&after_many(apply("x"))], "yes", "holds `k`");
    judged(&[&after_many(parallel(&[apply("x"), apply("y")]))], "no", "in parallel steps");
    judged(
        &[&after_many(with_field(apply("x"), "when: {stageStatus: All}"))],
        "no",
        "without its lock",
    );
}

#[test]
fn parallel_stages_with_many_cases_are_not_called_exclusive() {
    for (count, answer) in [(20, "no"), (100, "unknown")] {
        let values: Vec<_> = (0..count).map(|at| format!("e{at}")).collect();
        let variable = format!(
            "{{name: e, type: String, value: '<+input>.allowedValues({})'}}",
            values.join(",")
        );
        let stage = |id| applies(id, &[queue(&format!("{id}<+pipeline.variables.e>"), "Stage")]);
        let stages =
            [custom("first", &[queue("k", "Pipeline")]), parallel(&[stage("x"), stage("y")])];
        let text = pipeline("a", &stages)
            .replace("stages:", &format!("variables: [{variable}]\n  stages:"));
        let report = report(&Repo::new().with("a.yaml", &text), ".");
        assert_eq!(report["workspaces"][0]["exclusive"]["answer"], answer, "{count}");
    }
}

#[test]
fn a_failure_in_a_chained_or_absent_stage_may_skip_a_later_queue() {
    let abort = "failureStrategies: [{onFailure: {errors: [AllErrors], action: {type: Abort}}}]";
    let lock = custom("lock", &[with_field(queue("k", "Pipeline"), abort)]);
    let always = with_field(applies("s", &[]), "when: {pipelineStatus: All}");
    let after = |first: &str| {
        [format!("{{stage: {{name: a, identifier: a, {first}}}}}"), lock.clone(), always.clone()]
    };
    let chain = "type: Pipeline, spec: {org: o, project: p, pipeline: p1}";
    judged(&[&after(chain), &[custom("c", &[wait("w")])]], "no", "without its lock");
    judged(&[&after("template: {templateRef: absent}")], "unknown", "can run without Queue");
}

#[test]
fn a_plugin_counts_however_it_is_written() {
    let tofu = "plugins/harness-tofu";
    let of = |steps: &[String]| verdict(tofu, &[custom("s", steps)]);
    assert_eq!(of(&[plugin(tofu, "environmentVariables", "w")]), "no no 0");
    assert_eq!(of(&[plugin(E, "envVariables", "w")]), "no no 0");
    assert_eq!(of(&[plugin(tofu, "elsewhere", "w")]), "yes yes 1");
    assert_eq!(of(&["other", "w"].map(|it| plugin(tofu, "envVariables", it))), "yes yes 1");
}

#[test]
fn a_stage_that_may_be_in_the_same_project_is_counted() {
    let unlocked = pipeline("a", &locked(&[]));
    for (old, new) in [("Identifier: p", "Identifier: ${var.p}"), ("orgIdentifier: o", "")] {
        assert_eq!(beside_a_lock(&unlocked.replace(old, new)), "yes yes 1", "{new}");
    }
    let chain = "{stage: {identifier: c, type: Pipeline, spec: {org: o, project: p, pipeline: x}}}";
    let parent = pipeline("a", &[chain.into()]).replace("Identifier: p", "Identifier: q");
    assert_eq!(beside_a_lock(&parent), "yes yes 1");
}

#[test]
fn a_plan_or_a_drift_check_may_run_without_the_lock_of_the_apply() {
    let of = |steps: &[String]| verdict(A_OR_B, &[iacm("s", "w", steps)]);
    let on_apply = when(group(&locked_work()), " == \"a\"");
    assert_eq!(of(&[when(terraform("detect-drift"), " == \"b\""), on_apply.clone()]), "no yes 0");
    assert_eq!(of(&[terraform("plan"), on_apply]), "no yes 0");
    let always = with_field(terraform("detect-drift"), "when: {stageStatus: All}");
    assert_eq!(of(&[&locked_work()[..], &[always]].concat()), "no yes 0");
    assert_eq!(
        of(&[step(
            "x",
            "IACMTerraformPlugin",
            "command: '<+input>.allowedValues(fmt,detect-drift)'"
        )]),
        "no yes 0"
    );
}

#[test]
fn only_a_plan_that_the_change_uses_replaces_an_early_one() {
    let of = |early, again, change| {
        verdict("", &[iacm("s", "w", &[early, queue("k", "Stage"), again, change])])
    };
    let plan = |id, folder| in_folder(id, "plan", folder);
    assert_eq!(of(plan("p", "x"), plan("q", "x"), in_folder("a", "apply", "x")), "yes yes 0");
    assert_eq!(of(plan("p", "x"), plan("q", "y"), in_folder("a", "apply", "x")), "no no 0");
    assert_eq!(
        of(terraform("plan"), terraform("plan-refresh-only"), terraform("apply")),
        "no no 0"
    );
}

#[test]
fn parallel_changes_collide_unless_their_folders_differ() {
    let of = |other| {
        verdict(
            "",
            &[applies(
                "s",
                &[queue("k", "Stage"), parallel(&[in_folder("a", "apply", "x"), other])],
            )],
        )
    };
    assert_eq!(of(in_folder("b", "apply", "y")), "yes yes 0");
    assert_eq!(of(in_folder("b", "apply", "x")), "no no 0");
    assert_eq!(of(in_folder("b", "<+input>", "x")), "unknown unknown 0");
}

#[test]
fn a_key_that_a_run_may_lack_or_change_is_no_proof() {
    let later = custom("first", &[queue("<+pipeline.stages.k.identifier>", "Pipeline")]);
    assert_eq!(verdict("", &[later, applies("k", &[])]), "unknown unknown 0");
    assert_eq!(verdict("", &locked(&["own", "<+input>.default(k)"])), "yes yes 1");
    assert_eq!(verdict("", &locked(&["k", "<+input>.default(own)"])), "yes yes 0");
    let mut steps = locked_work();
    steps[0] = queue("<+repeat.item>", "Stage");
    let looped =
        with_field(group(&steps), "strategy: {repeat: {items: [j, k], maxConcurrency: 1}}");
    assert_eq!(verdict("", &[iacm("s", "w", &[looped])]), "unknown unknown 0");
}

#[test]
fn a_run_that_does_no_work_or_keeps_its_lock_does_not_collide() {
    let mut steps = locked_work();
    steps[0] = queue(E, "Stage");
    let only_with_k = [iacm("s", "w", &[when(group(&steps), " == \"k\"")])];
    assert_eq!(verdict("<+input>.allowedValues(j,k)", &only_with_k), "yes yes 0");
    let of = |value, test| verdict(value, &[applies("s", &[when(queue("k", "Stage"), test)])]);
    assert_eq!(of("prod_eu", ".contains(\"prod\")"), "yes yes 0");
    assert_eq!(of("dev", ".contains(\"prod\")"), "no no 0");
    assert_eq!(of("prod", ".matches(\"p.*\")"), "unknown unknown 0");
}

#[test]
fn a_text_may_contain_a_literal_and_not_equal_it() {
    let steps =
        [when(queue("k", "Stage"), " == \"a\""), when(terraform("apply"), ".contains(\"a\")")];
    assert_eq!(verdict("<+input>", &[iacm("s", "w", &steps)]), "no no 0");
}

#[test]
fn the_position_of_an_item_that_a_run_picks_is_not_known() {
    let of = |items| {
        let work = [queue("k<+strategy.iteration>", "Stage"), terraform("apply")];
        let strategy = format!("strategy: {{repeat: {{items: {items}}}}}");
        let stage = with_field(iacm("s", "<+repeat.item>", &work), &strategy);
        let report = report(&Repo::new().with("a.yaml", &pipeline("a", &[stage])), ".");
        report["workspaces"][0]["exclusive"]["answer"].clone()
    };
    assert_eq!(["[a, b]", "'<+input>.selectManyFrom(a,b)'"].map(of), ["yes", "unknown"]);
}
