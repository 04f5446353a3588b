//! Reads a file or a stream as text, within the size limit.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::encoding::Source;
use crate::model;
use crate::model::terraform::TerraformFile;

/// In bytes on disk. Harness itself takes 3 MB.
pub const MAX_FILE_SIZE: u64 = 16 << 20;

/// How much of each end of a file over the limit is looked at, to tell whether it is Harness's.
const END_SIZE: usize = 4 << 20;

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    TooLarge { is_harness: bool },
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
    // A named pipe, socket or device could block for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file").into());
    }
    let mut file = File::open(path)?;
    if metadata.len() > MAX_FILE_SIZE {
        let head = read_up_to(&file, END_SIZE as u64, END_SIZE)?;
        file.seek(SeekFrom::Start(tail_start(metadata.len())))?;
        return Err(too_large(&head, &read_up_to(file, END_SIZE as u64, END_SIZE)?));
    }
    decode(read_up_to(file, MAX_FILE_SIZE + 1, metadata.len() as usize)?)
}

/// Makes or empties a file, and makes the folders above it.
pub fn create(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::create(path)
}

/// Reads a stream, such as standard input, as if it were a file.
pub fn read_from(reader: impl Read) -> Result<Source, ReadError> {
    decode(read_up_to(reader, MAX_FILE_SIZE + 1, 0)?)
}

pub(super) fn read_up_to(reader: impl Read, limit: u64, expected: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected + 1);
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> Result<Source, ReadError> {
    if bytes.len() as u64 > MAX_FILE_SIZE {
        let tail = &bytes[tail_start(bytes.len() as u64) as usize..];
        return Err(too_large(&bytes[..END_SIZE], tail));
    }
    Ok(Source::decode(bytes))
}

/// On a whole character of UTF-16 and UTF-32.
fn tail_start(size: u64) -> u64 {
    (size - END_SIZE as u64).next_multiple_of(4)
}

fn too_large(head: &[u8], tail: &[u8]) -> ReadError {
    let ends = Source::decode([head, tail].concat()).text;
    ReadError::TooLarge { is_harness: is_harness_unread(&ends) }
}

/// For text past the limit.
pub(super) fn is_harness_unread(text: &str) -> bool {
    model::unread_is_harness(text) || TerraformFile::declares_harness_resource(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_stream_is_refused() {
        assert!(matches!(read_from(io::repeat(b'a')), Err(ReadError::TooLarge { .. })));
    }
}
