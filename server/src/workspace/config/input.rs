//! The other files that a configuration is made from, so that a change in one can be noticed.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file, or a folder of policies, as it was when it was read.
#[derive(Clone, PartialEq)]
pub struct Input {
    pub path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
}

impl Input {
    /// Call it before the file is read, so that no change falls between the two.
    pub fn of(path: &Path) -> Self {
        let stamp = path.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len())));
        Self { path: path.to_owned(), stamp }
    }

    pub fn has_changed(&self) -> bool {
        *self != Self::of(&self.path)
    }
}
