//! Renames a queue key in every file that spells it out.

use rustc_hash::FxHashSet;

use super::names::unread;
use super::{edits, legality, warning};
use crate::analysis::Project;
use crate::ide::Renaming;
use crate::ide::locate::locate;
use crate::ide::navigation::keys::{self, Key};
use crate::ide::navigation::{Doubt, Role, Search, Spot};
use crate::syntax::TextEdit;

pub fn rename(project: &Project, old: &str, new: &str) -> Result<Renaming, String> {
    legality::check_key(new)?;
    let all: Vec<_> = keys::all(project).collect();
    if let Some(other) = all.iter().find(|it| it.text == new) {
        let place = locate(project, &other.spot.location());
        return Err(format!("The queue key `{new}` is in use at {place}; two locks would merge."));
    }
    let uses: Vec<_> = all.iter().filter(|it| it.text == old).collect();
    let shared = shared_variables(project, &all, &uses);
    let is_shared = |key: &Key| key.through.iter().any(|(name, _)| shared.contains(name));
    let kept: FxHashSet<_> = uses.iter().filter(|it| is_shared(it)).map(|it| &it.spot).collect();
    let literal: Vec<_> =
        uses.iter().filter(|it| it.is_literal && !kept.contains(&it.spot)).collect();
    if literal.is_empty() {
        return Err("This key is the value of a variable that has other uses too.".into());
    }
    let is_argument = |it: &Spot| it.node(project).text().map(str::len) != Some(it.part.len());
    if new.contains([',', '(', ')', '"', '\'', '\\'])
        && let Some(key) = literal.iter().find(|it| is_argument(&it.spot))
    {
        let place = locate(project, &key.spot.location());
        return Err(format!("`{new}` cannot be written in the runtime input at {place}."));
    }
    let patch = |spot: &Spot| TextEdit { range: spot.part.clone(), text: new.to_owned() };
    let edits = edits::text_edits(project, literal.iter().map(|it| (&it.spot, patch(&it.spot))))?;

    let doubt = |key: &Key| {
        let why = match key.text == old {
            _ if key.is_literal => return None,
            true if is_shared(key) => "its variable has other uses, so it keeps the old lock",
            true if key.through.is_empty() => "it is computed, so it keeps the old lock",
            false if keys::may_become(&key.text, old) => "it is computed, and may give this key",
            _ => return None,
        };
        Some(Doubt::new(key.spot.file, key.spot.range.clone(), why))
    };
    let mut doubts: Vec<_> = all.iter().filter_map(doubt).collect();
    doubts.extend(project.entities().flat_map(|(id, _)| unread(project, id.file, old)));
    let warning = warning::unfollowed(project, old, &doubts);
    Ok(Renaming { edits, defined_in: Vec::new(), warning })
}

/// The variables that hold the key and are also read by something that is not a whole key.
fn shared_variables<'k>(project: &Project, all: &[Key], uses: &[&'k Key]) -> FxHashSet<&'k Spot> {
    let scalar = |spot: &Spot| (spot.file, spot.host, spot.scalar);
    let readers = all.iter().flat_map(|key| &key.through);
    let readers: FxHashSet<_> = readers.map(|(_, reader)| scalar(reader)).collect();
    let through = uses.iter().flat_map(|key| &key.through);
    let mut variables: FxHashSet<_> = through.map(|(name, _)| name).collect();
    variables.retain(|&variable| {
        let mut search = Search::named(project, Vec::from_iter(variable.node(project).text()));
        search.read_users_of(variable.file);
        search.found.mentions.iter().any(|it| {
            it.target == *variable
                && matches!(it.role, Role::Reference | Role::Field { .. })
                && !readers.contains(&scalar(&it.spot))
        })
    });
    variables
}
