//! `--statistics`: the number of findings of each rule, and how many of them can be fixed.

use std::cmp::Reverse;
use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;

use super::CheckResult;
use crate::cli::output::write_json;
use crate::fix::Fixes;

#[derive(Serialize)]
struct Row {
    rule: &'static str,
    count: usize,
    safe_fixes: usize,
    unsafe_fixes: usize,
}

pub fn write_table(out: &mut dyn Write, report: &CheckResult) -> io::Result<()> {
    let rows = rows(report);
    if !rows.is_empty() {
        writeln!(out, "findings  safe fixes  unsafe fixes  rule")?;
    }
    rows.iter().try_for_each(|Row { rule, count, safe_fixes, unsafe_fixes }| {
        writeln!(out, "{count:8}  {safe_fixes:10}  {unsafe_fixes:12}  {rule}")
    })
}

pub fn write_as_json(out: &mut dyn Write, report: &CheckResult) -> io::Result<()> {
    let (files, rules) = (report.checked.len(), rows(report));
    write_json(out, &serde_json::json!({"version": 1, "files_checked": files, "rules": rules}))
}

/// The most frequent first.
fn rows(report: &CheckResult) -> Vec<Row> {
    let by_rule = report.diagnostics.iter().map(|it| (it.rule.name, it.fixed_by)).into_group_map();
    let rows = by_rule.into_iter().map(|(rule, fixed_by)| {
        let [safe_fixes, unsafe_fixes] = [Fixes::Safe, Fixes::Unsafe]
            .map(|level| fixed_by.iter().filter(|it| **it == Some(level)).count());
        Row { rule, count: fixed_by.len(), safe_fixes, unsafe_fixes }
    });
    rows.sorted_by_key(|row| (Reverse(row.count), row.rule)).collect()
}
