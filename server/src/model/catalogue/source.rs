//! Reads a copy of Harness's schema from disk. The only part of the catalogue that does.

use std::path::Path;

use serde_json::Value as Json;

use super::Catalogue;
use super::derive::Part;

/// The files that we read in a checkout of Harness's schema.
const FILES: [&str; 4] =
    ["v0/pipeline.json", "v0/trigger.json", "v1/pipeline.json", "v1/template.json"];

impl Catalogue {
    /// Derives a catalogue from a checkout of Harness's schema, or from a part of it. What
    /// the copy lacks stays as built in.
    pub fn from_schema_path(path: &Path) -> Result<Self, String> {
        let files = if path.is_dir() {
            let is_version = path.ends_with("v0") || path.ends_with("v1");
            let checkout = path.parent().filter(|_| is_version).unwrap_or(path);
            let files = FILES.iter().map(|file| checkout.join(file));
            files.filter(|file| file.starts_with(path) && file.exists()).collect()
        } else {
            vec![path.to_owned()]
        };
        if files.is_empty() {
            return Err(format!("{} holds none of {}", path.display(), FILES.join(", ")));
        }
        let schemas = files.iter().map(|file| {
            read(file).map_err(|reason| format!("cannot use {}: {reason}", file.display()))
        });
        Self::derive(schemas.collect::<Result<_, _>>()?)
            .map_err(|reason| format!("cannot use {}: {reason}", path.display()))
    }
}

fn read(file: &Path) -> Result<(Part, Json), String> {
    // Reading a named pipe would block.
    if !std::fs::metadata(file).map_err(|error| error.to_string())?.is_file() {
        return Err("it is not a regular file".to_owned());
    }
    let text = std::fs::read_to_string(file).map_err(|error| error.to_string())?;
    let schema = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("it is not JSON: {error}"))?;
    let part = Part::of_schema(&schema).ok_or("it is not Harness's pipeline or trigger schema")?;
    Ok((part, schema))
}
