//! What a finding is known by across edits, moves and versions of harnesslint: its rule, its entity
//! and the identifiers above it.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::git::repository_of;
use super::paths::name_below;
use crate::model::secrets::masked;
use crate::model::terraform::Resource;
use crate::model::{DeploymentKind, Document, Entity, EntityKind};
use crate::rules::{Finding, Rule};
use crate::syntax::{Node, has_placeholder};

const MAX_HINT: usize = 80;

pub struct Identity {
    pub entity: String,
    pub entry: Entry,
}

/// A finding within its entity, as a baseline stores it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    /// The identifiers from the stage down, joined by `/`.
    #[serde(rename = "in", default, skip_serializing_if = "String::is_empty")]
    pub within: String,
    pub rule: String,
    /// The file name of the policy that denied.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub policy: String,
    /// No part of the identity. Where there are more findings than before, it tells which is new.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub key: String,
}

impl Identity {
    /// One for each finding of a file. `file` names what has no identifier of its own.
    pub fn of_each(findings: &[Finding], document: &Document, file: &str) -> Vec<Self> {
        let entities: Vec<_> = document.entities().collect();
        let of = |finding: &Finding| {
            let offset = finding.range.start;
            if let Some((resource, key)) = attribute_at(document, offset) {
                let entry =
                    Entry { rule: finding.rule.name.into(), key: key.into(), ..Entry::default() };
                return Self { entity: resource_name(resource), entry };
            }
            let after = entities.partition_point(|it| it.root.range().start <= offset);
            let entity = entities.get(after.saturating_sub(1)).copied();
            let (within, key) = entity.map(|it| position(it, offset)).unwrap_or_default();
            let key = masked(&hint(finding, document, key)).into_owned();
            let within = masked(&within).into_owned();
            let policy = finding.policy.as_deref().unwrap_or_default().to_owned();
            Self {
                entity: entity.and_then(entity_name).unwrap_or_else(|| file_name(file)),
                entry: Entry { within, rule: finding.rule.name.to_owned(), policy, key },
            }
        };
        findings.iter().map(of).collect()
    }

    /// For a finding in a file that is not Harness's, such as a configuration.
    pub fn in_file(path: &Path, rule: &Rule) -> Self {
        let file = &name_below(repository_of(path).unwrap_or(path), path);
        Self {
            entity: file_name(file),
            entry: Entry { rule: rule.name.into(), ..Entry::default() },
        }
    }

    pub fn fingerprint(&self) -> String {
        sha1_smol::Sha1::from(self.entry.parts(&self.entity).join("\n")).digest().to_string()
    }
}

impl Entry {
    /// Equal for findings that are the same one.
    fn parts<'a>(&'a self, entity: &'a str) -> [&'a str; 4] {
        [entity, &self.within, &self.rule, &self.policy]
    }
}

/// A denial's message, or else the key, with the marked word if that is a part of its value.
fn hint(finding: &Finding, document: &Document, key: String) -> String {
    let (tree, range) = (document.tree(), &finding.range);
    let word = tree.text().get(range.clone()).filter(|word| {
        tree.node_at(range.start).is_some_and(|it| it.text().is_some() && it.range() != *range)
            && word.len() <= MAX_HINT
            && word.bytes().all(|it| it.is_ascii_graphic())
            && finding.rule.name != "secret-in-plain-text"
    });
    match (&finding.policy, word) {
        (Some(_), _) => finding.message.clone(),
        (None, Some(word)) => format!("{key} {word}"),
        (None, None) => key,
    }
}

/// Every name under which the findings of a file can be known.
pub fn entity_names(document: &Document, file: &str) -> BTreeSet<String> {
    let resources = document.resources().iter().map(resource_name);
    document.entities().filter_map(entity_name).chain(resources).chain([file_name(file)]).collect()
}

/// The Terraform resource that has an offset outside its YAML, and the attribute there.
fn attribute_at(document: &Document, offset: usize) -> Option<(&Resource, &str)> {
    document.resources().iter().find_map(|resource| {
        let own = resource.attributes.iter().map(|it| (&it.range, &*it.name));
        let mut all = own.chain(resource.yaml_key.iter().map(|range| (range, "yaml")));
        Some((resource, all.find(|(range, _)| range.contains(&offset))?.1))
    })
}

fn resource_name(resource: &Resource) -> String {
    format!("resource {}.{}", resource.kind, resource.label)
}

fn file_name(file: &str) -> String {
    format!("file {file}")
}

/// `None` for a fragment, and where a templating tool fills in the identifier.
pub fn entity_name(entity: Entity<'_>) -> Option<String> {
    let identifier = entity.identifier().filter(|it| !has_placeholder(it) && !it.contains("<+"))?;
    let kind = match entity.kind {
        EntityKind::Pipeline => "pipeline",
        EntityKind::Template => "template",
        EntityKind::InputSet | EntityKind::Overlay => "input-set",
        EntityKind::Trigger => "trigger",
        EntityKind::Deployment(kind) => kind.word(),
        EntityKind::Fragment => return None,
    };
    let scope = entity.scope();
    let pipeline =
        entity.target().and_then(Node::text).or(entity.owner(DeploymentKind::Environment));
    let parts = [scope.org, scope.project, pipeline, Some(identifier)];
    // What a templating tool calls an unknown is no part of the identity.
    let fixed = |it| if has_placeholder(it) { "*" } else { it };
    let path = parts.into_iter().flatten().map(fixed).join("/");
    let version = entity.version().map(|it| format!("@{}", fixed(it))).unwrap_or_default();
    Some(format!("{kind} {path}{version}"))
}

