//! Finds the outside files that the ignored tests read. `docs/accuracy.md` says what they are.

use std::path::PathBuf;

pub fn path(name: &str) -> PathBuf {
    let folder = std::env::var_os("HARNESSLINT_REFERENCE").expect(
        "HARNESSLINT_REFERENCE names the folder of reference material; see docs/accuracy.md",
    );
    let path = std::path::absolute(folder).unwrap().join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}
