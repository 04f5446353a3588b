//! Terraform and OpenTofu files: the YAML in their Harness resources, and the facts beside it.

mod evaluate;
mod file;
mod module;
mod resource;
#[cfg(test)]
mod tests;

pub use file::TerraformFile;
pub use module::{Contents, Module, path_from};
pub use resource::{Attribute, Declaration, FileUse, Resource, YamlSource};
