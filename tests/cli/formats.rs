//! The output formats.

use serde_json::Value;

use crate::pipelines::{clean, keyed, late_queue};
use crate::repo::Repo;

const FORMATS: [&str; 8] =
    ["full", "concise", "json", "sarif", "github", "junit", "gitlab", "markdown"];

fn sample() -> Repo {
    (Repo::new().with(".harness/net.yaml", late_queue("net")).with("fine.yaml", clean("fine")))
        .with("a.yaml", keyed("a", "one"))
        .with("b.yaml", keyed("b", "one"))
        .with("c.yaml", keyed("c", "two"))
}

/// Applies edits given as `[start line, start column, end line, end column]`, last one first.
fn apply(text: &str, edits: Vec<([&Value; 4], &Value)>) -> String {
    let offset = |line: &Value, column: &Value| {
        let [line, column] = [line, column].map(|it| it.as_u64().unwrap() as usize - 1);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + text[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
    };
    let mut result = text.to_owned();
    for ([a, b, c, d], new) in edits.into_iter().rev() {
        result.replace_range(offset(a, b)..offset(c, d), new.as_str().unwrap());
    }
    result
}

#[test]
fn each_format_as_a_whole() {
    let repo = sample();
    for format in FORMATS {
        let mut output = repo.run(&format!("check --format {format}")).ends(1, "").stdout.clone();
        if format == "sarif" {
            // The tool's version and rules change for reasons of their own.
            let mut log: Value = serde_json::from_str(&output).unwrap();
            log["runs"][0]["tool"] = "...".into();
            for result in log["runs"][0]["results"].as_array_mut().unwrap() {
                result["ruleIndex"] = "...".into();
            }
            output = format!("{log:#}");
        }
        insta::assert_snapshot!(format, output);
    }
}

#[test]
fn one_cause_is_shown_once_with_its_places() {
    let pipeline = "pipeline:\n  name: a\n  identifier: a\n  variables: [{name: zone, value: <+input>}]\n  stages: []\n";
    let inputs = |name| {
        format!(
            "inputSet:\n  identifier: {name}\n  pipeline:\n    identifier: a\n    variables: [{{name: region, value: eu}}]\n"
        )
    };
    let repo = Repo::new().with("a.yaml", pipeline).with("x.yaml", inputs("x"));
    let repo = repo.with("y.yaml", inputs("y")).with("z.yaml", inputs("z"));
    let full = repo.run("check").stdout;
    assert_eq!(full.matches("has no input `region`").count(), 1, "{full}");
    for part in ["x.yaml:5:24", "2 more places", "y.yaml:5:24", "z.yaml:5:24"] {
        assert!(full.contains(part), "{full}");
    }
    assert_eq!(repo.run("check --format concise").stdout.matches("has no input").count(), 3);
}

#[test]
fn a_cut_line_has_one_heading() {
    let step = format!("- step: {{identifier: a, description: {}, type: Wiat}}\n", "x".repeat(300));
    let full = Repo::new().with("a.yaml", step).run("check --color always").stdout;
    assert!(full.contains("a.yaml:1:346") && !full.contains(":::"), "{full}");
}

#[test]
fn a_clean_run_is_still_a_valid_document() {
    for repo in [Repo::new(), Repo::new().with("a.yaml", clean("a"))] {
        let [full, concise, json, sarif, github, junit, gitlab, markdown] =
            FORMATS.map(|format| repo.run(&format!("check --format {format}")));
        assert_eq!([full.stdout, concise.stdout, github.stdout], ["", "", ""]);
        assert_eq!(json.json()["diagnostics"], serde_json::json!([]));
        assert_eq!(sarif.json()["runs"][0]["results"], serde_json::json!([]));
        assert_eq!(gitlab.json(), serde_json::json!([]));
        assert!(markdown.stdout.starts_with("### harnesslint: no findings\n"));
        let xml = roxmltree::Document::parse(&junit.stdout).unwrap();
        assert_eq!(xml.root_element().attribute("failures"), Some("0"));
    }
}

#[test]
fn columns_count_characters() {
    let text = late_queue("a").replace("type: Queue", "type: X").replace(
        "- step:\n                  type: X\n                  name: queue\n                  \
         identifier: queue\n                  timeout: 2h\n                  spec:\n",
        "- step: {description: é😀, type: Queue, name: q, identifier: q, timeout: 2h, spec: {\n",
    );
    let text = text.replace("key: a\n", "key: a,\n").replace("Stage\n", "Stage}}\n");
    let repo = Repo::new().with("a.yaml", &text);
    let finding = &repo.run("check --format json").json()["diagnostics"][0];
    assert_eq!([&finding["start"]["column"], &finding["end"]["column"]], [47, 52]);
    assert!(repo.run("check").stdout.contains(&format!("a.yaml:{}:47", finding["start"]["line"])));
}

#[test]
fn the_edits_in_json_and_sarif_give_the_fixed_file() {
    let repo = Repo::new().with("a.yaml", late_queue("a"));

    let json = repo.run("check --format json").json();
    let edits = json["diagnostics"][0]["fixes"][0]["edits"].as_array().unwrap().iter().map(|it| {
        let (start, end) = (&it["start"], &it["end"]);
        ([&start["line"], &start["column"], &end["line"], &end["column"]], &it["text"])
    });
    assert_eq!(apply(&late_queue("a"), edits.collect()), clean("a"));

    let sarif = repo.run("check --format sarif").json();
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    let edits = change["replacements"].as_array().unwrap().iter().map(|it| {
        let keys = ["startLine", "startColumn", "endLine", "endColumn"];
        (keys.map(|key| &it["deletedRegion"][key]), &it["insertedContent"]["text"])
    });
    assert_eq!(apply(&late_queue("a"), edits.collect()), clean("a"));
}

#[test]
fn sarif_results_point_at_their_rules_and_failures_are_recorded() {
    let log = sample().run("check --format sarif . gone").json();
    let run = &log["runs"][0];
    assert_eq!(run["tool"]["driver"]["name"], "harnesslint");
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
    let results = run["results"].as_array().unwrap();
    assert_eq!(results.len(), 2);
    for result in results {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
    }
}

#[test]
fn users_text_stays_text() {
    let (path, key) = ("é &,%#'.yaml", "<a>&\"]]>%0A\\n::error::x");
    let repo = (Repo::new().with(path, keyed("a", &format!("\"{}\"", key.replace('"', "\\\"")))))
        .with("b.yaml", keyed("b", "one"));

    let junit = repo.run("check --format junit . gone").stdout;
    let xml = roxmltree::Document::parse(&junit).unwrap();
    let failure = xml.descendants().rfind(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.parent().unwrap().attribute("file"), Some(path));
    assert!(failure.text().unwrap().contains(key), "{junit}");
    let totals = ["tests", "failures", "errors"].map(|name| xml.root_element().attribute(name));
    assert_eq!(totals, [Some("3"), Some("2"), Some("1")]);

    let github = repo.run("check --format github").stdout;
    assert_eq!(github.lines().count(), 2);
    assert!(github.contains("file=é &%2C%25#'.yaml,") && github.contains("%250A"), "{github}");

    let sarif = repo.run("check --format sarif").stdout;
    assert!(sarif.contains(r#""uri": "%C3%A9%20%26%2C%25%23%27.yaml""#));
}

#[test]
fn a_very_long_line_is_cut_around_the_mark() {
    let mut json: Value = serde_yaml::from_str(&late_queue("a")).unwrap();
    json["pipeline"]["description"] = "é".repeat(50_000).into();
    let output = Repo::new().with("a.yaml", json.to_string()).run("check").stdout;
    assert!(output.len() < 2000, "{output}");
    let lines: Vec<_> = output.lines().collect();
    let marks = lines.iter().position(|line| line.contains('^')).unwrap();
    assert!(
        lines[marks - 1][lines[marks].find('^').unwrap()..].starts_with("\"Queue\""),
        "{output}"
    );
}
