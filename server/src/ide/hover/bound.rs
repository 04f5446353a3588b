//! What a pipeline's input sets, triggers and parents make of a value that it leaves open.

use super::markdown::{Page, code};
use crate::analysis::{Resolved, Run};
use crate::project::Unit;

/// How many of them are tried.
const MAX_BINDINGS: usize = 50;

/// `resolve` gives the value again, from another run and the same unit in it.
pub fn describe<'a>(
    run: &Run<'a>,
    unit: &Unit<'a>,
    own: &Resolved<'a>,
    page: &mut Page,
    resolve: impl Fn(&Run<'a>, &Unit<'a>) -> Option<Resolved<'a>>,
) {
    if run.binding.is_some() || own.known().is_some() {
        return;
    }
    // Inputs may add units, and a template may be called twice, so neither id nor node will do.
    let path = |run: &Run<'a>, unit: &Unit<'a>| -> Vec<_> {
        run.ancestors(unit).map(|it| it.head.node()).collect()
    };
    let wanted = path(run, unit);
    let value_in = |bound: Run<'a>| {
        let mut namesakes = bound.units.iter().filter(|it| it.head.node() == unit.head.node());
        let value = resolve(&bound, namesakes.find(|it| path(&bound, it) == wanted)?)?;
        let text = value.likely().filter(|&text| Some(text) != own.likely())?;
        let source = run.project.entity(bound.binding.as_ref()?.source).identifier()?;
        Some(format!("{} from {}", code(text), code(source)))
    };
    let runs = run.project.bound_runs_of(run.id).take(MAX_BINDINGS);
    page.list("With inputs:", &runs.filter_map(value_in).collect::<Vec<_>>(), String::clone);
}
