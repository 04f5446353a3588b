//! What the parts of a pipeline mean, in our own words. Texts are Markdown, and the first sentence
//! of each stands alone.

mod keys;
pub mod paths;
mod values;

pub use keys::key;
pub use values::{step_type, value};

use crate::analysis::Certainty;
use crate::model::catalogue::{Scalar, Value};

/// The shapes with a Queue's `key` and `scope`.
pub const QUEUES: &str = "QueueStepInfo v1/UnifiedQueueStepNode.queue";
const CONDITIONS: &str = "StageWhenCondition StepWhenCondition";

/// The first sentence, as plain text.
pub fn summary(text: &str) -> String {
    let first = text.split_once(". ").map_or(text, |(first, _)| first);
    first.trim_end_matches('.').replace('`', "")
}

/// Ends a statement of a resolved value.
pub fn proviso(certainty: Certainty) -> &'static str {
    match certainty {
        Certainty::Known => "",
        Certainty::Default => ", unless a run overrides a default",
        _ => ", as far as the files determine it",
    }
}

/// What may stand in a place, such as "text or a list".
pub fn kinds(value: &Value) -> String {
    let scalar = value.scalar.as_ref().map(|scalar| match scalar {
        Scalar::Text | Scalar::Usually(_) => "text",
        Scalar::Boolean => "true or false",
        Scalar::Number => "a number",
        Scalar::Duration => "a duration",
        Scalar::Identifier => "an identifier",
        Scalar::Name | Scalar::VariableName => "a name",
        Scalar::Variant | Scalar::OneOf(_) => "one of a set of values",
    });
    let nested =
        [value.map.as_ref().and(Some("a mapping")), value.list.as_ref().and(Some("a list"))];
    let kinds: Vec<_> = scalar.into_iter().chain(nested.into_iter().flatten()).collect();
    if kinds.is_empty() { "any value".to_owned() } else { kinds.join(" or ") }
}

/// A table's rows are the shapes that a text is for, separated by blanks; the word; and the text.
type Table = [(&'static str, &'static str, &'static str)];

/// A name that ends in `*` stands for every shape that starts with it.
fn look_up(table: &Table, shape: &str, word: &str) -> Option<&'static str> {
    let names =
        |name: &str| name.strip_suffix('*').map_or(name == shape, |it| shape.starts_with(it));
    let row = table.iter().find(|(shapes, own, _)| *own == word && shapes.split(' ').any(names));
    row.map(|(_, _, text)| *text)
}
