use serde_json::{Value, json};

use crate::repo::*;

pub fn report(repo: &Repo, path: &str) -> Value {
    serde_json::from_str(&repo.output(&format!("locks --format json {path}"))).unwrap()
}

/// One pipeline a file, named `p0`, `p1` and so on.
fn repo_of(pipelines: &[&[String]]) -> Repo {
    pipelines.iter().enumerate().fold(Repo::new(), |repo, (at, stages)| {
        repo.with(&format!("p{at}.yaml"), &pipeline(&format!("p{at}"), stages))
    })
}

/// A stage that takes these steps, then plans and applies the workspace `w`.
pub fn applies(id: &str, first: &[String]) -> String {
    iacm(id, "w", &[first, &[terraform("plan"), terraform("apply")]].concat())
}

pub fn locked(keys: &[&str]) -> [String; 1] {
    [applies("s", &keys.iter().map(|key| queue(key, "Stage")).collect::<Vec<_>>())]
}

#[track_caller]
pub fn judged(pipelines: &[&[String]], answer: &str, reason: &str) -> Value {
    let mut report = report(&repo_of(pipelines), ".");
    assert_eq!(report["workspaces"].as_array().unwrap().len(), 1, "{report:#}");
    let workspace = report["workspaces"][0].take();
    assert_eq!(workspace["exclusive"]["answer"], answer, "{workspace:#}");
    assert!(workspace["exclusive"]["reason"].as_str().unwrap().contains(reason), "{workspace:#}");
    workspace
}

#[test]
fn stages_exclude_each_other_when_every_two_share_a_key() {
    judged(&[&locked(&["w"]), &locked(&["<+workspace.identifier>"])], "yes", "holds `w`");
    judged(&[&locked(&["a", "b"]), &locked(&["b", "c"]), &locked(&["a", "c"])], "yes", "every two");
    judged(&[&locked(&["prod"]), &locked(&["Prod"])], "no", "`p0/s` and `p1/s` share no key");
    judged(&[&locked(&["a"]), &locked(&["a", "b"]), &locked(&["b"])], "no", "`p0/s` and `p2/s`");
}

#[test]
fn a_stage_must_also_exclude_its_own_next_run() {
    judged(&[&locked(&[])], "no", "takes no lock");
    judged(&[&locked(&["w-<+pipeline.executionId>"])], "no", "differs in every run");
}

#[test]
fn a_queue_after_or_beside_the_plan_does_not_protect_it() {
    let (plan, queue, apply) = (terraform("plan"), queue("k", "Stage"), terraform("apply"));
    let after = iacm("s", "w", &[plan.clone(), queue.clone(), apply.clone()]);
    for late in [after, iacm("s", "w", &[parallel(&[queue, plan]), apply])] {
        let workspace = judged(&[&locked(&["k"]), &[late]], "no", "`p1/s` takes its lock too late");
        assert_eq!(workspace["stages"][1]["locks"][0]["effect"], "late");
    }
}

#[test]
fn a_lock_is_in_time_if_the_stage_plans_again() {
    let replans = [applies("s", &[terraform("plan"), queue("k", "Stage")])];
    judged(&[&locked(&["k"]), &replans], "yes", "holds `k`");
}

#[test]
fn only_a_pipeline_lock_carries_into_a_later_stage() {
    let after = |scope| [custom("first", &[queue("k", scope)]), applies("s", &[])];
    judged(&[&after("Pipeline"), &locked(&["k"])], "yes", "holds `k`");
    judged(&[&after("Stage"), &locked(&["k"])], "no", "`p0/s` takes no lock");
    judged(&[&after("<+input>")], "unknown", "the scope of Queue");
}

#[test]
fn a_pipeline_lock_does_not_keep_its_own_stages_apart() {
    let stage = |id, scope| applies(id, &[queue("k", scope)]);
    let both = |scope| [parallel(&[stage("a", scope), stage("b", scope)])];
    judged(&[&both("Pipeline")], "no", "its own run");
    judged(&[&both("Stage")], "yes", "holds `k`");
    judged(&[&both("<+input>")], "unknown", "may run beside another stage");
    judged(&[&[parallel(&[stage("a", "Stage"), stage("b", "Pipeline")])]], "yes", "holds `k`");

    let looped = |limit: u8| {
        let strategy = format!("strategy: {{repeat: {{times: 3, maxConcurrency: {limit}}}}}");
        [with_field(stage("a", "Pipeline"), &strategy)]
    };
    judged(&[&looped(2)], "no", "its own run");
    judged(&[&looped(1)], "yes", "holds `k`");

    let in_doubt = applies("b", &[queue("k", "Pipeline"), call("more", "absent")]);
    judged(&[&[parallel(&[stage("a", "Pipeline"), in_doubt])]], "unknown", "`p0/b`");
}

