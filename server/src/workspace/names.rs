//! Looks up the names that users type, and suggests the nearest for a wrong one.

use crate::rules::{self, Rule};

/// The error names the nearest rule.
pub fn rule_named(name: &str) -> Result<&'static Rule, String> {
    rules::find(name).ok_or_else(|| unknown_rule(name, nearest_rule(name)))
}

/// One rule, or the rules of a group. The error names the nearest of either.
pub fn rules_named(name: &str) -> Result<Vec<&'static Rule>, String> {
    if let Some(group) = rules::GROUPS.iter().find(|group| group.name == name) {
        return Ok(group.rules.to_vec());
    }
    let groups = rules::GROUPS.iter().map(|group| group.name);
    let names = rules::all().map(|rule| rule.name).chain(groups);
    rules::find(name).map(|rule| vec![rule]).ok_or_else(|| unknown_rule(name, nearest(name, names)))
}

fn unknown_rule(name: &str, near: &str) -> String {
    format!("unknown rule `{name}`; did you mean `{near}`? `harnesslint rules` lists them all")
}

pub fn nearest_rule(name: &str) -> &'static str {
    nearest(name, rules::all().map(|rule| rule.name))
}

/// The choice most like `typed`, however far it is.
pub fn nearest<'a>(typed: &str, choices: impl Iterator<Item = &'a str>) -> &'a str {
    let typed: String = typed.to_lowercase().chars().take(100).collect();
    // Edit distance finds slips of the finger; shared letter pairs find words left out or swapped.
    let likeness = |choice: &str| {
        let choice = choice.to_lowercase();
        strsim::normalized_damerau_levenshtein(&typed, &choice)
            + strsim::sorensen_dice(&typed, &choice)
    };
    choices.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
