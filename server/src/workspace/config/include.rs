//! One folder under `include`, or given with `--include`.

use std::path::Path;
use std::sync::Arc;

use crate::workspace::file::reason;
use crate::workspace::git::repository_of;
use crate::workspace::paths::absolute;

/// A folder of read-only context.
#[derive(Clone)]
pub struct Include {
    pub(in crate::workspace) folder: Arc<Path>,
    /// As `..` does. The files that are checked are then not made read-only by lying in it.
    pub(in crate::workspace) holds_includer: bool,
    pub(in crate::workspace) is_other_checkout: bool,
}

impl Include {
    /// `given` is relative to `base`. The error is a reason.
    pub fn new(given: &Path, base: &Path) -> Result<Self, String> {
        let path = base.join(given);
        if !path.metadata().map_err(|error| reason(&error))?.is_dir() {
            return Err("it is not a folder".into());
        }
        path.read_dir().map_err(|error| reason(&error))?;
        Ok(Self::seen_from(absolute(&path).into(), &absolute(base)))
    }

    /// For a configuration in the folder `base` that extends the one with this.
    pub(super) fn inherited_in(self, base: &Path) -> Self {
        let own = Self::seen_from(self.folder, base);
        Self { holds_includer: own.holds_includer || self.holds_includer, ..own }
    }

    fn seen_from(folder: Arc<Path>, base: &Path) -> Self {
        let is_other_checkout = repository_of(&folder) != repository_of(base);
        Self { holds_includer: base.starts_with(&folder), is_other_checkout, folder }
    }
}
