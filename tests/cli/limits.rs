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
}

#[test]
fn the_file_size_alone_bounds_lines_and_values() {
    for filler in ["#\n".repeat(2_100_000), format!("  description: {}", "x".repeat(15 << 20))] {
        let run = check_beside_another(clean("big") + &filler);
        assert_eq!(run.ends(1, "Checked 2 files").findings().len(), 1);
    }
}

#[test]
fn expressions() {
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

/// Each kind of Harness file, with `@` for a value that stands before all that tells its kind.
const KINDS: [&str; 14] = [
    "pipeline:\n  x: @\n  identifier: a\n  projectIdentifier: p\n",
    "pipeline:\n  x: @\n  stages:\n    - steps:\n        - run: a\n",
    "pipeline:\n  x: @\n  identifier: a\n  stages: []\n  description: |\n    apiVersion: v1\n",
    "pipelien:\n  x: @\n  identifier: a\n  stages: []\n",
    "spec:\n  x: @\n  stages: []\nversion: 1\nkind: pipeline\n",
    "template:\n  x: @\n  versionLabel: v\n",
    "template:\n  x: @\n  step: {run: a}\n",
    "inputSet:\n  x: @\n  pipeline: {}\n",
    "overlayInputSet:\n  x: @\n  inputSetReferences: []\n",
    "trigger:\n  x: @\n  pipelineIdentifier: a\n",
    "stepGroup:\n  x: @\n  identifier: a\n",
    "- step:\n    x: @\n    identifier: a\n",
    "apiVersion: v1\n---\ninputSet:\n  x: @\n  identifier: a\n",
    "# Generated.\n{\"pipeline\": {\"x\": @, \"stages\": [{\"steps\": []}]}}\n",
];

/// Each kind of file with each of these values. A value on lines of its own needs block style.
fn files_with(values: &[String]) -> Vec<String> {
    let pairs = KINDS.iter().flat_map(|kind| values.iter().map(move |value| (kind, value)));
    let pairs = pairs.filter(|(kind, value)| !(kind.contains('"') && value.starts_with('\n')));
    pairs.map(|(kind, value)| kind.replace('@', value)).collect()
}

/// How many of the files were checked. Each of the others was refused by name.
#[track_caller]
fn checked_or_refused(files: &[String], limit: &str) -> usize {
    let add = |repo: Repo, (index, text)| repo.with(&format!("{index}.yaml"), text);
    let run = files.iter().enumerate().fold(Repo::new(), add).run("check --format json");
    let checked = run.json()["files_checked"].as_u64().unwrap() as usize;
    let refused = run.stderr.lines().filter(|line| line.contains(limit)).count();
    assert_eq!(checked + refused, files.len(), "{}", run.stderr);
    assert_eq!(run.code == 2, refused > 0);
    checked
}

fn nested_values(depth: usize) -> Vec<String> {
    let flow = |open: &str, close: &str| format!("{}1{}", open.repeat(depth), close.repeat(depth));
    let mut values = vec![flow("[", "]"), flow("{a: ", "}"), flow("{\"a\":", "}")];
    values.push(format!("\n     {}1", "- ".repeat(depth)));
    // Indentation grows with the square of the depth.
    if depth <= 300 {
        values.push((0..depth).map(|level| format!("\n     {}a:", " ".repeat(level))).collect());
    }
    values
}

#[test]
fn no_kind_of_file_is_skipped_at_any_depth() {
    let files = |depths: &[usize]| {
        files_with(&depths.iter().flat_map(|&depth| nested_values(depth)).collect::<Vec<_>>())
    };
    let within = files(&[100, 125]);
    assert_eq!(checked_or_refused(&within, "limit of 128 levels"), within.len());
    // Here it depends on how deep the value itself stands.
    checked_or_refused(&files(&[126]), "limit of 128 levels");
    let past = files(&[127, 128, 129, 160, 199, 200, 201, 254, 255, 256, 300, 1_000, 5_000]);
    assert_eq!(checked_or_refused(&past, "limit of 128 levels"), 0);
}

#[test]
fn no_kind_of_file_is_skipped_past_another_limit() {
    let laughs: String = (1..30).map(|n| format!(", &a{n} [*a{0}, *a{0}]", n - 1)).collect();
    let values = [format!("[&a0 x{laughs}]"), format!("[{}1]", "1,".repeat(20_000))];
    assert_eq!(checked_or_refused(&files_with(&values), "the limit of"), 0);
}

#[test]
fn nesting_in_the_inputs_of_a_trigger() {
    let inputs = format!("pipeline: {}{}", "[".repeat(150), "]".repeat(150));
    let trigger = format!("trigger:\n  pipelineIdentifier: a\n  inputYaml: |\n    {inputs}\n");
    assert_refused(trigger, "limit of 128 levels");
}

#[test]
fn members_and_nodes() {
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
        assert_refused(clean("big") + &aliases, "limit of 1000000 keys and values, with aliases");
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
        .with("pod.yaml", format!("apiVersion: v1\ntemplate:\n  stage: {}", "[".repeat(200)))
        .with("gitlab.yaml", format!("stages: [a]\njob:\n  stage: a\n  x: {}", "[".repeat(200)))
        .with("wide.yaml", format!("{{\"identifier\": [{}1]}}", "1,".repeat(2_000_000)))
        .with("a.yaml", clean("a"));
    assert_eq!(repo.run("check").ends(0, "").stderr, "Checked 1 file: no findings.\n");
}