#[test]
fn plans_are_judged_apart_from_changes() {
    for command in ["plan", "detect-drift"] {
        let reader = [iacm("s", "w", &[terraform(command)])];
        let workspace = judged(&[&locked(&["k"]), &reader], "no", "`p1/s` takes no lock");
        assert_eq!(workspace["stages"][1]["access"], "plans");
        assert_eq!(workspace["changes_exclusive"]["answer"], "yes");
    }
}

#[test]
fn what_is_not_known_proves_nothing() {
    let when = "when: {stageStatus: Success, condition: <+trigger.type> == 'Webhook'}";
    let known = locked(&["k"]);
    for (stage, reason) in [
        (applies("s", &[queue("<+input>", "Stage")]), "the key is a runtime input"),
        (applies("s", &[queue("<+variable.key>", "Stage")]), "the files do not determine"),
        (applies("s", &[call("lock", "absent")]), "may take a lock"),
        (applies("s", &[with_field(queue("k", "Stage"), "when: <+input>")]), "is not known"),
        (iacm("s", "w", &[step("any", "IACMTerraformPlugin", "command: <+input>")]), "`any`"),
    ] {
        judged(&[&known, &[stage]], "unknown", reason);
    }
    let skippable = applies("s", &[with_field(queue("k", "Stage"), when)]);
    judged(&[&known, &[skippable]], "no", "can go on without its lock");
    judged(&[&known, &locked(&["k", "<+input>"])], "yes", "holds `k`");
    judged(&[&[with_field(known[0].clone(), when)]], "yes", "holds `k`");
    judged(&[&locked(&["<+input>"]), &locked(&[])], "no", "`p1/s` takes no lock");
}

#[test]
fn a_default_is_taken_and_noted() {
    let workspace = judged(&[&locked(&["<+input>.default(k)"]), &locked(&["k"])], "yes", "`k`");
    assert_eq!([0, 1].map(|at| workspace["stages"][at]["uses_defaults"] == true), [true, false]);
    assert_eq!(workspace["unresolved_stages"], 1);
}

fn group(id: &str, steps: &[String]) -> String {
    format!("{{stepGroup: {{name: {id}, identifier: {id}, steps: [{}]}}}}", steps.join(", "))
}

#[test]
fn each_of_two_groups_may_have_a_queue_of_its_own() {
    let when = |test| {
        format!("when: {{stageStatus: Success, condition: <+trigger.type> {test} 'Webhook'}}")
    };
    let branch = |id, test, key| {
        let steps = [queue(key, "Stage"), terraform("plan"), terraform("apply")];
        with_field(group(id, &steps), &when(test))
    };
    let stage = |second| [iacm("s", "w", &[branch("a", "==", "k"), branch("b", "!=", second)])];
    judged(&[&stage("k"), &locked(&["k"])], "yes", "holds `k`");
    judged(&[&stage("other"), &locked(&["k"])], "no", "`p0/s`");
}

#[test]
fn no_lock_keeps_the_steps_of_one_stage_apart() {
    let work = |id| group(id, &[terraform("plan"), terraform("apply")]);
    let stage = |work| [iacm("s", "w", &[queue("k", "Stage"), work])];
    judged(&[&stage(parallel(&[work("a"), work("b")]))], "no", "in parallel steps");
    let looped = |limit: u8| {
        with_field(
            work("a"),
            &format!("strategy: {{repeat: {{times: 2, maxConcurrency: {limit}}}}}"),
        )
    };
    judged(&[&stage(looped(2))], "no", "in parallel steps");
    judged(&[&stage(looped(1))], "yes", "holds `k`");
    let only_if = |path| {
        let when = format!("when: {{stageStatus: Success, condition: <+{path}> == '1'}}");
        with_field(work("a"), &format!("{when}, strategy: {{repeat: {{times: 2}}}}"))
    };
    judged(&[&stage(only_if("trigger.branch"))], "no", "in parallel steps");
    for open in [
        only_if("strategy.iteration"),
        with_field(work("a"), "strategy: {repeat: {items: <+input>}}"),
        with_field(work("a"), "strategy: {repeat: {times: 2}, maxConcurrency: 1}"),
    ] {
        judged(&[&stage(open)], "unknown", "at the same time");
    }
}

