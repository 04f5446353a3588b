//! A picture of one file's runs, as text, Mermaid or SVG.

mod bands;
mod builder;
mod describe;
mod input_sets;
mod label;
mod mermaid;
mod picture;
mod svg;
mod text;

pub use input_sets::{input_sets, run_under};
pub(super) use label::label;
pub use picture::{Picture, Positions};
pub use text::Tone;
