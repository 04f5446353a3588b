//! Compares a baseline with a run's findings: which entries are stale, and what to record today.
//!
//! A run may check only some files or rules. What it cannot judge stays in the baseline.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::identity::{Entry, Identity, entity_names};
use super::state::Workspace;
use crate::rules::{self, POLICY, POLICY_NOT_EVALUATED, Rule};

/// One baseline, and the files of a run that it applies to.
pub struct BaselineUse<'a> {
    pub baseline: &'a Baseline,
    /// The findings of each file that was checked.
    checked: Vec<&'a [Identity]>,
    /// For each entity in the workspace, whether all its findings were seen.
    is_seen: FxHashMap<String, bool>,
    /// Whether an entity that is not in the workspace is gone, rather than not read.
    is_whole: bool,
    /// A syntax error can hide findings in any file that calls its file or shares a lock with it.
    pub has_damage: bool,
    is_wanted: &'a dyn Fn(&Rule) -> bool,
}

impl Workspace {
    /// `checked` has the identities from the check of each file, and `is_wanted` their rules.
    pub fn baseline_uses<'a>(
        &'a self,
        checked: &FxHashMap<&Path, &'a [Identity]>,
        is_wanted: &'a dyn Fn(&Rule) -> bool,
    ) -> Vec<BaselineUse<'a>> {
        let mut uses: BTreeMap<&PathBuf, BaselineUse> = BTreeMap::new();
        // What is only included has no findings, so it has no entries either.
        let roots: FxHashSet<_> = checked.keys().map(|path| self.root_of(path)).collect();
        let is_own =
            |path: &&Arc<Path>| roots.contains(&self.root_of(path)) && !self.is_read_only(path);
        for path in self.paths().filter(is_own).sorted_unstable_by_key(|path| path.as_os_str()) {
            let Some(baseline) = self.files[path].config.baseline() else { continue };
            let Some(document) = self.document(path) else { continue };
            let used = uses.entry(&baseline.path).or_insert_with(|| BaselineUse {
                baseline,
                checked: Vec::new(),
                is_seen: FxHashMap::default(),
                is_whole: true,
                has_damage: false,
                is_wanted,
            });
            let identities = checked.get(&**path);
            used.checked.extend(identities);
            used.is_whole &= identities.is_some();
            used.has_damage |= !document.tree().errors().is_empty();
            for name in entity_names(document, &self.name_from_root(path)) {
                *used.is_seen.entry(name).or_insert(true) &= identities.is_some();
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
        let mut pruned = self.baseline.clone();
        for (entity, entries) in &mut pruned.entries {
            let mut is_matched = (0..).map(|position| matched.contains(&(&**entity, position)));
            entries.retain(|it| {
                is_matched.next() == Some(true)
                    || !self.can_judge(entity, it)
                    || (it.rule == POLICY.name && unevaluated.contains(entity))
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

    /// A rule that is not known may be that of a later version.
    fn can_judge(&self, entity: &str, entry: &Entry) -> bool {
        !self.has_damage
            && self.is_seen.get(entity).copied().unwrap_or(self.is_whole)
            && rules::find(&entry.rule).is_some_and(self.is_wanted)
    }
}
