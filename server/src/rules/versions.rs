//! Keeps the findings that hold whichever version of a template the server chooses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Finding, Settings, Severity};
use crate::analysis::Run;

type Key = (&'static str, Option<String>, usize, usize);

fn key(finding: &Finding) -> Key {
    (finding.rule.name, finding.policy.clone(), finding.range.start, finding.range.end)
}

/// What `check` finds in a run, and what more it finds with every version of its templates.
pub(super) fn in_every_version(
    run: &Run<'_>,
    settings: &Settings,
    check: &mut dyn FnMut(&Run<'_>) -> Vec<Finding>,
) -> Vec<Finding> {
    let mut findings = check(run);
    doubt_other_branches(run, &mut findings, settings);
    let Some((open, mut runs)) = run.by_version() else { return findings };
    let known: FxHashSet<_> = findings.iter().map(key).collect();
    let mut next = || Some(in_every_version(&runs.next()?, settings, check));
    let mut common = next().unwrap_or_default();
    common.retain(|finding| !known.contains(&key(finding)));
    while !common.is_empty()
        && let Some(others) = next()
    {
        let others: FxHashMap<_, _> = others.iter().map(|it| (key(it), it)).collect();
        common.retain_mut(|finding| {
            let Some(other) = others.get(&key(finding)) else { return false };
            finding.severity = finding.severity.min(other.severity);
            finding.fixes.retain(|fix| other.fixes.contains(fix));
            true
        });
    }
    for finding in &mut common {
        // A label may point at a version that is not here.
        if open.label.is_some() && !settings.levels.contains_key(finding.rule.name) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
        if !finding.message.ends_with(NOTE) {
            finding.message += NOTE;
        }
    }
    findings.append(&mut common);
    findings
}

/// A template that is here only stands in for the one on another branch.
fn doubt_other_branches(run: &Run<'_>, findings: &mut [Finding], settings: &Settings) {
    let calls = run.units.iter().filter(|it| it.is_from_other_branch());
    let files: FxHashSet<_> =
        calls.filter_map(|it| Some(it.template.as_ref()?.definition?.file)).collect();
    for finding in findings {
        if finding.related.iter().any(|it| files.contains(&it.file)) {
            finding.fixes.iter_mut().for_each(|fix| fix.safe = false);
            if !settings.levels.contains_key(finding.rule.name) {
                finding.severity = finding.severity.min(Severity::Warning);
            }
        }
    }
}

const NOTE: &str = " (with every version of its template that is here)";
