//! The findings about a configuration itself: unused ignores, ways around enforced rules, and
//! policies that cannot be evaluated.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::parse::{parse, read_text};
use super::{Attempt, CONFIG_FILE, Config, Exclude, Input, Unsaved};
use crate::policy::Policy;
use crate::rules::{self, ENFORCED_RULE, POLICY, POLICY_NOT_EVALUATED, Rule, Severity};
use crate::workspace::relative_name;

/// A finding in the configuration's own text.
#[derive(Clone)]
pub struct ConfigFinding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    pub help: &'static str,
    pub range: Range<usize>,
    /// For one about a policy, that policy and the place in its own text.
    pub policy: Option<(Arc<Policy>, Range<usize>)>,
}

impl Config {
    /// Reports each of its own ignores of a rule that is on, except those at the `used` offsets.
    pub(in crate::workspace) fn ignores_except(
        &self,
        used: &FxHashSet<usize>,
    ) -> Vec<ConfigFinding> {
        (self.ignores.iter().filter(|ignore| *ignore.file == self.path))
            .filter(|ignore| {
                !used.contains(&ignore.offset) && self.settings.is_certain_to_run(ignore.rule)
            })
            .filter_map(|ignore| {
                let message = format!("this ignore of `{}` matches no finding", ignore.rule.name);
                let help = "remove it, or correct its paths and identifiers";
                self.finding(&rules::UNUSED_IGNORE, message, help, ignore.range.clone())
            })
            .collect()
    }

    /// Those that need no check of the files.
    pub fn findings(&self) -> Vec<ConfigFinding> {
        let attempt = |Attempt { message, range }: &Attempt| {
            self.finding(&ENFORCED_RULE, message.clone(), rules::ATTEMPT_HELP, range.clone())
        };
        let refusal = |(policy, range): (&Arc<Policy>, &Range<usize>)| {
            let (message, help, line) = rules::not_evaluated(policy)?;
            let finding = self.finding(&POLICY_NOT_EVALUATED, message, help, range.clone())?;
            let policy = Some((policy.clone(), policy.line_range(line.unwrap_or(1))));
            Some(ConfigFinding { policy, ..finding })
        };
        let refusals = self.settings.policies.iter().zip(&self.policy_places).filter_map(refusal);
        let attempts = self.attempts.iter().filter_map(attempt);
        self.evasion.clone().into_iter().chain(attempts).chain(refusals).collect()
    }

    /// Notes whether it takes files from a configuration further up in its repository without
    /// enforcing what that one does.
    pub(super) fn compare_with_outer(mut self, unsaved: &Unsaved<'_>) -> Config {
        let folders = self.path.ancestors().skip(1).take_while(|it| !it.join(".git").exists());
        let mut above = folders.filter_map(Path::parent).map(|folder| folder.join(CONFIG_FILE));
        let Some(path) = above.find(|path| path.is_file() || unsaved(path).is_some()) else {
            return self;
        };
        if self.extended_files().any(|it| it == path) {
            return self;
        }
        self.inputs.push(Input::of(&path));
        // Most can enforce nothing, and one that names a schema is slow to parse.
        let may_enforce = |text: &String| text.contains("enforce") || text.contains("extends");
        let text = read_text(&path, unsaved).ok().filter(may_enforce);
        let Some(outer) = text.and_then(|text| parse(&path, &text, &[], unsaved).ok()) else {
            return self;
        };
        let has_policy =
            |it: &Arc<Policy>| self.settings.policies.iter().any(|own| own.path == it.path);
        let is_harmless = |own: &Exclude| {
            own.spares_enforced || outer.excludes.iter().any(|it| it.file == own.file)
        };
        let is_kept = |rule: &Rule| {
            self.settings.is_enforced(rule)
                && self.excludes.iter().all(is_harmless)
                && self.severity(rule) >= outer.severity(rule)
                && (rule != &POLICY || outer.settings.policies.iter().all(has_policy))
        };
        let is_dropped = |rule: &&Rule| outer.settings.is_enforced(rule) && !is_kept(rule);
        let dropped = rules::all().find(is_dropped);
        let name = relative_name(&path, self.scope());
        self.evasion = dropped.and_then(|rule| {
            let message =
                format!("`{name}` enforces `{}`, but this file does not extend it", rule.name);
            let first_line = 0..self.text.lines().next().map_or(0, str::len);
            outer.finding(&ENFORCED_RULE, message, "name that file under `extends`", first_line)
        });
        self.inputs.extend(outer.inputs);
        self
    }

    /// `None` if the rule is off.
    fn finding(
        &self,
        rule: &'static Rule,
        message: String,
        help: &'static str,
        range: Range<usize>,
    ) -> Option<ConfigFinding> {
        let severity = self.severity(rule)?;
        Some(ConfigFinding { rule, severity, message, help, range, policy: None })
    }

    pub(super) fn severity(&self, rule: &Rule) -> Option<Severity> {
        let usual = self.settings.is_on(rule).then_some(rule.severity);
        self.settings.levels.get(rule.name).copied().unwrap_or(usual)
    }
}
