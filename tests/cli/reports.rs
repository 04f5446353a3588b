//! What CI needs of the output: report files, statistics, stable fingerprints and root paths.

use serde_json::{Value, json};

use crate::pipelines::{clean, keyed, late_queue, reformatted};
use crate::repo::{Repo, Run};

fn sample() -> Repo {
    let typos = clean("d").replace("timeout: 10m", "timeout: soon");
    (Repo::new().with("x/a.yaml", late_queue("a")).with("x/d.yaml", typos))
        .with("x/b.yaml", keyed("b", "one"))
        .with("y/c.yaml", keyed("c", "two"))
}

#[test]
fn one_run_feeds_the_log_and_several_reports() {
    let repo = sample();
    let run = repo.run(
        "check --format concise --color always --output sarif=out/a=b.sarif --output full=log",
    );
    assert!(run.ends(1, "Checked 4 files").stdout.contains("x/a.yaml:"));
    assert_eq!(repo.read("out/a=b.sarif"), repo.run("check --format sarif").stdout);
    assert_eq!(repo.read("log"), repo.run("check").stdout);

    repo.run("check --output json=x").ends(2, "error: cannot write x: ");
    repo.run("check y --output json=x/a.yaml").ends(2, "would overwrite x/a.yaml");
    assert_eq!(repo.read("x/a.yaml"), late_queue("a"));
    repo.run("check --output report.json").ends(2, "as in `sarif=report.sarif`");
    repo.run("check --output xml=a").ends(2, "must be one of full, concise, json");
}

#[test]
fn statistics_count_each_rule_and_its_fixes() {
    let repo = sample();
    let table = repo.run("check --statistics --quiet --ignore queue-key-mismatch").stdout;
    let expected = "\
findings  safe fixes  unsafe fixes  rule
       3           0             0  invalid-timeout
       1           1             0  queue-after-plan
";
    assert_eq!(table, expected);
    let json = repo.run("check --statistics --format json x/a.yaml").ends(1, "").json();
    let row = json!({"rule": "queue-after-plan", "count": 1, "safe_fixes": 1, "unsafe_fixes": 0});
    assert_eq!(json["rules"], json!([row]));
    repo.run("check --statistics --format sarif").ends(2, "use --output");
}

#[test]
fn code_hosts_get_paths_from_the_root_of_the_repository() {
    let repo = sample();
    for format in ["sarif", "gitlab", "markdown"] {
        let from_root = repo.run(&format!("check --format {format} x")).stdout;
        assert_eq!(repo.run_in("x", &format!("check --format {format}")).stdout, from_root);
        assert!(from_root.contains("x/b.yaml"), "{from_root}");
    }
    assert!(repo.run_in("x", "check --format github").stdout.contains("file=x/a.yaml,"));

    let outside = Repo::without_git().with("r/.git/HEAD", "").with("r/x/a.yaml", late_queue("a"));
    assert_eq!(outside.run("check --format gitlab").json()[0]["location"]["path"], "x/a.yaml");
}

#[test]
fn fingerprints_are_distinct_and_survive_a_move() {
    let fingerprints = |repo: &Repo| {
        let log = repo.run("check --format sarif").json();
        let results = log["runs"][0]["results"].as_array().unwrap().iter();
        let mut all: Vec<_> =
            results.map(|it| it["partialFingerprints"]["harnesslint/v1"].to_string()).collect();
        all.sort();
        all.dedup();
        all
    };
    let twice =
        clean("e").replacen("timeout: 10m", "timout: 10m\n                  descripton: x", 1);
    let repo = sample().with("e.yaml", twice);
    let before = fingerprints(&repo);
    assert_eq!(before.len(), repo.findings("").len());
    let repo = repo.without("x/a.yaml").with("z.yaml", reformatted(&late_queue("a")));
    assert_eq!(fingerprints(&repo), before);
}

#[test]
fn a_sarif_message_links_to_each_related_place() {
    let log = sample().run("check --format sarif y").json();
    let result = &log["runs"][0]["results"][0];
    let related: &Vec<Value> = result["relatedLocations"].as_array().unwrap();
    for place in related {
        let link = format!("[{}]({})", place["message"]["text"].as_str().unwrap(), place["id"]);
        assert!(result["message"]["text"].as_str().unwrap().contains(&link), "{result}");
    }
}

#[test]
#[ignore = "needs `check-jsonschema` on PATH, and SARIF_SCHEMA"]
fn sarif_is_valid_by_its_schema() {
    let schema = std::env::var("SARIF_SCHEMA").expect("SARIF_SCHEMA must name the schema's file");
    let repo = sample().with("é [a].yaml", late_queue("e"));
    repo.run("check --output sarif=all.sarif . gone").ends(2, "");
    repo.run("check --output sarif=none.sarif --select barrier").ends(0, "");
    let wrong = repo.read("all.sarif").replace("\"startLine\"", "\"firstLine\"");
    let repo = repo.with("wrong.sarif", wrong);
    for (file, code) in [("all.sarif", 0), ("none.sarif", 0), ("wrong.sarif", 1)] {
        let mut validator = repo.command("check-jsonschema");
        // One of the schema's patterns is not valid in Unicode mode.
        validator.args(["--regex-variant", "nonunicode"]);
        validator.args(["--default-filetype", "json", "--schemafile", &schema, file]);
        Run::from(validator.output().expect("cannot run `check-jsonschema`")).ends(code, "");
    }
}

#[test]
fn markdown_fits_in_a_comment() {
    let add = |repo: Repo, n| repo.with(&format!("{n}.yaml"), late_queue(&format!("p{n}")));
    let comment = (0..300).fold(Repo::new(), add).run("check --format markdown --quiet").stdout;
    let left_out = 300 - comment.matches("- **error**").count();
    assert!(comment.len() < 65_536 && comment.starts_with("### harnesslint: 300 errors\n"));
    assert!(comment.ends_with(&format!("And {left_out} more, left out for length.\n")));
}
