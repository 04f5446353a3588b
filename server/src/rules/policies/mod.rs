//! The rules that report what the configuration's Rego policies say.

mod policy;
mod policy_not_evaluated;
mod verdicts;

use super::Rule;
pub use policy::RULE as POLICY;
pub use policy_not_evaluated::{POLICY_NOT_EVALUATED, not_evaluated};
pub(super) use verdicts::Shared;

pub(super) static RULES: &[&Rule] = &[&policy::RULE, &POLICY_NOT_EVALUATED];
