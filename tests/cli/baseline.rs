//! Baselines: writing one, hiding what it holds, and pruning it.

use crate::pipelines::{clean, keyed, late_queue, pipeline, stage};
use crate::repo::{NONE, Repo};

const WRITE: &str = "check --write-baseline old.json";

fn recorded(repo: Repo) -> Repo {
    let repo = repo.with(".harnesslint.yaml", "baseline: old.json\n");
    repo.run(WRITE).ends(0, "Recorded ");
    repo
}

fn two_old_mistakes() -> Repo {
    recorded(Repo::new().with("b.yaml", late_queue("b")).with("x/a.yaml", late_queue("a")))
}

#[test]
fn the_file_is_sorted_and_has_a_line_for_each_finding() {
    let repo = two_old_mistakes();
    let expected = r#"{
  "version": 1,
  "findings": {
    "pipeline default/platform/a": [
      {"in":"a/queue","rule":"queue-after-plan","key":"type"}
    ],
    "pipeline default/platform/b": [
      {"in":"b/queue","rule":"queue-after-plan","key":"type"}
    ]
  }
}
"#;
    assert_eq!(repo.read("old.json"), expected);
    assert_eq!(repo.run(WRITE).ends(0, "Recorded 2 findings in old.json.").stdout, "");
    assert_eq!(repo.read("old.json"), expected);
}

#[test]
fn old_findings_are_hidden_and_counted_from_any_folder() {
    let repo = two_old_mistakes();
    assert_eq!(repo.run("check").ends(0, "The baseline hides 2 findings.").stdout, "");
    let run = repo.run_in("x", "check");
    assert_eq!(run.stderr, "Checked 1 file: no findings.\nThe baseline hides 1 finding.\n");
    repo.pipe("check - --stdin-filename new.yaml", late_queue("a")).ends(0, "hides 1 finding");
    repo.run("check --config .harnesslint.yaml").ends(0, "hides 2 findings");
    assert_eq!(repo.findings("--no-baseline").len(), 2);
}

#[test]
fn a_second_mistake_of_the_same_kind_is_new() {
    let repo = two_old_mistakes();
    let repo = repo.with("b.yaml", pipeline("b", &(stage("c", "c", 2) + &stage("b", "b", 2))));
    let json = repo.run("check --format json").ends(1, "hides 2").json();
    assert_eq!(json["diagnostics"].as_array().unwrap().len(), 1);
    assert!(json["diagnostics"][0]["start"]["line"].as_u64().unwrap() < 50, "{json}");

    let one = clean("a").replacen("timeout: 10m", "timout: 10m", 1);
    let two = one.replacen("name: init", "name: init\n                  descripton: x", 1);
    let repo = recorded(Repo::new().with("a.yaml", one)).with("a.yaml", two);
    let run = repo.run("check --format concise");
    assert!(run.stdout.lines().count() == 1 && run.stdout.contains("descripton"), "{run:?}");
}

#[test]
fn what_has_no_identifier_is_known_by_its_path() {
    let steps =
        "- step: {type: Wait, name: w, identifier: w, timeout: soon, spec: {duration: 5m}}\n";
    let repo = recorded(Repo::new().with("x/a.yaml", steps));
    assert!(repo.read("old.json").contains("\"file x/a.yaml\""));
    assert_eq!(repo.with("x/b.yaml", steps).findings(""), ["x/b.yaml invalid-timeout"]);
}

#[test]
fn pruning_removes_only_what_matches_nothing() {
    let repo = recorded(two_old_mistakes().with("c.yaml", late_queue("c")));
    let repo = repo.with("b.yaml", clean("b")).without("c.yaml").with("d.yaml", late_queue("d"));
    let before = repo.read("old.json");
    repo.run("check").ends(1, "2 entries of the baseline match no finding");
    for partial in ["x", "--select missing-queue", "--ignore queue-after-plan"] {
        repo.run(&format!("check --prune-baseline {partial}")).ends(0, "Pruned 0 of 3 entries");
    }
    repo.run("check --prune-baseline . gone").ends(2, "The baseline is unchanged");
    assert_eq!(repo.read("old.json"), before);

    repo.run("check --prune-baseline b.yaml").ends(0, "Pruned 1 of 3 entries from old.json.");
    repo.run("check --prune-baseline").ends(1, "Pruned 1 of 2 entries");
    assert_eq!(repo.findings(""), ["d.yaml queue-after-plan"]);
}

#[test]
fn an_included_checkout_does_not_keep_a_deleted_entity_in_the_baseline() {
    let other = Repo::new().with("c.yaml", clean("c"));
    let prune = format!(
        "check --prune-baseline --baseline old.json --include {}",
        other.path("").display()
    );
    two_old_mistakes().without("b.yaml").run(&prune).ends(0, "Pruned 1 of 2 entries");
}

