//! The methods that follow `<+input>`. Their arguments are bare text, not expressions.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::model::format::pattern;
use crate::model::input::{INPUT, closing_bracket};

pub const METHODS: [&str; 6] =
    ["default", "allowedValues", "selectOneFrom", "selectManyFrom", "regex", "executionInput"];

/// All ranges are bytes of the value.
#[derive(Debug, Default, PartialEq)]
pub struct RuntimeInput<'a> {
    pub calls: Vec<Call<'a>>,
    /// What follows the last call.
    pub fault: Option<Fault>,
}

#[derive(Debug, PartialEq)]
pub struct Call<'a> {
    pub name: &'a str,
    pub name_range: Range<usize>,
    pub argument: &'a str,
    pub argument_range: Range<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// The name of a method that has no `(`.
    NoArguments(Range<usize>),
    /// The name of a method that has no `)`.
    Unclosed(Range<usize>),
    Trailing(Range<usize>),
}

/// `None` unless the value starts with `<+input>`.
pub fn parse(text: &str) -> Option<RuntimeInput<'_>> {
    let text = text.trim_end();
    text.strip_prefix(INPUT)?;
    let (mut input, mut at) = (RuntimeInput::default(), INPUT.len());
    while at < text.len() && input.fault.is_none() {
        match call(text, at) {
            Ok(call) => {
                at = call.argument_range.end + 1;
                input.calls.push(call);
            }
            Err(fault) => input.fault = Some(fault),
        }
    }
    Some(input)
}

fn call(text: &str, at: usize) -> Result<Call<'_>, Fault> {
    let trailing = || Fault::Trailing(at..text.len());
    let rest = text[at..].strip_prefix('.').ok_or_else(trailing)?;
    let name = &rest[..rest.bytes().take_while(u8::is_ascii_alphanumeric).count()];
    let name_range = at + 1..at + 1 + name.len();
    let Some(rest) = rest[name.len()..].strip_prefix('(').filter(|_| !name.is_empty()) else {
        let is_method = METHODS.contains(&name);
        return Err(if is_method { Fault::NoArguments(name_range) } else { trailing() });
    };
    let length = argument_length(name, rest).ok_or_else(|| Fault::Unclosed(name_range.clone()))?;
    let argument_range = name_range.end + 1..name_range.end + 1 + length;
    Ok(Call { name, name_range, argument: &rest[..length], argument_range })
}

fn argument_length(method: &str, rest: &str) -> Option<usize> {
    let starts_call = |text: &str| {
        let call = text.strip_prefix('.').unwrap_or_default();
        METHODS.iter().any(|name| call.strip_prefix(name).is_some_and(|it| it.starts_with('(')))
    };
    let is_last = |&at: &usize| at + 1 == rest.len() || starts_call(&rest[at + 1..]);
    // A pattern's or a value's own brackets need not be balanced.
    let loose = || rest.match_indices(')').map(|(at, _)| at).find(is_last);
    if method == "regex" {
        return loose();
    }
    let swallows_call =
        |end: usize| rest[..end].match_indices('.').any(|it| starts_call(&rest[it.0..]));
    closing_bracket(rest).or_else(|| loose().filter(|&end| !swallows_call(end)))
}

impl<'a> RuntimeInput<'a> {
    pub fn call(&self, name: &str) -> Option<&Call<'a>> {
        self.calls.iter().find(|call| call.name == name)
    }

    /// `None` too for a value or a list that is not fixed.
    pub fn refuses(&self, value: &'a str) -> Option<Refusal<'a>> {
        let is_fixed = |text: &str| {
            !text.trim().is_empty() && !text.contains(['$', '{']) && !text.contains("<+")
        };
        if !is_fixed(value) {
            return None;
        }
        if let Some(choices) = self.choices().filter(|it| is_fixed(it.argument)) {
            let allowed = choices.values();
            return Some(Refusal::Outside { value: outside(&allowed, value)?, allowed });
        }
        let pattern = self.call("regex")?.argument;
        // Some write the pattern in quotes, and a default too.
        let is_refused = !pattern.starts_with(['"', '\'', '/'])
            && !pattern.starts_with("\\'")
            && pattern::surely_refuses(pattern, value)
            && split(value).iter().all(|it| pattern::surely_refuses(pattern, it));
        is_refused.then_some(Refusal::Unmatched(pattern))
    }

    /// The call that lists the values to choose from.
    pub fn choices(&self) -> Option<&Call<'a>> {
        ["allowedValues", "selectOneFrom", "selectManyFrom"].iter().find_map(|it| self.call(it))
    }
}

/// Why an input does not take a value.
#[derive(Debug, PartialEq)]
pub enum Refusal<'a> {
    Outside { value: &'a str, allowed: Vec<&'a str> },
    Unmatched(&'a str),
}

impl<'a> Call<'a> {
    pub fn values(&self) -> Vec<&'a str> {
        split(self.argument)
    }
}

/// The first part of a text that is not allowed, unless the whole is. Numbers count by their value.
pub fn outside<'t>(allowed: &[&str], text: &'t str) -> Option<&'t str> {
    fn key(text: &str) -> Result<u64, &str> {
        text.parse::<f64>().map(f64::to_bits).map_err(|_| text)
    }
    let known: FxHashSet<_> = allowed.iter().map(|it| key(it)).collect();
    let is_allowed = |value: &str| value.is_empty() || known.contains(&key(value));
    split(text).into_iter().find(|it| !is_allowed(it)).filter(|_| !is_allowed(text.trim()))
}

/// A list split at its commas, without blanks, quotes or brackets.
fn split(list: &str) -> Vec<&str> {
    let list = list.trim();
    let mut rest = list.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(list);
    let mut values = Vec::new();
    loop {
        rest = rest.trim_start();
        let wrapped = ["\\'", "\\\"", "\"", "'"]
            .iter()
            .find_map(|quote| rest.strip_prefix(quote)?.split_once(quote));
        let after = wrapped.map_or(rest, |(_, after)| after);
        let comma = after.find(',');
        let plain = after[..comma.unwrap_or(after.len())].trim_end();
        values.push(wrapped.map_or(plain, |(value, _)| value));
        let Some(comma) = comma else { return values };
        rest = &after[comma + 1..];
    }
}
