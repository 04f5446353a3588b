//! Any fix, in any form, does its job and nothing else.

use serde::Deserialize;
use serde_yaml::Value;

use super::{Checked, Files, check, for_each_project, gist, shown, unchanged, visible};
use crate::analysis::Project;
use crate::fix::Fixes;
use crate::project::FileId;
use crate::rules::{self, Finding, Fix, Settings, Severity};
use crate::syntax::{Tree, apply};

/// As libyaml reads it, which shares no code with the parser that verifies fixes.
fn data(text: &str) -> Option<Vec<Value>> {
    let documents = serde_yaml::Deserializer::from_str(text);
    documents.map(|document| Value::deserialize(document).ok()).collect()
}

/// A value keeps its quotes, also when it is corrected to a boolean or a number.
fn unquoted(value: Value) -> Value {
    match value {
        Value::String(text) if text == "true" => true.into(),
        Value::String(text) => text.parse::<u64>().map_or(text.into(), Value::from),
        Value::Sequence(items) => items.into_iter().map(unquoted).collect(),
        Value::Mapping(entries) => {
            Value::Mapping(entries.into_iter().map(|(key, it)| (key, unquoted(it))).collect())
        }
        other => other,
    }
}

fn fixed_text(checked: &Checked, file: FileId, fix: &Fix) -> Option<String> {
    let document = checked.project.document(file);
    Some(apply(document.text(), &fix.edits(document)?))
}

fn count(checked: &Checked, wanted: impl Fn(&Finding) -> bool) -> usize {
    checked.findings.iter().filter(|(_, finding)| wanted(finding)).count()
}

/// What is wrong with the files once one fix has given `text`.
fn fault(
    files: &Files,
    before: &Checked,
    (file, finding): &(FileId, Finding),
    text: &str,
) -> Option<String> {
    let mut files = files.clone();
    files.insert(before.project.name(*file).to_owned(), text.to_owned());
    let after = check(&files);
    let is_same = |it: &Finding| {
        (it.rule, &it.message, &it.owners) == (finding.rule, &finding.message, &finding.owners)
    };
    if count(&after, is_same) >= count(before, is_same) {
        return Some("leaves its finding".into());
    }
    let is_added = |new: &&Finding| {
        let is_alike = |it: &Finding| it.rule == new.rule && it.severity == Severity::Error;
        is_alike(new) && count(&after, is_alike) > count(before, is_alike)
    };
    if let Some(added) = after.findings.iter().map(|(_, it)| it).find(is_added) {
        return Some(format!("adds {}: {}", added.rule.name, added.message));
    }
    let (old, new) = (before.project.document(*file).tree(), Tree::parse(text.to_owned()));
    if finding.rule == &rules::UNUSED_IGNORE {
        // It rewrites a comment, so the text of the data around that differs too.
        let is_kept =
            data(old.text()) == data(text) && unchanged::comments(old) == unchanged::comments(&new);
        return (!is_kept).then(|| "changes more than its ignore".into());
    }
    unchanged::needless_change(old, &new).map(|what| format!("changes {what}"))
}

#[test]
fn a_fix_removes_its_finding_and_changes_nothing_else() {
    for_each_project(|plain_files, files| {
        let (plain, restyled) = (check(plain_files), check(files));
        for found @ (file, finding) in &restyled.findings {
            let is_twin = |it: &&(FileId, Finding)| gist(&plain, it) == gist(&restyled, found);
            let twins: Vec<_> = plain.findings.iter().filter(is_twin).collect();
            for (index, fix) in finding.fixes.iter().enumerate() {
                let old = restyled.project.document(*file).text();
                let about = format!("`{}` of {}", fix.title, finding.rule.name);
                let Some(text) = fixed_text(&restyled, *file, fix) else {
                    // No step is moved or added among a templating tool's conditions.
                    if crate::syntax::has_directive(old) {
                        continue;
                    }
                    panic!("{about} fails verification in\n{}", visible(old));
                };
                let first = |text: &str| data(text)?.into_iter().next().map(unquoted);
                let gives_twins_data = |(file, twin): &&(FileId, Finding)| {
                    let expected = fixed_text(&plain, *file, &twin.fixes[index]);
                    expected.is_none_or(|expected| {
                        first(old).is_none()
                            || first(old) != first(plain.project.document(*file).text())
                            || first(&text).is_some() && first(&expected) == first(&text)
                    })
                };
                let fault = fault(files, &restyled, found, &text).or_else(|| {
                    (!twins.iter().any(gives_twins_data)).then(|| "depends on the form".into())
                });
                if let Some(fault) = fault {
                    let (old, new) = (visible(old), visible(&text));
                    let diff = similar::TextDiff::from_lines(&old, &new);
                    panic!("{about} {fault}\n{}", diff.unified_diff().context_radius(6));
                }
            }
        }
    });
}

#[test]
fn fixing_everything_settles_and_keeps_every_comment() {
    for_each_project(|_, files| {
        let enabled = rules::all().map(|rule| rule.name).collect();
        let settings = Settings { enabled, ..Settings::default() };
        let findings = |project: &Project, file| rules::check(project, file, &settings);
        let Checked { mut project, findings: found } = check(files);
        let mut ids: Vec<_> = found.iter().map(|(file, _)| *file).collect();
        ids.dedup();
        for level in [Fixes::Safe, Fixes::Unsafe] {
            for (file, original) in crate::fuzzing::fix(&mut project, &ids, level) {
                let (old, new) = (original.tree(), project.document(file).tree());
                let is_whole = unchanged::comments(old) == unchanged::comments(new)
                    && (data(new.text()).is_some() || data(old.text()).is_none());
                let repeats = |text| {
                    count(&check(&Files::from([(String::new(), text)])), |it| {
                        it.rule.name.starts_with("duplicate-")
                    })
                };
                let is_whole = is_whole && repeats(new.text().into()) <= repeats(old.text().into());
                assert!(is_whole, "{level:?} fixes give\n{}\n{}", new.text(), shown(files));
            }
            let again = crate::fuzzing::fix(&mut project, &ids, level);
            assert!(again.is_empty(), "{level:?} fixes go on in\n{}", shown(files));
            for &file in ids.iter().filter(|_| level == Fixes::Unsafe) {
                let passes = |fix: &Fix| fix.edits(project.document(file)).is_some();
                let is_fixable = |it: &Finding| level.choices(it).any(passes);
                let left = findings(&project, file).into_iter().find(is_fixable);
                let left = left.map(|it| it.message);
                assert!(left.is_none(), "{level:?} fixes leave {left:?} in\n{}", shown(files));
            }
        }
    });
}