#[test]
fn the_entries_of_a_broken_file_are_kept() {
    let broken = late_queue("b").replace("type: Queue", "type Queue");
    let repo = two_old_mistakes().with("b.yaml", broken);
    repo.run("check --prune-baseline").ends(1, "Pruned 0 of 2 entries");
}

#[test]
fn nothing_is_pruned_while_any_file_is_broken() {
    let broken = clean("c").replace("type: Queue", "type Queue");
    let repo = two_old_mistakes().with("b.yaml", clean("b")).with("c.yaml", broken);
    repo.run("check --prune-baseline").ends(1, "Nothing is removed from old.json");
}

#[test]
fn of_two_mistakes_in_one_value_the_new_one_is_shown() {
    let reading = |names: &[&str]| {
        let reads: String = names.iter().map(|it| format!("<+pipeline.variables.{it}>")).collect();
        keyed("a", &reads)
    };
    let repo = recorded(Repo::new().with("a.yaml", reading(&["old"])));
    let run = repo.with("a.yaml", reading(&["fresh", "old"])).run("check --format concise");
    assert!(run.stdout.lines().count() == 1 && run.stdout.contains("`fresh`"), "{run:?}");
}

#[test]
fn writing_for_some_files_keeps_the_entries_of_the_others() {
    let repo = two_old_mistakes().with("x/c.yaml", late_queue("c")).with("d.yaml", late_queue("d"));
    repo.run(&format!("{WRITE} x")).ends(0, "Recorded 3 findings");
    assert_eq!(repo.findings(""), ["d.yaml queue-after-plan"]);
}

#[test]
fn hidden_findings_are_not_fixed() {
    let repo = two_old_mistakes().with("c.yaml", late_queue("c"));
    repo.run("check --fix").ends(0, "Fixed 1 finding in 1 file.");
    assert_eq!([repo.read("b.yaml"), repo.read("c.yaml")], [late_queue("b"), clean("c")]);
    repo.run("check --fix --no-baseline").ends(0, "Fixed 2 findings");
}

#[test]
fn two_branches_that_prune_merge_without_a_conflict() {
    let add = |repo: Repo, name| repo.with(&format!("{name}.yaml"), late_queue(name));
    let repo = recorded(["a", "b", "c"].into_iter().fold(Repo::with_history(), add)).commit();
    let correct = |repo: Repo, name| {
        let repo = repo.with(&format!("{name}.yaml"), clean(name));
        repo.run("check --prune-baseline").ends(0, "Pruned 1 of 3");
        repo.commit()
    };
    let repo = correct(repo.git("switch --create team"), "a");
    let repo = correct(repo.git("switch main"), "c").git("merge team");
    assert_eq!(
        repo.run("check").stderr,
        "Checked 3 files: no findings.\nThe baseline hides 1 finding.\n"
    );
}

#[test]
fn a_file_saved_on_windows_is_read_and_keeps_its_form() {
    let repo = two_old_mistakes();
    let saved = format!("\u{feff}{}", repo.read("old.json").replace('\n', "\r\n"));
    let repo = repo.with("old.json", &saved);
    assert_eq!(repo.findings(""), NONE);
    repo.run(WRITE).ends(0, "");
    assert_eq!(repo.read("old.json"), saved);
}

#[test]
fn a_baseline_that_cannot_be_used_is_an_error_and_is_not_overwritten() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));
    repo.run("check --baseline old.json").ends(2, "old.json: it does not exist");
    repo.run("check --prune-baseline").ends(2, "none is named");
    repo.run("check --write-baseline a.yaml").ends(2, "it is not a baseline");
    assert_eq!(repo.read("a.yaml"), late_queue("a"));
    let repo = repo.with(".harnesslint.yaml", "baseline: old.json\n");
    repo.run("check").ends(2, ".harnesslint.yaml:1:11: cannot use the baseline `old.json`");
    let repo = repo.with("old.json", "{\"version\": 2, \"findings\": []}");
    repo.run("check").ends(2, "it has version 2");
    repo.with("old.json", "{\n<<<<<<< HEAD\n").run("check").ends(2, "line 2 has a merge conflict");
}

#[test]
fn writing_names_a_file_whose_configuration_lacks_the_baseline() {
    let repo = Repo::new().with(".harnesslint.yaml", "baseline: old.json");
    let repo =
        repo.with("team/a.yaml", late_queue("a")).with("team/.harnesslint.yaml", "rules: {}");
    repo.run("check --write-baseline old.json").ends(0, "team/a.yaml does not name this baseline");
    let repo = repo.with("team/.harnesslint.yaml", "extends: ../.harnesslint.yaml");
    assert!(!repo.run("check --write-baseline old.json").stderr.contains("does not name"));
}
