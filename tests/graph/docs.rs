//! The documentation shows what the commands print for `tests/graph/shop`.

use crate::repo::Repo;

const GRAPH: &str = include_str!("../../docs/graph.md");
const LOCKS: &str = include_str!("../../docs/locks.md");
const IMAGE: &str = include_str!("../../docs/images/graph.svg");

/// Leaves out the findings' messages, which are the rules' business.
fn outline(text: &str) -> String {
    let lines = text.trim_end().lines().map(|line| line.split("]: ").next().unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn the_pages_show_real_output() {
    let repo = Repo::shop();
    let pages = [
        (GRAPH, "graph .harness/network.yaml", "```text"),
        (LOCKS, "locks", "$ harnesslint locks"),
    ];
    for (page, command, opening) in pages {
        let output = repo.output(command);
        let shown = format!("{opening}\n{}\n```", outline(&output));
        assert!(outline(page).contains(&shown), "`{command}` now prints:\n{output}");
    }
}

#[test]
fn the_json_is_as_documented() {
    let documented = LOCKS.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let output = Repo::shop().output("locks --format json .harness/workspace.yaml");
    let mut report: serde_json::Value = serde_json::from_str(&output).unwrap();
    report["workspaces"].as_array_mut().unwrap().truncate(1);
    assert_eq!(report, serde_json::from_str::<serde_json::Value>(documented).unwrap());
}

#[test]
fn the_image_is_current() {
    let drawn = |svg: &str| {
        let parts = svg.split("<title>").map(|part| part.rsplit("</title>").next().unwrap());
        parts.collect::<String>().replace('\r', "")
    };
    let svg = Repo::shop().output("graph .harness/network.yaml --format svg");
    let fresh = concat!(env!("CARGO_TARGET_TMPDIR"), "/graph.svg");
    std::fs::write(fresh, &svg).unwrap();
    assert!(drawn(&svg) == drawn(IMAGE), "look at {fresh}, then copy it to docs/images");
}
