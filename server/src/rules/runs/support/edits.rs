//! Bounds and shares the work of the fixes that rearrange steps.

use std::cell::{Cell, OnceCell};

use super::repoint::References;
use crate::analysis::Run;
use crate::project::Unit;

/// In units. Thousands of fixes that each look through one huge stage would take minutes.
const MAX_EFFORT: usize = 100_000;

/// What the fixes that move and insert steps share within a run.
#[derive(Default)]
pub struct Edits<'a> {
    pub(super) references: OnceCell<References<'a>>,
    effort: Cell<usize>,
}

impl<'a> Edits<'a> {
    /// Counts one more look through a unit's stage. `None` once that has been done too often.
    pub(super) fn spend_on(&self, run: &Run<'a>, unit: &Unit<'a>) -> Option<()> {
        let stage = run.stage_of(unit).unwrap_or(run.root());
        self.spend(stage.end - stage.id)
    }

    pub fn spend(&self, units: usize) -> Option<()> {
        let spent = self.effort.replace(self.effort.get() + units);
        (spent <= MAX_EFFORT).then_some(())
    }
}
