//! YAML to insert, written out in the file's own layout, as plain text and as a snippet.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::edit::{Layout, yaml_string};

/// Texts are already spelt as YAML.
#[derive(Clone, Debug)]
pub enum Stub {
    Fixed(String),
    /// A tab stop with its default.
    Stop(String),
    /// A tab stop that is edited together with the others of its name.
    Linked {
        name: String,
        default: String,
    },
    /// A tab stop with the values to choose from, the default first.
    Choice(Vec<String>),
    /// A tab stop on a line of its own, where a mapping's first key goes.
    Below,
    Map(Vec<(String, Stub)>),
    List(Vec<Stub>),
    /// Pieces of a text that has its own lines and indentation.
    Joined(Vec<Stub>),
}

impl Stub {
    pub fn fixed(text: &str) -> Self {
        Self::Fixed(text.to_owned())
    }

    /// A text of the user's own.
    pub fn string(text: &str) -> Self {
        Self::Fixed(yaml_string(text, false))
    }

    pub fn stop(default: &str) -> Self {
        Self::Stop(default.to_owned())
    }

    /// `first` comes first if it is among the values.
    pub fn choice(values: impl IntoIterator<Item = impl Into<String>>, first: &str) -> Self {
        let mut values: Vec<String> = values.into_iter().map(Into::into).collect();
        values.sort_by_key(|value| value != first);
        if values.len() > 1 { Self::Choice(values) } else { Self::Stop(values.concat()) }
    }

    pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    /// The text, and the snippet if that adds anything. It starts with `lead`, at `column`.
    pub fn render(
        &self,
        layout: &Layout<'_>,
        lead: &str,
        column: usize,
    ) -> (String, Option<String>) {
        let (text, snippet, linked) = Default::default();
        let mut writer = Writer { layout, text, snippet, stops: 0, linked };
        writer.fixed(lead);
        writer.write(self, column + lead.len());
        let is_snippet = writer.stops > 0 || writer.text.contains('\n');
        (writer.text, is_snippet.then_some(writer.snippet))
    }
}

struct Writer<'a> {
    layout: &'a Layout<'a>,
    text: String,
    snippet: String,
    stops: usize,
    /// The number of each linked stop.
    linked: FxHashMap<String, usize>,
}

impl Writer<'_> {
    fn write(&mut self, stub: &Stub, column: usize) {
        match stub {
            Stub::Fixed(text) => self.fixed(text),
            Stub::Stop(default) if !default.is_empty() => {
                self.stop(default, &format!(":{}", escaped(default, "$}")));
            }
            Stub::Linked { name, default } => {
                let number = *self.linked.entry(name.clone()).or_insert(self.stops + 1);
                self.stops = self.stops.max(number);
                self.text += default;
                self.snippet += &format!("${{{number}:{}}}", escaped(default, "$}"));
            }
            Stub::Joined(pieces) => {
                for piece in pieces {
                    self.write(piece, self.text.rsplit('\n').next().map_or(0, str::len));
                }
            }
            Stub::Stop(_) | Stub::Below => self.stop("", ""),
            Stub::Choice(values) => {
                let listed = values.iter().map(|value| escaped(value, ",|")).join(",");
                self.stop(&values[0], &format!("|{listed}|"));
            }
            Stub::Map(entries) if entries.is_empty() => self.fixed("{}"),
            Stub::Map(entries) => {
                for (index, (key, value)) in entries.iter().enumerate() {
                    self.line_if(index > 0, column);
                    self.entry(key, value, column);
                }
            }
            Stub::List(items) => {
                let width = self.layout.item_indent;
                for (index, item) in items.iter().enumerate() {
                    self.line_if(index > 0, column);
                    self.fixed(&format!("{:width$}", "-"));
                    self.write(item, column + width);
                }
            }
        }
    }

    fn entry(&mut self, key: &str, value: &Stub, column: usize) {
        let indent = match value {
            Stub::Map(entries) if entries.is_empty() => None,
            Stub::Map(_) | Stub::Below => Some(self.layout.mapping_indent),
            Stub::List(_) => Some(self.layout.sequence_indent),
            _ => None,
        };
        let column = column + indent.unwrap_or(0);
        self.fixed(key);
        self.fixed(if indent.is_some() { ":" } else { ": " });
        self.line_if(indent.is_some(), column);
        self.write(value, column);
    }

    fn line_if(&mut self, is_wanted: bool, column: usize) {
        if is_wanted {
            self.fixed(&format!("\n{:column$}", ""));
        }
    }

    fn fixed(&mut self, text: &str) {
        self.text += text;
        self.snippet += &escaped(text, "$");
    }

    fn stop(&mut self, default: &str, body: &str) {
        self.stops += 1;
        self.text += default;
        self.snippet += &format!("${{{}{body}}}", self.stops);
    }
}

fn escaped(text: &str, special: &str) -> String {
    let escape =
        |c: char| (c == '\\' || special.contains(c)).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}
