//! Which files are checked, and which are seen as context.

use crate::pipelines::{keyed, late_queue};
use crate::repo::{BINARY, NONE, Repo, Run};

#[test]
fn the_walk_takes_hidden_folders_but_not_what_git_ignores() {
    for repo in [Repo::new(), Repo::without_git()] {
        let repo = (repo.with(".gitignore", "build/\n").with(".harness/a.yaml", late_queue("a")))
            .with("deep/b.yml", late_queue("b"))
            .with("build/c.yaml", late_queue("c"))
            .with("sub/.git/d.yaml", late_queue("d"))
            .with("e.txt", late_queue("e"));
        let found = [".harness/a.yaml queue-after-plan", "deep/b.yml queue-after-plan"];
        assert_eq!(repo.findings(""), found);
        assert_eq!(repo.findings("build/c.yaml e.txt").len(), 2);
    }
}

#[test]
fn the_nearest_ignore_rule_of_the_same_repository_decides() {
    let repo = (Repo::without_git().with(".gitignore", "*.yml\n"))
        .with("main/.git/info/exclude", "local*\n")
        .with("main/.git/worktrees/w/commondir", "../..\n")
        .with("main/.gitignore", "\u{feff}/top.yaml\r\ngen*\r\n!local-kept.yaml\r\n")
        .with("main/x/.gitignore", "!gen-kept.yaml\n");
    let link = format!("gitdir: {}\n", repo.path("main/.git/worktrees/w").display());
    let repo = repo.with("linked/.git", link);
    let kept =
        ["linked/gen.yml", "main/local-kept.yaml", "main/x/gen-kept.yaml", "main/x/top.yaml"];
    let ignored =
        ["a.yml", "linked/local.yaml", "main/top.yaml", "main/x/gen.yaml", "main/y/gen-kept.yaml"];
    let add = |repo: Repo, (n, path): (usize, &&str)| repo.with(path, late_queue(&format!("w{n}")));
    let repo = kept.iter().chain(&ignored).enumerate().fold(repo, add);
    let found = kept.map(|path| format!("{path} queue-after-plan"));
    assert_eq!(repo.findings("linked main"), found);
    assert_eq!(repo.findings("main/x"), found[2..]);
    // From outside any repository, the ignore files out there count for everything.
    assert_eq!(repo.findings(""), found[1..]);
}

#[test]
fn the_global_ignore_file_counts() {
    let repo = (Repo::new().with("a.yaml", late_queue("a")).with("x/b.yaml", late_queue("b")))
        .with("settings/git/ignore", "/x/b.yaml\n");
    let mut command = repo.command(BINARY);
    command.env("XDG_CONFIG_HOME", repo.path("settings")).current_dir(repo.path("x"));
    let run = Run::from(command.args(["check", "--format=json", ".."]).output().unwrap());
    assert_eq!(run.findings(), ["../a.yaml queue-after-plan"]);
}

#[test]
fn an_ignored_file_is_checked_if_git_tracks_it() {
    let repo = (Repo::with_history().with(".gitignore", "gen/\n"))
        .with("gen/tracked.yaml", keyed("a", "one"))
        .with("gen/deleted.yaml", late_queue("b"))
        .with("gen/untracked.yaml", late_queue("c"))
        .with("x/d.yaml", keyed("d", "two"))
        .git("add --force gen/tracked.yaml gen/deleted.yaml")
        .without("gen/deleted.yaml");
    let both = ["gen/tracked.yaml queue-key-mismatch", "x/d.yaml queue-key-mismatch"];
    assert_eq!(repo.findings(""), both);
    assert_eq!(repo.findings("x/d.yaml"), both[1..]);

    let without_git = repo.command(BINARY).env("PATH", "").arg("check").output().unwrap();
    Run::from(without_git).ends(0, "warning: cannot find the ignored files that Git tracks in .");
}

#[cfg(unix)]
#[test]
fn a_harness_folder_in_the_home_folder_is_a_project_by_itself() {
    let repo = (Repo::without_git().with("home/.harness/a.yaml", keyed("a", "one")))
        .with("home/work/b.yaml", keyed("b", "two"));
    std::os::unix::fs::symlink(repo.path("home"), repo.path("link")).unwrap();
    for file in ["home/.harness/a.yaml", "home/work/b.yaml"] {
        for (home, count) in [("home", 0), ("link", 0), ("elsewhere", 1)] {
            let mut command = repo.command(BINARY);
            command.env("HOME", repo.path(home)).args(["check", "--format=json", file]);
            assert_eq!(
                Run::from(command.output().unwrap()).findings().len(),
                count,
                "{file} {home}"
            );
        }
    }
}

