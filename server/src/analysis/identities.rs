//! Entities that a name nearly matches, and entities that share one identity.

use std::path::Path;

use super::Project;
use crate::model::nearest::{is_sibling, nearest};
use crate::model::{Entity, EntityKind, Name, Scope};
use crate::project::EntityId;
use crate::syntax::{Node, has_placeholder};

/// Each absent name is compared with all of them, so past this number none is.
const MAX_CANDIDATES: usize = 1_000;

impl Project {
    /// The pipeline that was probably meant by a name which no pipeline here has.
    pub fn near_pipeline<'a>(
        &'a self,
        name: &str,
        scope: Scope<'_>,
    ) -> Option<(EntityId, &'a str)> {
        if self.named(Name::Pipeline(name.into())).next().is_some() {
            return None;
        }
        let names = self.defined_names().take(MAX_CANDIDATES + 1).collect::<Vec<_>>();
        let pipelines =
            names.iter().filter(|it| matches!(it, Name::Pipeline(_))).map(|it| it.text());
        let near = near_names(name, pipelines.filter(|_| names.len() <= MAX_CANDIDATES).collect());
        near.into_iter().find_map(|it| Some((self.pipeline(it, scope)?, it)))
    }

    /// The identifiers of the templates that were probably meant by one which is not here.
    pub fn near_templates(&self, name: &str) -> Vec<&str> {
        let names: Vec<_> = self.template_names().take(MAX_CANDIDATES + 1).collect();
        if names.len() > MAX_CANDIDATES { Vec::new() } else { near_names(name, names) }
    }

    /// The input set or overlay of a pipeline that was probably meant.
    pub fn near_input_set(&self, name: &str, pipeline: EntityId) -> Option<(EntityId, &str)> {
        if self.input_set(pipeline, name).is_some() {
            return None;
        }
        let sets = self.input_sources(pipeline).take(MAX_CANDIDATES + 1).collect::<Vec<_>>();
        let names = sets
            .iter()
            .filter(|it| it.1.kind != EntityKind::Trigger)
            .filter_map(|it| it.1.identifier());
        let names: Vec<_> = names.filter(|_| sets.len() <= MAX_CANDIDATES).collect();
        let near = if names.contains(&name) { Vec::new() } else { near_names(name, names) };
        near.into_iter().find_map(|it| Some((self.input_set(pipeline, it)?, it)))
    }

    /// Another entity with this one's identity and other contents, that is kept with it.
    pub fn rival_of<'a>(&'a self, id: EntityId) -> Option<EntityId> {
        let own = self.entity(id);
        let (identity, store_of_own) = (identity(own)?, store(self.name(id.file))?);
        let others: Vec<_> = match Name::of(own) {
            Some(name) => self.named(name).take(MAX_CANDIDATES).collect(),
            None => self.namesakes_of_source(own).take(MAX_CANDIDATES).collect(),
        };
        let words = |it: Entity<'a>| it.root.descendants().filter_map(Node::text);
        let is_rival = |(other, it): &(EntityId, Entity<'a>)| {
            *other != id
                && self::identity(*it) == Some(identity)
                && store(self.name(other.file)) == Some(store_of_own)
                && words(*it).ne(words(own))
        };
        others.into_iter().find(is_rival).map(|it| it.0)
    }
}

/// `deploy_2` beside `deploy_1` is another name, and a short word is near many.
fn near_names<'a>(name: &str, names: Vec<&'a str>) -> Vec<&'a str> {
    let is_slip = |it: &&str| {
        it.eq_ignore_ascii_case(name)
            || (name.len() > 4 && !is_sibling(name, it) && has_no_other_word(name, it))
    };
    let mut near = nearest(name, names);
    near.retain(is_slip);
    near.sort_unstable();
    near
}

/// `deploy_us` beside `deploy_eu` differs in a whole short word, as sibling pipelines do.
pub(super) fn has_no_other_word(name: &str, other: &str) -> bool {
    let (own, others): (Vec<_>, Vec<_>) = (name.split('_').collect(), other.split('_').collect());
    match own.len() == others.len() {
        true => own
            .iter()
            .zip(&others)
            .all(|(a, b)| a == b || (a.len() > 3 && !nearest(a, [*b]).is_empty())),
        false => name.replace('_', "").eq_ignore_ascii_case(&other.replace('_', "")),
    }
}

type Identity<'a> = (EntityKind, &'a str, Scope<'a>, Option<&'a str>);

/// `None` unless all of it is fixed. Input sets and overlays share their identifiers.
fn identity(entity: Entity<'_>) -> Option<Identity<'_>> {
    let (identifier, scope) = (entity.identifier()?, entity.scope());
    let (kind, within) = match entity.kind {
        EntityKind::Template => (entity.kind, Some(entity.version()?)),
        EntityKind::Pipeline => (entity.kind, scope.project.map(|_| None)?),
        EntityKind::Trigger => (entity.kind, Some(entity.target()?.text()?)),
        EntityKind::InputSet | EntityKind::Overlay => {
            (EntityKind::InputSet, Some(entity.target()?.text()?))
        }
        EntityKind::Fragment | EntityKind::Deployment(_) => return None,
    };
    let parts = [Some(identifier), scope.org, scope.project, within];
    (!parts.into_iter().flatten().any(has_placeholder)).then_some((kind, identifier, scope, within))
}

/// The `.harness` folder that a file is in. Elsewhere, samples and variants share identifiers.
fn store(file: &str) -> Option<&Path> {
    Path::new(file).ancestors().find(|it| it.ends_with(".harness"))
}
