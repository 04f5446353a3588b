//! Inlay hints: a Queue's resolved key, and an approval's real limit where a shorter clock cuts it.

use std::ops::Range;

use super::InlayHint;
use super::glossary::proviso;
use super::graph::label;
use crate::analysis::locks::Lock;
use crate::analysis::{Project, Run, clocks};
use crate::model::input::is_input;
use crate::project::{FileId, Unit, Value};
use crate::rules::{FLAG, Settings};
use crate::syntax::Style;

pub fn inlay_hints(
    project: &Project,
    file: FileId,
    within: Range<usize>,
    settings: &Settings,
) -> Vec<InlayHint> {
    let mut hints = Vec::new();
    for (_, entity) in project.entities_in(file) {
        let run = project.run_around(file, entity);
        let keys = run.locks.iter().filter_map(resolved_key);
        let approvals = run.active_in(run.root()).filter(|it| it.action.is_approval());
        let limits = approvals.filter_map(|approval| real_limit(&run, approval, settings));
        for (value, text, tooltip) in keys.chain(limits) {
            let place = run.own_location(value);
            let offset = place.range.end;
            let is_shown = within.start <= offset && offset <= within.end;
            if place.file == file && is_shown && value.node.style() != Style::BlockScalar {
                hints.push(InlayHint { offset, label: label(&text), tooltip });
            }
        }
    }
    hints.sort_by_key(|hint| hint.offset);
    hints.dedup();
    hints
}

/// The value that a hint follows, its label and its tooltip.
type Hint<'a> = (Value<'a>, String, String);

fn resolved_key<'a>(lock: &Lock<'a>) -> Option<Hint<'a>> {
    let key = lock.key.as_ref()?;
    let written = key.value.text()?;
    let (label, is_news) = match key.value.is_own() {
        true => (format!("= {}", key.text), key.text != written && !is_input(written)),
        false => (format!("key {}", key.text), !is_input(&key.text)),
    };
    let tooltip = format!("The key that this Queue takes{}.", proviso(key.certainty));
    is_news.then_some((key.value, label, tooltip))
}

fn real_limit<'a>(run: &Run<'a>, approval: &Unit<'a>, settings: &Settings) -> Option<Hint<'a>> {
    let (own, clocks) =
        (run.timeout(approval)?, run.clocks_around(approval, settings.stage_timeout_flag));
    let (first, limit) = clocks::first_to_end(&clocks).filter(|(_, it)| *it < own.duration)?;
    let noun = first.noun();
    let (verb, unless) = match first.hangs_on_flag {
        true => ("may be cut", format!(", unless {FLAG} is on")),
        false => ("cut", String::new()),
    };
    let tooltip = format!(
        "The approval may wait {own}, but its {noun} ends {limit} after it starts{unless}."
    );
    let value = own.stated.map_or(approval.mark, |stated| stated.value);
    Some((value, format!("{verb} to {limit} by the {noun}"), tooltip))
}
