//! Path patterns, which work as in `.gitignore`.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

#[derive(Clone, Default)]
pub struct Patterns(Option<Gitignore>);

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
        builder.build().map(|set| Patterns(Some(set))).map_err(|error| (0, error.to_string()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(Gitignore::is_empty)
    }

    pub fn matches(&self, relative: &Path) -> bool {
        let Some(set) = &self.0 else { return false };
        set.matched_path_or_any_parents(relative, false).is_ignore()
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
            assert!(!patterns.matches(Path::new("legacy2/a.yaml")), "{pattern}");
        }
    }
}
