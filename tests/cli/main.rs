//! The command line, through the real binary.

mod adoption;
mod baseline;
mod commands;
mod configuration;
mod expand;
mod extends;
#[cfg(unix)]
mod faults;
mod files;
mod fixing;
mod formats;
mod forms;
mod includes;
mod limits;
mod pipelines;
mod policies;
mod repo;
mod reports;
#[cfg(unix)]
mod scripts;
mod secrets;
mod since;
#[path = "../support/mod.rs"]
mod support;
mod terraform;
mod unsafe_fixes;
