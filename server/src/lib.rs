//! A linter and language server for Harness pipeline YAML.

mod cli;
mod lsp;
mod model;
mod workspace;
