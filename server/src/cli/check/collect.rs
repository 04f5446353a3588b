//! Checks the files that were named, and gathers their findings for printing.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::args::Args;
use super::report::{CheckResult, Diagnostic, FileSpan, Format, Hidden, Text};
use crate::cli::inputs::Loaded;
use crate::cli::progress::Progress;
use crate::project::FILES_PER_TASK;
use crate::rules::Finding;
use crate::workspace::{FileCheck, FindingFixes, Identity, IgnoreUse, Verify};

/// Every file that a diagnostic may point into.
pub type Texts<'a> = FxHashMap<&'a Path, Text<'a>>;

/// One for each target, with the findings of the rules that are reported.
pub fn check(loaded: &Loaded, args: &Args, progress: &Progress) -> Vec<FileCheck> {
    progress.begin("Checking", loaded.targets.len());
    let check = |path: &Arc<Path>| {
        let mut check = loaded.workspace.check(path);
        for findings in [&mut check.findings, &mut check.in_baseline, &mut check.at_revision] {
            findings.retain(|finding| args.reports(finding.rule));
        }
        progress.advance();
        check
    };
    loaded.targets.par_iter().with_max_len(FILES_PER_TASK).map(check).collect()
}

/// For each finding of each target in turn. Empty if fixes are neither shown nor counted.
fn fixes(loaded: &Loaded, checks: &[FileCheck], args: &Args) -> Vec<Vec<FindingFixes>> {
    let which = match args.formats().any(Format::shows_fixes) {
        true => Verify::All,
        false if args.quiet && !args.statistics => return Vec::new(),
        false => Verify::FirstChoice,
    };
    let files: Vec<_> =
        loaded.targets.iter().zip(checks).map(|(at, it)| (&**at, &it.findings[..])).collect();
    loaded.workspace.verify_fixes(&files, which, &|rule| args.reports(rule))
}

pub fn texts(loaded: &Loaded) -> Texts<'_> {
    let files = loaded.workspace.projects().flat_map(|files| {
        files.paths.iter().map(|(&id, path)| (&**path, files.project.document(id).text()))
    });
    let configs = loaded.configs().into_iter().map(|config| (config.path(), &*config.text));
    let policies = loaded.configs().into_iter().flat_map(|config| &config.settings().policies);
    files
        .chain(configs)
        .chain(policies.map(|policy| (&*policy.path, &*policy.text)))
        .map(|(path, text)| (path, Text::new(loaded.shown(path), text)))
        .collect()
}

pub fn result<'a>(
    loaded: &'a Loaded,
    checks: Vec<FileCheck>,
    stale_entries: usize,
    texts: &'a Texts<'a>,
    args: &Args,
) -> CheckResult<'a> {
    let span = |path: &Path, range| FileSpan { file: &texts[path], range };
    let (mut diagnostics, mut occurrences) = (Vec::new(), FxHashMap::default());
    let (mut hidden, mut ignore_use) =
        (Hidden { stale_entries, ..Hidden::default() }, IgnoreUse::default());
    let mut fingerprint = |identity: Option<Identity>| {
        let Some(hash) = identity.as_ref().map(Identity::fingerprint) else { return String::new() };
        let number = occurrences.entry(hash.clone()).and_modify(|it| *it += 1).or_insert(1);
        format!("{hash}:{number}")
    };
    let has_fingerprints = args.formats().any(Format::has_fingerprints);
    let mut fixes = fixes(loaded, &checks, args).into_iter().flatten();
    for (path, check) in loaded.targets.iter().zip(checks) {
        let FileCheck { findings, in_baseline, at_revision, used_ignores, .. } = check;
        hidden.in_baseline += in_baseline.len();
        hidden.at_revision += at_revision.len();
        ignore_use.insert(path.clone(), used_ignores);
        let Some((files, _)) = loaded.workspace.project_of(path) else { continue };
        let identities = has_fingerprints.then(|| loaded.workspace.identities(path, &findings));
        let mut identities = identities.into_iter().flatten();
        for Finding { rule, severity, message, help, range, related, .. } in findings {
            let related = (related.into_iter())
                .filter_map(|it| Some((it.message, span(files.paths.get(&it.file)?, it.range))))
                .collect();
            let FindingFixes { verified: fixes, fixed_by } = fixes.next().unwrap_or_default();
            diagnostics.push(Diagnostic {
                rule,
                severity,
                message,
                help,
                place: span(path, range),
                related,
                fixes,
                fixed_by,
                fingerprint: fingerprint(identities.next()),
            });
        }
    }
    let mut refused_policies = FxHashSet::default();
    for config in loaded.configs() {
        let mut findings = config.findings();
        // After a failure, what an ignore is there for may be in a file that was not checked.
        let is_named = loaded.named_configs.iter().any(|it| Arc::ptr_eq(it, config));
        if is_named && loaded.failures.is_empty() {
            findings.extend(loaded.workspace.unused_ignores(config, &ignore_use));
        }
        for it in findings.into_iter().filter(|it| args.reports(it.rule)) {
            let policy = it.policy.as_ref().map(|(policy, _)| &*policy.path);
            if loaded.workspace.is_unchanged_config(config, policy) {
                hidden.at_revision += 1;
                continue;
            }
            let (path, range) = match &it.policy {
                // Many configurations may have the policy.
                Some((policy, _)) if !refused_policies.insert(policy.path.clone()) => continue,
                Some((policy, range)) => (&*policy.path, range.clone()),
                None => (config.path(), it.range),
            };
            let identity = has_fingerprints.then(|| Identity::in_file(path, it.rule));
            diagnostics.push(Diagnostic {
                rule: it.rule,
                severity: it.severity,
                message: it.message,
                help: it.help.to_owned(),
                place: span(path, range),
                related: Vec::new(),
                fixes: Vec::new(),
                fixed_by: None,
                fingerprint: fingerprint(identity),
            });
        }
    }
    diagnostics.sort_by_key(|finding| (&finding.place.file.path, finding.place.range.start));

    let mut checked: Vec<_> = loaded.targets.iter().map(|path| &*texts[&**path].path).collect();
    checked.sort_unstable();
    let unchecked = loaded.targets.iter().filter_map(|path| loaded.workspace.project_of(path));
    let unchecked = unchecked.flat_map(|(files, id)| files.project.unchecked_stages(id));
    CheckResult {
        unchecked: unchecked.copied().collect(),
        checked,
        diagnostics,
        failures: &loaded.failures,
        hidden,
        working_folder: &loaded.working_folder,
    }
    .masked()
}
