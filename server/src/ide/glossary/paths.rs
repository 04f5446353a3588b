//! The roots and fields of expressions that Harness provides.

use itertools::Itertools;

use crate::analysis::Run;
use crate::analysis::expressions::Position;
pub use crate::model::expression::vocabulary::described_fields as fields;
use crate::model::expression::vocabulary::{self, Values};

/// With its values, if it has few.
pub fn describe(path: &str) -> Option<String> {
    let about = vocabulary::describe(path)?;
    Some(match Values::of(path) {
        Some(values) => format!("{about} Its values include `{}`.", values.usual().join("`, `")),
        None => about.to_owned(),
    })
}

/// A path as it is listed here, where any stage is `stage` and any step is `step`.
pub fn general(run: &Run<'_>, position: Position, rest: &[&str]) -> Option<String> {
    let root = Some(run.vocabulary_name(position)?).filter(|it| !it.is_empty());
    Some(root.iter().chain(rest).join("."))
}
