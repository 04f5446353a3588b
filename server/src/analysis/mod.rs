//! The questions about a run, one module each. Knows nothing of messages or severities.

mod actions;
mod approvals;
mod cases;
mod chains;
pub mod clocks;
mod conditions;
mod deployments;
pub mod expressions;
mod failures;
mod identities;
mod infra;
mod inputs;
pub mod locks;
mod loops;
mod order;
mod project;
mod requirements;
mod run;
pub mod scripts;
mod stage_links;
mod starts;
mod unchecked;
mod versions;

pub use approvals::{Approvals, Lapse};
pub use cases::Case;
pub use deployments::Deployed;
pub use expressions::{Certainty, Resolved};
pub use infra::{InheritablePlans, Operations};
pub use inputs::RefusedInput;
pub use order::{Order, Selection};
pub use project::{Affected, Project};
pub use run::Run;
pub use stage_links::{BrokenLink, LinkFault, LinkKind};
pub use unchecked::Obstacle;