/// The identifiers above an offset, and the key there.
fn position(entity: Entity<'_>, offset: usize) -> (String, String) {
    let Some(marked) = entity.scalar_at(offset).or_else(|| entity.root.tree().node_at(offset))
    else {
        return Default::default();
    };
    // A finding about a whole step is on the key `step`, which lies outside the step's mapping.
    let node = marked.value().unwrap_or(marked);
    let below_entity = node.ancestors().filter(|it| *it != entity.body);
    let mut identifiers: Vec<_> = below_entity.filter_map(identifier).collect();
    identifiers.reverse();
    let key = node.ancestors().find_map(Node::key).and_then(Node::text);
    (identifiers.join("/"), key.unwrap_or_default().to_owned())
}

/// A variable, and any other list item that has no identifier, goes by its name.
fn identifier(node: Node<'_>) -> Option<&str> {
    let name = || node.text_of("name").filter(|_| node.parent().is_some() && node.key().is_none());
    node.text_of("identifier").or_else(|| node.text_of("id")).or_else(name)
}

/// An entity, a finding in it, and what tells that from others of its identity.
pub type Item<'a> = (&'a str, &'a Entry, &'a str);

/// For each of `now`, the position of the one of `before` that it is. Each of those is given once.
///
/// Among equal identities, equal hints are paired first. A denial of the whole entity is also known by
/// its message alone, since a new stage or step may bear a word of that as its name.
pub fn pair<'a>(now: &[Item<'a>], before: &[Item<'a>]) -> Vec<Option<usize>> {
    pair_by(now, before, |&(entity, entry, _)| (entry.parts(entity), ""))
}

/// The same, but one that marks another word of a value is another finding. That holds only where
/// one version of harnesslint found both.
pub fn pair_by_word<'a>(now: &[Item<'a>], before: &[Item<'a>]) -> Vec<Option<usize>> {
    pair_by(now, before, |&(entity, entry, _)| {
        let word = entry.key.split_once(' ').filter(|_| entry.policy.is_empty());
        (entry.parts(entity), word.map_or("", |(_, word)| word))
    })
}

type Key = for<'a> fn(&Item<'a>) -> ([&'a str; 4], &'a str);

fn pair_by<'a>(now: &[Item<'a>], before: &[Item<'a>], without_hint: Key) -> Vec<Option<usize>> {
    let exact: Key = |&(entity, entry, hint)| (entry.parts(entity), hint);
    let of_entity: Key = |&(entity, entry, hint)| match entry.policy.is_empty() {
        true => (entry.parts(entity), hint),
        false => ([entity, "", &entry.rule, &entry.policy], hint),
    };
    let mut pairs = vec![None; now.len()];
    let mut is_taken = vec![false; before.len()];
    for (earlier_key, key) in [(exact, exact), (exact, of_entity), (without_hint, without_hint)] {
        let mut free: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (position, item) in before.iter().enumerate().rev().filter(|it| !is_taken[it.0]) {
            free.entry(earlier_key(item)).or_default().push(position);
        }
        for (item, pair) in now.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = free.get_mut(&key(item)).and_then(Vec::pop);
            pair.iter().for_each(|&position| is_taken[position] = true);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hint_only_chooses_among_equal_identities() {
        let [a, b, c] = ["a", "b", "c"].map(|within| entry(within, ""));
        let before = [("p", &a, "x"), ("p", &b, "x")];
        assert_eq!(pair(&[("p", &a, "y"), ("p", &a, "x")], &before), [None, Some(0)]);
        let now = [("p", &c, "x"), ("p", &b, "y"), ("p", &b, "z")];
        assert_eq!(pair(&now, &before), [None, Some(1), None]);
    }

    #[test]
    fn only_a_denial_of_the_whole_entity_is_known_by_its_message() {
        let [a, b] = ["", "b"].map(|within| entry(within, "names.rego"));
        let before = [("p", &a, "too long")];
        assert_eq!(pair(&[("p", &b, "too long")], &before), [Some(0)]);
        assert_eq!(pair(&[("p", &b, "too short")], &before), [None]);
        assert_eq!(pair(&before, &[("p", &b, "too long")]), [None]);
    }

    fn entry(within: &str, policy: &str) -> Entry {
        Entry { within: within.into(), rule: "r".into(), policy: policy.into(), key: String::new() }
    }

    #[test]
    fn a_fingerprint_is_the_same_in_every_version() {
        let identity =
            Identity::in_file(Path::new("/a.yaml"), crate::rules::find("yaml-syntax").unwrap());
        assert_eq!(identity.fingerprint(), "e320c785d662dddb0caa0cc35fca78cbf8f68e69");
    }
}
