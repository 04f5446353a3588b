//! Rego's functions on regular expressions. regex-lite, like Go, has ASCII classes.

use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow};
use quick_cache::sync::Cache;
use regex_lite::{Match, Regex};
use regorus::{Engine, Value};

/// Each with its number of arguments.
pub(super) const FUNCTIONS: [(&str, u8); 6] = [
    ("regex.match", 2),
    ("re_match", 2),
    ("regex.split", 2),
    ("regex.replace", 3),
    ("regex.find_n", 3),
    ("regex.find_all_string_submatch_n", 3),
];

pub(super) fn add_to(engine: &mut Engine) -> Result<()> {
    FUNCTIONS.into_iter().try_for_each(|(name, arity)| {
        engine.add_extension(name.into(), arity, Box::new(move |args: Vec<_>| call(name, &args)))
    })
}

fn call(name: &str, args: &[Value]) -> Result<Value> {
    let [Value::String(first), Value::String(second), rest @ ..] = args else {
        return Ok(Value::Undefined);
    };
    let (pattern, text) = if name == "regex.replace" { (second, first) } else { (first, second) };
    let regex = compiled(pattern)?;
    // A negative number stands for all.
    let most =
        rest.first().and_then(|it| it.as_i64().ok()).map(|it| it.try_into().unwrap_or(usize::MAX));
    let matched = |it: Option<Match<'_>>| Value::from(it.map_or("", |it| it.as_str()));
    Ok(match (name, rest, most) {
        ("regex.match" | "re_match", ..) => regex.is_match(text).into(),
        ("regex.split", ..) => list(regex.split(text).map(Value::from)),
        ("regex.replace", [Value::String(new)], _) => {
            regex.replace_all(text, &**new).into_owned().into()
        }
        ("regex.find_n", _, Some(most)) => {
            list(regex.find_iter(text).take(most).map(Some).map(matched))
        }
        ("regex.find_all_string_submatch_n", _, Some(most)) => {
            list(regex.captures_iter(text).take(most).map(|it| list(it.iter().map(matched))))
        }
        _ => Value::Undefined,
    })
}

fn list(items: impl Iterator<Item = Value>) -> Value {
    items.collect::<Vec<_>>().into()
}

/// Compiled once, since a policy tries one pattern on every value of every pipeline.
fn compiled(pattern: &str) -> Result<Arc<Regex>> {
    static KNOWN: LazyLock<Cache<String, Arc<Regex>>> = LazyLock::new(|| Cache::new(4096));
    (KNOWN.get_or_insert_with(pattern, || Regex::new(&from_go(pattern)).map(Arc::new)))
        .map_err(|_| anyhow!("the pattern `{pattern}` is invalid or not supported"))
}

/// To Go, `\<` is just `<`, and a `{` or a `[` that starts nothing is itself.
fn from_go(pattern: &str) -> String {
    let (mut result, mut rest, mut is_in_class) = (String::new(), pattern, false);
    while let Some(first) = rest.chars().next() {
        let second = rest[first.len_utf8()..].chars().next();
        let through = |end: &str| rest.find(end).map(|at| at + end.len());
        let is_count = |end: &usize| {
            second.is_some_and(|it| it.is_ascii_digit())
                && rest[1..end - 1].chars().all(|it| it.is_ascii_digit() || it == ',')
        };
        let (length, translated) = match (first, second) {
            ('\\', Some('x' | 'p' | 'P')) if rest[2..].starts_with('{') => {
                (through("}").unwrap_or(2), None)
            }
            ('\\', Some('<' | '>')) => (2, Some(&rest[1..2])),
            ('\\', Some(escaped)) => (1 + escaped.len_utf8(), None),
            ('[', Some(':')) if is_in_class => (through(":]").unwrap_or(1), None),
            ('[', _) if is_in_class => (1, Some(r"\[")),
            ('&', _) if is_in_class => (1, Some(r"\&")),
            ('-', _)
                if is_in_class && ["\\w", "\\d", "\\s"].iter().any(|it| result.ends_with(it)) =>
            {
                (1, Some(r"\-"))
            }
            ('[', _) => {
                is_in_class = true;
                let opening = ["[^]", "[]"].into_iter().find(|it| rest.starts_with(it));
                (opening.map_or(1, str::len), None)
            }
            (']', _) => {
                is_in_class = false;
                (1, None)
            }
            ('{', _) if through("}").filter(is_count).is_none() => (1, Some(r"\{")),
            _ => (first.len_utf8(), None),
        };
        result += translated.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    result
}
