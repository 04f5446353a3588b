//! Completion. The word under the cursor is swapped for a probe and the line is completed, so that
//! the tree, the catalogue and the run say what belongs there.

mod configuration;
mod expressions;
mod identifiers;
mod inputs;
mod items;
mod keys;
mod matching;
mod names;
mod probe;
mod queue_keys;
mod required;
mod starters;
mod steps;
mod stub;
mod used;
mod values;

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::graph::label;
use super::{Completion, CompletionKind};
use crate::analysis::expressions::Owners;
use crate::analysis::{Project, Run};
use crate::edit::{Layout, yaml_string};
use crate::model::Entity;
use crate::model::catalogue::Catalogue;
use crate::project::{FileId, Location, Unit};
use crate::rules::Settings;
use crate::syntax::{Kind, Node, Style};
pub use configuration::complete_configuration;
use probe::ProbedText;
pub use starters::{STARTERS, Starter, complete_new_file};
use stub::Stub;

/// Best first.
pub fn complete(
    project: &Project,
    file: FileId,
    offset: usize,
    settings: &Settings,
) -> Vec<Completion> {
    let document = project.document(file);
    if !document.is_harness() || !document.tree().is_yaml_at(offset) {
        return Vec::new();
    } else if let Some(secrets) = used::secret_in_expression(project, file, offset) {
        return secrets;
    }
    let ask = |probed: &ProbedText, source| answer(project, file, settings, probed, source);
    let in_expression = ProbedText::of_expression(document, offset);
    let mut found =
        in_expression.and_then(|it| ask(&it, expressions::offers)).unwrap_or_else(|| {
            let candidates = ProbedText::of_structure(document, offset);
            candidates.iter().filter_map(|probed| ask(probed, structure)).flatten().collect()
        });
    let mut seen = FxHashSet::default();
    found.retain(|it| seen.insert((it.label.clone(), it.text.clone())));
    if found.iter().any(Completion::depends_on_typed_word) {
        matching::put_matches_first(&mut found, document.text(), offset);
    }
    found
}

/// `None` when the cursor is not in a place of the kind that it serves.
type Source = for<'a> fn(&Cursor<'a>) -> Option<Vec<Offer>>;

fn answer(
    project: &Project,
    file: FileId,
    settings: &Settings,
    probed: &ProbedText,
    source: Source,
) -> Option<Vec<Completion>> {
    let (entity, probe) = (probed.entity()?, probed.node()?);
    let run = project.run_around(file, entity);
    let owners = run.owners();
    let (unit, catalogue) = (owners.around(probe).0, settings.catalogue());
    let cursor = Cursor { probed, file, entity, probe, run: &run, owners, unit, catalogue };
    Some(finish(probed, source(&cursor)?))
}

/// Writes the offers out for the place of the probe.
fn finish(probed: &ProbedText, offers: Vec<Offer>) -> Vec<Completion> {
    let layout = Layout::new(probed.document.tree(), probed.word.start);
    let write = |offer: Offer| {
        let stub = if probed.adds_dash { Stub::List(vec![offer.stub]) } else { offer.stub };
        let (text, snippet) = stub.render(&layout, probed.lead, probed.column);
        Completion {
            label: label(&offer.label),
            kind: offer.kind,
            detail: label(&offer.detail),
            range: probed.word.clone(),
            filter: offer.filter,
            text,
            snippet,
        }
    };
    offers.into_iter().map(write).collect()
}

fn structure(cursor: &Cursor<'_>) -> Option<Vec<Offer>> {
    let probe = cursor.probe;
    if probe.text() != Some(probe::PROBE) {
        return None;
    } else if !probe.is_key() {
        return Some(values::offers(cursor, probe));
    }
    let mapping = probe.parent()?;
    let list = mapping.parent().filter(|it| it.kind() == Kind::Sequence);
    let list = list.filter(|_| mapping.entries().count() == 1 && cursor.probed.starts_block(probe));
    let Some(list) = list else {
        return (!cursor.probed.adds_dash).then(|| keys::offers(cursor, mapping));
    };
    // `key:` with a dash right below it is a list only in a file that is written that way.
    if cursor.probed.starts_flush_list(list)
        && Layout::new(cursor.probed.document.tree(), 0).sequence_indent > 0
    {
        return None;
    }
    Some(inputs::items(cursor, list).unwrap_or_else(|| {
        let whole = items::offers(cursor, mapping).unwrap_or_default();
        let rest = values::offers(cursor, mapping).into_iter().chain(keys::offers(cursor, mapping));
        whole.into_iter().chain(rest).collect()
    }))
}

/// The probe, and all that is known around it.
struct Cursor<'a> {
    probed: &'a ProbedText,
    file: FileId,
    entity: Entity<'a>,
    probe: Node<'a>,
    run: &'a Run<'a>,
    owners: Owners<'a>,
    /// The innermost unit around the probe.
    unit: &'a Unit<'a>,
    catalogue: &'a Catalogue,
}

impl<'a> Cursor<'a> {
    fn stage(&self) -> Option<&'a Unit<'a>> {
        self.run.stage_of(self.unit)
    }

    /// Whether an entry of the project's index is only the half-typed word itself.
    fn is_at(&self, place: &Location) -> bool {
        let Range { start, end } = self.probed.word;
        place.file == self.file && place.range.start <= end && start <= place.range.end
    }

    fn key(&self, key: &str, detail: String, value: impl FnOnce() -> Stub) -> Offer {
        Offer::new(key, CompletionKind::Key, detail, self.probed.entry(self.probe, key, value))
    }

    /// Offers a text of the user's own as the value.
    fn value(&self, text: &str, kind: CompletionKind, detail: impl Into<String>) -> Offer {
        let spelt = match self.probe.style() {
            Style::SingleQuoted => text.replace('\'', "''"),
            Style::DoubleQuoted => text.replace('\\', "\\\\").replace('"', "\\\""),
            _ => yaml_string(text, self.probe.parent().is_some_and(Node::is_flow)),
        };
        Offer::new(text, kind, detail, Stub::Fixed(spelt))
    }
}

struct Offer {
    label: String,
    /// The words that it is found by.
    filter: String,
    kind: CompletionKind,
    detail: String,
    stub: Stub,
}

impl Offer {
    fn new(label: &str, kind: CompletionKind, detail: impl Into<String>, stub: Stub) -> Self {
        let (label, filter) = (label.to_owned(), label.to_owned());
        Self { label, filter, kind, detail: detail.into(), stub }
    }

    fn found_by(self, words: String) -> Self {
        Self { filter: words, ..self }
    }

    /// Inserts its label.
    fn word(word: &str, kind: CompletionKind, detail: impl Into<String>) -> Self {
        Self::new(word, kind, detail, Stub::fixed(word))
    }
}
