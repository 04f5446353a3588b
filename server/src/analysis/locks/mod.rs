//! The one analysis of locks. `check`, `locks`, `graph` and hover all show its answers.
//!
//! `held` finds a run's locks, `protection` says what each does for a stage's work, and `uses` ties
//! that to a workspace. `table` and `workspaces` put the uses of all pipelines side by side.

mod bypass;
mod children;
mod collision;
mod exclusion;
mod held;
mod keys;
mod late;
mod overlap;
mod protection;
mod stage_use;
mod table;
mod uses;
mod work;
mod workspaces;

pub use bypass::Bypass;
pub use collision::collision;
pub use exclusion::{Answer, Exclusion};
pub(super) use held::LockIndex;
pub use held::{HeldKey, Lock, LockScope};
pub use keys::KeyUse;
pub use protection::Effect;
pub use stage_use::{Access, StageLock, StageUse, WorkspaceId};
pub use table::WorkspaceDigest;
pub(super) use table::{LockTable, Summary, Topic};
pub use workspaces::{ListedStage, Origin, UnresolvedStage, WorkspaceList, WorkspaceVerdict};

/// A stage under more locks than this is judged by its latest ones.
const MAX_LOCKS: usize = 16;
/// Of more stages, copies or steps that may run at once, it is not known whether they do.
const MAX_COMPARED: usize = 64;
