//! Reads a value of the configuration as the kind that belongs there, or says where it is wrong.

use std::ops::Range;

use serde_yaml::Value;

use crate::syntax::Node;
use crate::workspace::names::nearest;

pub struct Problem {
    pub range: Range<usize>,
    pub message: String,
    pub suggestion: Option<String>,
}

impl Problem {
    pub fn suggesting(self, word: &str) -> Self {
        Self { suggestion: Some(word.to_owned()), ..self }
    }
}

#[derive(Clone)]
pub struct Field<'a> {
    /// How a message refers to it.
    label: String,
    value: &'a Value,
    /// The same value in our own tree, since serde_yaml keeps no positions.
    node: Option<Node<'a>>,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value, node: Option<Node<'a>>) -> Self {
        Field { label: "the configuration".into(), value, node }
    }

    /// The value itself, or the first word of a collection.
    pub fn range(&self) -> Range<usize> {
        let word =
            |node: Node<'a>| node.descendants().find(|it| it.text().is_some()).or(Some(node));
        self.node.and_then(word).map_or(0..0, Node::range)
    }

    pub fn problem(&self, message: String) -> Problem {
        Problem { range: self.range(), message, suggestion: None }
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
        let mut nodes = self.node.into_iter().flat_map(Node::entries);
        let entry = |(key, value)| {
            let (key_node, node) = nodes.next().unzip();
            let key = Field { label: "a key".into(), value: key, node: key_node };
            let label = format!("`{}`", key.text()?);
            Ok((key, Field { label, value, node }))
        };
        mapping.iter().map(entry).collect()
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
        let mut nodes = self.node.into_iter().flat_map(Node::items);
        let item = |value| Field {
            label: format!("an item of {}", self.label),
            value,
            node: nodes.next(),
        };
        match self.value {
            Value::Sequence(items) => items.iter().map(item).collect(),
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
                .suggesting(near)
        })
    }
}
