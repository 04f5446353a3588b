//! Finding the YAML files below a folder.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, IncrementalIgnore, WalkBuilder};
use rustc_hash::FxHashSet;

use super::reason;

#[derive(Default)]
pub struct Walk {
    /// Sorted. A file that is also reached through a link is listed once.
    pub files: Vec<PathBuf>,
    /// The folders that could not be read, each with the reason.
    pub unreadable: Vec<(PathBuf, String)>,
}

pub fn is_yaml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"))
}

/// Lists hidden folders too, but not `.git` nor what git ignores.
///
/// Links to files are followed. Links to folders are not, so they cannot loop. The caller applies
/// the configuration's excludes, and leaves out files whose `Layout::root` is another project's.
pub fn walk(folder: &Path) -> Walk {
    let mut found = Walk::default();
    let mut links = Vec::new();
    for entry in builder(folder).filter_entry(|entry| entry.file_name() != ".git").build() {
        match entry {
            Ok(entry) if !is_yaml(entry.path()) => {}
            Ok(entry) if is_regular(&entry) => found.files.push(entry.into_path()),
            Ok(entry) if entry.path().is_file() => links.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => found.unreadable.extend(unreadable(&error)),
        }
    }
    if !links.is_empty() {
        let mut seen: FxHashSet<_> = found.files.iter().cloned().collect();
        links.sort();
        links.retain(|link| dunce::canonicalize(link).is_ok_and(|real| seen.insert(real)));
        found.files.append(&mut links);
    }
    found.files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    found
}

/// Tells whether `walk` would reach a file, without walking. It remembers the ignore files it read.
pub struct WalkFilter {
    folder: PathBuf,
    matcher: Option<IncrementalIgnore>,
}

impl WalkFilter {
    pub fn new(folder: &Path) -> WalkFilter {
        WalkFilter { folder: folder.to_owned(), matcher: builder(folder).build_matchers().pop() }
    }

    pub fn admits(&mut self, file: &Path) -> bool {
        let Ok(relative) = file.strip_prefix(&self.folder) else { return false };
        is_yaml(file)
            && relative.components().all(|part| part.as_os_str() != ".git")
            && self.matcher.as_mut().is_none_or(|git| !git.matched(relative, false).is_ignore())
    }
}

fn builder(folder: &Path) -> WalkBuilder {
    // Requiring git inside a repository is what stops `.gitignore` files above it from applying.
    let in_repository = folder.ancestors().any(|above| above.join(".git").exists());
    let mut builder = WalkBuilder::new(folder);
    builder.hidden(false).ignore(false).require_git(in_repository);
    builder
}

fn is_regular(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
}

/// Leaves out what vanished meanwhile, and bad lines in `.gitignore`, which git skips too.
fn unreadable(error: &ignore::Error) -> Option<(PathBuf, String)> {
    match error {
        ignore::Error::WithDepth { err, .. } => unreadable(err),
        ignore::Error::WithPath { path, err } => {
            let cause = err.io_error().filter(|io| io.kind() != std::io::ErrorKind::NotFound)?;
            // The walker's own text repeats the path.
            Some((path.clone(), reason(&cause.kind().into())))
        }
        _ => None,
    }
}
