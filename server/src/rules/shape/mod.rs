//! Rules about keys, types and values.

mod duplicate_identifier;
mod duplicate_key;
mod failure_strategy;
mod formats;
pub(super) mod invalid_condition;
mod invalid_loop;
mod invalid_reference;
mod invalid_timeout;
mod invalid_value;
mod missing_field;
mod misspelt_key;
mod nested_parallel;
mod scalars;
mod scan;
mod spelling;
mod step_not_allowed_here;
mod trigger_never_fires;
mod undetermined;
mod unknown_keys;
mod unknown_type;
pub(super) mod wording;
mod yaml_alias;

use std::cell::OnceCell;

use super::{FileContext, Rule};
pub use scalars::{LONGEST_LABEL, first_illegal, is_reserved};
use scan::Scan;

pub static RULES: &[&Rule] = &[
    &unknown_type::RULE,
    &step_not_allowed_here::RULE,
    &misspelt_key::RULE,
    &missing_field::RULE,
    &invalid_value::RULE,
    &invalid_timeout::RULE,
    &invalid_reference::RULE,
    &invalid_condition::RULE,
    &invalid_loop::RULE,
    &trigger_never_fires::RULE,
    &duplicate_key::RULE,
    &duplicate_identifier::RULE,
    &nested_parallel::RULE,
    &failure_strategy::RULE,
    &yaml_alias::RULE,
];

/// What these rules work out once for a file and share.
#[derive(Default)]
pub struct Shared<'a>(OnceCell<Scan<'a>>);

fn scan<'a>(context: &'a FileContext<'a>) -> &'a Scan<'a> {
    context.shape.0.get_or_init(|| Scan::new(context.document, context.settings.catalogue()))
}
