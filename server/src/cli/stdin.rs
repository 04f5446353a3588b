//! Reads standard input as a file, and writes it back once it is fixed.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use super::output;
use crate::workspace::{self, MAX_FILE_SIZE, PipedFile, Source};

/// What reports call it when the user gave no name.
const UNNAMED: &str = "<stdin>";

/// Takes at most one byte more than the size limit. `name` is where the text would be saved.
pub fn read(name: Option<&Path>) -> Result<PipedFile, String> {
    let mut bytes = Vec::new();
    (io::stdin().take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read standard input: {}", workspace::reason(&error)))?;
    let path = workspace::absolute(name.unwrap_or(Path::new(UNNAMED)));
    // Text with no name could be a copy of any file, so it gets no project around it.
    Ok(PipedFile { path, bytes, joins_project: name.is_some() })
}

/// Writes the fixed text, else the input as it came: an editor puts this in its buffer.
pub fn answer(input: &PipedFile, fixed: Option<&[u8]>) -> Result<(), String> {
    let bytes = fixed.unwrap_or(&input.bytes);
    output::print(|out| {
        if io::stdout().is_terminal() {
            let text = Source::decode(bytes.to_vec()).text;
            return out.write_all(output::printable_lines(&text).as_bytes());
        }
        out.write_all(bytes)?;
        if input.bytes.len() as u64 > MAX_FILE_SIZE {
            io::copy(&mut io::stdin(), out)?;
        }
        Ok(())
    })
}
