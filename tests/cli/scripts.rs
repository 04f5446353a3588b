//! Scripts, with the real Bash and the real ShellCheck.

use std::os::unix::fs::PermissionsExt;

use crate::repo::{BINARY, NONE, Repo, Run};

fn steps(scripts: &[&str]) -> String {
    let step = |(index, script): (usize, &&str)| {
        let script = script.replace('\n', "\n        ");
        format!(
            "- step:\n    type: Run\n    name: s{index}\n    identifier: s{index}\n    spec:\n      \
             shell: Bash\n      command: |\n        {script}\n"
        )
    };
    scripts.iter().enumerate().map(step).collect()
}

/// Runs the first step as Harness would: expressions are pasted in, and then Bash starts.
fn run_step(repo: &Repo, title: &str) -> String {
    let steps: serde_yaml::Value = serde_yaml::from_str(&repo.read("steps.yaml")).unwrap();
    let spec = &steps[0]["step"]["spec"];
    let pasted = |it: &serde_yaml::Value| it.as_str().unwrap().replace("<+trigger.prTitle>", title);
    let environment = spec["envVariables"].as_mapping().into_iter().flatten();
    let mut bash = repo.command("bash");
    bash.envs(environment.map(|(name, value)| (pasted(name), pasted(value))));
    String::from_utf8(bash.args(["-c", &pasted(&spec["command"])]).output().unwrap().stdout)
        .unwrap()
}

#[test]
fn a_hostile_title_stays_text_in_a_fixed_script() {
    for (script, title) in [
        ("printf '%s\\n' <+trigger.prTitle>", "a  * ; touch ran"),
        ("printf '%s\\n' \"<+trigger.prTitle>\"", "\"; touch ran; \" `touch ran` \\n"),
        ("printf '%s\\n' '<+trigger.prTitle>'", "'; touch ran; '$HOME"),
        ("a=<+trigger.prTitle>\nprintf '%s\\n' \"$a\"", "a\ntouch ran"),
        ("printf '%s\\n' \"$(printf %s <+trigger.prTitle>)\"", "$(touch ran)  a"),
        ("cat <<END\n<+trigger.prTitle>\nEND", "a\nEND\ntouch ran"),
    ] {
        let repo = Repo::new().with("steps.yaml", steps(&[script]));
        run_step(&repo, title);
        std::fs::remove_file(repo.path("ran")).expect("before the fix, the title runs");
        repo.run("check --fix --unsafe-fixes --fail-on info").ends(0, "");
        assert_eq!(run_step(&repo, title), format!("{title}\n"), "{script}");
        assert!(!repo.path("ran").exists(), "{script}");
    }
}

fn check_with(repo: &Repo, arguments: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = repo.command(BINARY);
    command.arg("check").args(arguments.split_whitespace()).env_remove("HARNESSLINT_SHELLCHECK");
    command.envs(variables.iter().copied()).output().unwrap().into()
}

#[test]
#[ignore = "needs ShellCheck"]
fn shellcheck_sees_every_script_once_it_is_on() {
    let scripts: Vec<_> = (0..120).map(|number| format!("rm $FILE{number}")).collect();
    let repo =
        Repo::new().with("steps.yaml", steps(&Vec::from_iter(scripts.iter().map(|it| &**it))));
    assert_eq!(repo.findings(""), NONE);
    // A repository cannot configure the program.
    let repo = repo.with(".shellcheckrc", "disable=all");
    assert_eq!(repo.findings("--select scripts"), ["steps.yaml shellcheck"; 120]);
}

#[test]
#[ignore = "needs ShellCheck"]
fn shellcheck_also_sees_the_revision_that_is_compared_with() {
    let repo = Repo::with_history().with("steps.yaml", steps(&["rm $OLD"])).commit();
    let repo = repo.with("steps.yaml", steps(&["rm $OLD\ntrue", "rm $NEW"]));
    assert_eq!(repo.findings("--select shellcheck --since HEAD"), ["steps.yaml shellcheck"]);
}

#[test]
fn a_missing_shellcheck_is_an_error_only_where_its_rule_is_reported() {
    let repo = Repo::new().with("steps.yaml", steps(&["if true"]));
    check_with(&repo, "", &[("PATH", "")]).ends(0, "");
    let repo = repo.with(".harnesslint.yaml", "rules: {shellcheck: warning}");
    let run = check_with(&repo, "", &[("PATH", "")]);
    assert!(run.ends(2, "apt install shellcheck").stdout.contains("script-syntax"));
    check_with(&repo, "--ignore shellcheck", &[("PATH", "")]).ends(0, "");
    check_with(&repo, "", &[("HARNESSLINT_SHELLCHECK", "tools/none")]).ends(2, "`tools/none`");
}

#[test]
fn a_program_in_the_repository_runs_only_if_the_user_names_it() {
    let repo = Repo::new().with("steps.yaml", steps(&["true"]));
    let repo = repo.with("shellcheck", "#!/bin/sh\necho from the repository >&2\nexit 3\n");
    std::fs::set_permissions(repo.path("shellcheck"), PermissionsExt::from_mode(0o755)).unwrap();
    check_with(&repo, "--select shellcheck", &[("PATH", ".")]).ends(2, "is not on PATH");
    check_with(&repo, "--select shellcheck", &[("HARNESSLINT_SHELLCHECK", "./shellcheck")])
        .ends(2, "ShellCheck failed: from the repository");
}
