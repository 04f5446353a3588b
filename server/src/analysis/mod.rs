//! The questions about a run, one module each. Knows nothing of rules, messages or severities.

pub use crate::project::{Affected, FILES_PER_TASK, Project, Run};