#[test]
fn a_status_that_is_given_at_run_time_may_outlast_the_queue() {
    let apply = with_field(terraform("apply"), "when: <+input>");
    judged(&[&[iacm("s", "w", &[queue("k", "Stage"), apply])]], "unknown", "without Queue");
}

#[test]
fn a_queue_in_a_loop_may_have_no_copy() {
    let looped = |strategy| {
        [applies("s", &[with_field(queue("k", "Stage"), &format!("strategy: {strategy}"))])]
    };
    judged(&[&looped("{repeat: {times: 1}}")], "yes", "holds `k`");
    judged(&[&looped("{when: <+trigger.branch> == 'main', repeat: {times: 1}}")], "no", "go on");
    judged(&[&looped("{when: 'false', repeat: {times: 1}}")], "no", "takes no lock");
    for open in ["<+input>", "{repeat: {items: <+input>}}", "{when: <+input>, parallelism: 1}"] {
        judged(&[&looped(open)], "unknown", "without Queue");
    }
}

#[test]
fn the_stage_of_a_queue_may_time_out_first() {
    let on_timeout = |action| {
        let handler = format!("errors: [Timeout], action: {{type: {action}}}");
        format!("failureStrategies: [{{onFailure: {{{handler}}}}}]")
    };
    let lock = custom("lock", &[with_field(queue("k", "Pipeline"), &on_timeout("Abort"))]);
    let stages = |action| [with_field(lock.clone(), &on_timeout(action)), applies("s", &[])];
    judged(&[&stages("Abort")], "yes", "holds `k`");
    judged(&[&stages("Ignore")], "unknown", "without Queue");
}

#[test]
fn what_terraform_fills_in_or_repeats_proves_nothing() {
    let stage = |keys: &str, steps: &[&str]| {
        let steps: String = steps.iter().map(|it| format!("        {it}\n")).collect();
        let spec = format!("    spec:\n     workspace: w\n     execution:\n       steps:\n{steps}");
        format!("- stage:\n    name: s\n    identifier: s\n    type: IACM\n{keys}{spec}")
    };
    let [queue, apply, other] =
        [queue("k", "Stage"), terraform("apply"), terraform("destroy")].map(|it| format!("- {it}"));
    let locked = stage("", &[&queue, &apply]);
    let unlocked = stage("", &[&apply]).replace("identifier: s", "identifier: t");
    let idle = "- stage: {name: t, identifier: t, type: Custom}\n";
    let filled_status = format!("- {}", with_field(terraform("apply"), "when: '${status}'"));
    let [inner, inner_other] = [&apply, &other].map(|it| format!("  {it}"));
    let either = ["%{ if a }", &inner, "%{ endif }", "%{ if !a }", &inner_other, "%{ endif }"];
    for (stages, answer, unresolved) in [
        (stage("", &[&queue, "%{ if a }", &other, "%{ endif }", &apply]), "yes", 0),
        (stage("    ${keys}\n", &[&queue, &apply]), "unknown", 0),
        (stage("", &[&queue, &filled_status]), "unknown", 0),
        (
            stage("", &[&queue, "- parallel:", "%{ for a in b }", &inner, "%{ endfor }"]),
            "unknown",
            0,
        ),
        (stage("", &[&[&*queue, "- parallel:"][..], &either].concat()), "unknown", 0),
        (format!("{locked}%{{ if a }}\n{idle}%{{ else }}\n{unlocked}%{{ endif }}\n"), "unknown", 1),
    ] {
        let stages: String = stages.lines().map(|line| format!("  {line}\n")).collect();
        let text = format!("pipeline:\n  name: p\n  identifier: p\n  stages:\n{stages}");
        let workspace = &report(&Repo::new().with("p.tftpl", &text), ".")["workspaces"][0];
        assert_eq!(workspace["exclusive"]["answer"], answer, "{text}{workspace:#}");
        assert_eq!(workspace["unresolved_stages"], unresolved, "{text}");
    }
}

