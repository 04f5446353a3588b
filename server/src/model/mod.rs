//! Harness entities as tolerant views of one file. Knows nothing of other files.

pub mod catalogue;
mod deployment;
mod document;
pub mod duration;
mod entity;
pub mod expression;
pub mod format;
pub mod informal_duration;
pub mod input;
pub mod misspelt_root;
mod name;
pub mod nearest;
mod recognise;
mod recognise_text;
pub mod requirements;
pub mod secrets;
mod step;
pub mod terraform;
pub mod trigger_filter;
pub mod v1;

pub use deployment::{Collection, DeploymentKind};
pub use document::Document;
pub use entity::{Dialect, Entity, EntityKind, Scope};
pub use name::Name;
pub use recognise::may_be_harness;
pub use recognise_text::unread_is_harness;
pub use step::{Action, Approval, Operation, Tool, classify, command_paths, v1_step_type};
