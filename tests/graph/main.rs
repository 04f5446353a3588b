//! `harnesslint graph` and `harnesslint locks`, driven as a user would.

mod docs;
mod findings;
mod locks;
mod names;
mod picture;
mod repo;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
