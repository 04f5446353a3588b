//! The roots and fields of expressions that Harness provides.

use crate::analysis::Run;
use crate::analysis::expressions::Position;
pub use crate::model::expression::vocabulary::described_fields as fields;
use crate::model::expression::vocabulary::{self, Values};
use crate::project::UnitKind;

/// With its values, if it has few.
pub fn describe(path: &str) -> Option<String> {
    let about = vocabulary::describe(path)?;
    let values = Values::of(path).map(|it| it.usual().collect::<Vec<_>>().join("`, `"));
    Some(
        values.map_or(about.to_owned(), |values| format!("{about} Its values include `{values}`.")),
    )
}

/// A path as it is listed here, where any stage is `stage` and any step is `step`.
pub fn general(run: &Run<'_>, position: Position, rest: &[&str]) -> Option<String> {
    let root = match position {
        Position::Start => None,
        Position::Unit(id) | Position::Group(id) => Some(match run.units[id].kind {
            UnitKind::Root => "pipeline",
            UnitKind::Stage => "stage",
            UnitKind::Step => "step",
            _ => "stepGroup",
        }),
        _ => return None,
    };
    Some(root.iter().chain(rest).copied().collect::<Vec<_>>().join("."))
}
