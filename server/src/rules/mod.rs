//! The rules, one a file, and the engine that runs them. Knows nothing of paths or protocols.

mod context;
mod engine;
mod expressions;
mod finding;
mod ignores;
mod placement;
mod rule;
mod runs;
mod settings;
mod shape;
#[cfg(test)]
mod tests;
mod typos;
mod yaml_syntax;

pub use context::{FileContext, RunContext};
pub use engine::check;
pub use finding::{Change, Finding, FindingBuilder, Fix, Related, Reporter};
pub use ignores::{UNUSED_IGNORE, ignore_file, ignore_line};
pub use rule::{Check, Example, Rule, Severity};
pub use runs::{FLAG, WORKSPACE_KEY};
pub use settings::{Settings, WorkspaceFacts};
pub use shape::{LONGEST_LABEL, first_illegal, is_reserved};

static GENERAL: &[&Rule] =
    &[&yaml_syntax::RULE, &UNUSED_IGNORE, &engine::TOO_MANY_FINDINGS, &engine::INTERNAL_ERROR];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    [runs::RULES, shape::RULES, expressions::RULES, GENERAL].into_iter().flatten().copied()
}

pub fn find(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}
