//! The rules, one a file, and the engine that runs them. Knows nothing of paths or protocols.

mod context;
mod enforced_rule;
mod engine;
mod expressions;
mod finding;
mod ignores;
mod links;
mod placement;
mod policies;
mod rule;
mod runs;
mod scripts;
mod security;
mod settings;
mod shape;
mod terraform;
#[cfg(test)]
mod tests;
mod typos;
mod versions;
mod yaml_syntax;

pub use context::{FileContext, RunContext};
pub use enforced_rule::{ATTEMPT_HELP, ENFORCED_RULE};
pub use engine::{check, silenced_syntax_error};
pub use finding::{Change, Finding, FindingBuilder, Fix, Related, Reporter};
pub use ignores::{UNUSED_IGNORE, ignore_file, ignore_line};
pub use policies::{POLICY, POLICY_NOT_EVALUATED, not_evaluated};
pub use rule::{Check, Rule, Severity};
pub use runs::{FLAG, WORKSPACE_KEY};
pub use scripts::SHELLCHECK;
pub use security::{Risk, risk};
pub use settings::{Settings, WorkspaceFacts};
pub use shape::{LONGEST_LABEL, first_illegal, is_reserved};

static GENERAL: &[&Rule] = &[
    &yaml_syntax::RULE,
    &UNUSED_IGNORE,
    &ENFORCED_RULE,
    &engine::TOO_MANY_FINDINGS,
    &engine::INTERNAL_ERROR,
];

/// With a finding of these, no rule sees all of the file.
pub static SYNTAX_RULES: [&Rule; 2] = [&yaml_syntax::RULE, &terraform::SYNTAX];

/// Rules that `--select` and `--ignore` take by one name. Each rule is in one group.
pub struct Group {
    pub name: &'static str,
    pub rules: &'static [&'static Rule],
}

pub static GROUPS: &[Group] = &[
    Group { name: "runs", rules: runs::RULES },
    Group { name: "shape", rules: shape::RULES },
    Group { name: "expressions", rules: expressions::RULES },
    Group { name: "links", rules: links::RULES },
    Group { name: "scripts", rules: scripts::RULES },
    Group { name: "security", rules: security::RULES },
    Group { name: "terraform", rules: terraform::RULES },
    Group { name: "policies", rules: policies::RULES },
    Group { name: "general", rules: GENERAL },
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|group| group.rules).copied()
}

/// Each rule after the name of its group.
pub fn grouped() -> impl Iterator<Item = (&'static str, &'static Rule)> {
    GROUPS.iter().flat_map(|group| group.rules.iter().map(|&rule| (group.name, rule)))
}

pub fn find(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}
