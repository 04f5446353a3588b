//! `extends` and `enforce`: lays a configuration over those that it extends, and keeps the enforced
//! rules from being lowered or silenced.

use std::ops::Range;

use super::{Attempt, Config};
use crate::rules::{ENFORCED_RULE, POLICY, POLICY_NOT_EVALUATED, Rule, Severity};

/// A configuration that another extends.
pub(super) struct Parent {
    pub config: Config,
    /// As the extending file spells it, and where.
    pub name: String,
    pub range: Range<usize>,
}

impl Config {
    /// Takes what it does not set itself from `parents`, of which the last wins. `levels` and
    /// `enforce` are the rules that it names under `rules` and `enforce`.
    pub(super) fn inherit(
        &mut self,
        parents: Vec<Parent>,
        levels: &[(&'static Rule, Range<usize>)],
        enforce: &[&'static Rule],
    ) {
        let floors = floors(&parents);
        let mut origins = levels.to_vec();
        self.excludes.iter_mut().for_each(|it| it.spares_enforced = !floors.is_empty());
        let enforcers: Vec<Vec<_>> = (parents.iter().map(|it| &it.config))
            .filter(|it| !it.settings.enforced.is_empty())
            .map(|it| it.excludes.iter().map(|exclude| exclude.file.clone()).collect())
            .collect();
        for Parent { mut config, name, range } in parents.into_iter().rev() {
            let rules = config.settings.levels.keys().filter_map(|it| crate::rules::find(it));
            origins.extend(rules.map(|rule| (rule, range.clone())));
            for exclude in &mut config.excludes {
                exclude.spares_enforced |= enforcers.iter().any(|it| !it.contains(&exclude.file));
            }
            config.ignores.iter_mut().for_each(|it| it.range = range.clone());
            self.attempts.extend(config.attempts.drain(..).map(|attempt| Attempt {
                message: format!("in `{name}`: {}", attempt.message),
                range: range.clone(),
            }));
            self.take_from(config, range);
        }
        for (rule, floor) in floors {
            let origin = origins.iter().find(|(it, _)| *it == rule).map(|(_, range)| range);
            self.keep_level(rule, floor, origin.cloned().unwrap_or_default());
        }
        enforce.iter().for_each(|rule| self.enforce(rule));
        self.drop_ignores_of_enforced_rules();
    }

    fn take_from(&mut self, parent: Config, range: Range<usize>) {
        let (own, from) = (&mut self.settings, parent.settings);
        own.levels = from.levels.into_iter().chain(own.levels.drain()).collect();
        own.enabled.extend(from.enabled);
        own.enforced.extend(from.enforced);
        own.stage_timeout_flag = own.stage_timeout_flag.or(from.stage_timeout_flag);
        own.catalogue = own.catalogue.take().or(from.catalogue);
        for (name, facts) in from.workspaces {
            let own = own.workspaces.entry(name).or_default();
            own.connector = own.connector.take().or(facts.connector);
            own.public_repository = own.public_repository.or(facts.public_repository);
        }
        from.policies.into_iter().for_each(|policy| self.add_policy(policy, range.clone()));
        self.baseline_path =
            self.baseline_path.take().or(parent.baseline_path.map(|(path, _)| (path, range)));
        self.excludes.extend(parent.excludes);
        let folder = self.path.parent().unwrap_or(&self.path);
        self.include.extend(parent.include.into_iter().map(|it| it.inherited_in(folder)));
        self.ignores.extend(parent.ignores);
        self.extended.push((parent.path, self.path.clone()));
        self.extended.extend(parent.extended);
        self.inputs.extend(parent.inputs);
    }

    /// Puts back an inherited level, unless the level now is higher.
    fn keep_level(&mut self, rule: &'static Rule, floor: Option<Severity>, origin: Range<usize>) {
        let Some(level) = self.settings.levels.get(rule.name).copied() else { return };
        let least = floor.unwrap_or(rule.severity);
        if level < Some(least) {
            let (name, level) = (rule.name, level.map_or("off", Severity::name));
            let message = format!("`{name}` is enforced, so it cannot be set to `{level}`");
            self.attempts.push(Attempt { message, range: origin });
        } else if level > Some(least) || level == Some(Severity::Error) {
            return;
        }
        match floor {
            Some(floor) => self.settings.levels.insert(rule.name, Some(floor)),
            None => self.settings.levels.remove(rule.name),
        };
    }

    /// An attempt that could itself be silenced would not be reported, nor a policy that cannot run.
    fn enforce(&mut self, rule: &'static Rule) {
        let unevaluated = (rule == &POLICY).then_some(&POLICY_NOT_EVALUATED);
        for rule in [rule, &ENFORCED_RULE].into_iter().chain(unevaluated) {
            self.settings.turn_on(rule);
            self.settings.enforced.push(rule.name);
        }
    }

    fn drop_ignores_of_enforced_rules(&mut self) {
        let dropped = self.ignores.extract_if(.., |it| self.settings.is_enforced(it.rule));
        self.attempts.extend(dropped.map(|ignore| {
            let name = ignore.rule.name;
            let message = format!("`{name}` is enforced, so an ignore of it has no effect");
            Attempt { message, range: ignore.range }
        }));
    }
}

/// Each rule that a parent enforces, with the highest level at which one does. `None` stands for
/// the rule's own severities.
fn floors(parents: &[Parent]) -> Vec<(&'static Rule, Option<Severity>)> {
    let floor = |rule: &'static Rule| {
        let enforcing =
            parents.iter().map(|it| &it.config.settings).filter(|it| it.is_enforced(rule));
        let levels = enforcing.map(|it| it.levels.get(rule.name).copied().flatten());
        Some((rule, levels.max_by_key(|level| (level.unwrap_or(rule.severity), *level))?))
    };
    crate::rules::all().filter_map(floor).collect()
}
