//! Rules about the run: locks, clocks and gates.

use super::Rule;

pub static RULES: &[&Rule] = &[];
