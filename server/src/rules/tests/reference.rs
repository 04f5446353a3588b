//! `docs/rules.md` is made from the rules themselves.

use std::fmt::Write;

use crate::rules;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
const INTRODUCTION: &str = "\
# Rules

<!-- Made from the rules' sources by `UPDATE_DOCS=1 cargo test --lib reference`. -->

An **error** is certainly wrong. A **warning** rests on an inferred fact, a default that a run can \
override, or a judgement, and an error rule gives one in those cases too. `--fix` applies **safe** \
fixes, which have one right answer; **unsafe** ones need `--unsafe-fixes` or a choice in the editor.

`harnesslint explain RULE` prints one section of this page, and the tests run every example. \
A good example shows the files that differ from the bad one. \
[Configuration](configuration.md) says how to change a severity or silence a finding.

| Rule | Default | Group | Finds |
|---|---|---|---|
";

#[test]
fn the_reference_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for (group, rule) in rules::grouped() {
        let level = if rule.on_by_default { rule.severity.name() } else { "off" };
        writeln!(page, "| [`{0}`](#{0}) | {level} | {group} | {1} |", rule.name, rule.summary)
            .unwrap();
    }
    for rule in rules::all() {
        write!(page, "\n#{}", rule.markdown().replace("\n## ", "\n### ")).unwrap();
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    let written = std::fs::read_to_string(PAGE).unwrap().replace('\r', "");
    assert!(written == page, "run `UPDATE_DOCS=1 cargo test --lib reference`");
}
