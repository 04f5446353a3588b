//! `.harnesslint.yaml`.

mod locate;
mod parse;
mod patterns;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use patterns::Patterns;

pub const CONFIG_FILE: &str = ".harnesslint.yaml";

/// The default is what applies where there is no configuration file.
#[derive(Default)]
pub struct Config {
    path: PathBuf,
    text: String,
    /// Where patterns start for a file outside the configuration's folder.
    fallback_base: Option<PathBuf>,
    levels: BTreeMap<String, String>,
    stage_timeout_flag: Option<bool>,
    workspaces: BTreeMap<String, (Option<String>, Option<bool>)>,
    exclude: Patterns,
    ignores: Vec<Ignore>,
}

/// One rule of one entry under `ignore:`.
struct Ignore {
    rule: String,
    paths: Option<Patterns>,
    identifiers: Option<Vec<String>>,
    place: locate::Place,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    pub path: PathBuf,
    /// Bytes of the configuration's text.
    pub range: Range<usize>,
    /// Counted from 1, the column in characters.
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.path.display(), self.line, self.column, self.message)
    }
}

impl Config {
    /// Reads the file at the absolute `path`.
    pub fn load(path: &Path) -> Result<Config, ConfigError> {
        let source = super::read(path).map_err(|error| ConfigError {
            path: path.to_owned(),
            range: 0..0,
            line: 1,
            column: 1,
            message: format!("cannot read the configuration: {error}"),
        })?;
        Config::parse(path, &source.text)
    }

    /// Reads `text` as if it were saved at the absolute `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Config, ConfigError> {
        parse::parse(path, text)
    }

    /// An excluded file is neither checked nor seen by the rules that look across files.
    pub fn excludes(&self, file: &Path) -> bool {
        self.matches(&self.exclude, file)
    }

    fn matches(&self, patterns: &Patterns, file: &Path) -> bool {
        let mut bases = self.path.parent().into_iter().chain(self.fallback_base.as_deref());
        !patterns.is_empty()
            && bases
                .find_map(|base| file.strip_prefix(base).ok())
                .is_some_and(|relative| patterns.matches(relative))
    }
}
