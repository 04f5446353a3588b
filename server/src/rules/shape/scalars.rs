//! Harness's rules for the text of a scalar.

use itertools::Itertools;

use super::undetermined::is_unknown;
use crate::model::catalogue::Scalar;
use crate::model::duration::Duration;
use crate::model::input;

pub const LONGEST_LABEL: usize = 128;

/// Harness's schema refuses a shorter timeout.
pub const SHORTEST_TIMEOUT: Duration = Duration { seconds: 10 };

/// Whether no rule can object to the text. It runs on every scalar, so it does not allocate.
pub fn is_plainly_good(kind: &Scalar, text: &str) -> bool {
    let is_legal = match kind {
        Scalar::Text => true,
        Scalar::Boolean => ["true", "false", "yes", "no", "on", "off", ""]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text)),
        Scalar::Number => text.is_empty() || text.parse::<f64>().is_ok(),
        Scalar::Duration if text.contains(".executionInput()") || bad_default(text).is_some() => {
            return false;
        }
        Scalar::Duration => {
            text.is_empty() || Duration::parse(text).is_some_and(|it| it >= SHORTEST_TIMEOUT)
        }
        Scalar::Identifier if input::has_opener(text) => return false,
        Scalar::Identifier | Scalar::Name | Scalar::VariableName => {
            (1..=LONGEST_LABEL).contains(&text.len())
                && first_illegal(kind, text).is_none()
                && !is_reserved(kind, text)
        }
        Scalar::OneOf(values) | Scalar::Usually(values) => values.iter().any(|it| &**it == text),
        Scalar::Variant => false,
    };
    is_legal || is_unknown(text)
}

/// The default of a runtime input, if it is surely no duration.
pub fn bad_default(text: &str) -> Option<&str> {
    input::default_of(text)
        .map(|it| it.trim_matches([' ', '\'']))
        .filter(|it| !it.is_empty() && !is_unknown(it) && Duration::parse(it).is_none())
}

/// The first character that an identifier, name or variable name may not have where it is.
pub fn first_illegal(kind: &Scalar, text: &str) -> Option<(usize, char)> {
    text.char_indices().find(|&(at, c)| !is_legal(kind, c, at == 0))
}

fn is_legal(kind: &Scalar, c: char, is_first: bool) -> bool {
    match (c, kind) {
        ('a'..='z' | 'A'..='Z' | '_', _) | ('0'..='9' | '-' | '.', Scalar::Name) => true,
        (_, Scalar::Name) => !is_first && c.is_ascii_whitespace(),
        ('0'..='9' | '$', _) | ('-' | '.' | '[' | ']', Scalar::VariableName) => !is_first,
        _ => false,
    }
}

/// Words of the expression language, and names that Harness keeps for itself.
pub fn is_reserved(kind: &Scalar, text: &str) -> bool {
    match text {
        "or" | "and" | "eq" | "ne" | "lt" | "gt" | "le" | "ge" | "div" | "mod" | "not" | "null"
        | "true" | "false" | "new" | "var" | "return" => !matches!(kind, Scalar::Name),
        "step" | "parallel" | "stepGroup" | "org" | "account" => matches!(kind, Scalar::Identifier),
        "class" | "shellScriptProvisioner" => matches!(kind, Scalar::VariableName),
        _ => false,
    }
}

/// The nearest text that is a legal identifier, name or variable name.
pub fn legal_form(kind: &Scalar, text: &str) -> String {
    let gap = if matches!(kind, Scalar::Name) { " " } else { "_" };
    let words = text.split(|c| !is_legal(kind, c, false) || c == ' ');
    let mut legal = words.filter(|it| !it.is_empty()).join(gap);
    if !legal.starts_with(|c| is_legal(kind, c, true)) {
        legal.insert(0, '_');
    }
    legal.truncate(LONGEST_LABEL);
    legal
}
