//! Follows references from one entity to another.

use super::{EntityId, Project};
use crate::model::{Entity, EntityKind, Name, Scope};

impl Project {
    /// Every version of the template that a `templateRef` names, seen from `scope`.
    pub fn template_versions<'a>(
        &'a self,
        reference: &str,
        scope: Scope<'a>,
    ) -> impl Iterator<Item = (EntityId, Entity<'a>)> + use<'a> {
        let identifier = Name::unscoped(reference);
        let level = match &reference[..reference.len() - identifier.len()] {
            "account." => (false, false),
            "org." => (true, false),
            _ => (true, true),
        };
        self.named(Name::Template(identifier.into())).filter(move |(_, template)| {
            let own = template.scope();
            let own_level = (own.org.or(own.project).is_some(), own.project.is_some());
            own_level == level && own.agrees_with(scope)
        })
    }

    /// The one template meant, or `None` when it is absent or its version cannot be told.
    pub fn template(
        &self,
        reference: &str,
        version: Option<&str>,
        scope: Scope<'_>,
    ) -> Option<EntityId> {
        let versions = self.template_versions(reference, scope);
        self.only(versions.filter(|(_, it)| version.is_none() || it.version() == version))
    }

    pub fn pipeline(&self, identifier: &str, scope: Scope<'_>) -> Option<EntityId> {
        let named = self.named(Name::Pipeline(identifier.into()));
        self.only(named.filter(|(_, pipeline)| pipeline.scope().agrees_with(scope)))
    }

    /// The pipeline that an input set, overlay or trigger is for.
    pub fn target_of(&self, feeder: Entity<'_>) -> Option<EntityId> {
        self.pipeline(feeder.target()?.text()?, feeder.scope())
    }

    /// A pipeline's input sets, overlays and triggers.
    pub fn feeders(&self, pipeline: EntityId) -> impl Iterator<Item = (EntityId, Entity<'_>)> {
        let mentioning = self.entities_mentioning(pipeline);
        mentioning.filter(move |(_, feeder)| self.target_of(*feeder) == Some(pipeline))
    }

    /// The pipelines that may have a stage which chains this one.
    pub fn possible_parents(&self, pipeline: EntityId) -> impl Iterator<Item = EntityId> {
        let mentioning = self.entities_mentioning(pipeline);
        mentioning
            .filter(move |(id, it)| it.kind == EntityKind::Pipeline && *id != pipeline)
            .map(|(id, _)| id)
    }

    fn entities_mentioning(&self, id: EntityId) -> impl Iterator<Item = (EntityId, Entity<'_>)> {
        let name = Name::of(self.entity(id)).filter(|name| matches!(name, Name::Pipeline(_)));
        let files = name.map(|name| self.files_mentioning(&name));
        files.into_iter().flatten().flat_map(|file| self.entities_in(file))
    }

    /// Copies of one text count as one.
    pub(super) fn only<'a>(
        &self,
        mut candidates: impl Iterator<Item = (EntityId, Entity<'a>)>,
    ) -> Option<EntityId> {
        let source = |entity: Entity<'a>| &entity.root.tree().text()[entity.root.range()];
        let (id, first) = candidates.next()?;
        candidates.all(|(_, other)| source(other) == source(first)).then_some(id)
    }
}
