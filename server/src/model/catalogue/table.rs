//! Reads and writes the table format that `schemas/README.md` describes.

use std::fmt;
use std::ops::Range;

use super::shape::{Completeness, Key, Scalar, Shape, ShapeRef, Value, Variant};

/// Where one shape's name and lines are in a table.
#[derive(Clone, Debug)]
pub struct Block {
    pub name: Range<usize>,
    pub body: Range<usize>,
}

/// Finds each shape without reading it: a block starts at a name in the first column.
pub fn blocks(table: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', table.as_bytes()) {
        if table.as_bytes()[start].is_ascii_alphanumeric() {
            if let Some(last) = blocks.last_mut() {
                last.body.end = start;
            }
            let name = start..start + table[start..end].trim_end().len();
            blocks.push(Block { name, body: end..table.len() });
        }
        start = end + 1;
    }
    blocks
}

/// The key that a line describes, if it describes one.
pub fn key_name(line: &str) -> Option<&str> {
    Some(first_word(line.trim_ascii_start()).0.strip_suffix(':')?.trim_end_matches('!'))
}

/// Applies a block's lines to `shape`. Returns the lines that mean nothing there.
pub fn apply<'t>(
    shape: &mut Shape,
    body: &'t str,
    find: impl Fn(&str) -> Option<Shape>,
) -> Vec<&'t str> {
    let mut variant = None;
    let mut rejected = Vec::new();
    for raw in body.lines() {
        let line = raw.trim_ascii();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if !raw.starts_with("    ") {
            variant = None;
        }
        if apply_line(shape, &mut variant, line, &find).is_none() {
            rejected.push(line);
        }
    }
    rejected
}

fn apply_line(
    shape: &mut Shape,
    variant: &mut Option<usize>,
    line: &str,
    find: impl Fn(&str) -> Option<Shape>,
) -> Option<()> {
    let (word, rest) = first_word(line);
    let keys = match *variant {
        Some(index) => &mut shape.variants[index].keys,
        None => &mut shape.keys,
    };
    match word {
        "*:" => shape.free_form = Some(value(rest)?),
        "by" => shape.selector = Some(rest.into()),
        "needs" if rest == "nothing" => shape.choices.clear(),
        "needs" => shape.choices.push(words(rest)),
        "certain" => shape.certain = true,
        "when" => *variant = Some(open_variant(&mut shape.variants, rest)),
        "like" => *shape = Shape { name: shape.name.clone(), role: shape.role, ..find(rest)? },
        "optional" | "required" => {
            for name in rest.split(' ') {
                keys.iter_mut().find(|key| &*key.name == name)?.required = word == "required";
            }
        }
        "allow" => {
            let (name, more) = first_word(rest);
            let value = &mut keys.iter_mut().find(|key| &*key.name == name)?.value;
            let scalar = value.list.as_mut().map_or(&mut value.scalar, |item| &mut item.scalar);
            let Some(Scalar::OneOf(values)) = scalar else { return None };
            for word in words(more) {
                if !values.contains(&word) {
                    values.push(word);
                }
            }
        }
        _ => {
            let name = word.strip_suffix(':')?;
            let (name, required) = name.strip_suffix('!').map_or((name, false), |n| (n, true));
            let key = Key::new(name, required, value(rest)?);
            match keys.iter_mut().find(|known| known.name == key.name) {
                Some(known) => *known = key,
                None => keys.push(key),
            }
        }
    }
    Some(())
}

