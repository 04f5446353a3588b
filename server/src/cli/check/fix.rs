//! `--fix` and `--diff`: fixes files in memory, then saves the result or keeps it for printing.

use std::path::Path;

use rayon::prelude::*;

use super::args::Args;
use crate::cli::inputs::{Failure, Loaded};
use crate::cli::interrupt;
use crate::cli::progress::Progress;
use crate::fix::Fixes;
use crate::workspace::FixedFile;

/// What fixing did, or with `--diff` would do.
#[derive(Default)]
pub struct FixOutcome {
    pub fixes: usize,
    pub files: usize,
    /// For `--diff`, sorted by the path that is shown.
    pub changes: Vec<(String, FixedFile)>,
    /// Standard input once fixed.
    pub stdin: Option<Vec<u8>>,
}

/// Afterwards the workspace holds what is on disk, so a check gives the findings that remain.
pub fn run(
    loaded: &mut Loaded,
    stdin: Option<&Path>,
    args: &Args,
    progress: &Progress,
) -> FixOutcome {
    let mut outcome = FixOutcome::default();
    if !args.fix && !args.diff {
        return outcome;
    }
    let level = if args.unsafe_fixes { Fixes::Unsafe } else { Fixes::Safe };
    progress.begin("Fixing", loaded.targets.len());
    let (is_wanted, on_check) = (|rule: &_| args.reports(rule), || progress.advance());
    let fixed = loaded.workspace.apply_fixes(&loaded.targets, level, &is_wanted, &on_check);

    let is_stdin = |file: &FixedFile| stdin == Some(&file.path);
    let saved = save_all(&fixed, |file| !args.diff && !is_stdin(file), progress);
    for (file, mut result) in fixed.into_iter().zip(saved) {
        let path = loaded.shown(&file.path);
        if !args.diff && is_stdin(&file) {
            let bytes = file.encoding.encode(file.fixed.text());
            result = bytes.map(|bytes| outcome.stdin = Some(bytes)).map_err(String::from);
        }
        if let Err(why) = &result {
            loaded.failures.push(Failure::new("fix", &path, format!("{why}; it is unchanged")));
        } else {
            outcome.fixes += file.applied;
            outcome.files += 1;
        }
        if args.diff || result.is_err() {
            loaded.workspace.revert(&file);
        }
        outcome.changes.extend(args.diff.then_some((path, file)));
    }
    loaded.workspace.refresh();
    outcome.changes.sort_by(|a, b| a.0.cmp(&b.0));
    loaded.failures.sort();
    outcome
}

/// The result for each file. One that is not wanted on disk cannot fail.
fn save_all(
    files: &[FixedFile],
    is_wanted: impl Fn(&FixedFile) -> bool + Sync,
    progress: &Progress,
) -> Vec<Result<(), String>> {
    if !files.iter().any(&is_wanted) {
        return vec![Ok(()); files.len()];
    }
    progress.begin("Saving", files.len());
    let saved = interrupt::defer(|is_interrupted| {
        let save = |file: &FixedFile| match is_wanted(file) {
            true if is_interrupted() => Err("the run was interrupted".into()),
            true => file.save(),
            false => Ok(()),
        };
        files.par_iter().map(save).inspect(|_| progress.advance()).collect()
    });
    saved.unwrap_or_else(|error| vec![Err(error.to_string()); files.len()])
}
