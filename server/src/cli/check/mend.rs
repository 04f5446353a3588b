//! `--fix` and `--diff`: fixes in memory, then saves the result or sets it aside.

use rayon::prelude::*;

use super::Args;
use super::collect::findings;
use super::diff::Change;
use crate::cli::progress::Progress;
use crate::cli::projects::{Failure, File, Loaded, LoadedProject};
use crate::fix::{Fixed, Fixes};
use crate::project::FileId;
use crate::workspace::{self};

/// What fixing did, or with `--diff` would do.
#[derive(Default)]
pub struct Mended {
    pub fixes: usize,
    pub files: usize,
    /// For `--diff`, sorted by path.
    pub changes: Vec<Change>,
    /// Standard input once fixed.
    pub stdin: Option<Vec<u8>>,
}

/// Where one file's fixed text went.
enum Delivery {
    Saved,
    Stdout(Vec<u8>),
    Diff(Change),
}

/// Afterwards the projects hold what is on disk, so checking them gives the findings that remain.
pub fn mend(loaded: &mut Loaded, args: &Args, progress: &Progress) -> Mended {
    let mut mended = Mended::default();
    if !args.fix && !args.diff {
        return mended;
    }
    let results: Vec<_> =
        loaded.projects.par_iter_mut().flat_map(|it| mend_project(it, args, progress)).collect();
    for (applied, result) in results {
        match result {
            Ok(Delivery::Saved) => {}
            Ok(Delivery::Stdout(bytes)) => mended.stdin = Some(bytes),
            Ok(Delivery::Diff(change)) => mended.changes.push(change),
            Err(failure) => {
                loaded.failures.push(failure);
                continue;
            }
        }
        mended.fixes += applied;
        mended.files += 1;
    }
    mended.changes.sort_by(|a, b| a.path.cmp(&b.path));
    loaded.failures.sort();
    mended
}

fn mend_project(
    loaded: &mut LoadedProject,
    args: &Args,
    progress: &Progress,
) -> Vec<(usize, Result<Delivery, Failure>)> {
    if !loaded.is_complete() {
        let has_fix = |id: &FileId| {
            let found = findings(&loaded.project, *id, &loaded.files[id], args);
            found.iter().any(|finding| !finding.fixes.is_empty())
        };
        if !loaded.targets.par_iter().any(has_fix) {
            return Vec::new();
        }
        // A fix can change which other files bear on the findings.
        loaded.complete();
    }
    let LoadedProject { project, files, targets, .. } = loaded;
    let fixes = if args.unsafe_fixes { Fixes::Unsafe } else { Fixes::Safe };
    progress.begin("Fixing", targets.len());
    let fixed = crate::fix::fix(project, targets, fixes, &|project, id| {
        progress.advance();
        findings(project, id, &files[&id], args)
    });

    progress.begin("Saving", fixed.len());
    let deliveries: Vec<_> = (fixed.par_iter())
        .map(|Fixed { file, original, applied }| {
            progress.advance();
            (*applied, deliver(&files[file], original.text(), project.document(*file).text(), args))
        })
        .collect();

    for (fixed, (_, delivery)) in fixed.into_iter().zip(&deliveries) {
        if matches!(delivery, Ok(Delivery::Diff(_)) | Err(_)) {
            fixed.undo(project);
        }
    }
    project.refresh();
    deliveries
}

fn deliver(file: &File, old: &str, new: &str, args: &Args) -> Result<Delivery, Failure> {
    let delivery = if args.diff {
        let [old, new] = [old, new].map(|text| [file.encoding.utf8_mark(), text].concat());
        Ok(Delivery::Diff(Change { path: file.shown.clone(), old, new }))
    } else if file.is_stdin {
        file.encoding.encode(new).map(Delivery::Stdout).map_err(String::from)
    } else {
        workspace::write(&file.path, file.encoding, old, new).map(|()| Delivery::Saved)
    };
    delivery.map_err(|why| Failure::new("fix", &file.shown, format!("{why}; it is unchanged")))
}
