//! What is particular to renaming a template, a pipeline or an input set.

use crate::analysis::Project;
use crate::ide::locate::locate;
use crate::ide::navigation::entities::{identifier, key_and_holder, nodes};
use crate::ide::navigation::{Doubt, Mention, Sort, Spot};
use crate::model::{Entity, Name};
use crate::project::{Location, Value};
use crate::syntax::Node;

/// The identifiers of the entities of this name that Harness takes for the same one as `target`:
/// the versions of a template, and copies.
pub fn namesakes(project: &Project, target: &Spot, name: &str) -> Vec<Spot> {
    let Some(own) = target.entity(project) else { return Vec::new() };
    let sort = identifier(target.file, own).map(|(sort, _)| sort);
    let is_same = |other: &Entity<'_>| {
        let [own_pipeline, pipeline] = [own, *other].map(|it| it.target().and_then(|it| it.text()));
        other.identifier() == Some(name) && other.scope() == own.scope() && own_pipeline == pipeline
    };
    let same = project.entities().filter(|(_, it)| is_same(it));
    let defined = same.filter_map(|(id, it)| identifier(id.file, it));
    defined.filter(|(it, _)| Some(*it) == sort).map(|(_, value)| Spot::whole(value)).collect()
}

/// For an entity, without the `org.` before it or the `@version` after it.
pub fn bare_name(project: &Project, Mention { sort, spot, name, .. }: &Mention) -> Spot {
    if !sort.is_entity() {
        return spot.clone();
    }
    let node = spot.node(project);
    let text = node.text().unwrap_or_default();
    let end = if text == name { text.len() } else { text.find('@').unwrap_or(text.len()) };
    Spot::new(Value::new(spot.file, node), end.saturating_sub(name.len())..end)
}

/// Refuses a name that the project defines, or that it calls as one that only Harness has.
pub fn check_free(project: &Project, renamed: &[&Mention], new: &str) -> Result<(), String> {
    for definition in renamed.iter().filter(|it| it.spot == it.target) {
        let defined = namesakes(project, &definition.target, new).first().map(Spot::location);
        if let Some(place) = defined.or_else(|| call_of(project, definition, new)) {
            let (word, place) = (definition.sort.word(), locate(project, &place));
            return Err(format!("The {word} name `{new}` is in use at {place}."));
        }
    }
    Ok(())
}

/// A `templateRef` that would lead to this template under the new name.
fn call_of(project: &Project, definition: &Mention, new: &str) -> Option<Location> {
    let scope =
        definition.target.entity(project).filter(|_| definition.sort == Sort::Template)?.scope();
    let files = project.files_mentioning(&Name::Template(new.into()));
    files.flat_map(|file| project.entities_in(file)).find_map(|(id, caller)| {
        let reaches = |prefix: &str| {
            let reference = format!("{prefix}{}", definition.name);
            project.template_versions(&reference, caller.scope()).any(|(_, it)| it.scope() == scope)
        };
        let mut calls =
            nodes(caller).filter(|it| it.key().and_then(Node::text) == Some("templateRef"));
        let call =
            calls.find(|it| it.text().and_then(|it| it.strip_suffix(new)).is_some_and(reaches))?;
        Some(Location { file: id.file, range: call.range() })
    })
}

/// The name under keys that speak of such an entity and are not followed, as a plugin's setting.
pub fn doubts(project: &Project, sort: Sort, name: &str) -> Vec<Doubt> {
    const FOLLOWED: [&str; 5] =
        ["templateRef", "pipeline", "pipelineIdentifier", "inputSetRefs", "inputSetReferences"];
    let word = sort.word().replace(' ', "");
    let speaks_of_it =
        |key: &str| !FOLLOWED.contains(&key) && key.to_lowercase().replace('_', "").contains(&word);
    let is_doubtful = |node: &Node<'_>| {
        node.text().map(Name::unscoped) == Some(name)
            && key_and_holder(*node).is_some_and(|(key, _)| speaks_of_it(key))
    };
    let holding = project.entities().filter(|(_, it)| it.root.tree().text().contains(name));
    let found = holding.flat_map(|(id, entity)| {
        let doubt = move |it: Node<'_>| {
            Doubt::new(id.file, it.range(), "its key is not one that is followed")
        };
        entity.root.descendants().filter(is_doubtful).map(doubt)
    });
    found.collect()
}

/// The name as a string of Terraform's own, such as a resource's `identifier`.
pub fn in_terraform(project: &Project, name: &str) -> Vec<Doubt> {
    let files = project.files().filter(|&file| project.document(file).terraform_file().is_some());
    let found = files.flat_map(|file| {
        let tree = project.document(file).tree();
        let strings = tree.text().match_indices(name).map(|(at, _)| at..at + name.len());
        let own = strings.filter(move |it| {
            let (before, after) = (&tree.text()[..it.start], &tree.text()[it.end..]);
            let opens = ["\"", "\"org.", "\"account."].iter().any(|quote| before.ends_with(quote));
            opens && after.starts_with('"') && !tree.is_yaml_at(it.start)
        });
        own.map(move |range| Doubt::new(file, range, "Terraform is not edited"))
    });
    found.collect()
}

pub fn warning(sort: Sort, old: &str, new: &str) -> String {
    let word = sort.word();
    let left = match sort {
        Sort::Template => "Callers",
        Sort::Pipeline => "Its history, and the triggers and input sets",
        _ => "Triggers and overlays",
    };
    format!(
        "Harness will see `{new}` as a new {word}: create or import it there. {left} outside this repository stay with `{old}`."
    )
}
