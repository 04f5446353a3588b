//! A value of the configuration that knows where it stands, read as the kind that belongs there.

use serde_yaml::Value;

use super::locate::Place;
use crate::workspace::nearest;

pub struct Problem {
    pub place: Place,
    pub message: String,
}

#[derive(Clone)]
pub struct Field<'a> {
    /// How a message refers to it.
    label: String,
    value: &'a Value,
    pub place: Place,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value) -> Self {
        Field { label: "the configuration".into(), value, place: Place::default() }
    }

    pub fn problem(&self, message: String) -> Problem {
        Problem { place: self.place.clone(), message }
    }

    fn must_be(&self, kind: &str) -> Problem {
        self.problem(format!("{} must be {kind}", self.label))
    }

    /// Keys and values. A section whose lines are all commented out is empty, not wrong.
    pub fn entries(&self) -> Result<Vec<(Field<'a>, Field<'a>)>, Problem> {
        let mapping = match self.value {
            Value::Mapping(mapping) => mapping,
            Value::Null => return Ok(Vec::new()),
            _ => return Err(self.must_be("a mapping of `key: value` lines")),
        };
        let entry = |(index, (key, value))| {
            let key = Field { label: "a key".into(), value: key, place: self.place.key(index) };
            let label = format!("`{}`", key.text()?);
            Ok((key, Field { label, value, place: self.place.value(index) }))
        };
        mapping.iter().enumerate().map(entry).collect()
    }

    /// The value of each of `keys`, in that order. Any other key is a problem.
    pub fn fields<const N: usize>(&self, keys: [&str; N]) -> Result<[Option<Self>; N], Problem> {
        let mut found = [const { None }; N];
        for (key, value) in self.entries()? {
            found[key.one_of("key", &keys)?] = Some(value);
        }
        Ok(found)
    }

    /// A single value counts as a list of one.
    pub fn items(&self) -> Vec<Field<'a>> {
        let item = |(index, value)| Field {
            label: format!("an item of {}", self.label),
            value,
            place: self.place.item(index),
        };
        match self.value {
            Value::Sequence(items) => items.iter().enumerate().map(item).collect(),
            Value::Null => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    pub fn text(&self) -> Result<&'a str, Problem> {
        match self.value {
            Value::String(text) if !text.is_empty() => Ok(text),
            Value::Tagged(_) => Err(self.must_be("in quotes, because it starts with `!`")),
            Value::Bool(_) | Value::Number(_) => Err(self.must_be("text; put it in quotes")),
            _ => Err(self.must_be("text")),
        }
    }

    /// `on` and `off` count, since YAML 1.1 reads them as booleans and YAML 1.2 does not.
    pub fn boolean(&self) -> Result<bool, Problem> {
        match self.value {
            Value::Bool(value) => Ok(*value),
            Value::String(word) if word == "on" || word == "off" => Ok(word == "on"),
            _ => Err(self.must_be("true or false")),
        }
    }

    /// The index of this text among `choices`.
    pub fn one_of(&self, noun: &str, choices: &[&str]) -> Result<usize, Problem> {
        let list = choices.join(", ");
        let text = self.text().map_err(|_| self.must_be(&format!("one of {list}")))?;
        choices.iter().position(|choice| *choice == text).ok_or_else(|| {
            let near = nearest(text, choices.iter().copied());
            self.problem(format!("unknown {noun} `{text}`; did you mean `{near}`? Known: {list}"))
        })
    }
}
