//! What the configuration tells the rules.

use std::collections::HashMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Rule, Severity};
use crate::model::catalogue::Catalogue;
use crate::policy::Policy;

#[derive(Clone, Default)]
pub struct Settings {
    /// By rule name; `None` turns the rule off. A level holds for each finding of its rule.
    pub levels: FxHashMap<&'static str, Option<Severity>>,
    /// Rules that run although they are off by default, at their own severities.
    pub enabled: Vec<&'static str>,
    /// Rules that no ignore silences.
    pub enforced: Vec<&'static str>,
    /// `CDS_CONTAINER_STEP_GROUP_STAGE_TIMEOUT`, when it is known.
    pub stage_timeout_flag: Option<bool>,
    pub workspaces: HashMap<String, WorkspaceFacts>,
    pub catalogue: Option<Arc<Catalogue>>,
    pub policies: Vec<Arc<Policy>>,
}

/// What pipeline YAML does not say about a workspace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkspaceFacts {
    pub connector: Option<String>,
    pub public_repository: Option<bool>,
}

impl Settings {
    pub fn is_on(&self, rule: &Rule) -> bool {
        let by_default = rule.on_by_default || self.enabled.contains(&rule.name);
        self.levels.get(rule.name).map_or(by_default, Option::is_some)
    }

    /// At its usual severity, if it is off.
    pub fn turn_on(&mut self, rule: &Rule) {
        if !self.is_on(rule) {
            self.levels.remove(rule.name);
            self.enabled.push(rule.name);
        }
    }

    pub fn is_enforced(&self, rule: &Rule) -> bool {
        self.enforced.contains(&rule.name)
    }

    /// Whether a lack of its findings shows that an ignore of it is unused.
    pub fn is_certain_to_run(&self, rule: &Rule) -> bool {
        self.is_on(rule) && rule != &super::SHELLCHECK
    }

    pub fn catalogue(&self) -> &Catalogue {
        self.catalogue.as_deref().unwrap_or_else(|| Catalogue::builtin())
    }
}
