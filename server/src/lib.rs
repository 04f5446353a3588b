//! A linter and language server for Harness pipeline YAML.
//!
//! The product is the `harnesslint` binary; this library exposes only its entry point.

mod analysis;
#[cfg(test)]
mod cases;
mod cli;
mod edit;
mod fix;
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
mod ide;
mod lsp;
mod model;
mod policy;
mod project;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod reference_material;
mod rules;
mod syntax;
mod workspace;

pub use cli::run;
