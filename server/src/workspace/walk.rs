//! Finding the YAML files below a folder.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::{DirEntry, WalkBuilder};
use rustc_hash::{FxHashMap, FxHashSet};

use super::gitignore::IgnoreRules;
use super::reason;

#[derive(Default)]
pub struct Walk {
    /// Sorted. A file that is also reached through a link is listed once.
    pub files: Vec<PathBuf>,
    /// The folders that could not be read, each with the reason.
    pub unreadable: Vec<(PathBuf, String)>,
    destinations: FxHashMap<PathBuf, PathBuf>,
}

impl Walk {
    /// Where one of `files` leads if it is a link, else the file itself.
    pub fn real_path<'a>(&'a self, file: &'a Path) -> &'a Path {
        self.destinations.get(file).map_or(file, PathBuf::as_path)
    }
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
    for entry in walker(folder, |_| true) {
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
        for link in links {
            if let Ok(real) = dunce::canonicalize(&link)
                && seen.insert(real.clone())
            {
                found.destinations.insert(link.clone(), real);
                found.files.push(link);
            }
        }
    }
    found.files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    found
}

/// Every entry that `walk` looks at, for a caller that leaves out more.
pub fn walker(
    folder: &Path,
    is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> ignore::Walk {
    let rules = Mutex::new(IgnoreRules::new(folder));
    let admits = move |entry: &DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        entry.file_name() != ".git"
            && (is_folder || is_yaml(entry.path()))
            && is_wanted(entry.path())
            && rules.lock().is_ok_and(|mut rules| rules.admit(entry.path(), is_folder))
    };
    WalkBuilder::new(folder).standard_filters(false).filter_entry(admits).build()
}

fn is_regular(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
}

/// Leaves out what vanished meanwhile.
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
