//! Names of what is kept in Harness, such as connectors and secrets, from where the project
//! already uses them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Cursor, Offer};
use crate::analysis::Project;
use crate::ide::graph::label;
use crate::ide::navigation::entities::key_and_holder;
use crate::ide::navigation::keys::is_literal;
use crate::ide::{Completion, CompletionKind};
use crate::model::format::reference::*;
use crate::model::format::{Format, Use};
use crate::model::{Entity, Scope};
use crate::project::FileId;
use crate::syntax::{Node, line_start};

/// What stands before the quoted name of a secret.
const SECRET_CALL: &str = "secrets.getValue(";

/// Tells what a value or a list item names. It goes by keys, because asking the catalogue about
/// every node of a project would be slow.
#[derive(Default)]
struct Resources<'a>(FxHashMap<&'a str, Option<Use>>);

impl<'a> Resources<'a> {
    fn at(&mut self, node: Node<'a>) -> Option<Resource> {
        let (key, holder) = key_and_holder(node)?;
        let is_under = |wanted| key_and_holder(holder).is_some_and(|(key, _)| key == wanted);
        let usage = match key {
            "delegateSelectors" => return Some(DELEGATE_SELECTOR),
            "connector" => return Some(CONNECTOR),
            "identifier" => return is_under("infrastructureDefinitions").then_some(INFRASTRUCTURE),
            "org" | "project" if is_under("spec") && holder.get("pipeline").is_some() => {
                Use::of("PipelineStageConfig", key)
            }
            _ => *self.0.entry(key).or_insert_with(|| Use::of("Variable", key)),
        };
        match usage?.within(holder)? {
            // These are offered from their definitions.
            Format::Reference(TEMPLATE | PIPELINE | INPUT_SET) => None,
            Format::Reference(resource) => Some(resource),
            _ => None,
        }
    }
}

/// Whether a name that is written in one scope means the same in another.
fn reaches(resource: Resource, name: &str, from: Scope<'_>, to: Scope<'_>) -> bool {
    let org = |scope| Scope { project: None, ..scope };
    match resource {
        ORGANISATION | DELEGATE_SELECTOR => true,
        _ if name.starts_with("account.") => true,
        _ if resource == PROJECT || name.starts_with("org.") => org(from).agrees_with(org(to)),
        _ => from.agrees_with(to),
    }
}

/// What tells one use of a resource from another: a Jira connector is no use to a Run step.
fn purpose(resource: Resource, node: Node<'_>) -> Option<&str> {
    let key = if resource == INFRASTRUCTURE { "environmentRef" } else { "type" };
    node.ancestors().find_map(|it| it.text_of(key))
}

/// `node` stands where the value goes.
pub fn offers<'a>(cursor: &Cursor<'a>, node: Node<'a>) -> Vec<Offer> {
    let Some(resource) = Resources::default().at(node) else { return Vec::new() };
    let mut scope = cursor.entity.scope();
    if let Some((_, holder)) = key_and_holder(node).filter(|(key, _)| *key == "project") {
        scope.org = holder.text_of("org");
    }
    let place = (cursor.file, cursor.probed.word.start);
    let used = most_used(cursor.run.project, resource, scope, purpose(resource, node), place);
    let offer = |(name, detail)| cursor.value(name, CompletionKind::Value, detail);
    used.into_iter().map(offer).collect()
}

/// `None` unless the cursor is in the name in `secrets.getValue("`.
pub fn secret_in_expression(
    project: &Project,
    file: FileId,
    offset: usize,
) -> Option<Vec<Completion>> {
    let document = project.document(file);
    let text = document.text();
    let (_, argument) = text.get(line_start(text, offset)..offset)?.rsplit_once(SECRET_CALL)?;
    let typed = after_quote(argument).filter(|it| secret_name(it) == *it)?;
    let range = offset - typed.len()..offset + secret_name(&text[offset..]).len();
    let scope = document.entity_at(offset)?.scope();
    let used = most_used(project, SECRET, scope, None, (file, offset));
    let offer = |(name, detail): (&str, String)| Completion {
        label: label(name),
        kind: CompletionKind::Value,
        detail: label(&detail),
        range: range.clone(),
        filter: name.to_owned(),
        text: name.to_owned(),
        snippet: None,
    };
    Some(used.into_iter().filter(|(name, _)| secret_name(name) == *name).map(offer).collect())
}

/// In a quoted value the quote is escaped or doubled.
fn after_quote(argument: &str) -> Option<&str> {
    ["\"", "\\\"", "''", "'"].into_iter().find_map(|quote| argument.strip_prefix(quote))
}

/// The one that `text` starts with.
fn secret_name(text: &str) -> &str {
    text.split(|c: char| !(c.is_alphanumeric() || "_-.$".contains(c))).next().unwrap_or_default()
}

/// Each name with where it is used, those with the same purpose first. The name at `place` is only
/// being typed.
fn most_used<'a>(
    project: &'a Project,
    resource: Resource,
    scope: Scope<'_>,
    wanted: Option<&str>,
    place: (FileId, usize),
) -> Vec<(&'a str, String)> {
    let mut uses: BTreeMap<&str, (bool, usize, Entity<'_>)> = BTreeMap::new();
    let mut resources = Resources::default();
    for (id, entity) in project.entities() {
        for node in entity.root.descendants().filter(|it| !it.is_key()) {
            for (name, at) in names_in(node, resource, &mut resources) {
                let is_typed = id.file == place.0 && (at.start..=at.end).contains(&place.1);
                if !name.is_empty()
                    && is_literal(name)
                    && !is_typed
                    && reaches(resource, name, entity.scope(), scope)
                {
                    let (fits, count, _) = uses.entry(name).or_insert((false, 0, entity));
                    (*fits, *count) = (*fits || purpose(resource, node) == wanted, *count + 1);
                }
            }
        }
    }
    let uses = uses.into_iter().sorted_by_key(|(_, (fits, count, _))| Reverse((*fits, *count)));
    let detail = |count, first: Entity<'_>| match count {
        1 => format!("Used by {}", first.label()),
        _ => format!("Used {count} times, first by {}", first.label()),
    };
    uses.map(|(name, (_, count, first))| (name, detail(count, first))).collect()
}

/// With their places in the file.
fn names_in<'a>(
    node: Node<'a>,
    resource: Resource,
    resources: &mut Resources<'a>,
) -> Vec<(&'a str, Range<usize>)> {
    let Some(text) = node.text().filter(|_| !node.is_null()) else { return Vec::new() };
    let mut names = Vec::new();
    if resources.at(node) == Some(resource) {
        names.push((text, node.range()));
    }
    if resource == SECRET {
        for (at, _) in text.match_indices(SECRET_CALL) {
            let Some(rest) = after_quote(&text[at + SECRET_CALL.len()..]) else { continue };
            let (name, start) = (secret_name(rest), text.len() - rest.len());
            if rest[name.len()..].starts_with(['"', '\'', '\\']) {
                names.push((name, node.source_range(start..start + name.len())));
            }
        }
    }
    names
}
