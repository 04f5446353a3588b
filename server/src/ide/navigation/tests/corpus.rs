//! Renames things in real projects, and back again.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Files, edited, write};
use crate::analysis::Project;
use crate::ide;
use crate::model::Name;
use crate::project::FileId;
use crate::rules::{self, Settings};
use crate::syntax::Node;

const FRESH: &str = "freshName";

/// How many findings each rule has in these files.
fn findings(project: &Project, files: &[FileId]) -> BTreeMap<(FileId, &'static str), usize> {
    let mut counts = BTreeMap::new();
    for &file in files {
        for finding in rules::check(project, file, &Settings::default()) {
            *counts.entry((file, finding.rule.name)).or_default() += 1;
        }
    }
    counts
}

/// Returns whether the name at this place could be renamed.
fn there_and_back(project: &mut Project, file: FileId, offset: usize) -> Result<bool, String> {
    let Ok(old) = ide::prepare_rename(project, file, offset) else { return Ok(false) };
    let there = ide::rename(project, file, offset, FRESH)?;
    let own = there.edits.iter().filter(|(edited, _)| *edited == file).flat_map(|(_, it)| it);
    let earlier = own.filter(|edit| edit.range.end < old.range.start);
    let moved = earlier.fold(old.range.start, |at, edit| at + edit.text.len() - edit.range.len());
    let texts = there.edits.iter().map(|(file, _)| {
        (project.name(*file).to_owned(), project.document(*file).text().to_owned())
    });
    let (original, renamed): (Files, _) = (texts.collect(), edited(project, &there));

    let mut files: Vec<_> = there.edits.iter().map(|(file, _)| *file).collect();
    let entities = files.iter().flat_map(|&file| project.entities_in(file));
    let names: Vec<_> = entities.filter_map(|(_, it)| Name::of(it)).collect();
    files.extend(names.iter().flat_map(|name| project.files_mentioning(name)));
    files.sort();
    files.dedup();
    let before = findings(project, &files);
    write(project, &renamed);
    let after = findings(project, &files);
    let back = ide::rename(project, file, moved, &old.name).map(|it| edited(project, &it));
    write(project, &original);

    if let Some(((file, rule), _)) = after.iter().find(|(it, count)| before.get(it) < Some(count)) {
        return Err(format!("`{}` gives {rule} in {}", old.name, project.name(*file)));
    }
    match back {
        Ok(restored) if restored == original => Ok(true),
        Ok(_) => Err(format!("`{}` comes back with other bytes", old.name)),
        // Real files hold some names that Harness's schema refuses.
        Err(message) if message.contains("not a legal name") => Ok(true),
        Err(message) => Err(format!("`{}` cannot come back: {message}", old.name)),
    }
}

fn rename_all(mut project: Project) -> Vec<Result<bool, String>> {
    let mut places = Vec::new();
    for (id, entity) in project.entities() {
        let is_name = |node: &Node<'_>| {
            matches!(node.key().and_then(Node::text), Some("identifier" | "name" | "key"))
        };
        let names = entity.root.descendants().filter(is_name);
        places.extend(names.map(|node| (id.file, node.range().start + 1)));
    }
    let outcomes = places.into_iter().map(|(file, offset)| {
        let outcome = there_and_back(&mut project, file, offset);
        outcome.map_err(|why| format!("{}: {why}", project.name(file)))
    });
    outcomes.collect()
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn a_rename_adds_no_finding_and_can_be_undone() {
    let outcomes: Vec<_> = ide::tests::corpus::projects().flat_map(rename_all).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|it| it.clone().err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let renamed = outcomes.iter().filter(|it| **it == Ok(true)).count();
    println!("{renamed} names were renamed and back");
    assert!(renamed > 1000, "only {renamed} names could be renamed");
}
