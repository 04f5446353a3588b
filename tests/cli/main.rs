//! The command line, through the real binary.

mod commands;
mod configuration;
#[cfg(unix)]
mod faults;
mod files;
mod fixing;
mod formats;
mod forms;
mod limits;
mod pipelines;
mod repo;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
