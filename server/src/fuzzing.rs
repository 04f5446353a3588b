//! The assertions of the targets in `fuzz/`. Each entry point takes any bytes, and panics on a fault.

use std::ops::Range;

use crate::analysis::Project;
use crate::fix::{Fixer, Fixes};
use crate::model::duration::Duration;
use crate::model::expression::{self, Syntax, runtime_input};
use crate::model::terraform::{FileUse, Module, TerraformFile};
use crate::model::{Document, input};
use crate::project::FileId;
use crate::rules::{self, Settings};
use crate::syntax::{Tree, apply, block_parser_agrees};
use crate::workspace::Source;

/// Never part of UTF-8.
const SEPARATOR: u8 = 0xff;

/// Parts between separators are typed one after another, so `a FF b FF c` edits `ac` into `abc`.
/// Without them, the middle byte is typed.
pub fn syntax(data: &[u8]) {
    let mut parts: Vec<_> = data.splitn(5, |&byte| byte == SEPARATOR).collect();
    if parts.len() == 1 {
        let (before, rest) = data.split_at(data.len() / 2);
        let (typed, after) = rest.split_at(rest.len().min(1));
        parts = vec![before, typed, after];
    }
    let parts: Vec<_> = parts.into_iter().map(String::from_utf8_lossy).collect();
    let last = parts.len() - 1;
    let mut tree = Tree::parse([&*parts[0], &parts[last]].concat());
    for typed in (1..last).chain([0]) {
        let text = parts[..=typed].concat() + &parts[last];
        let edited = tree.reparse(text.clone());
        assert_eq!(edited, Tree::parse(text), "from {:?}", tree.text());
        ranges_hold(&edited);
        tree = edited;
    }
}

pub fn block_parser(data: &[u8]) {
    block_parser_agrees(&String::from_utf8_lossy(data));
}

fn ranges_hold(tree: &Tree) {
    let text = tree.text();
    tree.errors().iter().for_each(|error| assert_within(text, &error.range));
    for comment in tree.comments() {
        assert!(text[comment.clone()].starts_with('#'), "{comment:?} in {text:?}");
    }
    let mut previous = 0;
    for node in tree.nodes() {
        let range = node.range();
        assert_within(text, &range);
        assert!(previous <= range.start, "{node:?} is out of order in {text:?}");
        let is_enclosed = node.parent().is_none_or(|parent| range.end <= parent.range().end);
        assert!(is_enclosed, "{node:?} leaves its parent in {text:?}");
        if let Some(value) = node.text() {
            assert_within(text, &node.source_range(0..value.len()));
        }
        previous = range.start;
    }
}

#[track_caller]
fn assert_within(text: &str, range: &Range<usize>) {
    assert!(text.get(range.clone()).is_some(), "{range:?} is no part of {text:?}");
}

pub fn expressions(data: &[u8]) {
    let text = &*String::from_utf8_lossy(data);
    for (is_condition, is_v1) in [(false, false), (false, true), (true, false), (true, true)] {
        let syntax = Syntax { is_condition, is_v1 };
        let mut end = 0;
        for token in expression::tokens(text, syntax) {
            assert_within(text, &token.range);
            assert!(end <= token.range.start, "{token:?} is out of order in {text:?}");
            end = token.range.end;
        }
        let found = expression::parse(text, syntax);
        found.unclosed.iter().for_each(|range| assert_within(text, range));
        for path in &found.paths {
            assert_within(text, &path.range());
            for segment in &path.segments {
                assert_eq!(&text[segment.range.clone()], segment.name);
                assert_within(text, &segment.whole);
            }
        }
    }
    for range in expression::outermost(text) {
        assert!(text[range.clone()].starts_with("<+") && text[range].ends_with('>'));
    }
    let asked = format!("{}{text}", input::INPUT);
    for call in runtime_input::parse(&asked).into_iter().flat_map(|it| it.calls) {
        assert_eq!(&asked[call.name_range.clone()], call.name);
        assert_eq!(&asked[call.argument_range.clone()], call.argument);
        assert!(call.values().iter().all(|value| call.argument.contains(value)));
    }
}

/// A duration prints as one that reads the same, and each fix of a timeout gives a duration.
pub fn durations(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    if let Some(duration) = Duration::parse(&text) {
        assert_eq!(Duration::parse(&duration.to_string()), Some(duration), "{text:?}");
    }
    let quoted = serde_json::Value::from(text);
    let step = "type: Wait, identifier: a, spec: {duration: 1m}";
    let (project, files) = load([format!("step: {{timeout: {quoted}, {step}}}")]);
    let document = project.document(files[0]);
    let invalid = |project: &Project| {
        check(project, files[0]).into_iter().filter(|it| it.rule.name == "invalid-timeout")
    };
    let Some(finding) = invalid(&project).next() else { return };
    for fix in &finding.fixes {
        let (fixed, _) = load([apply(document.text(), &fix.edits(document).expect(&fix.title))]);
        let root = fixed.document(files[0]).tree().documents().next();
        let timeout = root.and_then(|root| root.at("step.timeout")?.text()).unwrap_or_default();
        // In a runtime input it is the default that was fixed.
        let is_fixed = Duration::parse(timeout).is_some()
            || timeout.contains(input::INPUT)
                && invalid(&fixed).all(|it| it.message != finding.message);
        assert!(is_fixed, "{quoted} became {timeout:?}");
    }
}

