//! Subcommands, flags and exit codes.

use std::process::Stdio;

use crate::pipelines::{clean, late_queue};
use crate::repo::{BINARY, NONE, Repo, Run};

#[test]
fn the_exit_code_follows_fail_on() {
    let repo = Repo::new().with("a.yaml", late_queue("a")).with("b.yaml", clean("b"));
    repo.run("check b.yaml").ends(0, "Checked 1 file: no findings.");
    repo.run("check").ends(1, "Checked 2 files: 1 error.\n--fix can correct 1.\n");

    let repo = repo.with(".harnesslint.yaml", "rules: {queue-after-plan: warning}");
    repo.run("check").ends(0, "1 warning.");
    repo.run("check --fail-on warning").ends(1, "1 warning.");
    repo.run("check --fail-on info").ends(1, "1 warning.");
}

#[test]
fn quiet_leaves_only_the_findings() {
    let run = Repo::new().with("a.yaml", late_queue("a")).run("check --quiet --format concise");
    assert_eq!((run.code, run.stdout.lines().count(), &*run.stderr), (1, 1, ""));
}

#[test]
fn a_wrong_argument_is_a_usage_error() {
    let repo = Repo::new();
    repo.run("").ends(2, "Usage: harnesslint");
    repo.run("check --format xml").ends(2, "junit");
    repo.run("check --select queue-afer-plan").ends(2, "did you mean `queue-after-plan`?");
    repo.run("explain key-mismatch").ends(2, "did you mean `queue-key-mismatch`?");
    repo.run("check --stdin-filename a.yaml .").ends(2, "must include `-`");
    assert!(repo.run("check --\x1b[2Ja\u{202e}").ends(2, r"a\u{202e}").stdout.is_empty());
}

#[test]
fn select_and_ignore_choose_what_is_reported() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));
    let found = ["a.yaml queue-after-plan"];
    assert_eq!(repo.findings("--select yaml-syntax,queue-after-plan"), found);
    assert_eq!(repo.findings("--select yaml-syntax"), NONE);
    assert_eq!(repo.findings("--ignore queue-after-plan"), NONE);
    assert_eq!(repo.findings("--select queue-after-plan --ignore queue-after-plan"), NONE);

    let repo = repo.with(".harnesslint.yaml", "rules: {queue-after-plan: off}");
    assert_eq!(repo.findings(""), NONE);
    assert_eq!(repo.findings("--select queue-after-plan"), found);
}

#[test]
fn a_rule_left_out_does_not_make_its_ignores_look_unused() {
    let ignored = late_queue("a").replace("Queue", "Queue # harnesslint: ignore[queue-after-plan]");
    let repo = (Repo::new().with("a.yaml", ignored).with("b.yaml", late_queue("b")))
        .with(".harnesslint.yaml", "ignore: [{rules: queue-after-plan, paths: b.yaml}]");
    for flags in ["", "--ignore queue-after-plan", "--select unused-ignore"] {
        assert_eq!(repo.findings(flags), NONE, "{flags}");
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));
    let has_color = |flag: &str, variables: &[&str]| {
        let mut command = repo.command(BINARY);
        command.args(["check", flag]).envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!has_color("--color=auto", &[]));
    assert!(has_color("--color=auto", &["CLICOLOR_FORCE"]));
    assert!(!has_color("--color=auto", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!has_color("--color=never", &["CLICOLOR_FORCE"]));
    assert!(has_color("--color=always", &["NO_COLOR"]));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));
    for (arguments, code) in [("check", 1), ("rules", 0), ("completions zsh", 0), ("--help", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = repo.command(BINARY);
        command.args(arguments.split(' ')).stdin(Stdio::null()).stdout(writer);
        let run = Run::from(command.output().unwrap());
        assert_eq!((run.code, &*run.stderr), (code, ""), "{arguments}");
    }
}

#[test]
fn every_listed_rule_is_explained() {
    let repo = Repo::new();
    let list = repo.run("rules").stdout;
    assert!(list.lines().any(|line| line.starts_with("queue-after-plan ")), "{list}");
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        assert!(repo.run(&format!("explain {name}")).ends(0, "").stdout.contains(name));
    }
    assert_eq!(repo.run("explain queue-after-plan").stdout.matches("type: Queue").count(), 2);
}

#[test]
fn completions_know_the_flags_and_the_rules() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Repo::new().run(&format!("completions {shell}")).stdout;
        assert!(script.contains("unsafe-fixes") && script.contains("queue-after-plan"), "{shell}");
    }
}

#[test]
fn the_manual_names_every_flag_of_check() {
    let (help, manual) = (Repo::new().run("check -h").stdout, include_str!("../../docs/cli.md"));
    let words = help.split(|c: char| !c.is_ascii_lowercase() && c != '-');
    let flags: Vec<_> = words.filter(|word| word.starts_with("--") && *word != "--help").collect();
    assert!(flags.contains(&"--fix"));
    for flag in flags {
        assert!(manual.contains(&format!("`{flag}")), "{flag}");
    }
}

#[test]
fn new_prints_starters_that_fit_the_repository_and_pass_the_check() {
    let mut repo = Repo::new().with("team/a.yaml", clean("a"));
    let scope: Vec<_> =
        clean("a").lines().filter(|it| it.contains("Identifier: ")).map(String::from).collect();
    assert_eq!(scope.len(), 2);
    for kind in ["iacm", "drift", "deployment", "ci", "template", "input-set", "trigger"] {
        let text = repo.run(&format!("new {kind}")).ends(0, "").stdout.clone();
        assert!(scope.iter().all(|line| text.contains(line)), "{text}");
        repo = repo.with(&format!("{kind}.yaml"), text);
    }
    repo.run("check").ends(0, "Checked 8 files: no findings.");
    assert!(
        repo.run("new trigger --pipeline drift").stdout.contains("pipelineIdentifier: drift\n")
    );
    repo.run("new trigger --pipeline b").ends(2, "no pipeline `b`");
    repo.run("new ci --pipeline a").ends(2, "only an input set or a trigger");
    repo.run("new deploy").ends(2, "a similar value exists: 'deployment'");
}

#[test]
fn graph_draws_the_run_under_an_input_set() {
    let variable = "  variables: [{name: zone, type: String, value: <+input>}]\n  stages:";
    let pipeline = clean("a").replace("  stages:", variable);
    let pipeline = pipeline.replace("key: ", "key: <+pipeline.variables.zone>-");
    let set = "inputSet: {identifier: far, pipeline: {identifier: a, variables: [{name: zone, value: asia}]}}";
    let repo = Repo::new().with("a.yaml", pipeline).with("far.yaml", set);
    assert!(repo.run("graph a.yaml --input-set far").stdout.contains("asia-"));
    assert!(!repo.run("graph a.yaml").stdout.contains("asia-"));
    repo.run("graph a.yaml --input-set near").ends(2, "no input set `near`; it has far");
}