#[test]
fn other_yaml_is_skipped_in_silence() {
    let repo = (Repo::new().with("chart.yaml", "kind: {{ .Values.kind }}\n{{- if .x }}\n\t: ["))
        .with("binary.yaml", b"\xff\x00\x01\xfe")
        .with("empty.yaml", "");
    for paths in ["", "chart.yaml binary.yaml empty.yaml"] {
        let run = repo.run(&format!("check {paths}"));
        assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "", "No Harness files found.\n"));
    }
}

#[test]
fn a_missing_path_fails_after_the_rest_is_checked() {
    let run = Repo::new().with("a.yaml", late_queue("a")).run("check --format json gone a.yaml");
    assert_eq!(run.ends(2, "error: cannot read gone: ").findings(), ["a.yaml queue-after-plan"]);
}

#[test]
fn a_file_named_twice_is_reported_once() {
    let repo = Repo::new().with("x/a.yaml", late_queue("a"));
    let mut command = repo.command(BINARY);
    command.args(["check", "--format=json", "x/a.yaml", "./x/../x/a.yaml", "x", "."]);
    let run = Run::from(command.arg(repo.path("x/a.yaml")).output().unwrap());
    assert_eq!(run.findings(), ["x/a.yaml queue-after-plan"]);
    assert_eq!(run.json()["files_checked"], 1);
}

#[test]
fn one_file_gets_the_findings_that_the_folder_gives_it() {
    for mark in [".git/HEAD", ".harness/README", ".harnesslint.yaml"] {
        let repo = (Repo::without_git().with(mark, "").with("x/a.yaml", keyed("a", "one")))
            .with("y/b.yaml", keyed("b", "two"))
            .with("y/c.yaml", late_queue("c"));
        let [whole, one] =
            [".", "x/a.yaml"].map(|it| repo.run(&format!("check --format json {it}")));
        assert_eq!(one.findings(), ["x/a.yaml queue-key-mismatch"], "{mark}");
        assert_eq!(one.json()["diagnostics"][0], whole.json()["diagnostics"][0]);
    }
}

#[test]
fn without_a_root_the_paths_named_are_the_project() {
    let repo =
        Repo::without_git().with("a.yaml", keyed("a", "one")).with("b.yaml", keyed("b", "2"));
    assert_eq!(repo.findings("a.yaml"), NONE);
    assert_eq!(repo.findings("a.yaml b.yaml").len(), 2);
}

#[test]
fn projects_in_one_run_do_not_see_each_other() {
    let repo = (Repo::new().with("a.yaml", keyed("a", "one")).with("sub/.git", "gitdir: x"))
        .with("sub/b.yaml", keyed("b", "two"))
        .with("sub/c.yaml", late_queue("c"));
    assert_eq!(repo.findings(""), ["sub/c.yaml queue-after-plan"]);
    assert_eq!(repo.findings("a.yaml sub/b.yaml"), NONE);
}

#[test]
fn paths_are_relative_to_the_working_directory() {
    let repo = Repo::new().with("x/a.yaml", keyed("a", "one")).with("y/b.yaml", keyed("b", "two"));
    let mut command = repo.command(BINARY);
    command.current_dir(repo.path("x")).args(["check", "--format=json"]);
    let run = Run::from(command.output().unwrap());
    assert_eq!(run.findings(), ["a.yaml queue-key-mismatch"]);
    assert_eq!(run.json()["diagnostics"][0]["related"][0]["path"], "../y/b.yaml");
}

#[test]
fn standard_input_takes_the_place_of_the_file_it_is_named_for() {
    let repo = Repo::new().with("a.yaml", keyed("a", "one")).with("b.yaml", keyed("b", "two"));
    let piped = |flags, text: String| repo.pipe(&format!("check --format json {flags}"), text);
    assert_eq!(piped("- --stdin-filename a.yaml", keyed("a", "two")).findings(), NONE);
    assert_eq!(
        piped("--stdin-filename new/c.yaml", keyed("c", "three")).findings(),
        ["new/c.yaml queue-key-mismatch"]
    );
    assert_eq!(piped("-", keyed("c", "three")).findings(), NONE);
    assert_eq!(piped("-", late_queue("c")).findings(), ["<stdin> queue-after-plan"]);
}
