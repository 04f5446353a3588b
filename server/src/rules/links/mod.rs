//! Rules about what one part of a project asks of another: settings, stages, inputs and entities.

mod duplicate_entity;
mod invalid_input;
mod invalid_stage_link;
mod missing_input;
mod unknown_entity;
mod unmet_requirement;
mod unsupported_setting;

use super::Rule;

pub static RULES: &[&Rule] = &[
    &unmet_requirement::RULE,
    &unsupported_setting::RULE,
    &invalid_stage_link::RULE,
    &invalid_input::RULE,
    &missing_input::RULE,
    &unknown_entity::RULE,
    &duplicate_entity::RULE,
];
