//! A property test of the binary: plain `--fix` never changes what a pipeline means.
//!
//! It generates repositories with mistakes, fixes them, and compares each run before and after with
//! an evaluator that shares no code with the product.
//!
//! | Variable | Effect |
//! |---|---|
//! | `HARNESSLINT_SEEDS=0..5000` | Runs these seeds. With one seed, prints its files. |
//! | `HARNESSLINT_BINARY=PATH` | Tests another build. |

mod compare;
mod evaluate;
mod expand;
mod generate;
mod inputs;
mod references;
mod slips;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use compare::Violation;
use evaluate::Source;

/// The text of each file of a repository, by name.
type Files = BTreeMap<String, String>;
/// How many warnings and errors each rule gives.
type Counts = BTreeMap<String, usize>;

const SEEDS: Range<u64> = 0..200;
const REPOSITORIES_PER_COMMAND: usize = 100;

/// Each of these has safe fixes in many of the generated repositories.
const FIXED_RULES: [&str; 8] = [
    "invalid-value",
    "missing-field",
    "missing-queue",
    "misspelt-key",
    "pipeline-timeout-too-short",
    "queue-after-plan",
    "stage-timeout-below-approval",
    "unknown-type",
];

struct Outcome {
    seed: u64,
    before: Files,
    after: Files,
    counts_before: Counts,
    counts_after: Counts,
}

#[test]
fn safe_fixes_keep_the_meaning() {
    let seeds: Vec<_> = seeds().collect();
    let outcomes: Vec<_> = seeds.chunks(REPOSITORIES_PER_COMMAND).flat_map(fix).collect();
    let mut failures = BTreeMap::<_, BTreeMap<u64, String>>::new();
    for outcome in &outcomes {
        for Violation { kind, detail } in compare::violations(outcome) {
            failures.entry(kind).or_default().entry(outcome.seed).or_insert(detail);
        }
    }
    if let [only] = &outcomes[..] {
        print_files(only);
    }
    for (kind, seeds) in &failures {
        println!("{kind:?}: {} seeds", seeds.len());
        seeds.iter().take(3).for_each(|(seed, detail)| println!("  seed {seed}: {detail}"));
    }
    // A few seeds say nothing about shares.
    if outcomes.len() >= SEEDS.count() {
        assert_much_was_fixed(&outcomes);
    }
    let failed: BTreeSet<_> = failures.values().flat_map(BTreeMap::keys).collect();
    assert!(failed.is_empty(), "{} of {} seeds fail: {failed:?}", failed.len(), seeds.len());
}

/// The comparison would be blind to a spelling that the evaluator cannot follow.
#[test]
fn the_evaluator_follows_every_generated_reference() {
    let mut unresolved = BTreeSet::new();
    for seed in SEEDS {
        for (_, pipeline) in expand::runs(&generate::repository(seed)) {
            let meanings = evaluate::meanings(&pipeline);
            for read in meanings.values().flat_map(|it| it.reads.values()).flatten() {
                if let Source::Nothing(name) = &read.source {
                    assert!(generate::UNDEFINED.contains(&&**name), "seed {seed}: `{name}`");
                    unresolved.insert(name.clone());
                }
            }
        }
    }
    assert_eq!(unresolved.len(), generate::UNDEFINED.len());
}

fn seeds() -> Range<u64> {
    let Ok(range) = env::var("HARNESSLINT_SEEDS") else { return SEEDS };
    let parse = |(from, to): (&str, &str)| Some(from.parse().ok()?..to.parse().ok()?);
    range.split_once("..").and_then(parse).expect("HARNESSLINT_SEEDS is a range such as 0..5000")
}

/// A binary that fixes nothing would keep every meaning.
fn assert_much_was_fixed(outcomes: &[Outcome]) {
    let total = outcomes.len();
    let changed = outcomes.iter().filter(|it| it.before != it.after).count();
    println!("--fix changed {changed} of {total} repositories");
    let fixed = FIXED_RULES.map(|rule| {
        let has_fewer = |it: &&Outcome| it.counts_after.get(rule) < it.counts_before.get(rule);
        (rule, outcomes.iter().filter(has_fewer).count())
    });
    println!("repositories with a fix, by rule: {fixed:?}");
    assert!(changed * 2 >= total, "under half of the repositories were fixed");
    for (rule, count) in fixed {
        assert!(count * 100 >= total, "`{rule}` was fixed in under 1% of the repositories");
    }
}

fn print_files(outcome: &Outcome) {
    for (name, before) in &outcome.before {
        let diff = similar::TextDiff::from_lines(before, &outcome.after[name]);
        println!("--- {name}\n{before}{}", diff.unified_diff());
    }
}

/// Writes each seed's repository to a folder of that name, and runs `--fix` on them all.
fn fix(seeds: &[u64]) -> Vec<Outcome> {
    let root = tempfile::tempdir().unwrap();
    let path = |seed: u64, name: &str| root.path().join(seed.to_string()).join(name);
    let repositories: Vec<_> = seeds.iter().map(|&it| (it, generate::repository(it))).collect();
    for (seed, files) in &repositories {
        fs::create_dir_all(path(*seed, ".git")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(path(*seed, name), text).unwrap());
    }
    let mut counts_before = check(root.path(), seeds, &[]);
    check(root.path(), seeds, &["--fix"]);
    // What `--fix` says is left is no proof of what it wrote.
    let mut counts_after = check(root.path(), seeds, &[]);
    let outcome = |(seed, before): (u64, Files)| {
        let read = |name: &String| (name.clone(), fs::read_to_string(path(seed, name)).unwrap());
        Outcome {
            seed,
            after: before.keys().map(read).collect(),
            before,
            counts_before: counts_before.remove(&seed).unwrap_or_default(),
            counts_after: counts_after.remove(&seed).unwrap_or_default(),
        }
    };
    repositories.into_iter().map(outcome).collect()
}

fn check(root: &Path, seeds: &[u64], flags: &[&str]) -> BTreeMap<u64, Counts> {
    let binary = env::var_os("HARNESSLINT_BINARY").map(PathBuf::from);
    let binary = binary.unwrap_or_else(|| env!("CARGO_BIN_EXE_harnesslint").into());
    let mut command = Command::new(std::path::absolute(binary).unwrap());
    command.current_dir(root).args(["check", "--format", "json"]).args(flags);
    let output = command.args(seeds.iter().map(u64::to_string)).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(0 | 1)), "{errors}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut counts = BTreeMap::<u64, Counts>::new();
    for finding in report["diagnostics"].as_array().unwrap() {
        assert_ne!(finding["rule"], "internal-error", "{finding}");
        if finding["severity"] == "error" || finding["severity"] == "warning" {
            let seed = text(&finding["path"]).split('/').next().unwrap().parse().unwrap();
            *counts.entry(seed).or_default().entry(text(&finding["rule"]).into()).or_default() += 1;
        }
    }
    counts
}

/// Empty for any value but a string.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty for any value but a list.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
