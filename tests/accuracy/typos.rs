//! Plants typos in real files and counts those found. `docs/accuracy.md` gives the method.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::tokens::{Class, tokens};
use crate::{findings, reference_material};

const PER_CLASS: usize = 1_000;
const RULES: [&str; 3] = ["unknown-type", "misspelt-key", "undefined-reference"];

struct Sample {
    path: PathBuf,
    text: String,
    tokens: Vec<(Class, Range<usize>)>,
}

struct Planted<'s> {
    sample: &'s Sample,
    word: Range<usize>,
    typo: String,
}

#[derive(Debug, Default)]
struct Tally {
    found: usize,
    first_suggestion_right: usize,
    only_new_finding: usize,
}

#[test]
#[ignore = "needs HARNESSLINT_REFERENCE"]
fn planted_typos_are_found_and_fixed() {
    let samples = samples();
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed(); 32]);
    let mut short = Vec::new();
    for class in [Class::Type, Class::Key, Class::Reference] {
        let all = samples.iter().flat_map(|sample| sample.tokens.iter().map(move |t| (sample, t)));
        let words: Vec<_> = all.filter(|(_, (of, _))| *of == class).collect();
        let plant = |_| {
            let (sample, (_, word)) = words[below(&mut random, words.len())];
            Planted {
                sample,
                word: word.clone(),
                typo: mistype(&sample.text[word.clone()], &mut random),
            }
        };
        let tally = measure(&(0..PER_CLASS).map(plant).collect::<Vec<_>>());
        println!("{class:?}: {PER_CLASS} planted among {} words: {tally:?}", words.len());
        if tally.found * 100 < PER_CLASS * 98 || tally.first_suggestion_right * 100 < PER_CLASS * 95
        {
            short.push(class);
        }
    }
    assert_eq!(short, [], "below 98% found or 95% fixed");
}

fn seed() -> u8 {
    std::env::var("TYPO_SEED").map_or(1, |seed| seed.parse().expect("a seed from 0 to 255"))
}

fn samples() -> Vec<Sample> {
    let walk = |group| {
        let mut walk = ignore::WalkBuilder::new(reference_material::path("corpus").join(group));
        walk.standard_filters(false).sort_by_file_path(Path::cmp).build()
    };
    let paths = ["projects", "scratch", "v1-samples"].into_iter().flat_map(walk);
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).ok()?;
        Some(Sample { tokens: tokens(&text)?, path, text })
    };
    paths.map(|entry| entry.unwrap().into_path()).filter_map(read).collect()
}

fn below(random: &mut TestRng, limit: usize) -> usize {
    (random.next_u64() % limit as u64) as usize
}

/// Drops, adds or replaces a letter, or swaps two.
fn mistype(word: &str, random: &mut TestRng) -> String {
    loop {
        let mut typo = word.as_bytes().to_vec();
        let at = below(random, typo.len());
        let letter = b'a' + below(random, 26) as u8;
        match below(random, 4) {
            0 => drop(typo.remove(at)),
            1 => typo.insert(at + below(random, 2), letter),
            2 => typo[at] = letter,
            _ => typo.swap(at, (at + 1).min(word.len() - 1)),
        }
        if !typo.is_empty() && typo != word.as_bytes() {
            return String::from_utf8(typo).unwrap();
        }
    }
}

impl Planted<'_> {
    fn text(&self) -> String {
        let mut text = self.sample.text.clone();
        text.replace_range(self.word.clone(), &self.typo);
        text
    }
}

fn measure(planted: &[Planted<'_>]) -> Tally {
    let before = check_each(planted.iter().map(|case| case.sample.text.clone()));
    let after = check_each(planted.iter().map(Planted::text));
    let mut tally = Tally::default();
    for (index, case) in planted.iter().enumerate() {
        let of = |all: &HashMap<usize, Vec<Value>>| all.get(&index).cloned().unwrap_or_default();
        let place = |finding: &Value| (finding["rule"].clone(), finding["start"]["line"].clone());
        let mut new = of(&after);
        for old in of(&before) {
            let text = &case.sample.text;
            let is_elsewhere = !span(text, &old).contains(&case.word.start);
            if let Some(same) = new.iter().rposition(|f| place(f) == place(&old) && is_elsewhere) {
                new.remove(same);
            }
        }
        let text = case.text();
        let marks_typo = |finding: &&Value| {
            RULES.iter().any(|rule| finding["rule"] == *rule)
                && span(&text, finding).contains(&case.word.start)
        };
        let finding = new.iter().find(marks_typo);
        let is_fixed = finding.is_some_and(|finding| first_fix(&text, finding) == case.sample.text);
        tally.found += usize::from(finding.is_some());
        tally.first_suggestion_right += usize::from(is_fixed);
        tally.only_new_finding += usize::from(finding.is_some() && new.len() == 1);
        if !is_fixed || new.len() != 1 {
            let outcome =
                finding.map_or("missed", |_| if is_fixed { "not alone" } else { "not fixed" });
            let line = text[..case.word.start].matches('\n').count() + 1;
            let (path, word) = (case.sample.path.display(), &case.sample.text[case.word.clone()]);
            let rules: Vec<_> = new.iter().filter_map(|finding| finding["rule"].as_str()).collect();
            println!("  {outcome}: {word} as {} {rules:?} at {path}:{line}", case.typo);
        }
    }
    tally
}

/// Checks each text as a project of its own, in one run.
fn check_each(texts: impl Iterator<Item = String>) -> HashMap<usize, Vec<Value>> {
    let folder = tempfile::tempdir().unwrap();
    for (index, text) in texts.enumerate() {
        let project = folder.path().join(index.to_string()).join(".harness");
        fs::create_dir_all(&project).unwrap();
        fs::write(project.join("file.yaml"), text).unwrap();
    }
    let mut by_text: HashMap<_, Vec<_>> = HashMap::new();
    for finding in findings(folder.path()) {
        let index = finding["path"].as_str().unwrap().split(['/', '\\']).next().unwrap();
        by_text.entry(index.parse().unwrap()).or_default().push(finding);
    }
    by_text
}

fn span(text: &str, place: &Value) -> Range<usize> {
    let offset = |position: &Value| {
        let number = |name: &str| position[name].as_u64().unwrap() as usize - 1;
        let start: usize = text.split_inclusive('\n').take(number("line")).map(str::len).sum();
        start + text[start..].chars().take(number("column")).map(char::len_utf8).sum::<usize>()
    };
    offset(&place["start"])..offset(&place["end"])
}

fn first_fix(text: &str, finding: &Value) -> String {
    let mut fixed = text.to_owned();
    for edit in finding["fixes"][0]["edits"].as_array().into_iter().flatten().rev() {
        fixed.replace_range(span(text, edit), edit["text"].as_str().unwrap());
    }
    fixed
}
