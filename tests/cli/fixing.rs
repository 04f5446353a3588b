//! `--fix`, `--unsafe-fixes` and `--diff`.

use crate::pipelines::{clean, keyed, late_queue, pipeline, stage};
use crate::repo::{NONE, Repo};

#[test]
fn only_fix_writes_and_only_to_the_paths_named() {
    let repo = Repo::new().with("a.yaml", late_queue("a")).with("b.yaml", late_queue("b"));
    for flags in ["", "--unsafe-fixes", "--diff", "--diff --fix", "--fix --select yaml-syntax"] {
        repo.run(&format!("check {flags}"));
        assert_eq!(repo.read("a.yaml"), late_queue("a"), "{flags}");
    }
    repo.run("check --fix a.yaml").ends(0, "Fixed 1 finding in 1 file.\n");
    assert_eq!([repo.read("a.yaml"), repo.read("b.yaml")], [clean("a"), late_queue("b")]);
}

#[test]
fn more_fixes_than_rounds_are_applied_in_one_run() {
    let many = |at| {
        let stages = (0..250).map(|n| stage(&format!("w{n}"), &format!("w{n}"), at));
        pipeline("a", &stages.collect::<String>())
    };
    let repo = Repo::new().with("a.yaml", many(2));
    repo.run("check --fix").ends(0, "Fixed 250 findings in 1 file.");
    assert_eq!(repo.read("a.yaml"), many(0));
}

#[test]
fn a_step_that_answers_two_findings_is_added_once() {
    let text = clean("a")
        .replace("command: plan", "command: detect-drift")
        .replace("command: apply", "command: detect-drift");
    let repo = Repo::new()
        .with("a.yaml", text)
        .with(".harnesslint.yaml", "rules: {drift-without-refresh: error}");
    assert_eq!(repo.findings(""), ["a.yaml drift-without-refresh"; 2]);
    repo.run("check --fix --unsafe-fixes").ends(0, "Fixed 1 finding");
    assert_eq!(repo.read("a.yaml").matches("command: plan-refresh-only").count(), 1);
}

#[test]
fn files_that_tie_agree_on_one_key_and_only_when_asked() {
    let repo = (Repo::new().with("a.yaml", keyed("a", "one")).with("b.yaml", keyed("b", "two")))
        .with("c.yaml", keyed("c", "three"));
    repo.run("check --fix").ends(1, "--fix --unsafe-fixes can correct 2.");
    assert_eq!(repo.read("b.yaml"), keyed("b", "two"));

    repo.run("check --fix --unsafe-fixes").ends(0, "Fixed 2 findings in 2 files.");
    assert_eq!(repo.findings(""), NONE);
    let agree_on =
        |key| ["a", "b", "c"].map(|it| repo.read(&format!("{it}.yaml")) == keyed(it, key));
    assert!(["one", "two", "three"].map(agree_on).contains(&[true; 3]));
}

#[test]
fn git_applies_the_diff() {
    let forms = |text: fn(&str) -> String| {
        [
            ("plain.yaml", text("a")),
            ("my café/crlf.yaml", text("b").replace('\n', "\r\n")),
            ("unended.yaml", text("c").trim_end().to_owned()),
        ]
    };
    let repo = Repo::without_git();
    let repo = forms(late_queue).iter().fold(repo, |repo, (path, text)| repo.with(path, text));
    let diff = repo.run("check --diff");
    diff.ends(1, "Would fix 3 findings in 3 files.");

    let repo = repo.with("fix.patch", &diff.bytes);
    let mut git = repo.command("git");
    let applied = git.args(["-c", "core.autocrlf=false", "apply", "fix.patch"]).output().unwrap();
    assert!(applied.status.success(), "{applied:?}");
    for (path, text) in forms(clean) {
        assert_eq!(repo.read(path), text);
    }
    assert_eq!(repo.run("check --diff").ends(0, "no findings").stdout, "");
}

#[test]
fn fixing_standard_input_prints_the_text_and_leaves_the_file() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));
    let run = repo.pipe("check --fix --stdin-filename a.yaml -", late_queue("a"));
    assert_eq!(run.ends(0, "Fixed 1 finding").stdout, clean("a"));
    assert_eq!(repo.read("a.yaml"), late_queue("a"));

    let run = repo
        .with("b.yaml", keyed("b", "one"))
        .pipe("check --fix --stdin-filename c.yaml", keyed("c", "two"));
    assert_eq!(run.ends(1, "queue-key-mismatch").stdout, keyed("c", "two"));
}

