//! `harnesslint rules` and `harnesslint explain`, and rule names as arguments.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;

use super::output::{self, BOLD, severity_style, styled};
use crate::rules::{self, Rule};
use crate::workspace::{rule_named, rules_named};

/// Gives shells the names to complete, and answers a wrong one with the nearest.
#[derive(Clone)]
pub struct RuleName;

impl TypedValueParser for RuleName {
    type Value = &'static Rule;

    fn parse_ref(
        &self,
        _: &clap::Command,
        _: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        rule_named(value.to_string_lossy().trim()).map_err(invalid)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(rules::all().map(|rule| PossibleValue::new(rule.name))))
    }
}

/// The same for an option that also takes the name of a group.
#[derive(Clone)]
pub struct RuleOrGroupName;

impl TypedValueParser for RuleOrGroupName {
    type Value = Vec<&'static Rule>;

    fn parse_ref(
        &self,
        _: &clap::Command,
        _: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        rules_named(value.to_string_lossy().trim()).map_err(invalid)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let groups = rules::GROUPS.iter().map(|group| PossibleValue::new(group.name));
        Some(Box::new(RuleName.possible_values()?.chain(groups)))
    }
}

fn invalid(message: String) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, message + "\n")
}

pub fn list() -> Result<(), String> {
    let color = output::stdout_has_color();
    let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or(0);
    output::print(|out| {
        rules::grouped().try_for_each(
            |(group, Rule { name, severity, on_by_default, summary, .. })| {
                let (bold, style) = (styled(BOLD, color), styled(severity_style(*severity), color));
                let level = if *on_by_default { severity.name() } else { "off" };
                writeln!(
                    out,
                    "{bold}{name:width$}{bold:#}  {style}{level:7}{style:#}  {group:11}  {summary}"
                )
            },
        )
    })
}

pub fn explain(rule: &Rule) -> Result<(), String> {
    output::print(|out| out.write_all(rule.markdown().as_bytes()))
}
