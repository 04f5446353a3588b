//! `harnesslint rules` and `harnesslint explain`, and rule names as arguments.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, Command};

use super::output::{self, BOLD, severity_style, styled};
use crate::rules::{self, Rule};
use crate::workspace::{rule_named, rules_named};

/// Gives shells the names to complete, and answers a wrong one with the nearest.
#[derive(Clone)]
pub struct NameParser<T> {
    find: fn(&str) -> Result<T, String>,
    takes_groups: bool,
}

pub const RULE: NameParser<&Rule> = NameParser { find: rule_named, takes_groups: false };
pub const RULE_OR_GROUP: NameParser<Vec<&Rule>> =
    NameParser { find: rules_named, takes_groups: true };

impl<T: Clone + Send + Sync + 'static> TypedValueParser for NameParser<T> {
    type Value = T;

    fn parse_ref(&self, _: &Command, _: Option<&Arg>, value: &OsStr) -> Result<T, clap::Error> {
        (self.find)(value.to_string_lossy().trim())
            .map_err(|message| clap::Error::raw(ErrorKind::InvalidValue, message + "\n"))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let groups = rules::GROUPS.iter().filter(|_| self.takes_groups).map(|group| group.name);
        Some(Box::new(rules::all().map(|rule| rule.name).chain(groups).map(PossibleValue::new)))
    }
}

pub fn list() -> Result<(), String> {
    let color = output::stdout_has_color();
    let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or(0);
    output::print(|out| {
        for (group, Rule { name, severity, on_by_default, summary, .. }) in rules::grouped() {
            let (bold, style) = (styled(BOLD, color), styled(severity_style(*severity), color));
            let level = if *on_by_default { severity.name() } else { "off" };
            write!(out, "{bold}{name:width$}{bold:#}  {style}{level:7}{style:#}")?;
            writeln!(out, "  {group:11}  {summary}")?;
        }
        Ok(())
    })
}

pub fn explain(rule: &Rule) -> Result<(), String> {
    output::print(|out| out.write_all(rule.markdown().as_bytes()))
}
