//! What several rules need: questions about gates and clocks, and edits to steps.

pub mod gates;
pub mod leave_group;
mod repoint;
pub mod steps;
pub mod timeouts;

use std::cell::{Cell, OnceCell};

use crate::project::{Run, Unit};

/// In units. Thousands of fixes that each look through one huge stage would take minutes.
const MAX_EFFORT: usize = 100_000;

/// What the fixes that move and insert steps share within a run.
#[derive(Default)]
pub struct Edits<'a> {
    references: OnceCell<repoint::References<'a>>,
    effort: Cell<usize>,
}

impl<'a> Edits<'a> {
    /// Counts one more look through a unit's stage. `None` once that has been done too often.
    fn spend_on(&self, run: &Run<'a>, unit: &Unit<'a>) -> Option<()> {
        let stage = run.stage_of(unit).unwrap_or(run.root());
        let spent = self.effort.replace(self.effort.get() + (stage.end - stage.id));
        (spent <= MAX_EFFORT).then_some(())
    }
}
