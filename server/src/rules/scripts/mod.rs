//! Rules about whether a step's script can run.

mod script_syntax;
mod shellcheck;

use std::cell::OnceCell;

use super::{Rule, RunContext};
use crate::analysis::scripts::Shell;
use crate::project::Script;
pub use shellcheck::RULE as SHELLCHECK;

pub static RULES: &[&Rule] = &[&script_syntax::RULE, &SHELLCHECK];

/// What the rules about scripts work out once for a run and share.
#[derive(Default)]
pub struct Shared<'a>(OnceCell<Vec<Script<'a>>>);

pub(super) fn scripts<'a>(context: &'a RunContext<'a>) -> &'a [Script<'a>] {
    context.scripts.0.get_or_init(|| context.run.scripts())
}

/// The Sh and Bash scripts that no other run has: not a template's, nor in a run with inputs the
/// pipeline's.
pub(super) fn own_shell_scripts<'a>(
    context: &'a RunContext<'a>,
) -> impl Iterator<Item = (&'a Script<'a>, Shell)> {
    let run = context.run;
    let own = scripts(context).iter().filter(move |Script { value, .. }| {
        value.is_own() && (run.binding.is_none() || value.file != run.id.file)
    });
    own.filter_map(|script| Some((script, Shell::of(script)?)))
}
