//! Replaces a file's text all at once or not at all, keeping its owner, permissions and attributes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::encoding::Encoding;
use super::file::{read_up_to, reason};

/// Replaces the text `old` by `new`. The error says why the file was left as it was.
pub(super) fn save(path: &Path, encoding: Encoding, old: &str, new: &str) -> Result<(), String> {
    replace(path, &encoding.encode(old)?, &encoding.encode(new)?).map_err(|error| reason(&error))
}

fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let path = dunce::canonicalize(path)?;
    let metadata = fs::metadata(&path)?;
    let changed = || io::Error::other("it changed since it was read");
    if !metadata.is_file() {
        return Err(changed());
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    // Renaming needs only the folder's permission, so ask for the file's too.
    File::options().write(true).open(&path)?;

    let folder = path.parent().unwrap_or(&path);
    let mut temporary =
        tempfile::Builder::new().prefix(".harnesslint-").suffix(".tmp").tempfile_in(folder)?;
    temporary.as_file_mut().write_all(new)?;
    #[cfg(unix)]
    {
        keep_owner(temporary.as_file(), &metadata);
        keep_attributes(temporary.path(), &path)?;
    }
    temporary.as_file().set_permissions(metadata.permissions())?;
    temporary.as_file().sync_all()?;

    if read_up_to(File::open(&path)?, old.len() as u64 + 1, old.len())? != old {
        return Err(changed());
    }
    temporary.persist(&path)?;
    Ok(())
}

/// Only root may give a file away, and others only to their own groups; that is no reason to stop.
#[cfg(unix)]
fn keep_owner(file: &File, original: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    if fchown(file, Some(original.uid()), Some(original.gid())).is_err() {
        fchown(file, None, Some(original.gid())).ok();
    }
}

/// Copies the extended attributes. On Linux the access list is one of them.
#[cfg(unix)]
fn keep_attributes(file: &Path, original: &Path) -> io::Result<()> {
    // A new file inherits its folder's default access list, which the original may not have.
    xattr::remove(file, "system.posix_acl_access").ok();
    // A file system without attributes cannot list them.
    for name in xattr::list(original).into_iter().flatten() {
        let copied = xattr::get(original, &name)
            .and_then(|value| value.map_or(Ok(()), |value| xattr::set(file, &name, &value)));
        let name = name.to_string_lossy();
        // The system labels each new file itself, and may let nobody else do so.
        let is_systems = name.starts_with("security.") || name.starts_with("com.apple.");
        if let (Err(error), false) = (copied, is_systems) {
            let why = format!("its attribute `{name}` cannot be kept: {}", reason(&error));
            return Err(io::Error::other(why));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.yaml");
        fs::write(&path, "a: 1\nb: 2\n").unwrap();

        let refusal = save(&path, Encoding::default(), "a: 1\n", "a: 3\n");

        assert_eq!(refusal.unwrap_err(), "it changed since it was read");
        assert_eq!(fs::read_to_string(&path).unwrap(), "a: 1\nb: 2\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
