//! Which of a finding's fixes `--fix` and `--unsafe-fixes` consider.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::edit::{Op, text_edits};
use crate::model::Document;
use crate::rules::{Finding, Fix};
use crate::syntax::TextEdit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fixes {
    Safe,
    /// The safe ones, and the first choice of the others.
    Unsafe,
}

impl Fixes {
    /// The lowest level that takes a fix without asking, by its rule's own claim.
    pub fn claimed_by(fix: &Fix) -> Option<Fixes> {
        (!fix.manual).then_some(if fix.safe { Fixes::Safe } else { Fixes::Unsafe })
    }

    /// The fixes of a finding that this level considers, best first.
    pub fn choices(self, finding: &Finding) -> impl Iterator<Item = &Fix> {
        finding.fixes.iter().filter(move |fix| Fixes::claimed_by(fix).is_some_and(|it| it <= self))
    }
}

/// The edits for some operations, unless the text check fails in any way.
pub fn verified_edits(ops: &[Op], document: &Document) -> Option<Vec<TextEdit>> {
    let edits = catch_unwind(AssertUnwindSafe(|| text_edits(document.tree(), ops))).ok().flatten();
    edits.filter(|edits| !edits.is_empty())
}