#[test]
fn standard_input_comes_back_whole_when_it_cannot_be_fixed() {
    let repo = (Repo::new().with(".harnesslint.yaml", "exclude: [old]"))
        .with("broken/.harnesslint.yaml", "rule: {}");
    let cases = [
        ("", b"foreign: \xff\x1b\n".to_vec(), 0),
        ("--stdin-filename old/a.yaml", late_queue("a").into(), 0),
        ("--stdin-filename broken/a.yaml", late_queue("a").into(), 2),
        ("--config absent.yaml", late_queue("a").into(), 2),
        ("", (late_queue("a") + &"# padding\n".repeat(1_700_000)).into(), 2),
    ];
    for (flags, input, code) in cases {
        let run = repo.pipe(&format!("check --fix - {flags}"), input.clone());
        assert!(run.bytes == input && run.code == code, "{flags}: {}", run.stderr);
    }
}

#[test]
fn thousands_of_fixes_in_one_script_or_mapping_are_counted_and_made() {
    let text = |name: &str, repeats: usize| {
        let script = format!("echo <+pipeline.variables.{name}>\\n").repeat(2_000);
        let variables = format!(
            "  variables:\n    - {{name: region, type: String, value: eu}}\n    \
             - {{name: script, type: String, value: \"{script}\"}}\n"
        );
        clean("a") + &variables + "  tags:\n" + &"    team: net\n".repeat(repeats)
    };
    let repo = Repo::new().with("a.yaml", text("regoin", 1_001));
    repo.run("check --format concise").ends(1, "can correct 1000, and 2000 more");
    repo.run("check --fix --unsafe-fixes").ends(0, "Fixed 3000 findings in 1 file.");
    assert_eq!(repo.read("a.yaml"), text("region", 1));
}

#[test]
fn many_neighbouring_changes_are_made_in_one_run() {
    let lines = |line: &dyn Fn(usize) -> String| (0..600).map(line).collect::<String>();
    let tags = |rest: String| clean("a") + "  tags:\n    first: &team net\n" + &rest;
    let variables = |prefix: &str| {
        let item = |n| {
            format!(
                "    - {{name: region_{n}, type: String, value: <+pipeline.variables.{prefix}_{}>}}\n",
                (n + 1) % 600
            )
        };
        clean("a") + "  variables:\n" + &lines(&item)
    };
    let barriers = |declared: usize| {
        let step = |n| {
            format!(
                "              - step: {{type: Barrier, name: b, identifier: b{n}, timeout: 1m, spec: {{barrierRef: sync_{n}}}}}\n"
            )
        };
        let list = (0..declared)
            .map(|n| format!("      - name: sync_{n}\n        identifier: sync_{n}\n"));
        let steps = clean("a").replace("type: IACM\n", "type: Custom\n");
        let head = steps.split_inclusive("        spec:\n").next().unwrap();
        format!(
            "{head}          execution:\n            steps:\n{}  flowControl:\n    barriers:\n{}",
            lines(&step),
            list.collect::<String>()
        )
    };
    for (before, after) in [
        (barriers(1), barriers(600)),
        (tags(lines(&|n| format!("    a: v{n}\n"))), tags("    a: v599\n".into())),
        (
            tags(lines(&|n| format!("    a{n}: *team\n"))),
            tags(lines(&|n| format!("    a{n}: net\n"))),
        ),
        (variables("regoin"), variables("region")),
    ] {
        let repo = Repo::new().with("a.yaml", before);
        repo.run("check --fix --unsafe-fixes").ends(0, "no findings left");
        assert_eq!(repo.read("a.yaml"), after);
    }
}

#[test]
fn many_fixes_in_flow_style_leave_comments_with_their_entries() {
    let text = |value: &str| {
        let entry = |n| format!("    # About {n}.\n    a{n}: {value},\n");
        let entries: String = (0..40).map(entry).collect();
        format!("{}  description: &team net\n  tags: {{\n{entries}    z: z\n  }}\n", clean("a"))
    };
    let repo = Repo::new().with("a.yaml", text("*team"));
    repo.run("check --fix --unsafe-fixes").ends(0, "no findings left");
    assert_eq!(repo.read("a.yaml"), text("net"));
}

#[test]
fn fixes_that_are_refused_do_not_use_up_the_turn_of_later_ones() {
    let text = |timeout: &str| {
        let repeats = "    team: net\n".repeat(1_000);
        format!("{}  tags: &tags\n{repeats}  metadata: *tags\n  timeout: {timeout}\n", clean("a"))
    };
    let repo = Repo::new().with("a.yaml", text("2 days"));
    repo.run("check --fix").ends(1, "Fixed 1 finding");
    assert_eq!(repo.read("a.yaml"), text("2d"));
}
