//! A baseline: the findings that a project had when it adopted a rule, and the file that holds them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;

use super::file::{self, reason};
use super::identity::{Entry, Identity, Item, pair};
use super::save::save;

const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Baseline {
    pub path: PathBuf,
    /// By entity. A finding that occurs twice is listed twice.
    pub(super) entries: BTreeMap<String, Vec<Entry>>,
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize)]
struct Stored {
    findings: BTreeMap<String, Vec<Entry>>,
}

impl Baseline {
    /// The error is the reason alone.
    pub fn read(path: &Path) -> Result<Self, String> {
        let source = file::read(path).map_err(|error| match error.is_missing() {
            true => "it does not exist; `harnesslint check --write-baseline FILE` makes one".into(),
            false => error.to_string(),
        })?;
        Ok(Self { path: path.to_owned(), entries: parse(&source.text)? })
    }

    /// For a baseline that is about to be written. Any other kind of file is not overwritten.
    pub fn read_or_new(path: &Path) -> Result<Self, String> {
        match path.metadata().is_ok_and(|it| it.len() > 0) {
            true => Self::read(path),
            false => Ok(Self { path: path.to_owned(), entries: BTreeMap::new() }),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.values().map(Vec::len).sum()
    }

    /// For each of one file's findings, the position of its entry among those of its entity.
    pub(super) fn find(&self, identities: &[Identity]) -> Vec<Option<usize>> {
        fn item<'a>(entity: &'a str, it: &'a Entry) -> Item<'a> {
            (entity, it, &it.key)
        }
        let entities = identities.iter().map(|it| &it.entity).sorted_unstable().dedup();
        let (positions, before): (Vec<_>, Vec<_>) = entities
            .filter_map(|entity| self.entries.get_key_value(entity))
            .flat_map(|(entity, entries)| entries.iter().map(|it| item(entity, it)).enumerate())
            .unzip();
        let now: Vec<_> = identities.iter().map(|it| item(&it.entity, &it.entry)).collect();
        pair(&now, &before).into_iter().map(|found| Some(positions[found?])).collect()
    }

    /// Adds those of one file's findings that it does not hold.
    pub(super) fn add(&mut self, identities: &[Identity]) {
        for (Identity { entity, entry }, found) in identities.iter().zip(self.find(identities)) {
            if found.is_none() {
                self.entries.entry(entity.clone()).or_default().push(entry.clone());
            }
        }
    }

    /// Writes all of it or nothing. The error is the reason alone.
    pub fn save(&self) -> Result<(), String> {
        let text = self.text();
        match file::read(&self.path) {
            Ok(old) if old.text.contains("\r\n") => {
                save(&self.path, old.encoding, &old.text, &text.replace('\n', "\r\n"))
            }
            Ok(old) => save(&self.path, old.encoding, &old.text, &text),
            Err(error) if error.is_missing() => file::create(&self.path)
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map_err(|error| reason(&error)),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Sorted, with a line for each finding, so that changes to different entities merge.
    fn text(&self) -> String {
        let group = |(entity, entries): (&String, &Vec<Entry>)| {
            let lines = entries.iter().sorted().map(|it| json!(it)).join(",\n      ");
            format!("\n    {}: [\n      {lines}\n    ]", json!(entity))
        };
        let groups = self.entries.iter().filter(|it| !it.1.is_empty()).map(group).join(",");
        format!("{{\n  \"version\": {VERSION},\n  \"findings\": {{{groups}\n  }}\n}}\n")
    }
}

fn parse(text: &str) -> Result<BTreeMap<String, Vec<Entry>>, String> {
    let invalid = |error| match text.lines().position(|line| line.starts_with("<<<<<<<")) {
        Some(line) => format!(
            "line {} has a merge conflict; take either side, then run `--prune-baseline`",
            line + 1
        ),
        None => format!("it is not a baseline: {error}"),
    };
    let Header { version } = serde_json::from_str(text).map_err(invalid)?;
    if version != VERSION {
        return Err(format!("it has version {version}, and this harnesslint reads only {VERSION}"));
    }
    serde_json::from_str(text).map(|Stored { findings }| findings).map_err(invalid)
}
