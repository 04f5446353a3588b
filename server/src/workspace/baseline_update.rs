//! Compares a baseline with a run's findings: which entries are stale, and what to record today.
//!
//! A run may check only some files or rules. What it cannot judge stays in the baseline.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::identity::{Entry, Identity, entity_names};
use super::state::Workspace;
use crate::rules::{self, POLICY_NOT_EVALUATED, Rule, Settings};

/// One baseline, and the files of a run that it applies to.
pub struct BaselineUse<'a> {
    pub baseline: &'a Baseline,
    /// The findings of each file that was checked.
    checked: Vec<&'a [Identity]>,
    /// For each entity in the workspace, whether all its findings were seen.
    is_seen: FxHashMap<String, bool>,
    /// Whether an entity that is not in the workspace is gone, rather than not read.
    is_whole: bool,
    is_wanted: &'a dyn Fn(&Rule) -> bool,
    /// The settings of those files, each once.
    settings: Vec<&'a Settings>,
}

impl Workspace {
    /// `checked` has the identities from the check of each file, and `is_wanted` their rules.
    pub fn baseline_uses<'a>(
        &'a self,
        checked: &FxHashMap<&Path, &'a [Identity]>,
        is_wanted: &'a dyn Fn(&Rule) -> bool,
    ) -> Vec<BaselineUse<'a>> {
        let mut uses: BTreeMap<&PathBuf, BaselineUse> = BTreeMap::new();
        let mut paths: Vec<&Arc<Path>> = self.paths().collect();
        paths.sort_unstable_by_key(|path| path.as_os_str());
        for path in paths {
            let Some(baseline) = self.files[path].config.baseline() else { continue };
            let Some(document) = self.document(path) else { continue };
            let used = uses.entry(&baseline.path).or_insert_with(|| {
                let (checked, is_seen, settings) = Default::default();
                BaselineUse { baseline, checked, is_seen, is_whole: true, is_wanted, settings }
            });
            let (identities, names) =
                (checked.get(&**path), entity_names(document, &self.name_from_root(path)));
            let is_damaged = !document.tree().errors().is_empty();
            let settings = self.files[path].config.settings();
            if !used.settings.iter().any(|known| std::ptr::eq(*known, settings)) {
                used.settings.push(settings);
            }
            used.checked.extend(identities);
            used.is_whole &= identities.is_some() && !(is_damaged && names.len() == 1);
            for name in names {
                *used.is_seen.entry(name).or_insert(true) &= identities.is_some() && !is_damaged;
            }
        }
        uses.into_values().filter(|it| !it.checked.is_empty()).collect()
    }
}

impl BaselineUse<'_> {
    /// The baseline without the entries that match no finding.
    pub fn pruned(&self) -> Baseline {
        let mut matched = FxHashSet::default();
        for identities in &self.checked {
            let found = identities.iter().zip(self.baseline.find(identities));
            matched.extend(found.filter_map(|(it, position)| Some((&*it.entity, position?))));
        }
        let unevaluated = self.checked.iter().copied().flatten();
        let unevaluated = unevaluated.filter(|it| it.entry.rule == POLICY_NOT_EVALUATED.name);
        let unevaluated: FxHashSet<_> = unevaluated.map(|it| &it.entity).collect();
        let identities = self.checked.iter().copied().flatten();
        let seen_rules: FxHashSet<_> = identities.map(|it| it.entry.rule.as_str()).collect();
        let mut pruned = self.baseline.clone();
        for (entity, entries) in &mut pruned.entries {
            let mut is_matched = (0..).map(|position| matched.contains(&(&**entity, position)));
            entries.retain(|it| {
                is_matched.next() == Some(true)
                    || !self.can_judge(entity, it, &seen_rules)
                    || (it.rule == "policy" && unevaluated.contains(entity))
            });
        }
        pruned
    }

    /// The pruned baseline with every finding that it lacks.
    pub fn rewritten(&self) -> Baseline {
        let mut baseline = self.pruned();
        self.checked.iter().for_each(|identities| baseline.add(identities));
        baseline
    }

    /// A rule that is not known may be that of a later version. One that needs another program has
    /// surely run only if it found something.
    fn can_judge(&self, entity: &str, entry: &Entry, seen_rules: &FxHashSet<&str>) -> bool {
        self.is_seen.get(entity).copied().unwrap_or(self.is_whole)
            && rules::find(&entry.rule).is_some_and(|rule| {
                let may_have_failed =
                    |it: &&Settings| it.is_on(rule) && !it.is_certain_to_run(rule);
                (self.is_wanted)(rule)
                    && (seen_rules.contains(rule.name)
                        || !self.settings.iter().any(may_have_failed))
            })
    }
}
