//! `check --since`: only what is new against a Git revision.

use crate::pipelines::{CALLING_STAGE, clean, keyed, late_queue, reformatted, wait_template};
use crate::repo::{BINARY, NONE, Repo, Run};

const SINCE: &str = "--since HEAD";

fn one_old_mistake() -> Repo {
    Repo::with_history().with("a.yaml", late_queue("a")).with("x/b.yaml", clean("b")).commit()
}

#[test]
fn changes_count_whether_or_not_git_knows_of_them() {
    let repo = one_old_mistake();
    repo.run("check --since HEAD").ends(0, "--since hides 1 finding.");
    let repo = repo.with("x/b.yaml", late_queue("b")).with("c.yaml", late_queue("c"));
    let new = ["c.yaml queue-after-plan", "x/b.yaml queue-after-plan"];
    assert_eq!(repo.findings(SINCE), new);
    let repo = repo.git("add --all");
    assert_eq!(repo.findings(SINCE), new);
    let repo = repo.commit();
    assert_eq!(repo.findings("--since HEAD~1"), new);
    assert_eq!(
        repo.run_in("x", "check --format json --since HEAD~1").findings(),
        ["b.yaml queue-after-plan"]
    );
    assert_eq!(repo.findings(SINCE), NONE);
}

#[test]
fn a_changed_key_or_a_deleted_file_shows_in_untouched_files() {
    let repo =
        Repo::with_history().with("a.yaml", keyed("a", "one")).with("b.yaml", keyed("b", "one"));
    let repo = repo.commit().with("b.yaml", keyed("b", "two"));
    assert_eq!(repo.findings("--since HEAD a.yaml"), ["a.yaml queue-key-mismatch"]);

    let repo = repo.with("c.yaml", keyed("c", "one")).commit().without("c.yaml");
    assert_eq!(repo.findings(SINCE), ["a.yaml queue-key-mismatch"]);
}

#[test]
fn a_changed_input_set_is_compared_too() {
    let inputs = |key| {
        format!(
            "inputSet:\n  name: i\n  identifier: i\n  pipeline:\n    identifier: b\n    stages:\n    \
             - stage:\n        identifier: shared\n        type: IACM\n        spec:\n          \
             execution:\n            steps:\n            - step: {{identifier: queue, type: Queue, \
             spec: {{key: {key}}}}}\n"
        )
    };
    let repo = Repo::with_history()
        .with("a.yaml", keyed("a", "one"))
        .with("b.yaml", keyed("b", "<+input>"));
    let repo = repo.with("i.yaml", inputs("one")).commit().with("i.yaml", inputs("two"));
    assert!(repo.findings(SINCE).contains(&"a.yaml queue-key-mismatch".into()));
}

#[test]
fn findings_follow_a_renamed_file_and_a_moved_entity() {
    let steps =
        "- step: {type: Wait, name: w, identifier: w, timeout: soon, spec: {duration: 5m}}\n";
    let repo = one_old_mistake().with("steps.yaml", steps).commit().git("mv steps.yaml x/é.yml");
    let moved = format!("{}---\n{}", clean("b"), reformatted(&late_queue("a")));
    let repo = repo.without("a.yaml").with("x/b.yaml", moved);
    assert_eq!(repo.findings("").len(), 2);
    assert_eq!(repo.findings(SINCE), NONE);
}

#[test]
fn both_sides_get_todays_configuration() {
    let repo =
        one_old_mistake().with(".harnesslint.yaml", "rules: {apply-without-approval: error}");
    assert_eq!(repo.findings(SINCE), NONE);
    let repo = repo.with(".harnesslint.yaml", "ignore: [{rules: missing-queue, paths: x}]");
    assert_eq!(repo.findings(SINCE), [".harnesslint.yaml unused-ignore"]);
    assert_eq!(repo.commit().findings(SINCE), NONE);
}

#[test]
fn standard_input_is_compared_with_the_file_that_it_stands_for() {
    let repo = one_old_mistake();
    repo.pipe("check --since HEAD - --stdin-filename a.yaml", late_queue("a")).ends(0, "hides 1");
    repo.pipe("check --since HEAD - --stdin-filename x/b.yaml", late_queue("b")).ends(1, "1 error");
}

