//! `.harnesslint.yaml` at work.

use crate::pipelines::{clean, keyed, late_queue, pipeline, stage};
use crate::repo::{NONE, Repo};

const CONFIG: &str = ".harnesslint.yaml";

#[test]
fn the_closest_file_wins_and_nothing_is_merged() {
    let repo = (Repo::new().with("a.yaml", late_queue("a")).with("team/b.yaml", late_queue("b")))
        .with(CONFIG, "rules: {queue-after-plan: off}")
        .with("team/.harnesslint.yaml", "");
    assert_eq!(repo.findings(""), ["team/b.yaml queue-after-plan"]);
    assert_eq!(repo.findings("--config .harnesslint.yaml"), NONE);
}

#[test]
fn an_excluded_file_is_neither_checked_when_named_nor_seen_by_others() {
    let repo = (Repo::new().with("a.yaml", keyed("a", "one")))
        .with("legacy/b.yaml", keyed("b", "two"))
        .with("ci/lint.yaml", "exclude: [legacy/**]");
    assert_eq!(repo.findings("").len(), 2);
    assert_eq!(repo.findings("--config ci/lint.yaml"), NONE);

    let repo = repo.with(CONFIG, "exclude: [legacy/**]");
    for paths in ["", "a.yaml", "legacy", "legacy/b.yaml", "./legacy/../legacy/b.yaml"] {
        assert_eq!(repo.findings(paths), NONE, "{paths}");
    }
}

#[test]
fn a_broken_file_stops_only_what_lies_under_it() {
    let repo = (Repo::new().with("a.yaml", late_queue("a")).with("team/b.yaml", late_queue("b")))
        .with("team/c.yaml", clean("c"))
        .with("team/.harnesslint.yaml", "rules:\n  queue-afer-plan: off\n");
    let run = repo.run("check --format json");
    run.ends(2, "error: team/.harnesslint.yaml:2:3: unknown rule `queue-afer-plan`; did you mean");
    assert_eq!(run.stderr.matches("unknown rule").count(), 1);
    assert_eq!(run.findings(), ["a.yaml queue-after-plan"]);

    repo.run("check --fix").ends(2, "Fixed 1 finding");
    assert_eq!(repo.read("team/b.yaml"), late_queue("b"));
    repo.run("check --config absent.yaml").ends(2, "absent.yaml");
}

#[test]
fn ignores_go_by_path_and_by_identifier() {
    let two_stages = pipeline("a", &(stage("east", "east", 2) + &stage("west", "west", 2)));
    let repo = Repo::new().with("a.yaml", two_stages).with("old/b.yaml", late_queue("b"));
    let left = |repo: Repo, condition: &str, expected: &[&str]| {
        let repo = repo.with(CONFIG, format!("ignore: [{{rules: queue-after-plan, {condition}}}]"));
        let paths: Vec<_> = repo.findings("").iter().map(|it| it[..3].to_owned()).collect();
        assert_eq!(paths, expected, "{condition}");
        repo
    };
    let repo = left(repo, "paths: [old/**]", &["a.y", "a.y"]);
    let repo = left(repo, "identifiers: [west]", &["a.y", "old"]);
    let repo = left(repo, "identifiers: [queue]", &[]);
    let repo = left(repo, "identifiers: [queue], paths: [a.yaml]", &["old"]);

    repo.run("check --fix").ends(0, "Fixed 1 finding in 1 file");
}

#[test]
fn an_unused_ignore_is_reported_only_when_all_it_could_match_was_checked() {
    let repo = (Repo::new().with("a.yaml", clean("a")).with("old/b.yaml", late_queue("b")))
        .with("c.yaml", clean("c"))
        .with(
            CONFIG,
            "ignore:\n  - {rules: queue-after-plan, paths: old}\n  \
             - {rules: queue-after-plan, paths: a.yaml}\n",
        );
    let unused = [".harnesslint.yaml unused-ignore"];
    assert_eq!(repo.findings(""), unused);
    assert_eq!(repo.findings(".harnesslint.yaml a.yaml"), unused);
    assert_eq!(repo.findings(".harnesslint.yaml c.yaml"), NONE);
    assert_eq!(repo.findings("a.yaml"), NONE);
    assert_eq!(repo.findings("old"), NONE);
    assert!(repo.run("check --format concise").stdout.starts_with(".harnesslint.yaml:3:13: "));
}
