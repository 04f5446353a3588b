//! Which new names Harness accepts.

use crate::analysis::expressions::Noun;
use crate::ide::navigation::Sort;
use crate::ide::navigation::keys::is_literal;
use crate::model::Dialect;
use crate::model::catalogue::Scalar;
use crate::rules::{LONGEST_LABEL, first_illegal, is_reserved};

pub fn check_name(sort: Sort, dialect: Dialect, name: &str) -> Result<(), String> {
    let (kind, others) = match (sort, dialect) {
        (Sort::Member(Noun::Variable), _) => (Scalar::VariableName, "`_`, `-` and `.`"),
        (_, Dialect::V0) => (Scalar::Identifier, "and `_`"),
        (_, Dialect::V1) => (Scalar::Identifier, "`_` and `-`"),
    };
    let lenient = match name.split_at_checked(1) {
        Some((first, rest)) if dialect == Dialect::V1 => first.to_owned() + &rest.replace('-', "_"),
        _ => name.to_owned(),
    };
    // The rules let these pass in files that exist, but Harness's schema refuses them.
    let is_doubtful =
        name.contains(['[', ']']) || (sort != Sort::Member(Noun::Variable) && name.contains('$'));
    let problem = if name.is_empty() {
        "it is empty".to_owned()
    } else if is_doubtful || first_illegal(&kind, &lenient).is_some() {
        format!("start with a letter or `_`, and go on with letters, digits, {others}")
    } else if name.len() > LONGEST_LABEL {
        format!("it is longer than {LONGEST_LABEL} characters")
    } else if is_reserved(&kind, name) {
        "it is a reserved word".to_owned()
    } else {
        return Ok(());
    };
    Err(format!("`{}` is not a legal name for this {}: {problem}.", shown(name), sort.word()))
}

pub fn check_key(key: &str) -> Result<(), String> {
    let problem = if key.trim().is_empty() {
        "it is empty"
    } else if key.trim() != key || key.contains(char::is_control) {
        "it has a control character, or a blank at one end"
    } else if !is_literal(key) {
        "an expression may give each pipeline a different lock"
    } else {
        return Ok(());
    };
    Err(format!("The queue key cannot become `{}`: {problem}.", shown(key)))
}

fn shown(name: &str) -> String {
    name.chars().take(LONGEST_LABEL).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
