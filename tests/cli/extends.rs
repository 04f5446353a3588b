//! Shared settings: `extends` and `enforce`.

use crate::pipelines::{clean, late_queue};
use crate::repo::{NONE, Repo};

const TEAM: &str = "team/.harnesslint.yaml";
const LATE: &str = "team/a.yaml queue-after-plan";

/// One mistake under a team's configuration, which extends `standard`.
fn team(standard: &str, own: &str) -> Repo {
    (Repo::new().with("ci/standard.yaml", standard).with("team/a.yaml", late_queue("a")))
        .with(TEAM, format!("extends: ../ci/standard.yaml\n{own}"))
}

/// `severity rule` for each finding.
fn levels(repo: &Repo) -> Vec<String> {
    let json = repo.run("check --format json").json();
    let line =
        |it: &serde_json::Value| format!("{} {}", it["severity"], it["rule"]).replace('"', "");
    json["diagnostics"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_nearer_file_wins() {
    let standard = "rules: {queue-after-plan: info}";
    assert_eq!(levels(&team(standard, "")), ["info queue-after-plan"]);
    let repo = team(standard, "rules: {queue-after-plan: warning}");
    assert_eq!(levels(&repo), ["warning queue-after-plan"]);
    let repo = repo.with("ci/lax.yaml", "extends: standard.yaml\nrules: {queue-after-plan: off}");
    assert_eq!(levels(&repo.with(TEAM, "extends: [../ci/standard.yaml, ../ci/lax.yaml]")), NONE);
}

#[test]
fn inherited_paths_start_at_the_file_that_has_them() {
    let repo = team("", "").with(TEAM, "extends: ../.harnesslint.yaml").with("b.yaml", clean("b"));
    let repo =
        repo.with(".harnesslint.yaml", "ignore: [{rules: queue-after-plan, paths: team/a.yaml}]");
    assert_eq!(repo.findings(""), NONE);
    let repo = repo.with("team/a.yaml", clean("a"));
    assert_eq!(repo.findings(""), [".harnesslint.yaml unused-ignore"]);

    assert_eq!(team("exclude: /a.yaml", "").findings(""), NONE);
    assert_eq!(team("exclude: /a.yaml", "exclude: '!a.yaml'").findings(""), [LATE]);

    let repo = team("baseline: old.json", "");
    repo.run("check --write-baseline ci/old.json").ends(0, "");
    repo.run("check").ends(0, "hides 1 finding");
}

#[test]
fn a_cycle_a_missing_file_and_a_mistake_further_up_are_errors() {
    let place = "team/.harnesslint.yaml:1:10: ";
    let cycle = team("extends: ../team/.harnesslint.yaml", "").run("check");
    cycle.ends(2, place).ends(2, "in ../ci/standard.yaml:1:10: ").ends(2, "makes a cycle");
    let missing = team("", "").without("ci/standard.yaml").run("check");
    missing.ends(2, &format!("{place}cannot extend `../ci/standard.yaml`: "));
    team("\nrule: {}", "").run("check").ends(2, "in ../ci/standard.yaml:2:1: unknown key `rule`");
    let many = format!("extends: [{}]", ["empty.yaml"; 51].join(", "));
    team(&many, "").with("ci/empty.yaml", "").run("check").ends(2, "the limit is 50");
    let both = "enforce: missing-queue\nrules: {missing-queue: off}";
    team(both, "").run("check").ends(2, "both enforced and `off`");
}

#[test]
fn an_enforced_rule_cannot_be_lowered_or_silenced() {
    let standard = "enforce: [queue-after-plan]";
    for attempt in [
        "rules: {queue-after-plan: off}",
        "rules: {queue-after-plan: warning}",
        "ignore: [{rules: queue-after-plan, paths: a.yaml}]",
    ] {
        let repo = team(standard, attempt);
        assert_eq!(levels(&repo), ["warning enforced-rule", "error queue-after-plan"], "{attempt}");
        assert_eq!(repo.findings("team/a.yaml"), [&format!("{TEAM} enforced-rule"), LATE]);
    }
    let comment = "# harnesslint: ignore-file[queue-after-plan, unused-ignore]\n";
    let repo = team(standard, "").with("team/a.yaml", comment.to_owned() + &late_queue("a"));
    assert_eq!(repo.findings(""), ["team/a.yaml enforced-rule", LATE]);

    let quiet = team(standard, "rules: {queue-after-plan: off, enforced-rule: off}");
    assert_eq!(levels(&quiet)[..2], ["warning enforced-rule"; 2]);

    let sibling = team(standard, "").with("team/lax.yaml", "rules: {queue-after-plan: off}");
    let sibling = sibling.with(TEAM, "extends: [../ci/standard.yaml, lax.yaml]");
    assert_eq!(levels(&sibling), ["warning enforced-rule", "error queue-after-plan"]);
}

#[test]
fn an_enforced_rule_is_on_and_can_be_raised() {
    let standard = "enforce: queue-after-plan\nrules: {queue-after-plan: warning}";
    assert_eq!(levels(&team(standard, "")), ["warning queue-after-plan"]);
    assert_eq!(
        levels(&team(standard, "rules: {queue-after-plan: error}")),
        ["error queue-after-plan"]
    );
    let repo = team("enforce: apply-without-approval", "").with("team/a.yaml", clean("a"));
    assert_eq!(repo.findings(""), ["team/a.yaml apply-without-approval"]);
}

#[test]
fn only_the_enforcing_file_can_exclude_a_file_from_an_enforced_rule() {
    let two = late_queue("a").replacen("timeout: 10m", "timout: 10m", 1);
    let repo = team("enforce: queue-after-plan", "exclude: a.yaml").with("team/a.yaml", two);
    assert_eq!(repo.findings(""), [LATE]);
    assert!(repo.run("check").stdout.contains("this file is under `exclude`"));
    assert_eq!(team("enforce: queue-after-plan\nexclude: a.yaml", "").findings(""), NONE);
}

#[test]
fn a_team_that_does_not_extend_the_enforcing_file_above_is_reported() {
    let root = "enforce: queue-after-plan\nrules: {enforced-rule: error}";
    let own = "rules: {queue-after-plan: off, enforced-rule: off}";
    let repo = team(root, "").with(".harnesslint.yaml", root).with(TEAM, own);
    let run = repo.run("check --format concise team/a.yaml");
    let said = "error[enforced-rule]: `../.harnesslint.yaml` enforces `queue-after-plan`, but";
    assert!(run.ends(1, "1 error").stdout.contains(said), "{run:?}");
    let repo = repo.with(TEAM, "extends: ../ci/standard.yaml");
    assert_eq!(repo.findings(""), [LATE]);
    assert_eq!(repo.with(TEAM, own).with("team/.git/HEAD", "").findings(""), NONE);
}

#[test]
fn a_team_cannot_stand_in_for_the_enforcing_file_or_exclude_its_way_out() {
    let root = "enforce: [queue-after-plan, policy]\npolicies: a.rego";
    let repo = team("", "")
        .with(".harnesslint.yaml", root)
        .with("a.rego", "package a\ndeny[\"x\"] { input.pipeline.x }");
    for (own, rule) in [
        ("enforce: [queue-after-plan, policy]", "policy"),
        (
            "enforce: [queue-after-plan, policy]\npolicies: ../a.rego\nrules: {queue-after-plan: info}",
            "queue-after-plan",
        ),
        ("exclude: ['**']", ""),
        ("enforce: [queue-after-plan, policy]\npolicies: ../a.rego\nexclude: [a.yaml]", ""),
    ] {
        std::fs::write(repo.path(TEAM), own).unwrap();
        let run = repo.run("check --format concise team/a.yaml");
        assert!(
            run.stdout.contains(&format!("`../.harnesslint.yaml` enforces `{rule}")),
            "{run:?}"
        );
    }
}

#[test]
fn a_policy_that_is_enforced_cannot_fail_in_silence() {
    let repo = team("enforce: policy", "rules: {policy-not-evaluated: off}");
    assert!(levels(&repo).contains(&"warning enforced-rule".to_owned()));
}

#[test]
fn the_baseline_can_hold_an_enforced_finding() {
    let repo = team("enforce: queue-after-plan", "");
    repo.run("check --write-baseline old.json").ends(0, "Recorded 1 finding");
    assert_eq!(repo.findings("--baseline old.json"), NONE);
}

#[test]
fn a_pattern_keeps_its_start_through_a_second_extending_file() {
    let repo = team("exclude: [legacy/**]", "").with(TEAM, "extends: ../.harnesslint.yaml");
    let repo = repo.with(".harnesslint.yaml", "extends: ci/standard.yaml");
    let repo =
        repo.with("legacy/b.yaml", late_queue("b")).with("team/legacy/c.yaml", late_queue("c"));
    assert_eq!(repo.findings(""), [LATE, "team/legacy/c.yaml queue-after-plan"]);
}

#[test]
fn an_inherited_include_does_not_switch_off_the_folder_that_it_names() {
    assert_eq!(team("include: [../team]", "").findings("team"), [LATE]);
}

#[test]
fn a_silenced_syntax_error_is_no_way_around_an_enforced_rule() {
    let broken = |head: &str, own| {
        let text = format!("{head}{}  tags: [\n", clean("a"));
        levels(&team("enforce: [queue-after-plan]", own).with("team/a.yaml", text))
    };
    assert_eq!(broken("", ""), ["error yaml-syntax"]);
    assert_eq!(broken("# harnesslint: ignore-file[yaml-syntax]\n", ""), ["warning enforced-rule"]);
    assert_eq!(broken("", "rules: {yaml-syntax: off}"), ["warning enforced-rule"]);
    assert_eq!(broken("", "exclude: [a.yaml]"), ["warning enforced-rule"]);
}
