//! Drives `harnesslint server` as an editor would.

mod actions;
mod capabilities;
mod client;
mod configuration;
mod configuration_file;
mod diagnostics;
mod editing;
mod endurance;
mod equality;
mod fixtures;
mod protocol;
mod renaming;
mod shellcheck;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod workspace;
