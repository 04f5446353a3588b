//! Runs the cases in `tests/cases/RULE/*.case` and each rule's own examples.
//!
//! A `.case` file holds cases that each begin with `=== name`. In a case, `--- path` begins another
//! file (the first is `pipeline.yaml`), and `--- fixed path` gives a file's text after the safe
//! fixes, or `--- unsafe path` after all of them. A line that ends in `#! token` must get one
//! finding of the rule, on exactly that token; `#! warning: token` also states its severity. No other
//! line may get one, and no other rule may report an error unless the case says `=== name +rule`.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Check, Finding, Rule, Settings, Severity, WorkspaceFacts};
use crate::analysis::Project;
use crate::model::Document;
use crate::project::FileId;
use crate::syntax::{LineIndex, Node, Tree, apply, lines};

pub type Files = BTreeMap<String, String>;

pub const CONFIG: &str = ".harnesslint.yaml";

pub struct Checked {
    pub project: Project,
    pub findings: Vec<(FileId, Finding)>,
}

/// The facts that a case's configuration gives the rules.
fn settings(config: &str) -> Settings {
    let tree = Tree::parse(config.to_owned());
    let root = tree.documents().next().unwrap();
    let is_true = |node: Node<'_>| node.text() == Some("true");
    let facts = |(name, facts): (Node<'_>, Node<'_>)| {
        let connector = facts.text_of("connector").map(str::to_owned);
        let public_repository = facts.get("public-repository").map(is_true);
        (name.text().unwrap().to_owned(), WorkspaceFacts { connector, public_repository })
    };
    Settings {
        stage_timeout_flag: root
            .at("feature-flags.CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT")
            .map(is_true),
        workspaces: root.get("workspaces").into_iter().flat_map(Node::entries).map(facts).collect(),
        ..Settings::default()
    }
}

pub fn check(files: &Files, enabled: &[&'static str]) -> Checked {
    let settings = files.get(CONFIG).map(|text| settings(text)).unwrap_or_default();
    let settings = Settings { enabled: enabled.to_vec(), ..settings };
    let mut project = Project::default();
    let ids: Vec<_> = files
        .iter()
        .map(|(name, text)| project.insert(name, Document::new(text.clone())))
        .collect();
    project.refresh();
    let of = |&file: &FileId| {
        super::check(&project, file, &settings).into_iter().map(move |it| (file, it))
    };
    let findings = ids.iter().flat_map(of).collect();
    Checked { project, findings }
}

/// Applies one fix of the `enabled` rules at a time until none is left. Every fix on offer must pass verification.
pub(super) fn fixed(files: &Files, enabled: &[&'static str], take_unsafe: bool) -> Files {
    let mut files = files.clone();
    for _ in 0..50 {
        let Checked { project, findings } = check(&files, enabled);
        for (file, fix) in
            findings.iter().flat_map(|(file, it)| it.fixes.iter().map(move |fix| (file, fix)))
        {
            assert!(
                fix.edits(project.document(*file)).is_some(),
                "`{}` fails verification:\n{files:#?}",
                fix.title
            );
        }
        let mut own = findings.iter().filter(|(_, it)| enabled.contains(&it.rule.name));
        let next = own.find_map(|(file, finding)| {
            let first_choice = finding.fixes.iter().find(|fix| !fix.manual);
            Some((*file, first_choice.filter(|fix| fix.safe || take_unsafe)?))
        });
        let Some((file, fix)) = next else { return files };
        let document = project.document(file);
        files.insert(
            project.name(file).to_owned(),
            apply(document.text(), &fix.edits(document).unwrap()),
        );
    }
    panic!("the fixes never settle: {files:#?}");
}

#[derive(Default)]
struct Case {
    name: String,
    files: Files,
    fixed: Files,
    fixed_unsafely: Files,
    expected: Vec<String>,
}

fn parse_case(source: &str) -> Case {
    let (name, body) = source.split_once('\n').unwrap();
    let mut case = Case { name: name.to_owned(), ..Case::default() };
    let mut header = "pipeline.yaml";
    for (_, line) in lines(body, 0) {
        if let Some(next) = line.strip_prefix("--- ") {
            header = next;
            continue;
        }
        let (files, path) = match header.split_once(' ') {
            Some(("fixed", path)) => (&mut case.fixed, path),
            Some(("unsafe", path)) => (&mut case.fixed_unsafely, path),
            _ => (&mut case.files, header),
        };
        let text = files.entry(path.to_owned()).or_default();
        let mut parts = line.split(" #! ");
        *text += parts.next().unwrap().trim_end();
        case.expected.extend(
            parts.map(|token| format!("{path}:{}: {token}", text.matches('\n').count() + 1)),
        );
        text.push('\n');
    }
    for text in [&mut case.files, &mut case.fixed, &mut case.fixed_unsafely]
        .into_iter()
        .flat_map(|it| it.values_mut())
    {
        *text = format!("{}\n", text.trim_end());
    }
    case
}

fn run_case(rule: &'static Rule, case: &Case) -> Result<(), String> {
    let Checked { project, findings } = check(&case.files, &[rule.name]);
    let mut found = Vec::new();
    for (file, finding) in &findings {
        let text = project.document(*file).text();
        let line = LineIndex::new(text).position(text, finding.range.start).0 + 1;
        let (place, token) =
            (format!("{}:{line}", project.name(*file)), &text[finding.range.clone()]);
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
    for (wanted, take_unsafe) in [(&case.fixed, false), (&case.fixed_unsafely, true)] {
        let actual = fixed(&case.files, &[rule.name], take_unsafe);
        if let Some((path, _)) = wanted.iter().find(|(path, text)| actual[*path] != **text) {
            return Err(format!("after the fixes {path} is:\n{}", actual[path]));
        }
    }
    Ok(())
}

/// In the same order on every machine.
fn cases() -> Vec<(&'static Rule, Case)> {
    let entries = |folder: &Path| {
        let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        paths.sort();
        paths
    };
    let mut cases = Vec::new();
    for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")) {
        let rule =
            super::find(folder.file_name().unwrap().to_str().unwrap()).expect("a rule's name");
        for file in entries(&folder) {
            let source = format!("\n{}", std::fs::read_to_string(file).unwrap());
            cases.extend(source.split("\n=== ").skip(1).map(|case| (rule, parse_case(case))));
        }
    }
    cases
}

fn files(example: super::Example) -> Files {
    example.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect()
}

/// The projects of every case and every bad example.
pub fn inputs() -> Vec<Files> {
    let examples = super::all().map(|rule| files(rule.bad)).filter(|files| !files.is_empty());
    cases().into_iter().map(|(_, case)| case.files).chain(examples).collect()
}

#[test]
fn cases_hold() {
    let failure = |(rule, case): (&'static Rule, Case)| {
        run_case(rule, &case).err().map(|why| format!("{}/{}: {why}", rule.name, case.name))
    };
    let failures: Vec<_> = cases().into_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn examples_hold() {
    for rule in
        super::all().filter(|rule| !rule.bad.is_empty() || !matches!(rule.check, Check::Engine))
    {
        let names = |example| -> Vec<_> {
            check(&files(example), &[rule.name])
                .findings
                .iter()
                .map(|(_, it)| it.rule.name)
                .collect()
        };
        let mut bad = names(rule.bad);
        bad.dedup();
        assert_eq!(bad, [rule.name], "the bad example of {}", rule.name);
        assert_eq!(names(rule.good), [""; 0], "the good example of {}", rule.name);
        fixed(&files(rule.bad), &[rule.name], true);
    }
}