/// A line `--- ` with a name begins another file of the project, as in `tests/cases`.
pub fn check_then_fix(data: &[u8]) {
    let Source { text, .. } = Source::decode(data.to_vec());
    let mut parts = text.split("\n--- ");
    let first = parts.next().map(str::to_owned);
    let others = parts.filter_map(|part| Some(part.split_once('\n')?.1.to_owned()));
    assert_checks_and_fixes(load(first.into_iter().chain(others).take(4)));
}

/// Reads the text as a `.tf` file, and as a file that `templatefile` is given.
pub fn terraform(data: &[u8]) {
    let Source { text, .. } = Source::decode(data.to_vec());
    let file = TerraformFile::new(text.clone());
    let module = Module::new("".as_ref(), vec![file.clone()]);
    let as_terraform = Document::terraform(&file, &module, module.contents_of(&file));
    for document in [as_terraform, Document::used(text, FileUse::template())] {
        for node in document.tree().nodes() {
            assert_within(document.text(), &node.range());
            let value = node.text().unwrap_or_default();
            assert_within(
                document.text(),
                &node.text().map_or(0..0, |_| node.source_range(0..value.len())),
            );
        }
        let mut project = Project::default();
        let files = vec![project.insert("main.tf", document)];
        project.refresh();
        assert_checks_and_fixes((project, files));
    }
}

fn assert_checks_and_fixes((mut project, files): (Project, Vec<FileId>)) {
    for &file in &files {
        let document = project.document(file);
        for finding in check(&project, file) {
            assert_within(document.text(), &finding.range);
            for related in &finding.related {
                assert_within(project.document(related.file).text(), &related.range);
            }
            for edits in finding.fixes.iter().filter_map(|fix| fix.edits(document)) {
                let (tree, text) = (document.tree(), apply(document.text(), &edits));
                assert_unharmed(
                    tree,
                    &if tree.is_hosted() { tree.reparse(text) } else { Tree::parse(text) },
                );
            }
        }
    }
    for (file, original) in fix(&mut project, &files, Fixes::Unsafe) {
        assert_unharmed(original.tree(), project.document(file).tree());
    }
    let again = fix(&mut project, &files, Fixes::Unsafe);
    assert!(again.is_empty(), "fixing again changes {:?}", again[0].1.text());
}

/// Fixes with every rule on, and gives the files that changed as they were.
pub(crate) fn fix(
    project: &mut Project,
    files: &[FileId],
    level: Fixes,
) -> Vec<(FileId, Document)> {
    let fixed = Fixer { project, files, check: &check, is_wanted: &|_| true }.fix(level);
    let originals = fixed.iter().map(|it| (it.file, project.document(it.file).clone())).collect();
    for fixed in fixed {
        let name = project.name(fixed.file).to_owned();
        project.insert(&name, fixed.document);
    }
    project.refresh();
    originals
}

fn load(texts: impl IntoIterator<Item = String>) -> (Project, Vec<FileId>) {
    let mut project = Project::default();
    let add = |(index, text)| project.insert(&format!("{index}.yaml"), Document::new(text));
    let files = texts.into_iter().enumerate().map(add).collect();
    project.refresh();
    (project, files)
}

/// With every rule on.
fn check(project: &Project, file: FileId) -> Vec<rules::Finding> {
    let enabled = rules::all().map(|rule| rule.name).collect();
    let findings = rules::check(project, file, &Settings { enabled, ..Settings::default() });
    let failure = findings.iter().find(|it| it.rule.name == "internal-error");
    assert!(failure.is_none(), "{failure:?}");
    findings
}

fn assert_unharmed(before: &Tree, after: &Tree) {
    let comments = |tree: &Tree| {
        let texts = tree.comments().iter().map(|range| tree.text()[range.clone()].to_owned());
        let mut texts: Vec<_> = texts.collect();
        texts.sort();
        texts
    };
    let is_whole = after.refusal().is_none()
        && after.errors().len() <= before.errors().len()
        && comments(after) == comments(before);
    assert!(is_whole, "{:?} became {:?}", before.text(), after.text());
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    /// Each file of `fuzz/regressions/TARGET` is an input that once found a fault, or a plain sample.
    #[test]
    fn saved_inputs_pass() {
        let targets = [
            ("syntax", super::syntax as fn(&[u8])),
            ("block_parser", super::block_parser),
            ("expressions", super::expressions),
            ("durations", super::durations),
            ("terraform", super::terraform),
            ("check_then_fix", super::check_then_fix),
        ];
        for (name, target) in targets {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/regressions").join(name);
            for file in folder.read_dir().unwrap() {
                let path = file.unwrap().path();
                println!("{}", path.display());
                target(&std::fs::read(path).unwrap());
            }
        }
    }
}