#[test]
fn stages_that_the_files_do_not_show_count_as_unresolved() {
    for (kind, spec, count) in [
        ("Dynamic", "sourceConfig: <+input>", 1),
        ("Pipeline", "pipeline: gone, org: o, project: <+project.identifier>", 1),
        ("Pipeline", "pipeline: gone, org: o, project: q", 0),
    ] {
        let stage =
            format!("{{stage: {{name: x, identifier: x, type: {kind}, spec: {{{spec}}}}}}}");
        assert_eq!(judged(&[&locked(&["k"]), &[stage]], "yes", "")["unresolved_stages"], count);
    }
}

#[test]
fn a_pipeline_that_states_no_project_may_be_in_any() {
    let unplaced =
        pipeline("b", &locked(&["b"])).replace("  orgIdentifier: o\n  projectIdentifier: p\n", "");
    let report = report(&repo_of(&[&locked(&["a"])]).with("b.yaml", &unplaced), ".");
    assert_eq!([0, 1].map(|at| report["workspaces"][at]["unresolved_stages"] == 1), [true; 2]);
}

#[test]
fn what_names_no_known_workspace_is_listed_with_the_reason() {
    let on = |workspace| iacm("s", workspace, &[terraform("apply")]);
    for (stage, reason) in [
        (on("<+input>"), "the workspace is a runtime input"),
        (on("${name}"), "the workspace `${name}` is filled in by another tool"),
        (on("w").replace("workspace: 'w', ", ""), "the stage names no workspace"),
        (call("s", "gone").replace("step", "stage"), "template `gone` is absent"),
    ] {
        let report = report(&repo_of(&[&[stage]]), ".");
        assert_eq!(report["workspaces"], json!([]));
        assert!(
            report["unresolved"][0]["reason"].as_str().unwrap().starts_with(reason),
            "{report}"
        );
    }
}

#[test]
fn runs_that_come_to_the_same_are_one_entry() {
    let trigger = |id: &str, scope: &str, pipeline: &str, rest: &str| {
        format!(
            "trigger: {{identifier: {id}, {scope}, pipelineIdentifier: {pipeline}, source: {{type: Scheduled}}, {rest}}}\n"
        )
    };
    let repo = Repo::shop()
        .with("t.yaml", &trigger("nightly", "orgIdentifier: acme", "any", "inputSetRefs: [db]"))
        .with("a.yaml", &pipeline("a", &locked(&["k"])))
        .with("u.yaml", &trigger("hourly", "orgIdentifier: o", "a", "enabled: true"));
    let report = report(&repo, ".");
    let inputs = |workspace: usize| {
        let stages = report["workspaces"][workspace]["stages"].as_array().unwrap();
        let kinds = |stage: &Value| {
            Value::from_iter(
                stage["inputs"].as_array().unwrap().iter().map(|it| it["kind"].clone()),
            )
        };
        Value::from_iter(stages.iter().map(kinds))
    };
    assert_eq!(inputs(0), json!([["input-set", "trigger"]]));
    assert_eq!(inputs(2), json!([[]]));
}

#[test]
fn a_named_file_brings_its_workspaces_with_everyone_on_them() {
    let repo = Repo::shop();
    let listed = |path| {
        let report = report(&repo, path);
        let workspaces = report["workspaces"].as_array().unwrap().iter();
        let entry = |it: &Value| json!([it["identifier"], it["stages"].as_array().unwrap().len()]);
        Value::from_iter(workspaces.map(entry))
    };
    assert_eq!(listed(".harness/network.yaml"), json!([["net_prod", 2]]));
    assert_eq!(listed(".harness/smoke.yaml"), json!([["net_prod", 2]]));
    assert_eq!(listed(".harness/db-inputs.yaml"), json!([["db_prod", 1]]));
}

#[test]
fn a_workspace_belongs_to_its_project() {
    let elsewhere = pipeline("b", &locked(&["b"])).replace("Identifier: p", "Identifier: q");
    let (_, _, summary) = repo_of(&[&locked(&["a"])]).with("b.yaml", &elsewhere).run("locks");
    assert_eq!(summary, "2 workspaces: 2 exclusive.\n");
}

#[test]
fn a_missing_path_fails_after_the_rest_is_reported() {
    let (code, stdout, stderr) = Repo::shop().run("locks .harness absent");
    assert!(code == 2 && stdout.contains("db_prod") && stderr.contains("absent"), "{stderr}");
    let (code, stdout, stderr) = Repo::new().run("locks");
    assert_eq!((code, &*stdout, &*stderr), (0, "", "No Harness file was found.\n"));
}
