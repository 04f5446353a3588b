//! The shape rules' findings on real files change only after someone has read them.

use std::fmt::Write;
use std::fs;

use crate::{findings, shared};

const REVIEWED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/shape/reviewed.txt");
const RULES: &str = "unknown-type step-not-allowed-here misspelt-key missing-field invalid-value \
    invalid-timeout duplicate-key duplicate-identifier nested-parallel failure-strategy yaml-alias \
    internal-error";

#[test]
#[ignore = "needs ../shared"]
fn findings_on_real_files_are_the_reviewed_ones() {
    let mut found = String::new();
    for group in ["projects", "v1-samples", "foreign"] {
        let entries = fs::read_dir(shared("corpus").join(group)).unwrap();
        let mut repositories: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        repositories.sort();
        for repository in repositories {
            let name = repository.file_name().unwrap().to_str().unwrap();
            for finding in findings(&repository) {
                let text = |key: &str| finding[key].as_str().unwrap();
                let (path, line) = (text("path"), &finding["start"]["line"]);
                if RULES.split(' ').any(|rule| rule == text("rule")) {
                    let (severity, rule) = (text("severity"), text("rule"));
                    writeln!(found, "{group}/{name}/{path}:{line} {severity} {rule}").unwrap();
                }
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
