//! Many files together: who defines and uses which name, and each entity expanded into typed
//! stages and steps. Knows nothing of what is a mistake.

mod bindings;
mod calls;
mod container;
mod deployments;
mod expand;
mod expanded;
mod expansion;
mod index;
mod lookup;
mod resources;
mod roles;
mod script;
mod settings;
mod spec;
mod template_use;
mod trigger;
mod unit;
mod v0;
mod v1;
mod view;
mod workspaces;

pub use bindings::Binding;
pub use container::Container;
pub use deployments::{belongs_to, is_at_level};
pub use expand::{Overflow, OverflowKind};
pub use expanded::MAX_EXPANDED_VALUES;
pub use expansion::Expansion;
pub use index::{EntityId, FILES_PER_TASK, FileId, Index, Location, for_each_file};
pub use roles::input_set_names;
pub use script::{Language, Script, ScriptStyle, StepVariable};
pub use settings::{
    Axis, Failure, FailureAction, FailureStrategies, Handler, Loop, LoopKind, Reaction, RunsOn,
    Variable, When,
};
pub use spec::{
    Approvers, Chain, Deployment, Infra, Outputs, Queue, Spec, StageSpec, StageType, Target,
};
pub use template_use::{AssumedVersions, OpenVersion, TemplateUse, override_permission};
pub use trigger::Trigger;
pub use unit::{Condition, Flow, Unit, UnitKind};
pub use view::{Value, View};
