//! Past a limit a Harness file is refused by name, and the other files are still checked.

use crate::pipelines::{clean, late_queue, pipeline};
use crate::repo::{BINARY, Repo, Run};

/// Checks `text` beside a file with one finding, in 2 GiB of address space where that can be set.
fn check_beside_another(text: impl AsRef<[u8]>) -> Run {
    let repo = Repo::new().with("big.yaml", text).with("a.yaml", late_queue("a"));
    let run = if cfg!(target_os = "linux") {
        let script = "ulimit -v 2097152; RAYON_NUM_THREADS=2 exec \"$0\" check --format json";
        Run::from(repo.command("sh").args(["-c", script, BINARY]).output().unwrap())
    } else {
        repo.run("check --format json")
    };
    assert_eq!(run.findings()[0], "a.yaml queue-after-plan");
    run
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, limit: &str) {
    let run = check_beside_another(text);
    assert_eq!(run.ends(2, "big.yaml: ").ends(2, limit).findings().len(), 1);
}

/// The messages of one rule's findings.
fn messages(run: &Run, rule: &str) -> Vec<String> {
    let report = run.json();
    let own = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["rule"] == rule);
    own.map(|it| it["message"].to_string()).collect()
}

fn json_with(tags: &str) -> String {
    format!(r#"{{"pipeline":{{"identifier":"big","projectIdentifier":"p","tags":{tags}}}}}"#)
}

#[test]
fn file_size() {
    assert_refused(clean("big") + &"# padding\n".repeat(1_700_000), "limit of 16 MiB");
    assert_refused(json_with(&format!("\"{}\"", "x".repeat(17 << 20))), "limit of 16 MiB");
}

#[test]
fn a_file_past_a_limit_is_known_by_any_part_of_it() {
    let long = "x".repeat(17 << 20);
    let described =
        |text: &str| clean("big").replacen('\n', &format!("\n  description: {text}\n"), 1);
    assert_refused(described(&long), "limit of 16 MiB");
    assert_refused(
        format!("apiVersion: v1\ndata: {long}\n---\n{}", clean("big")),
        "limit of 16 MiB",
    );
    assert_refused(described(&long[..5 << 20]), "limit of 4 MiB");
}

#[test]
fn lines_and_expressions() {
    assert_refused(clean("big") + &"#\n".repeat(2_000_000), "limit of 2000000 lines");
    let tags = |text: String| format!("{}  tags:\n    a: {text}\n    b: {text}\n", clean("big"));
    assert_refused(tags("<+a>".repeat(100_001)), "limit of 200000 expressions");
    let endless = check_beside_another(tags(format!("<+a{}>", "+a".repeat(2_000_000))));
    assert_eq!(endless.ends(1, "Checked 2 files").findings().len(), 1);
}

#[test]
fn a_configuration_past_a_limit_is_refused() {
    let deep = format!("exclude: {}", "[".repeat(100_000));
    let repo = Repo::new().with(".harnesslint.yaml", deep).with("a.yaml", clean("a"));
    repo.run("check").ends(2, "limit of 128 levels");
}

#[test]
fn nesting() {
    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    let files = [
        format!("{}  tags: {nested}\n", clean("big")),
        format!("{}  tags:\n  {}\n", clean("big"), "- ".repeat(100_000)),
        format!("pipeline:\n  stages:\n    - steps:\n        - run: {nested}\n"),
        format!("inputSet:\n  identifier: a\n  pipeline:\n    identifier: {nested}\n"),
        json_with(&nested),
    ];
    files.into_iter().for_each(|text| assert_refused(text, "limit of 128 levels"));
}

#[test]
fn values_members_and_nodes() {
    assert_refused(clean("big") + "  description: " + &"<+".repeat(3 << 20), "limit of 4 MiB");
    assert_refused(clean("big") + &"  a:\n".repeat(20_001), "limit of 20000 members");
    let rows = format!("  - -\n{}", "    -\n".repeat(10_000)).repeat(100);
    assert_refused(clean("big") + "  tags:\n" + &rows, "limit of 1000000 keys and values");
    let numbers = format!("[{}1]", "1,".repeat(8_000_000));
    assert_refused(json_with(&numbers), "limit of 1000000 commas");
}

#[test]
fn alias_expansion() {
    let laughs: String =
        (1..40).map(|n| format!("  k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let long = format!("  k0: &a {}\n  k1: [{}]\n", "x".repeat(100_000), "*a,".repeat(10_000));
    for aliases in [format!("  k0: &a0 x\n{laughs}"), long] {
        assert_refused(clean("big") + &aliases, "aliases expand past the limit of 500000");
    }
}

#[test]
fn template_expansion() {
    let call = |level: usize, n: usize| {
        let link = format!("{{templateRef: t{level}, versionLabel: v}}");
        format!("{{stepGroup: {{name: g{n}, identifier: g{n}, template: {link}}}}}")
    };
    for (levels, width, limit) in [(5, 10, "20000"), (12, 1, "10")] {
        let template = |level: usize| {
            let steps: Vec<_> = (0..width).map(|n| call(level + 1, n)).collect();
            format!(
                "---\ntemplate:\n  name: t{level}\n  identifier: t{level}\n  versionLabel: v\n  \
                 type: StepGroup\n  projectIdentifier: platform\n  orgIdentifier: default\n  \
                 spec: {{stageType: Custom, steps: [{}]}}\n",
                steps.join(", ")
            )
        };
        let spec = format!("{{execution: {{steps: [{}]}}}}", call(0, 0));
        let stage = format!("  - stage: {{name: s, identifier: s, type: Custom, spec: {spec}}}\n");
        let text = pipeline("big", &stage) + &(0..levels).map(template).collect::<String>();
        let found = messages(&check_beside_another(text), "template-input");
        assert!(found.iter().any(|it| it.contains(&format!("limit of {limit}"))), "{found:?}");
    }
}

#[test]
fn findings_in_a_file() {
    for count in [10_001, 150_000] {
        let run = check_beside_another(clean("big") + &"# harnesslint: ignore[]\n".repeat(count));
        assert_eq!(messages(&run, "unused-ignore").len(), 10_000);
        assert!(messages(&run, "too-many-findings")[0].contains("limit of 10000"));
    }
}

#[test]
fn a_nul_byte_is_reported_and_does_not_cut_the_file_short() {
    let repo = Repo::new().with("a.yaml", late_queue("a").replacen('\n', " # \0\n", 1));
    assert_eq!(repo.findings(""), ["a.yaml yaml-syntax", "a.yaml queue-after-plan"]);
}

#[test]
fn other_yaml_past_a_limit_is_skipped_in_silence() {
    let repo = (Repo::new().with("big.yaml", "- name: x\n".repeat(1_700_000)))
        .with("deep.yaml", format!("a: {}", "[".repeat(100_000)))
        .with("wide.yaml", format!("{{\"identifier\": [{}1]}}", "1,".repeat(2_000_000)))
        .with("a.yaml", clean("a"));
    assert_eq!(repo.run("check").ends(0, "").stderr, "Checked 1 file: no findings.\n");
}
