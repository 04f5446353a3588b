//! Names of what is kept in Harness, such as connectors and secrets, from where the project
//! already uses them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Cursor, Offer};
use crate::analysis::Project;
use crate::ide::graph::label;
use crate::ide::{Completion, CompletionKind};
use crate::model::{Entity, Scope};
use crate::project::FileId;
use crate::syntax::{Kind, Node, has_placeholder, line_start};

/// What stands before the quoted name of a secret.
const SECRET_CALL: &str = "secrets.getValue(";

#[derive(Clone, Copy, PartialEq)]
enum Resource {
    Org,
    Project,
    Connector,
    Secret,
    UserGroup,
    DelegateSelector,
    Service,
    Environment,
    EnvironmentGroup,
    Infrastructure,
}

impl Resource {
    /// What a value or a list item names.
    fn at(node: Node<'_>) -> Option<Self> {
        let (key, holder) = key_and_holder(node)?;
        let outer = || key_and_holder(holder).map(|(key, _)| key);
        Some(match key {
            "orgIdentifier" => Self::Org,
            "projectIdentifier" => Self::Project,
            "org" if outer() == Some("spec") && holder.get("pipeline").is_some() => Self::Org,
            "project" if outer() == Some("spec") && holder.get("pipeline").is_some() => {
                Self::Project
            }
            "connector" | "secretManagerRef" => Self::Connector,
            _ if key.ends_with("onnectorRef") => Self::Connector,
            "value" | "default" if holder.text_of("type") == Some("Secret") => Self::Secret,
            "credentialsRef" => Self::Secret,
            _ if key.ends_with("ecretRef") || key.ends_with("asswordRef") => Self::Secret,
            "userGroups" => Self::UserGroup,
            "delegateSelectors" => Self::DelegateSelector,
            "serviceRef" => Self::Service,
            "environmentRef" => Self::Environment,
            "envGroupRef" => Self::EnvironmentGroup,
            "identifier" if outer() == Some("infrastructureDefinitions") => Self::Infrastructure,
            _ => return None,
        })
    }

    /// Whether a name that is written in one scope means the same in another.
    fn reaches(self, name: &str, from: Scope<'_>, to: Scope<'_>) -> bool {
        let org = |scope| Scope { project: None, ..scope };
        match self {
            Self::Org | Self::DelegateSelector => true,
            _ if name.starts_with("account.") => true,
            _ if self == Self::Project || name.starts_with("org.") => {
                org(from).agrees_with(org(to))
            }
            _ => from.agrees_with(to),
        }
    }
}

fn key_and_holder(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    let list = node.parent().filter(|it| it.kind() == Kind::Sequence);
    let key = list.unwrap_or(node).key()?;
    key.text().zip(key.parent())
}

/// What tells one use of a resource from another: a Jira connector is no use to a Run step.
fn purpose(node: Node<'_>) -> Option<&str> {
    let beside = |key| node.ancestors().find_map(|it| it.text_of(key));
    match Resource::at(node)? {
        Resource::Infrastructure => beside("environmentRef"),
        _ => beside("type"),
    }
}

/// `node` stands where the value goes.
pub fn offers<'a>(cursor: &Cursor<'a>, node: Node<'a>) -> Vec<Offer> {
    let Some(resource) = Resource::at(node) else { return Vec::new() };
    let mut scope = cursor.entity.scope();
    if let Some((_, holder)) = key_and_holder(node).filter(|(key, _)| *key == "project") {
        scope.org = holder.text_of("org");
    }
    let place = (cursor.file, cursor.probed.word.start);
    let used = most_used(cursor.run.project, resource, scope, purpose(node), place);
    used.into_iter()
        .map(|(name, detail)| cursor.value(name, CompletionKind::Value, detail))
        .collect()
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
    let used = most_used(project, Resource::Secret, scope, None, (file, offset));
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
    for (id, entity) in project.entities() {
        for node in entity.root.descendants().filter(|it| !it.is_key()) {
            for (name, at) in names_in(node, resource) {
                let is_typed = id.file == place.0 && (at.start..=at.end).contains(&place.1);
                let is_literal = !(name.is_empty()
                    || name.contains("<+")
                    || name.contains("${")
                    || has_placeholder(name));
                if is_literal && !is_typed && resource.reaches(name, entity.scope(), scope) {
                    let (fits, count, _) = uses.entry(name).or_insert((false, 0, entity));
                    (*fits, *count) = (*fits || purpose(node) == wanted, *count + 1);
                }
            }
        }
    }
    let mut uses: Vec<_> = uses.into_iter().collect();
    uses.sort_by_key(|(_, (fits, count, _))| Reverse((*fits, *count)));
    let detail = |count, first: Entity<'_>| match count {
        1 => format!("Used by {}", first.label()),
        _ => format!("Used {count} times, as by {}", first.label()),
    };
    uses.into_iter().map(|(name, (_, count, first))| (name, detail(count, first))).collect()
}

/// With their places in the file.
fn names_in(node: Node<'_>, resource: Resource) -> Vec<(&str, std::ops::Range<usize>)> {
    let Some(text) = node.text().filter(|_| !node.is_null()) else { return Vec::new() };
    let mut names = Vec::new();
    if Resource::at(node) == Some(resource) {
        names.push((text, node.range()));
    }
    if resource == Resource::Secret {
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
