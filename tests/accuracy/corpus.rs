//! Findings on real files change only after someone has read them.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use crate::{findings, reference_material};

const REVIEWED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/accuracy/reviewed.txt");

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn findings_on_real_files_are_the_reviewed_ones() {
    let mut found = String::new();
    for group in ["projects", "v1-samples"] {
        for repository in repositories(group) {
            let name = repository.file_name().unwrap().to_str().unwrap();
            for finding in findings(&repository) {
                let text = |key: &str| finding[key].as_str().unwrap();
                let (path, line) = (text("path"), &finding["start"]["line"]);
                let (severity, rule) = (text("severity"), text("rule"));
                writeln!(found, "{group}/{name}/{path}:{line} {severity} {rule}").unwrap();
            }
        }
    }
    if std::env::var_os("ACCEPT_FINDINGS").is_some() {
        fs::write(REVIEWED, &found).unwrap();
    }
    let reviewed = fs::read_to_string(REVIEWED).unwrap();
    let change = similar::TextDiff::from_lines(&reviewed, &found).unified_diff().to_string();
    assert!(change.is_empty(), "read these, then run again with ACCEPT_FINDINGS=1:\n{change}");
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn look_alikes_give_no_finding() {
    for repository in repositories("foreign") {
        assert_eq!(findings(&repository).first(), None, "{}", repository.display());
    }
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn no_rule_fails_on_odd_files() {
    for repository in repositories("scratch") {
        let failure = findings(&repository).into_iter().find(|it| it["rule"] == "internal-error");
        assert_eq!(failure, None, "{}", repository.display());
    }
}

fn repositories(group: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(reference_material::path("corpus").join(group)).unwrap();
    let mut repositories: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    repositories.sort();
    assert!(!repositories.is_empty(), "{group} is empty");
    repositories
}
