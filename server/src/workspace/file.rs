//! Reading a file within the size limit, and replacing one without ever damaging it.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::{Encoding, Source};
use crate::model;

/// In bytes on disk. Harness itself takes 3 MB.
pub const MAX_FILE_SIZE: u64 = 16 << 20;

/// How much of each end of a file over the limit is looked at, to tell whether it is Harness's.
const END_SIZE: usize = 4 << 20;

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    /// A named pipe, socket or device, which could block for ever.
    NotAFile,
    TooLarge {
        is_harness: bool,
    },
}

impl ReadError {
    /// The file is gone, or is a link to nothing.
    pub fn is_missing(&self) -> bool {
        matches!(self, ReadError::Io(error) if error.kind() == io::ErrorKind::NotFound)
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        ReadError::Io(error)
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ReadError::Io(error) => f.write_str(&reason(error)),
            ReadError::NotAFile => f.write_str("it is not a regular file"),
            ReadError::TooLarge { .. } => {
                write!(f, "it is larger than the file size limit of {} MiB", MAX_FILE_SIZE >> 20)
            }
        }
    }
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

pub fn read(path: &Path) -> Result<Source, ReadError> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    let mut file = File::open(path)?;
    if metadata.len() > MAX_FILE_SIZE {
        let head = read_up_to(&file, END_SIZE as u64, END_SIZE)?;
        file.seek(SeekFrom::Start(tail_start(metadata.len())))?;
        return Err(too_large(&head, &read_up_to(file, END_SIZE as u64, END_SIZE)?));
    }
    decode(read_up_to(file, MAX_FILE_SIZE + 1, metadata.len() as usize)?)
}

/// Reads a stream, such as standard input, as if it were a file.
pub fn read_from(reader: impl Read) -> Result<Source, ReadError> {
    decode(read_up_to(reader, MAX_FILE_SIZE + 1, 0)?)
}

fn read_up_to(reader: impl Read, limit: u64, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> Result<Source, ReadError> {
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err(too_large(
            &bytes[..END_SIZE],
            &bytes[tail_start(bytes.len() as u64) as usize..],
        ));
    }
    Ok(Source::decode(bytes))
}

/// On a whole character of UTF-16 and UTF-32.
fn tail_start(size: u64) -> u64 {
    (size - END_SIZE as u64).next_multiple_of(4)
}

fn too_large(head: &[u8], tail: &[u8]) -> ReadError {
    let ends = Source::decode([head, tail].concat()).text;
    ReadError::TooLarge { is_harness: model::unread_is_harness(&ends) }
}

/// Replaces the text `old` of a file by `new`, all at once or not at all.
///
/// The error says why the file was left as it was.
pub fn write(path: &Path, encoding: Encoding, old: &str, new: &str) -> Result<(), String> {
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
    let mut draft =
        tempfile::Builder::new().prefix(".harnesslint-").suffix(".tmp").tempfile_in(folder)?;
    draft.as_file_mut().write_all(new)?;
    #[cfg(unix)]
    keep_owner(draft.as_file(), &metadata);
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.as_file().sync_all()?;

    if read_up_to(File::open(&path)?, old.len() as u64 + 1, old.len())? != old {
        return Err(changed());
    }
    draft.persist(&path)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.yaml");
        fs::write(&path, "a: 1\n").unwrap();
        let source = read(&path).unwrap();
        fs::write(&path, "a: 1\nb: 2\n").unwrap();

        let refusal = write(&path, source.encoding, &source.text, "a: 3\n");

        assert_eq!(refusal.unwrap_err(), "it changed since it was read");
        assert_eq!(fs::read_to_string(&path).unwrap(), "a: 1\nb: 2\n");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn an_endless_stream_is_refused() {
        assert!(matches!(read_from(io::repeat(b'a')), Err(ReadError::TooLarge { .. })));
    }
}