#[test]
fn the_repository_is_left_alone_and_only_new_findings_are_fixed() {
    let repo = one_old_mistake().with("a.yaml", late_queue("a")).with("x/b.yaml", late_queue("b"));
    let index = || std::fs::read(repo.path(".git/index")).unwrap();
    let before = index();
    repo.run("check --since HEAD --fix").ends(0, "Fixed 1 finding in 1 file.");
    assert_eq!([repo.read("a.yaml"), repo.read("x/b.yaml")], [late_queue("a"), clean("b")]);
    assert_eq!(index(), before);
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_the_revision_had() {
    let repo = (one_old_mistake().with("lib/c.yaml", late_queue("c")).git("init lib"))
        .git("-C lib add --all")
        .git("-C lib commit --message first")
        .commit()
        .git("tag before")
        .with("lib/d.yaml", late_queue("d"))
        .git("-C lib add --all")
        .git("-C lib commit --message second");
    for paths in ["", "lib"] {
        assert_eq!(
            repo.findings(&format!("--since before {paths}")),
            ["lib/d.yaml queue-after-plan"]
        );
    }
}

#[test]
fn an_included_submodule_is_put_back_and_another_checkout_is_not() {
    let repo = (Repo::with_history()
        .with("a.yaml", keyed("a", "one"))
        .with("b.yaml", clean("b") + CALLING_STAGE))
    .with(".harnesslint.yaml", "include: [lib, other]")
    .with(".gitignore", "other/")
    .with("other/c.yaml", keyed("c", "two"))
    .git("init other")
    .with("lib/pause.yaml", wait_template("<+input>"))
    .git("init lib")
    .git("-C lib add --all")
    .git("-C lib commit --message first")
    .commit()
    .git("tag before");
    assert_eq!(repo.findings(""), ["a.yaml queue-key-mismatch"]);
    assert_eq!(repo.findings("--since before"), NONE);
    let repo = repo
        .with("lib/pause.yaml", wait_template("1m"))
        .git("-C lib commit --all --message second");
    assert_eq!(repo.findings("--since before"), ["b.yaml template-input"]);

    let beside = Repo::with_history().with("d.yaml", keyed("d", "three")).commit();
    let include = repo.path("other");
    beside.run(&format!("check --since HEAD --include {}", include.display())).ends(0, "hides 1");
}

#[test]
fn the_variables_of_a_git_hook_do_not_mislead_it() {
    let repo = one_old_mistake();
    let mut command = repo.command(BINARY);
    command.current_dir(repo.path("x")).env("GIT_DIR", "../.git").env("GIT_INDEX_FILE", "absent");
    Run::from(command.args(["check", "--since=HEAD", ".."]).output().unwrap()).ends(0, "hides 1");
}

#[test]
fn a_revision_that_cannot_be_read_is_an_error() {
    let repo = one_old_mistake().commit().git("clone --no-local --depth 1 . shallow");
    for revision in ["nowhere", "--output=x", "HEAD~1..HEAD", "^HEAD", "HEAD:a.yaml"] {
        let run = repo.run(&format!("check a.yaml --since={revision}"));
        run.ends(2, &format!("cannot compare with `{revision}`: Git knows no such revision"));
    }
    repo.run_in("shallow", "check --since HEAD~1").ends(2, "this shallow clone does not have");
    repo.run_in("shallow", "check --since HEAD").ends(0, "hides 1");
    let plain = Repo::without_git().with("a.yaml", clean("a"));
    plain.run("check --since HEAD").ends(2, "not in a Git repository");
}

#[test]
fn a_file_that_leaves_an_excluded_folder_is_new() {
    let repo = Repo::with_history().with(".harnesslint.yaml", "exclude: [drafts]");
    let repo = repo.with("drafts/a.yaml", late_queue("a")).commit().git("mv drafts/a.yaml a.yaml");
    assert_eq!(repo.findings(SINCE), ["a.yaml queue-after-plan"]);
}

#[cfg(unix)]
#[test]
fn a_link_changes_with_its_file() {
    let repo = Repo::with_history().with("x/a.yaml", late_queue("a")).with("y/b.yaml", clean("b"));
    std::os::unix::fs::symlink("../x/a.yaml", repo.path("y/a.yaml")).unwrap();
    let repo = repo.commit().with("x/a.yaml", late_queue("a") + "# More.\n");
    assert_eq!(repo.findings("--since HEAD y"), NONE);
    let repo = repo.with("x/a.yaml", clean("a")).commit().with("x/a.yaml", late_queue("a"));
    assert_eq!(repo.findings("--since HEAD y"), ["y/a.yaml queue-after-plan"]);
}

#[test]
fn a_configuration_changes_with_a_file_that_it_extends() {
    let repo = (Repo::with_history().with(".harnesslint.yaml", "enforce: [queue-after-plan]"))
        .with("x/.harnesslint.yaml", "extends: lint.yaml")
        .with("x/lint.yaml", "extends: ../.harnesslint.yaml")
        .with("x/a.yaml", clean("a"));
    let repo = repo.commit().with("x/lint.yaml", "rules: {queue-after-plan: off}");
    assert_eq!(repo.findings(SINCE), ["x/.harnesslint.yaml enforced-rule"]);
}

#[test]
fn a_policy_that_could_not_be_evaluated_before_is_not_new() {
    let policy = "package p\ndeny[m] { m := input.metadata.user.email }\n";
    let repo = one_old_mistake().with(".harnesslint.yaml", "policies: [p.rego]");
    let repo = repo.with("p.rego", policy).commit();
    assert_eq!(repo.findings(SINCE), NONE);
    let repo = repo.with("p.rego", policy.replace("email", "name"));
    assert_eq!(repo.findings(SINCE), ["p.rego policy-not-evaluated"]);
}

#[test]
fn an_included_copy_that_git_ignores_was_there_before() {
    let repo = (Repo::with_history().with(".harnesslint.yaml", "include: [copy]"))
        .with(".gitignore", "copy/")
        .with("a.yaml", keyed("a", "one"))
        .with("copy/b.yaml", keyed("b", "two"));
    repo.commit().run("check --since HEAD").ends(0, "--since hides 1 finding.");
}

#[test]
fn a_mistake_that_takes_the_place_of_another_is_new() {
    let reading = |name: &str| {
        let tag = format!("pipeline:\n  tags: {{a: 'x <+pipeline.variables.{name}>'}}\n");
        clean("a").replacen("pipeline:\n", &tag, 1)
    };
    let repo = Repo::with_history().with("a.yaml", reading("one")).commit();
    let repo = repo.with("a.yaml", reading("one").replace("'x ", "'y "));
    repo.run("check --since HEAD").ends(0, "--since hides 1 finding.");
    assert_eq!(repo.with("a.yaml", reading("two")).findings(SINCE), ["a.yaml undefined-reference"]);
}
