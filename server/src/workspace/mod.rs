//! The files of a run or an editing session, their configurations, and the text that is not saved.
//!
//! The command line and the language server both drive one [`Workspace`], so they agree.

mod baseline;
mod baseline_update;
mod config;
mod configs;
mod content;
mod encoding;
mod explanation;
mod file;
mod findings;
mod fixing;
mod git;
mod identity;
mod included;
mod includes;
mod layout;
mod load;
mod module_files;
mod modules;
mod names;
mod paths;
mod revision;
mod save;
mod shellcheck;
mod since;
mod state;
mod walk;

pub use baseline::Baseline;
pub use config::{Config, ConfigError, ConfigFinding, ConfigFix, Include};
pub use configs::{BaselineChoice, ConfigOverrides, is_config};
pub use content::Content;
pub use encoding::Source;
pub use file::{MAX_FILE_SIZE, create, read, reason};
pub use findings::{FileCheck, IgnoreUse};
pub use fixing::{FindingFixes, FixedFile, VerifiedFix, Verify};
pub use git::repository_of;
pub use identity::Identity;
pub use layout::{decides_layout, is_inside_harness_folder};
pub use load::{LoadProblem, NamedFiles, PipedFile};
pub use names::{rule_named, rules_named};
pub use paths::{absolute, relative_name};
pub use state::{ProjectFiles, Workspace, name_in_project};
pub use walk::{
    EXTENSIONS, is_source, is_terraform, link_target_within, may_be_read, path_to_rescan,
    tracked_sources, walker,
};
