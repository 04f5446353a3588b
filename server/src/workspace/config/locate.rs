//! Where a value stands in the configuration's text.
//!
//! serde_yaml gives positions for errors only, so this reads the text again and fails on purpose
//! at the value in question.

use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The way down from the root. A mapping's children are its keys and values in turn.
#[derive(Clone, Default)]
pub struct Place(Vec<usize>);

impl Place {
    pub fn item(&self, index: usize) -> Place {
        Place([&self.0[..], &[index]].concat())
    }

    pub fn key(&self, entry: usize) -> Place {
        self.item(2 * entry)
    }

    pub fn value(&self, entry: usize) -> Place {
        self.item(2 * entry + 1)
    }

    pub fn range(&self, text: &str) -> Range<usize> {
        let failure = Descent(&self.0).deserialize(serde_yaml::Deserializer::from_str(text)).err();
        failure.map_or(0..0, |error| error_range(text, &error))
    }
}

/// The token that an error points at.
pub fn error_range(text: &str, error: &serde_yaml::Error) -> Range<usize> {
    let start = error.location().map_or(0, |location| location.index());
    let Some(rest) = text.get(start..) else { return 0..0 };
    let line = rest.split(['\r', '\n']).next().unwrap_or(rest);
    let length = match line.chars().next() {
        Some(quote @ ('"' | '\'')) => line[1..].find(quote).map(|inner| inner + 2),
        _ => line.find([' ', '\t', ':', ',', ']', '}']),
    };
    start..start + length.unwrap_or(line.len())
}

struct Descent<'a>(&'a [usize]);

impl<'de> DeserializeSeed<'de> for Descent<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// The methods left out fail, which is what is wanted of a scalar.
impl<'de> Visitor<'de> for Descent<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a collection")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (&index, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("found"))?;
        for _ in 0..index {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(Descent(rest)).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (&index, rest) = self.0.split_first().ok_or_else(|| de::Error::custom("found"))?;
        for _ in 0..index / 2 {
            entries.next_entry::<IgnoredAny, IgnoredAny>()?;
        }
        if index % 2 == 0 {
            return entries.next_key_seed(Descent(rest)).map(drop);
        }
        entries.next_key::<IgnoredAny>()?;
        entries.next_value_seed(Descent(rest))
    }
}
