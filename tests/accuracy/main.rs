//! Measures how right the binary is on real files.

mod command;
mod corpus;
mod documented;
#[path = "../../server/src/reference_material.rs"]
mod reference_material;
mod scripts;
#[path = "../support/mod.rs"]
mod support;
mod tokens;
mod typos;

use std::path::Path;
use std::process::Output;

fn harnesslint(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = support::command(env!("CARGO_BIN_EXE_harnesslint"));
    command.current_dir(folder).args(arguments).output().unwrap()
}

fn findings(folder: &Path) -> Vec<serde_json::Value> {
    let output = harnesslint(folder, &["check", "--format", "json", "."]);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{errors}");
    let mut report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    serde_json::from_value(report["diagnostics"].take()).unwrap()
}
