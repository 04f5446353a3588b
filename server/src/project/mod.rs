//! Many files together: who defines and uses which name, the expanded runs, and their locks.
//! Knows nothing of rules.

mod bindings;
mod chains;
mod clocks;
mod closure;
mod expand;
mod files;
mod lock_table;
mod lock_uses;
mod locks;
mod lookup;
pub mod references;
mod resolve;
mod roles;
mod run;
mod selection;
mod stage_graph;
#[cfg(test)]
mod tests;
mod unit;
mod v0;
mod v1;
mod view;

pub use bindings::Binding;
pub use clocks::{POD_LIFETIME, Timeout};
pub use expand::{Overflow, OverflowKind};
pub use files::{Affected, EntityId, FILES_PER_TASK, FileId, Location, Project};
pub use lock_table::WorkspaceDigest;
pub use lock_uses::{HeldKey, StageUse, WorkspaceId};
pub use locks::{Lock, LockScope};
pub use resolve::{Certainty, Resolved};
pub use run::{Order, Run};
pub use selection::Selection;
pub use unit::{Condition, Flow, Unit, UnitKind};
pub use view::{Value, View};
