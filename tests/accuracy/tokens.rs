//! Finds the words to plant typos in, with no help from harnesslint or its catalogue.

use std::ops::Range;

use yaml_rust2::parser::{Event, Parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Type,
    Key,
    Reference,
}

/// Users choose the keys below these, so no linter can know their spelling.
const FREE_FORM: &str = "tags labels annotations nodeSelector env envVariables settings with \
    buildArgs matrix portBindings inputs";

struct Level {
    is_mapping: bool,
    /// In a mapping, the key whose value is being read.
    key: Option<String>,
}

/// The words of a file's first document; none if it is not valid YAML.
pub fn tokens(text: &str) -> Option<Vec<(Class, Range<usize>)>> {
    let starts: Vec<_> =
        [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut parser = Parser::new_from_str(text);
    let mut levels: Vec<Level> = Vec::new();
    let mut found = Vec::new();
    loop {
        let (event, marker) = parser.next_token().ok()?;
        match event {
            Event::MappingStart(..) => levels.push(Level { is_mapping: true, key: None }),
            Event::SequenceStart(..) => levels.push(Level { is_mapping: false, key: None }),
            Event::MappingEnd | Event::SequenceEnd | Event::Alias(_) => {
                if !matches!(event, Event::Alias(_)) {
                    levels.pop();
                }
                levels.last_mut().into_iter().for_each(|level| level.key = None);
            }
            Event::Scalar(word, ..) => {
                let start = starts.get(marker.line() - 1).map_or(0, |line| line + marker.col());
                let range = start..start + word.len();
                let is_plain = text.get(range.clone()) == Some(&word)
                    && !word.is_empty()
                    && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
                found.extend(class(&levels).filter(|_| is_plain).map(|class| (class, range)));
                let level = levels.last_mut()?;
                level.key = (level.is_mapping && level.key.is_none()).then_some(word);
            }
            Event::DocumentEnd | Event::StreamEnd => break,
            _ => {}
        }
    }
    found.extend(references(text).map(|range| (Class::Reference, range)));
    Some(found)
}

fn class(levels: &[Level]) -> Option<Class> {
    let (innermost, outer) = levels.split_last()?;
    let holds_free_form = |pair: &[Level]| {
        let key = pair[0].key.as_deref().unwrap_or_default();
        pair[1].is_mapping && (key == "variables" || FREE_FORM.split(' ').any(|name| name == key))
    };
    let parent = outer.last().and_then(|level| level.key.as_deref());
    match (innermost.key.as_deref(), parent) {
        _ if levels.windows(2).any(holds_free_form) => None,
        (None, _) if innermost.is_mapping => Some(Class::Key),
        (Some("type"), Some("step" | "stage")) => Some(Class::Type),
        _ => None,
    }
}

/// In a pipeline, the names in `<+pipeline.variables.NAME>` and `<+stage.variables.NAME>` that
/// the file declares, outside YAML comments.
fn references(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_pipeline = text.lines().any(|line| line.trim_end() == "pipeline:");
    let prefixes = ["<+pipeline.variables.", "<+stage.variables."];
    let uses =
        prefixes.into_iter().filter(move |_| is_pipeline).flat_map(|p| text.match_indices(p));
    uses.filter_map(|(at, prefix)| {
        let start = at + prefix.len();
        let end = start + text[start..].find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
        let declaration = format!("name: {}", &text[start..end]);
        let is_declared = text.lines().any(|line| line.trim_end().ends_with(&declaration));
        let is_comment = text[..at].rsplit('\n').next()?.trim_start().starts_with('#');
        (is_declared && !is_comment && text[end..].starts_with('>')).then_some(start..end)
    })
}
