//! Renames something that has a definition.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{edits, entities, legality, warning};
use crate::analysis::Project;
use crate::analysis::expressions::is_plain;
use crate::ide::Renaming;
use crate::ide::locate::locate;
use crate::ide::navigation::{Doubt, Mention, Role, Search, Spot, has_word, in_order};
use crate::model::{Dialect, Document, EntityKind, Name};
use crate::project::{FileId, Location, View};
use crate::syntax::{Kind, Node, TextEdit, apply};

pub fn rename(project: &Project, here: &[Mention], new: &str) -> Result<Renaming, String> {
    let Mention { sort, name: old, target, .. } = &here[0];
    let dialect = target.entity(project).map_or(Dialect::V0, |it| it.dialect);
    legality::check_name(*sort, dialect, new)?;

    let mut search = Search::named(project, vec![old, new]);
    let targets = linked_definitions(project, &mut search, here);
    let mentions = search.found.mentions.iter();
    let renamed: Vec<_> = mentions.filter(|it| targets.contains(&it.target)).collect();
    if let Some((word, place)) = clash(project, &search, &renamed, new) {
        return Err(format!("There is already {word} `{new}` at {}.", locate(project, &place)));
    }
    if sort.is_entity() {
        entities::check_free(project, &renamed, new)?;
    }
    let replacements = renamed.iter().map(|it| (&it.spot, replacement(project, it, new, dialect)));
    let edits = edits::text_edits(project, replacements)?;
    if let Some(place) = changed_meaning(project, &search, &edits, [old, new]) {
        let place = locate(project, &place);
        return Err(format!(
            "With the name `{new}`, the reference at {place} would change meaning."
        ));
    }

    let is_relevant = |it: &&Doubt| it.target.as_ref().is_none_or(|it| targets.contains(it));
    let mut doubts: Vec<_> = search.found.doubts.iter().filter(is_relevant).cloned().collect();
    let note = if sort.is_entity() {
        // The line that would tie a file to the entity may be the one that is broken.
        doubts.extend(project.files().flat_map(|file| unread(project, file, old)));
        doubts.extend(entities::doubts(project, *sort, old));
        doubts.extend(entities::in_terraform(project, old));
        Some(entities::warning(*sort, old, new))
    } else {
        doubts.extend(search.files.iter().flat_map(|&file| unread(project, file, old)));
        doubts.extend(in_deployments(project, old));
        doubts.extend(targets.iter().flat_map(|target| namesakes(project, target, old)));
        also_renamed(project, &targets, here)
    };
    let notes = [note, warning::unfollowed(project, old, &doubts)];
    let warning = notes.into_iter().flatten().reduce(|first, second| format!("{first} {second}"));
    let defined_in = targets.iter().map(|it| it.file).collect();
    Ok(Renaming { edits, defined_in, warning })
}

/// The definitions that have to keep one name, because one text in a template refers to them all,
/// or because they are of one entity.
fn linked_definitions(
    project: &Project,
    search: &mut Search<'_>,
    here: &[Mention],
) -> FxHashSet<Spot> {
    let mut targets: FxHashSet<_> = here.iter().map(|it| it.target.clone()).collect();
    let mut spots = targets.clone();
    loop {
        let before = (targets.len(), spots.len());
        if here[0].sort.is_entity() {
            let same =
                targets.iter().flat_map(|it| entities::namesakes(project, it, &here[0].name));
            targets.extend(same.collect::<Vec<_>>());
        }
        let files: BTreeSet<_> = spots.iter().chain(&targets).map(|spot| spot.file).collect();
        files.into_iter().for_each(|file| search.read_users_of(file));
        for Mention { spot, target, .. } in &search.found.mentions {
            if targets.contains(target) || spots.contains(spot) {
                targets.insert(target.clone());
                spots.insert(spot.clone());
            }
        }
        if before == (targets.len(), spots.len()) {
            return targets;
        }
    }
}

fn clash(
    project: &Project,
    search: &Search<'_>,
    renamed: &[&Mention],
    new: &str,
) -> Option<(String, Location)> {
    let lists: FxHashSet<_> = renamed.iter().map(|it| it.role).collect();
    let defined = search.found.mentions.iter().find(|it| {
        it.name == new && matches!(it.role, Role::Definition(Some(_))) && lists.contains(&it.role)
    });
    if let Some(other) = defined {
        let word = other.sort.word();
        let article = if word.starts_with('i') { "an" } else { "a" };
        return Some((format!("{article} {word}"), other.spot.location()));
    }
    // Inputs that are left over from something that once had the new name.
    renamed.iter().filter(|it| it.role == Role::Echo).find_map(|echo| {
        let list = echo.spot.node(project).ancestors().find(|it| it.kind() == Kind::Sequence)?;
        let other = list.items().find(|item| View::identity(*item) == Some(new))?;
        Some(("an input for".to_owned(), Location { file: echo.spot.file, range: other.range() }))
    })
}

fn replacement(project: &Project, mention: &Mention, new: &str, dialect: Dialect) -> TextEdit {
    let part = entities::bare_name(project, mention).part;
    let can_follow_dot = match dialect {
        Dialect::V0 => is_plain(new),
        Dialect::V1 => new.split('-').all(|it| is_plain(it) && !it.is_empty()),
    };
    match mention.role {
        Role::Field { dot } if !can_follow_dot => {
            TextEdit { range: dot..part.end, text: format!("[\"{new}\"]") }
        }
        _ => TextEdit { range: part, text: new.to_owned() },
    }
}

