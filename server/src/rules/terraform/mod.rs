//! Rules about the Terraform around Harness YAML.

mod mismatch;
mod syntax;

use super::Rule;
pub(super) use syntax::RULE as SYNTAX;

pub(super) static RULES: &[&Rule] = &[&mismatch::RULE, &SYNTAX];