/// Finds or adds the variant of a `when NAME in STAGE...` line.
fn open_variant(variants: &mut Vec<Variant>, line: &str) -> usize {
    let (name, stages) = first_word(line);
    let found = variants.binary_search_by(|variant| (*variant.name).cmp(name));
    let index = found.unwrap_or_else(|index| {
        variants.insert(index, Variant { name: name.into(), ..Variant::default() });
        index
    });
    variants[index].stages.push_str(stages.strip_prefix("in").unwrap_or_default());
    index
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

fn words(text: &str) -> Vec<Box<str>> {
    text.split_ascii_whitespace().map(Box::from).collect()
}

const SCALARS: [(&str, Scalar); 8] = [
    ("text", Scalar::Text),
    ("boolean", Scalar::Boolean),
    ("number", Scalar::Number),
    ("duration", Scalar::Duration),
    ("identifier", Scalar::Identifier),
    ("name", Scalar::Name),
    ("variable", Scalar::VariableName),
    ("variant", Scalar::Variant),
];

/// Reads kinds separated by `|`. A list comes last, so its brackets need no matching.
fn value(text: &str) -> Option<Value> {
    let (completeness, mut rest) = match first_word(text) {
        ("sparse", rest) => (Completeness::Sparse, rest),
        ("body", rest) => (Completeness::Body, rest),
        _ => (Completeness::Whole, text),
    };
    let mut parsed = Value { completeness, ..Value::default() };
    while !rest.is_empty() {
        if let Some(items) = rest.strip_prefix('[') {
            parsed.list = Some(Box::new(value(items.strip_suffix(']')?)?));
            break;
        }
        let kind;
        (kind, rest) = rest.split_once('|').unwrap_or((rest, ""));
        if let Some(name) = kind.strip_prefix('@') {
            parsed.map = Some(ShapeRef::new(name));
        } else if let Some(values) = kind.strip_prefix('(') {
            parsed.scalar = Some(match values.strip_suffix(" ...)") {
                Some(values) => Scalar::Usually(words(values)),
                None => Scalar::OneOf(words(values.strip_suffix(')')?)),
            });
        } else if kind != "any" {
            parsed.scalar = Some(SCALARS.into_iter().find(|(name, _)| *name == kind)?.1);
        }
    }
    Some(parsed)
}

/// Whether a key or value can be written in a table and read back.
pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./+$".contains(c))
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.name)?;
        if let Some(value) = &self.free_form {
            writeln!(f, "  *: {value}")?;
        }
        for key in &self.keys {
            writeln!(f, "  {key}")?;
        }
        for choice in &self.choices {
            writeln!(f, "  needs {}", choice.join(" "))?;
        }
        if let Some(selector) = &self.selector {
            writeln!(f, "  by {selector}")?;
        }
        for variant in &self.variants {
            let within = if variant.stages.is_empty() { "" } else { " in" };
            writeln!(f, "  when {}{within}{}", variant.name, variant.stages)?;
            for key in &variant.keys {
                writeln!(f, "    {key}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}: {}", self.name, if self.required { "!" } else { "" }, self.value)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.completeness {
            Completeness::Whole => "",
            Completeness::Body => "body ",
            Completeness::Sparse => "sparse ",
        })?;
        let scalar = self.scalar.as_ref().map(|scalar| match scalar {
            Scalar::OneOf(values) => format!("({})", values.join(" ")),
            Scalar::Usually(values) => format!("({} ...)", values.join(" ")),
            _ => SCALARS.iter().filter(|(_, kind)| kind == scalar).map(|(name, _)| *name).collect(),
        });
        let map = self.map.as_ref().map(|shape| format!("@{}", shape.name));
        let list = self.list.as_ref().map(|item| format!("[{item}]"));
        let kinds: Vec<_> = [scalar, map, list].into_iter().flatten().collect();
        f.write_str(&if kinds.is_empty() { "any".to_owned() } else { kinds.join("|") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> Shape {
        let mut shape = Shape { name: "Step".into(), ..Shape::default() };
        assert_eq!(apply(&mut shape, body, |_| None), [""; 0]);
        shape
    }

    #[test]
    fn a_block_reads_back_as_it_was_written() {
        let body = "  *: any\n  type!: variant\n  mode: (a b)|@Mode|[text|[number]]\n  \
                    verb: (x y ...)\n  inputs: sparse @Step\n  needs mode verb\n  by type\n  \
                    when Run in CI Custom\n    spec!: @Run\n  when Wait\n";
        assert_eq!(read(body).to_string(), format!("Step\n{body}"));
    }

    #[test]
    fn later_lines_correct_earlier_ones() {
        let shape = read(
            "  a!: [(x)]\n  b: text\n  needs a b\n  when Run in CI\n  optional a\n  allow a x y\n  \
             b: number\n  needs nothing\n  when Run in IDP\n  when Http\n",
        );
        let expected = "Step\n  a: [(x y)]\n  b: number\n  when Http\n  when Run in CI IDP\n";
        assert_eq!(shape.to_string(), expected);
    }

    #[test]
    fn a_line_that_means_nothing_is_returned() {
        let rejected = apply(&mut Shape::default(), "  a: txet\n  optional b\n  c", |_| None);
        assert_eq!(rejected, ["a: txet", "optional b", "c"]);
    }

    #[test]
    fn blocks_are_found_whatever_the_line_endings() {
        let table = "# note\r\nA\r\n  a: text\r\n\r\nB\r\n  b: text\r\n";
        let names: Vec<_> = blocks(table).into_iter().map(|block| &table[block.name]).collect();
        assert_eq!(names, ["A", "B"]);
    }
}
