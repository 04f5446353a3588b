//! Checks the files that were named, and gathers their findings for printing.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::args::Args;
use super::report::{CheckResult, Diagnostic, FileSpan, Text};
use crate::cli::inputs::Loaded;
use crate::cli::progress::Progress;
use crate::project::FILES_PER_TASK;
use crate::rules::Finding;
use crate::workspace::{FileCheck, FindingFixes, IgnoreUse, Verify};

/// The findings and their fixes, for each target in turn.
pub struct Checked {
    findings: Vec<Vec<Finding>>,
    /// Empty if fixes are neither shown nor counted.
    fixes: Vec<Vec<FindingFixes>>,
    ignore_use: IgnoreUse,
}

/// Every file that a diagnostic may point into.
pub type Texts<'a> = FxHashMap<&'a Path, Text<'a>>;

pub fn check(loaded: &Loaded, args: &Args, progress: &Progress) -> Checked {
    let Loaded { workspace, targets, .. } = loaded;
    progress.begin("Checking", targets.len());
    let check = |path: &Arc<Path>| {
        let FileCheck { mut findings, used_ignores } = workspace.check(path);
        findings.retain(|finding| args.reports(finding.rule));
        progress.advance();
        (findings, used_ignores)
    };
    let (findings, used): (Vec<_>, Vec<_>) =
        targets.par_iter().with_max_len(FILES_PER_TASK).map(check).unzip();

    let files: Vec<_> = targets.iter().zip(&findings).map(|(at, it)| (&**at, &it[..])).collect();
    let is_wanted = |rule: &_| args.reports(rule);
    let fixes = match args.format.shows_fixes() {
        true => workspace.verify_fixes(&files, Verify::All, &is_wanted),
        false if args.quiet => Vec::new(),
        false => workspace.verify_fixes(&files, Verify::FirstChoice, &is_wanted),
    };
    Checked { findings, fixes, ignore_use: targets.iter().cloned().zip(used).collect() }
}

pub fn texts(loaded: &Loaded) -> Texts<'_> {
    let files = loaded.workspace.projects().flat_map(|files| {
        files.paths.iter().map(|(&id, path)| (&**path, files.project.document(id).text()))
    });
    let configs = loaded.named_configs.iter().map(|config| (config.path(), config.text()));
    files.chain(configs).map(|(path, text)| (path, Text::new(loaded.shown(path), text))).collect()
}

pub fn result<'a>(
    loaded: &'a Loaded,
    checked: Checked,
    texts: &'a Texts<'a>,
    args: &Args,
) -> CheckResult<'a> {
    let span = |path: &Path, range| FileSpan { file: &texts[path], range };
    let mut diagnostics = Vec::new();
    let mut fixes = checked.fixes.into_iter().flatten();
    for (path, findings) in loaded.targets.iter().zip(checked.findings) {
        let Some((files, _)) = loaded.workspace.project_of(path) else { continue };
        for Finding { rule, severity, message, help, range, related, .. } in findings {
            let related = (related.into_iter())
                .filter_map(|it| Some((it.message, span(files.paths.get(&it.file)?, it.range))))
                .collect();
            let FindingFixes { verified: fixes, fixed_by } = fixes.next().unwrap_or_default();
            let place = span(path, range);
            diagnostics.push(Diagnostic {
                rule,
                severity,
                message,
                help,
                place,
                related,
                fixes,
                fixed_by,
            });
        }
    }
    // After a failure, what an ignore is there for may be in a file that was not checked.
    for config in loaded.named_configs.iter().filter(|_| loaded.failures.is_empty()) {
        let unused = loaded.workspace.unused_ignores(config, &checked.ignore_use).into_iter();
        diagnostics.extend(unused.filter(|it| args.reports(it.rule)).map(|unused| Diagnostic {
            rule: unused.rule,
            severity: unused.severity,
            message: unused.message,
            help: unused.help.to_owned(),
            place: span(config.path(), unused.range),
            related: Vec::new(),
            fixes: Vec::new(),
            fixed_by: None,
        }));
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
    }
    .masked()
}
