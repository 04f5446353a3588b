//! `--statistics`: the number of findings of each rule, and how many of them can be fixed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::CheckResult;
use crate::cli::output::write_json;
use crate::fix::Fixes;

#[derive(Default, Serialize)]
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
    let files = report.checked.len();
    write_json(
        out,
        &serde_json::json!({"version": 1, "files_checked": files, "rules": rows(report)}),
    )
}

/// The most frequent first.
fn rows(report: &CheckResult) -> Vec<Row> {
    let mut rows = BTreeMap::new();
    for diagnostic in &report.diagnostics {
        let rule = diagnostic.rule.name;
        let row = rows.entry(rule).or_insert(Row { rule, ..Row::default() });
        row.count += 1;
        row.safe_fixes += usize::from(diagnostic.fixed_by == Some(Fixes::Safe));
        row.unsafe_fixes += usize::from(diagnostic.fixed_by == Some(Fixes::Unsafe));
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(|row| Reverse(row.count));
    rows
}
