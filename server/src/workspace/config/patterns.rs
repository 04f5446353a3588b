//! Matches paths against the configuration's patterns, which work as in `.gitignore`.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Patterns {
    set: Gitignore,
    /// Any path that matches has a file or folder of one of these names.
    names: Option<Vec<String>>,
}

/// Spares each file a test against every one of many lists of patterns.
#[derive(Default)]
pub struct PatternIndex {
    by_name: FxHashMap<String, Vec<usize>>,
    others: Vec<usize>,
}

impl PatternIndex {
    /// An absent list matches everything.
    pub fn new<'p>(lists: impl Iterator<Item = Option<&'p Patterns>>) -> Self {
        let mut index = Self::default();
        for (position, list) in lists.enumerate() {
            let Some(names) = list.and_then(|it| it.names.as_ref()) else {
                index.others.push(position);
                continue;
            };
            for name in names {
                index.by_name.entry(name.clone()).or_default().push(position);
            }
        }
        index
    }

    /// The positions of the lists that may match, some more than once.
    pub fn candidates(&self, path: &Path) -> impl Iterator<Item = usize> {
        let named = path.iter().filter_map(|name| self.by_name.get(name.to_str()?)).flatten();
        named.chain(&self.others).copied()
    }
}

/// The last part of a pattern that stands for itself.
fn literal_name(pattern: &str) -> Option<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let is_literal = |part: &&str| part.chars().all(is_plain) && !matches!(*part, "" | ".");
    // Braces and brackets may hold a slash.
    let name = pattern.rsplit('/').find(is_literal).filter(|_| !pattern.contains(['{', '[']));
    name.map(str::to_owned)
}

impl Patterns {
    /// The error holds the index of the bad pattern and what is wrong with it.
    pub fn new(patterns: &[&str]) -> Result<Patterns, (usize, String)> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for (index, pattern) in patterns.iter().enumerate() {
            // To git, `./a` matches nothing; whoever writes it means `/a`.
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            builder.add_line(None, anchored.unwrap_or(pattern)).map_err(|error| match error {
                ignore::Error::Glob { err, .. } => (index, err),
                other => (index, other.to_string()),
            })?;
        }
        let set = builder.build().map_err(|error| (0, error.to_string()))?;
        Ok(Patterns { set, names: patterns.iter().copied().map(literal_name).collect() })
    }

    pub fn matches(&self, relative: &Path) -> bool {
        self.verdict(relative) == Some(true)
    }

    /// `Some(false)` for a path that a `!` pattern takes back.
    pub fn verdict(&self, relative: &Path) -> Option<bool> {
        let found = self.set.matched_path_or_any_parents(relative, false);
        (!found.is_none()).then(|| found.is_ignore())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_to_name_a_folder_all_work() {
        for pattern in ["legacy", "legacy/", "legacy/**", "legacy/*", "./legacy", "**/old/*.yaml"] {
            let patterns = Patterns::new(&[pattern]).unwrap();
            assert!(patterns.matches(Path::new("legacy/old/a.yaml")), "{pattern}");
            let index = PatternIndex::new([Some(&patterns)].into_iter());
            assert!(index.candidates(Path::new("legacy/old/a.yaml")).eq([0]), "{pattern}");
            assert!(index.candidates(Path::new("legacy2/a.yaml")).next().is_none(), "{pattern}");
            assert!(!patterns.matches(Path::new("legacy2/a.yaml")), "{pattern}");
        }
    }
}
