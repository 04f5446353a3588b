//! The methods that follow `<+input>`. Their arguments are bare text, not expressions.

use std::ops::Range;

use crate::model::input::INPUT;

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
    let mut depth = 1;
    let balanced = rest.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    let swallows_call =
        |end: usize| rest[..end].match_indices('.').any(|it| starts_call(&rest[it.0..]));
    balanced.or_else(|| loose().filter(|&end| !swallows_call(end)))
}

impl<'a> RuntimeInput<'a> {
    pub fn call(&self, name: &str) -> Option<&Call<'a>> {
        self.calls.iter().find(|call| call.name == name)
    }

    /// The call that lists the values to choose from.
    pub fn choices(&self) -> Option<&Call<'a>> {
        ["allowedValues", "selectOneFrom", "selectManyFrom"].iter().find_map(|it| self.call(it))
    }
}

impl<'a> Call<'a> {
    /// The argument split at its commas, without blanks, quotes or a list's brackets.
    pub fn values(&self) -> Vec<&'a str> {
        let list = self.argument.trim();
        let mut rest = list.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(list);
        let mut values = Vec::new();
        loop {
            rest = rest.trim_start();
            let wrapped = ["\\'", "\\\"", "\"", "'"]
                .iter()
                .find_map(|quote| rest.strip_prefix(quote)?.split_once(quote));
            let (plain, next) = split_at_comma(wrapped.map_or(rest, |(_, after)| after));
            values.push(wrapped.map_or(plain.trim_end(), |(value, _)| value));
            match next {
                Some(next) => rest = next,
                None => return values,
            }
        }
    }
}

fn split_at_comma(text: &str) -> (&str, Option<&str>) {
    text.split_once(',').map_or((text, None), |(first, rest)| (first, Some(rest)))
}
