//! Drives `harnesslint server` as an editor would.

mod actions;
mod capabilities;
mod client;
mod configuration;
mod diagnostics;
mod editing;
mod endurance;
mod fixtures;
mod protocol;
#[path = "../support/mod.rs"]
mod support;
mod workspace;
