//! Seeded property tests over pipelines in every form that people save them in.
//!
//! `HARNESSLINT_SEEDS=100..5000 cargo test properties` tries other seeds.

mod fixes;
mod heredocs;
mod pipelines;
mod restyle;
mod unchanged;

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use crate::cases::{self, Checked, Files};
use crate::project::FileId;
use crate::rules::{self, Finding};

/// Runs `property` on a project as it was written and in a random form. Every input of the rules'
/// cases has its turn, and half as many generated pipelines.
fn for_each_project(property: fn(&Files, &Files)) {
    let mut written = cases::inputs();
    // `heredocs` makes its own Terraform.
    written.retain(|files| !files.keys().any(|name| name.ends_with(".tf")));
    let seeds = std::env::var("HARNESSLINT_SEEDS").map_or(0..written.len() * 3 / 2, |seeds| {
        let (first, end) = seeds.split_once("..").expect("a range such as 0..100");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let fails = |&seed: &usize| {
        let rng = &mut Rng::with_seed(seed as u64);
        let plain = match seed % 3 {
            2 => pipelines::generate(rng),
            _ => written[(seed - seed / 3) % written.len()].clone(),
        };
        let restyled = plain.iter().map(|(name, text)| {
            match name == cases::CONFIG || !name.ends_with(".yaml") {
                true => (name.clone(), text.clone()),
                false => (name.clone(), restyle::restyle(text, rng)),
            }
        });
        let restyled = restyled.collect();
        let outcome = catch_unwind(AssertUnwindSafe(|| property(&plain, &restyled)));
        outcome.inspect_err(|_| eprintln!("That was seed {seed}.\n")).is_err()
    };
    let failed: Vec<_> = seeds.filter(fails).collect();
    assert!(failed.is_empty(), "these seeds fail: {failed:?}");
}

fn check(files: &Files) -> Checked {
    cases::check(files, &rules::all().map(|rule| rule.name).collect::<Vec<_>>())
}

/// What a finding says and offers, without its position.
fn gist(checked: &Checked, (file, finding): &(FileId, Finding)) -> String {
    let Finding { rule, severity, message, help, owners, fixes, .. } = finding;
    let fixes: Vec<_> = fixes.iter().map(|fix| (&fix.title, fix.safe)).collect();
    let name = checked.project.name(*file);
    format!("{name} {owners:?} {} {}: {message}; {help} {fixes:?}", rule.name, severity.name())
}

fn shown(files: &Files) -> String {
    files.iter().map(|(name, text)| format!("--- {name}\n{}\n", visible(text))).collect()
}

fn visible(text: &str) -> String {
    text.replace("\r\n", "␍\n").replace('\r', "␍␍\n")
}

#[test]
fn restyling_a_file_does_not_change_its_findings() {
    for_each_project(|plain, restyled| {
        let [before, after] = [plain, restyled].map(|files| {
            let checked = check(files);
            let mut gists: Vec<_> = checked.findings.iter().map(|it| gist(&checked, it)).collect();
            gists.sort();
            gists
        });
        let only_in = |one: &[String], other: &[String]| -> Vec<_> {
            one.iter().filter(|it| !other.contains(it)).cloned().collect()
        };
        let (lost, gained) = (only_in(&before, &after), only_in(&after, &before));
        assert!(before == after, "lost {lost:#?}, gained {gained:#?}\n{}", shown(restyled));
    });
}
