//! The options of `check` that choose, write and prune a baseline.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::args::Args;
use crate::cli::inputs::{Failure, Loaded};
use crate::cli::output::count;
use crate::rules;
use crate::workspace::{self, Baseline, BaselineChoice, Config, FileCheck, Identity};

pub fn choice(args: &Args) -> Result<BaselineChoice, String> {
    let (path, read): (_, fn(&Path) -> _) = match (&args.baseline, &args.write_baseline) {
        (Some(path), _) => (path, Baseline::read),
        (_, Some(path)) => (path, Baseline::read_or_new),
        _ if args.no_baseline => return Ok(BaselineChoice::Given(None)),
        _ => return Ok(BaselineChoice::Configured),
    };
    let baseline = read(&workspace::absolute(path))
        .map_err(|why| format!("cannot use the baseline {}: {why}", path.display()))?;
    Ok(BaselineChoice::Given(Some(Arc::new(baseline))))
}

/// A note on a file with findings whose configuration lacks the baseline that others name.
fn not_covered(loaded: &Loaded, checks: &[FileCheck], baseline: &Path) -> Option<String> {
    let workspace = &loaded.workspace;
    let is_named_by = |config: &Arc<Config>| config.named_baseline() == Some(baseline);
    let names_it = |file: &Path| workspace.config_of(file).is_some_and(is_named_by);
    let files = workspace.config_paths().filter_map(|path| workspace.config_file(path));
    files.filter_map(|it| it.last_valid.as_ref()).find(|it| is_named_by(it))?;
    let mut recorded = loaded.targets.iter().zip(checks).filter(|it| !it.1.identities.is_empty());
    let (file, _) = recorded.find(|(file, _)| !names_it(file))?;
    Some(format!(
        "The configuration of {} does not name this baseline; give it `extends` or `baseline`.",
        loaded.shown(file)
    ))
}

/// Writes or prunes on request. Gives the number of stale entries left, and what was done.
///
/// `checks` are those of the targets. What is recorded is taken out of them.
pub fn update(loaded: &mut Loaded, checks: &mut [FileCheck], args: &Args) -> (usize, Vec<String>) {
    let is_written = args.write_baseline.is_some();
    let saves = is_written || args.prune_baseline;
    if !loaded.failures.is_empty() {
        let refusal = "The baseline is unchanged, because not every file could be checked.";
        return (0, saves.then(|| refusal.into()).into_iter().collect());
    }
    if is_written {
        let is_reported =
            |it: &Identity| rules::find(&it.entry.rule).is_some_and(|it| args.reports(it));
        checks.iter_mut().for_each(|check| check.identities.retain(is_reported));
    }
    let checked: FxHashMap<_, _> =
        loaded.targets.iter().zip(&*checks).map(|(at, it)| (&**at, &it.identities[..])).collect();
    let is_wanted = |rule: &_| args.reports(rule);
    let uses = loaded.workspace.baseline_uses(&checked, &is_wanted);
    if !saves {
        return (uses.iter().map(|it| it.baseline.len() - it.pruned().len()).sum(), Vec::new());
    }
    let (mut notes, mut failures) = (Vec::new(), Vec::new());
    for used in &uses {
        let new = if is_written { used.rewritten() } else { used.pruned() };
        let (path, size, before) = (loaded.shown(&new.path), new.len(), used.baseline.len());
        if used.has_damage && before > 0 {
            notes.push(format!("Nothing is removed from {path} while a file has a syntax error."));
        }
        match if is_written || size < before { new.save() } else { Ok(()) } {
            Err(why) => failures.push(Failure::new("write", &path, why)),
            Ok(()) if is_written => {
                notes.push(format!("Recorded {} in {path}.", count(size, "finding")));
                notes.extend(not_covered(loaded, checks, &new.path));
            }
            Ok(()) => {
                notes.push(format!("Pruned {} of {before} entries from {path}.", before - size))
            }
        }
    }
    if uses.is_empty() {
        let why = match loaded.targets.is_empty() {
            true => "no Harness file was found",
            false => "none is named; add --baseline FILE, or `baseline` to the configuration",
        };
        failures
            .push(Failure { path: ".".into(), message: format!("cannot write a baseline: {why}") });
    }
    if is_written && failures.is_empty() {
        for check in checks {
            check.findings.retain(|it| it.rule.hides_findings());
            check.in_baseline.clear();
        }
    }
    loaded.failures.extend(failures);
    (0, notes)
}
