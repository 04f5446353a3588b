//! Finds the YAML and Terraform files below a folder, leaving out what Git ignores and does not track.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;

use super::file::reason;
use super::git::{repository_of, tracked_files};

#[derive(Default)]
pub(super) struct FoundFiles {
    /// Sorted, each with its real path. A file that is also reached through a link is listed once.
    pub files: Vec<(PathBuf, PathBuf)>,
    /// The folders that could not be read, each with the reason.
    pub unreadable: Vec<(PathBuf, String)>,
    /// Why files that Git tracks in spite of an ignore file may be missing.
    pub git_error: Option<String>,
}

/// Of the files that may hold Harness YAML.
pub const EXTENSIONS: [&str; 6] = ["yaml", "yml", "tf", "tofu", "tftpl", "tpl"];
/// Git's own, and the modules that Terraform and Terragrunt download.
const SKIPPED_FOLDERS: [&str; 3] = [".git", ".terraform", ".terragrunt-cache"];

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|end| extensions.iter().any(|it| end.eq_ignore_ascii_case(it)))
}

/// The YAML and Terraform files below a folder that Git tracks.
pub fn tracked_sources(folder: &Path) -> Result<Vec<PathBuf>, String> {
    tracked_files(folder, &EXTENSIONS)
}

pub fn is_source(path: &Path) -> bool {
    has_extension(path, &EXTENSIONS)
}

pub fn is_terraform(path: &Path) -> bool {
    has_extension(path, &["tf", "tofu"])
}

/// Whether it may be a Harness file, a configuration, a baseline or a policy.
pub fn may_be_read(path: &Path) -> bool {
    is_source(path) || path.extension().is_some_and(|end| end == "json" || end == "rego")
}

/// Links to files are followed. Links to folders are not, so they cannot loop.
pub(super) fn find_sources(folder: &Path) -> FoundFiles {
    let mut found = FoundFiles::default();
    let mut links = Vec::new();
    let (entries, tracked): (Vec<_>, _) =
        rayon::join(|| walker(folder, |_| true).collect(), || tracked_sources(folder));
    let tracked = tracked.map_err(|why| found.git_error = Some(why)).unwrap_or_default();
    let walked: FxHashSet<_> = entries.iter().flatten().map(|it| it.path().as_os_str()).collect();
    for path in tracked.iter().filter(|it| !walked.contains(it.as_os_str()) && it.is_file()) {
        match path.is_symlink() {
            true => links.push(path.clone()),
            false => found.files.push((path.clone(), path.clone())),
        }
    }
    for entry in entries {
        match entry {
            Ok(entry) if !is_source(entry.path()) => {}
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                found.files.push((entry.path().to_owned(), entry.into_path()));
            }
            Ok(entry) if entry.path().is_file() => links.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => found.unreadable.extend(unreadable(&error)),
        }
    }
    if !links.is_empty() {
        let mut seen: FxHashSet<_> = found.files.iter().map(|(path, _)| path.clone()).collect();
        links.sort();
        let resolved = links.into_iter().map(|link| (link.clone(), real_path(&link)));
        found.files.extend(resolved.filter(|(_, real)| seen.insert(real.clone())));
    }
    found.files.sort_unstable_by(|(a, _), (b, _)| a.as_os_str().cmp(b.as_os_str()));
    // Git lists a file with a merge conflict once for each side.
    found.files.dedup();
    found
}

/// The wanted folders and source files: hidden ones too, but not `.git` nor what git ignores.
pub fn walker(
    folder: &Path,
    is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> ignore::Walk {
    let admits = move |entry: &DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name)
            && (is_folder || is_source(entry.path()))
            && is_wanted(entry.path())
    };
    let repository = repository_of(folder);
    WalkBuilder::new(folder)
        .hidden(false)
        .ignore(false)
        // Ignore files count outside a repository too, but those above one do not reach into it.
        .require_git(repository.is_some())
        .current_dir(repository.unwrap_or(folder))
        // Unit tests run with the user's environment.
        .git_global(!cfg!(test))
        .filter_entry(admits)
        .build()
}

/// Where an absolute path leads. Only its last part can still be a link.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let destination = path.is_symlink().then(|| dunce::canonicalize(path).ok()).flatten();
    destination.unwrap_or_else(|| path.to_owned())
}

/// The file that a link leads to, if that is a source file below `folder`, and so has its own name.
pub fn link_target_within(link: &Path, folder: &Path) -> Option<PathBuf> {
    dunce::canonicalize(link)
        .ok()
        .filter(|real| real != link && real.starts_with(folder) && is_source(real))
}

/// What must be walked again when `path` has changed.
pub fn path_to_rescan(path: PathBuf) -> Option<PathBuf> {
    if path.components().any(|part| part.as_os_str() == ".git") {
        None
    } else if path.ends_with(".gitignore") {
        path.parent().map(Path::to_owned)
    } else {
        Some(path)
    }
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
