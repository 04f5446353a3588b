//! Go to definition and find references.
//!
//! Both rest on [`Mention`]s, which tie a name where it is written to its definition. They are
//! found by reading whole runs, so a name in a template means what each caller makes of it.

pub(super) mod entities;
pub(super) mod keys;
mod mention;
mod paths;
mod reading;
mod search;
#[cfg(test)]
mod tests;

pub(super) use mention::{Doubt, Mention, Role, Sort, Spot, has_word};
pub(super) use search::Search;

use itertools::Itertools;

use super::Definition;
use crate::analysis::Project;
use crate::project::{FileId, Location};

/// A queue key has no definition of its own, so it leads to each place that spells it out.
pub fn definition(project: &Project, file: FileId, offset: usize) -> Option<Definition> {
    let here = Search::at(project, file, offset);
    if let Some(first) = here.first() {
        let targets = in_order(project, here.iter().map(|it| it.target.location()));
        return Some(Definition { origin: first.spot.range.clone(), targets });
    }
    let key = keys::at(project, file, offset)?;
    let (literal, computed): (Vec<_>, Vec<_>) =
        keys::uses(project, &key.text).into_iter().partition(|it| it.is_literal);
    let uses = if literal.is_empty() { computed } else { literal };
    let targets = in_order(project, uses.iter().map(|it| it.spot.location()));
    Some(Definition { origin: key.spot.range, targets })
}

pub fn references(
    project: &Project,
    file: FileId,
    offset: usize,
    with_definition: bool,
) -> Vec<Location> {
    let here = Search::at(project, file, offset);
    let Some(first) = here.first() else {
        let uses = keys::at(project, file, offset).map(|key| keys::uses(project, &key.text));
        return in_order(project, uses.iter().flatten().map(|it| it.spot.location()));
    };
    let mut search = Search::named(project, vec![&first.name]);
    here.iter().for_each(|it| search.read_users_of(it.target.file));
    let found = search.found.mentions.iter().filter(|mention| {
        here.iter().any(|it| it.target == mention.target)
            && (with_definition || mention.spot != mention.target)
    });
    in_order(project, found.map(|it| it.spot.location()))
}

/// By file name and position, each once.
pub(super) fn in_order(project: &Project, places: impl Iterator<Item = Location>) -> Vec<Location> {
    let key = |it: &Location| (project.name(it.file), it.range.start, it.range.end);
    places.sorted_by_key(key).dedup().collect()
}
