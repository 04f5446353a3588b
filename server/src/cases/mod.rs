//! Runs the cases in `tests/cases/RULE/*.case`, and each rule's own examples, through a `Workspace`.
//!
//! What each finding says is pinned in `tests/cases/RULE/findings.snap`. After a change,
//! `INSTA_UPDATE=always cargo test --lib cases` rewrites those files for review.

mod engine_limits;
mod format;

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::analysis::Project;
use crate::fix::Fixes;
use crate::project::FileId;
use crate::rules::{self, Check, Finding, Rule, SHELLCHECK, Severity};
use crate::syntax::LineIndex;
use crate::workspace::{Config, ConfigOverrides, Verify, Workspace};
use format::Case;
pub use format::Files;

pub const CONFIG: &str = ".harnesslint.yaml";

pub struct Checked {
    pub project: Project,
    pub findings: Vec<(FileId, Finding)>,
}

/// One project of unsaved files, and their paths. These are relative, so the disk is not read.
fn open(files: &Files, enabled: &[&'static str]) -> (Workspace, Vec<Arc<Path>>) {
    let config = files.get(CONFIG).map(|text| Config::parse(Path::new(CONFIG), text).unwrap());
    let enable = enabled.iter().map(|name| rules::find(name).unwrap()).collect();
    let mut workspace = Workspace::new(ConfigOverrides { config, enable, ..Default::default() });
    workspace.set_folders(vec![Path::new("").into()]);
    let mut paths: Vec<Arc<Path>> = files.keys().map(|name| Path::new(name).into()).collect();
    for (path, text) in paths.iter().zip(files.values()) {
        workspace.set_unsaved(path, text.clone());
    }
    workspace.refresh();
    paths.retain(|path| workspace.document(path).is_some());
    if let Some(job) = workspace.shellcheck_job(&paths).filter(|_| enabled == [SHELLCHECK.name]) {
        workspace.set_shellcheck_answers(job.run().unwrap());
    }
    (workspace, paths)
}

pub fn check(files: &Files, enabled: &[&'static str]) -> Checked {
    let (workspace, paths) = open(files, enabled);
    let of_file = |path: &Arc<Path>| {
        let (_, id) = workspace.project_of(path).unwrap();
        workspace.check(path).findings.into_iter().map(move |finding| (id, finding))
    };
    let findings = paths.iter().flat_map(of_file).collect();
    Checked { project: workspace.into_project(), findings }
}

/// The files after `check --fix` with the wanted rules, which must leave nothing for a second run.
pub fn fixed(
    files: &Files,
    is_wanted: &(dyn Fn(&Rule) -> bool + Sync),
    level: Fixes,
) -> Result<Files, String> {
    let wanted: Vec<_> = rules::all().filter(|it| is_wanted(it)).map(|it| it.name).collect();
    let (mut workspace, paths) = open(files, &wanted);
    let mut fix = || workspace.apply_fixes(&paths, level, is_wanted, &|| {});
    let mut files = files.clone();
    for file in fix() {
        files.insert(file.path.to_str().unwrap().to_owned(), file.fixed.text().to_owned());
    }
    if fix().is_empty() { Ok(files) } else { Err(format!("the fixes never settle: {files:#?}")) }
}

/// `path:line`, and the text there.
fn locate<'p>(project: &'p Project, file: FileId, range: &Range<usize>) -> (String, &'p str) {
    let text = project.document(file).text();
    let line = LineIndex::new(text).position(text, range.start).0 + 1;
    (format!("{}:{line}", project.name(file)), &text[range.clone()])
}

/// All that a user is told about the rule's findings. Every fix on offer must pass verification.
fn describe(files: &Files, rule: &'static Rule) -> Result<String, String> {
    let (workspace, paths) = open(files, &[rule.name]);
    let mut told = String::new();
    for path in &paths {
        let findings = workspace.check(path).findings;
        let fixes = workspace.verify_fixes(&[(path, &findings)], Verify::All, &|_| true).remove(0);
        let (files, id) = workspace.project_of(path).unwrap();
        for (finding, fixes) in findings.iter().zip(fixes) {
            let is_verified = |title| fixes.verified.iter().any(|it| it.title == title);
            if let Some(fix) = finding.fixes.iter().find(|fix| !is_verified(&*fix.title)) {
                return Err(format!("`{}` fails verification", fix.title));
            }
            if finding.rule != rule {
                continue;
            }
            let (at, _) = locate(&files.project, id, &finding.range);
            writeln!(told, "{at}: {}: {}", finding.severity.name(), finding.message).unwrap();
            writeln!(told, "{}", format!("  help: {}", finding.help).trim_end()).unwrap();
            for related in &finding.related {
                let (at, token) = locate(&files.project, related.file, &related.range);
                writeln!(told, "  related: {at} {token:?}: {}", related.message).unwrap();
            }
            for fix in &fixes.verified {
                let applicability = match fix.applicability {
                    Some(Fixes::Safe) => "safe",
                    Some(Fixes::Unsafe) => "unsafe",
                    None => "manual",
                };
                writeln!(told, "  {applicability} fix: {}", fix.title).unwrap();
            }
        }
    }
    Ok(told)
}

/// Gives the case's part of the snapshot.
fn run_case(rule: &'static Rule, case: &Case) -> Result<String, String> {
    let Checked { project, findings } = check(&case.files, &[rule.name]);
    let mut found = Vec::new();
    for (file, finding) in &findings {
        let (place, token) = locate(&project, *file, &finding.range);
        let is_grave = finding.severity == Severity::Error || finding.rule.name == "internal-error";
        if finding.rule == rule {
            let severity = format!("{place}: {}: {token}", finding.severity.name());
            let is_stated = finding.severity != rule.severity || case.expected.contains(&severity);
            found.push(if is_stated { severity } else { format!("{place}: {token}") });
        } else if is_grave && !case.name.contains(&format!("+{}", finding.rule.name)) {
            return Err(format!("also {} at {place}: {}", finding.rule.name, finding.message));
        }
    }
    let mut expected = case.expected.clone();
    found.sort();
    expected.sort();
    if found != expected {
        return Err(format!("expected {expected:?}, found {found:?}"));
    }
    for (wanted, level) in [(&case.fixed, Fixes::Safe), (&case.fixed_unsafely, Fixes::Unsafe)] {
        let actual = fixed(&case.files, &|it| it == rule, level)?;
        if let Some((path, _)) = wanted.iter().find(|(path, text)| actual[*path] != **text) {
            return Err(format!("after the {level:?} fixes {path} is:\n{}", actual[path]));
        }
    }
    describe(&case.files, rule)
}

fn files(example: &[(&str, &str)]) -> Files {
    example.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect()
}

/// The projects of every case and every bad example.
pub fn inputs() -> Vec<Files> {
    let examples = rules::all().map(|rule| files(rule.bad)).filter(|files| !files.is_empty());
    let cases = format::read_all().into_iter().flat_map(|(_, _, cases)| cases);
    cases.map(|case| case.files).chain(examples).collect()
}

#[test]
fn cases_hold() {
    assert_cases(|rule| rule != &SHELLCHECK);
}

#[test]
fn examples_hold() {
    let has_examples = |rule: &&Rule| !rule.bad.is_empty() || !matches!(rule.check, Check::Engine);
    // An example cannot hold a Rego file, which is read from the disk.
    let rules = rules::grouped().filter(|(group, _)| *group != "policies").map(|(_, rule)| rule);
    assert_examples(rules.filter(has_examples).filter(|&rule| rule != &SHELLCHECK));
}

#[test]
#[ignore = "needs ShellCheck"]
fn shellcheck_cases_and_examples_hold() {
    assert_cases(|rule| rule == &SHELLCHECK);
    assert_examples([&SHELLCHECK]);
}

fn assert_cases(is_wanted: fn(&Rule) -> bool) {
    let (mut failures, mut snapshots) = (Vec::new(), Vec::new());
    for (rule, folder, cases) in format::read_all().into_iter().filter(|it| is_wanted(it.0)) {
        let mut snapshot = String::new();
        for case in cases {
            match run_case(rule, &case) {
                Ok(told) if told.is_empty() => {}
                Ok(told) => writeln!(snapshot, "=== {}\n{told}", case.name).unwrap(),
                Err(why) => failures.push(format!("{}/{}: {why}", rule.name, case.name)),
            }
        }
        snapshots.push((folder, snapshot));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    for (folder, snapshot) in snapshots {
        insta::with_settings!(
            {snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true},
            { insta::assert_snapshot!("findings", snapshot) }
        );
    }
}

fn assert_examples(rules: impl IntoIterator<Item = &'static Rule>) {
    for rule in rules {
        let mut good = files(rule.bad);
        good.extend(rule.corrected_files().into_iter().map(|(name, text)| (name.into(), text)));
        let names = |files: &Files| -> Vec<_> {
            check(files, &[rule.name]).findings.iter().map(|(_, it)| it.rule.name).collect()
        };
        let mut bad = names(&files(rule.bad));
        bad.dedup();
        assert_eq!(bad, [rule.name], "the bad example of {}", rule.name);
        assert_eq!(names(&good), [""; 0], "the good example of {}", rule.name);
        describe(&files(rule.bad), rule).unwrap();
        fixed(&files(rule.bad), &|it| it == rule, Fixes::Unsafe).unwrap();
    }
}
