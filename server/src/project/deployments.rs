//! The project's services, environments, infrastructure definitions and overrides, by name.

use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{EntityId, FileId, Index};
use crate::model::{DeploymentKind, Entity, Name, Scope};

/// The kind and the identifier, then the file's name, so that the order does not depend on reading.
type Key = (DeploymentKind, Box<str>, Option<(Arc<str>, EntityId)>);

#[derive(Clone, Default)]
pub(super) struct Deployments {
    all: BTreeSet<Key>,
    by_file: FxHashMap<FileId, Vec<Key>>,
    /// The files that may refer to one. A near miss or an override can tie any of them to any.
    users: FxHashSet<FileId>,
}

impl Index {
    /// Gives the files whose findings may have changed.
    pub(super) fn refresh_deployments(&mut self, changed: &[FileId]) -> FxHashSet<FileId> {
        let mut has_changed = false;
        for &file in changed {
            let key = |(id, entity): (EntityId, Entity<'_>)| {
                let identifier = entity.identifier().unwrap_or_default().into();
                Some((entity.deployment_kind()?, identifier, Some((self.name(file).into(), id))))
            };
            let keys: Vec<Key> = self.entities_in(file).filter_map(key).collect();
            let text = self.document(file).text().as_bytes();
            let mentions = |key: &str| memmem::find(text, key.as_bytes()).is_some();
            let is_user = !keys.is_empty() || mentions("serviceRef") || mentions("environmentRef");
            let Deployments { all, by_file, users } = &mut self.deployments;
            match is_user {
                true => users.insert(file),
                false => users.remove(&file),
            };
            for old in by_file.remove(&file).unwrap_or_default() {
                has_changed |= all.remove(&old);
            }
            if !keys.is_empty() {
                has_changed = true;
                all.extend(keys.iter().cloned());
                by_file.insert(file, keys);
            }
        }
        match has_changed {
            true => self.with_input_sources(&self.with_callers(self.deploying_files())),
            false => FxHashSet::default(),
        }
    }

    /// The files that may refer to a service or an environment. In no order.
    pub fn deploying_files(&self) -> impl Iterator<Item = FileId> {
        self.deployments.users.iter().copied()
    }

    /// Those of a kind that something in `scope` can refer to.
    pub fn deployments<'a>(
        &'a self,
        kind: DeploymentKind,
        scope: Scope<'a>,
    ) -> impl Iterator<Item = (EntityId, Entity<'a>)> {
        self.deployments_from(kind, "", |_| true)
            .filter(move |(_, it)| it.scope().agrees_with(scope))
    }

    /// Sorted, in any scope.
    pub fn deployment_names(&self, kind: DeploymentKind) -> impl Iterator<Item = &str> {
        let listed = self.deployments.all.range((kind, Box::default(), None)..);
        listed.take_while(move |(own, ..)| *own == kind).map(|(_, name, _)| &**name)
    }

    /// Those that a reference such as `org.shop` may name.
    pub fn deployments_named<'a>(
        &'a self,
        kind: DeploymentKind,
        reference: &'a str,
        scope: Scope<'a>,
    ) -> impl Iterator<Item = (EntityId, Entity<'a>)> {
        let name = Name::unscoped(reference);
        let named = self.deployments_from(kind, name, move |it| it == name);
        named.filter(move |(_, it)| it.scope().agrees_with(scope) && is_at_level(*it, reference))
    }

    /// The one service or environment meant.
    pub fn deployment(
        &self,
        kind: DeploymentKind,
        reference: &str,
        scope: Scope<'_>,
    ) -> Option<EntityId> {
        self.only(self.deployments_named(kind, reference, scope))
    }

    /// An infrastructure is named within its environment.
    pub fn infrastructure(
        &self,
        identifier: &str,
        environment: &str,
        scope: Scope<'_>,
    ) -> Option<EntityId> {
        let named = self.deployments_named(DeploymentKind::Infrastructure, identifier, scope);
        self.only(named.filter(|(_, it)| belongs_to(*it, environment)))
    }

    fn deployments_from<'a>(
        &'a self,
        kind: DeploymentKind,
        first: &str,
        is_wanted: impl Fn(&str) -> bool + 'a,
    ) -> impl Iterator<Item = (EntityId, Entity<'a>)> {
        let listed = self.deployments.all.range((kind, first.into(), None)..);
        let listed = listed.take_while(move |(own, name, _)| *own == kind && is_wanted(name));
        listed.filter_map(|(.., place)| place.as_ref()).map(|&(_, id)| (id, self.entity(id)))
    }
}

/// Whether an infrastructure is of the environment that a reference names.
pub fn belongs_to(infrastructure: Entity<'_>, environment: &str) -> bool {
    infrastructure.owner(DeploymentKind::Environment) == Some(Name::unscoped(environment))
        && lies_at_level(infrastructure.scope(), environment)
}

/// An infrastructure lies where its environment does, and takes no prefix of its own.
pub fn is_at_level(entity: Entity<'_>, reference: &str) -> bool {
    entity.deployment_kind() == Some(DeploymentKind::Infrastructure)
        || lies_at_level(entity.scope(), reference)
}

/// One that states no org and no project may lie anywhere: the API takes those apart from the YAML.
fn lies_at_level(own: Scope<'_>, reference: &str) -> bool {
    match (own.org, own.project) {
        (None, None) => true,
        (_, None) => reference.starts_with("org."),
        _ => Name::unscoped(reference) == reference,
    }
}