/// Reads the edited files afresh, and finds a mention that no longer leads where it did.
fn changed_meaning(
    project: &Project,
    before: &Search<'_>,
    edits: &[(FileId, Vec<TextEdit>)],
    names: [&str; 2],
) -> Option<Location> {
    let mut edited = Project::default();
    let mut ids = FxHashMap::default();
    for file in with_dependencies(project, &before.files) {
        let document = project.document(file);
        let is_copy = |(other, _): &(FileId, _)| project.document(*other).text() == document.text();
        let document = match edits.iter().find(|(edited, _)| *edited == file) {
            Some((_, edits)) => document.edited(apply(document.text(), edits)),
            // A copy would no longer count as the same entity; `namesakes` tells of it.
            None if edits.iter().any(is_copy) => Document::new(String::new()),
            None => document.clone(),
        };
        ids.insert(file, edited.insert(project.name(file), document));
    }
    edited.refresh();
    let mut after = Search::named(&edited, names.to_vec());
    before.files.iter().for_each(|file| after.read(ids[file]));

    // Edits to values leave each node its id, so ids say what refers to what on both sides.
    let tie = |project: &Project, mention: &Mention| {
        [&mention.spot, &mention.target]
            .map(|it| (project.name(it.file).to_owned(), it.host, it.scalar))
    };
    let starts = after.found.mentions.iter().map(|it| (tie(&edited, it), it.spot.part.start));
    let mut remaining = starts.unique().counts_by(|(tie, _)| tie);
    let is_kept =
        |spot: &Spot| ids.get(&spot.file).is_some_and(|&id| !edited.document(id).text().is_empty());
    let kept = before.found.mentions.iter().filter(|it| is_kept(&it.spot) && is_kept(&it.target));
    for mention in kept.unique_by(|it| (tie(project, it), it.spot.part.start)) {
        match remaining.get_mut(&tie(project, mention)) {
            Some(count @ 1..) => *count -= 1,
            _ => return Some(mention.spot.location()),
        }
    }
    None
}

/// These files, and those that define what they call, feed or chain.
fn with_dependencies(project: &Project, files: &FxHashSet<FileId>) -> FxHashSet<FileId> {
    let (mut all, mut pending) = (files.clone(), Vec::from_iter(files.iter().copied()));
    while let Some(file) = pending.pop() {
        let named = project.mentions(file).iter().flat_map(|it| project.named(it.clone()));
        pending.extend(named.map(|(id, _)| id.file).filter(|&file| all.insert(file)));
    }
    all
}

/// The text that holds the name and could not be parsed.
pub fn unread(project: &Project, file: FileId, name: &str) -> Vec<Doubt> {
    let document = project.document(file);
    let broken = document.entities().filter(|it| it.input_yaml.is_none());
    let broken = broken.filter_map(|it| Some(it.body.get("inputYaml")?.range()));
    let ranges = document.tree().gaps().iter().map(|gap| gap.range.clone()).chain(broken);
    let holding =
        ranges.filter(|it| document.text().get(it.clone()).is_some_and(|it| has_word(it, name)));
    holding.map(|range| Doubt::new(file, range, "it is not valid YAML")).collect()
}

/// Other definitions of the pipeline or template around `target`, which its users may mean instead.
fn namesakes(project: &Project, target: &Spot, name: &str) -> Vec<Doubt> {
    let Some(own) = target.entity(project) else {
        return Vec::new();
    };
    let is_used = |it: &Name| {
        project.files_mentioning(it).any(|file| has_word(project.document(file).text(), name))
    };
    let others = Name::of(own).filter(is_used).into_iter().flat_map(|it| project.named(it));
    let others = others.filter(|(_, it)| {
        it.root != own.root && it.scope().agrees_with(own.scope()) && it.version() == own.version()
    });
    let why = match own.kind {
        EntityKind::Template => "it defines the same template, so callers may mean either",
        _ => "it defines the same pipeline, so input sets and triggers may mean either",
    };
    others.map(|(id, it)| Doubt::new(id.file, it.root.range(), why)).collect()
}

/// Services, environments and the like are read by whichever pipeline deploys them.
fn in_deployments(project: &Project, name: &str) -> Vec<Doubt> {
    let reads_it = |node: &Node<'_>| {
        let text = node.text().unwrap_or_default();
        let mut paths = text.split("<+").skip(1).filter_map(|it| it.split('>').next());
        paths.any(|it| {
            ["pipeline.", "stage.", "execution."].iter().any(|root| it.starts_with(root))
                && has_word(it, name)
        })
    };
    let deployed = project.entities().filter(|(_, it)| it.deployment_kind().is_some());
    let found = deployed.flat_map(|(id, entity)| {
        let why = "any pipeline may deploy it, so it is not edited";
        entity
            .root
            .descendants()
            .filter(reads_it)
            .map(move |it| Doubt::new(id.file, it.range(), why))
    });
    found.collect()
}

fn also_renamed(project: &Project, targets: &FxHashSet<Spot>, here: &[Mention]) -> Option<String> {
    let others = targets.iter().filter(|it| here.len() > 1 || **it != here[0].target);
    let places = in_order(project, others.map(Spot::location));
    let list = warning::list(places.iter().map(|place| locate(project, place)));
    (!places.is_empty()).then(|| {
        format!("A shared template refers to `{}`, so it was also renamed at {list}.", here[0].name)
    })
}
