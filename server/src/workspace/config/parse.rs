//! Reading the configuration.

use std::path::Path;

use super::{Config, ConfigError, Patterns};

pub fn parse(path: &Path, text: &str) -> Result<Config, ConfigError> {
    #[derive(serde::Deserialize, Default)]
    struct Raw {
        #[serde(default)]
        exclude: Vec<String>,
    }
    let error =
        |range, message| ConfigError { path: path.to_owned(), range, line: 1, column: 1, message };
    let raw: Option<Raw> = serde_yaml::from_str(text)
        .map_err(|e| error(super::locate::error_range(text, &e), e.to_string()))?;
    let raw = raw.unwrap_or_default();
    let patterns: Vec<&str> = raw.exclude.iter().map(String::as_str).collect();
    let exclude = Patterns::new(&patterns).map_err(|(_, message)| error(0..0, message))?;
    Ok(Config { path: path.to_owned(), text: text.to_owned(), exclude, ..Config::default() })
}
