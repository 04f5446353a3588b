//! The one spelling of a path, and a file's name from a folder.

use std::path::{Component, Path, PathBuf};

/// One spelling for a path: absolute, with links among its folders resolved.
///
/// A link to a file keeps its own name, since its place decides its project and configuration.
pub fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let skipped = usize::from(!path.is_dir());
    for ancestor in path.ancestors().skip(skipped) {
        if let (Ok(mut real), Ok(rest)) =
            (dunce::canonicalize(ancestor), path.strip_prefix(ancestor))
        {
            for part in rest.components() {
                match part {
                    Component::ParentDir => drop(real.pop()),
                    part => real.push(part),
                }
            }
            return real;
        }
    }
    path
}

/// The same in every checkout. A file outside a project goes by its own name.
pub(super) fn name_below(root: &Path, path: &Path) -> String {
    let below = path.strip_prefix(root).ok().filter(|it| it.is_relative() && *it != Path::new(""));
    let name = below.map(Path::as_os_str).or(path.file_name()).unwrap_or_default();
    name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The way from `folder` to `path`, with `/`. Empty if they are the same.
pub fn relative_name(path: &Path, folder: &Path) -> String {
    let relative = pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.to_owned());
    relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
