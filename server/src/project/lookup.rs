//! Follows references from one entity to another.

use super::roles::Role;
use super::{EntityId, Index};
use crate::model::{Dialect, Entity, EntityKind, Name, Scope};

impl Index {
    /// Every version of the template that a `templateRef` names, seen from `scope`.
    pub fn template_versions<'a>(
        &'a self,
        reference: &str,
        scope: Scope<'a>,
    ) -> impl Iterator<Item = (EntityId, Entity<'a>)> + use<'a> {
        let is_meant = template_named(reference, scope);
        self.named(Name::Template(Name::unscoped(reference).into()))
            .filter(move |(_, it)| is_meant(it))
    }

    /// The one template meant, or `None` when it is absent or its version cannot be told.
    pub fn template(
        &self,
        reference: &str,
        version: Option<&str>,
        scope: Scope<'_>,
    ) -> Option<EntityId> {
        let versions = || self.template_versions(reference, scope);
        let Some(label) = version else {
            let stable = self.only(versions().filter(|(_, it)| it.is_stable()));
            return stable.or_else(|| self.only(versions()));
        };
        let (template, is_meant) = (Name::unscoped(reference), template_named(reference, scope));
        let role = Role::Version { template: template.into(), label: label.into() };
        let labelled = self.playing(Some(role)).filter(|(_, it)| {
            it.kind == EntityKind::Template
                && (it.identifier(), it.version()) == (Some(template), version)
                && is_meant(it)
        });
        let is_unlabelled = |it: Entity<'_>| it.dialect == Dialect::V1 && it.version().is_none();
        self.only(labelled)
            .or_else(|| self.only(versions()).filter(|&id| is_unlabelled(self.entity(id))))
    }

    pub fn pipeline(&self, identifier: &str, scope: Scope<'_>) -> Option<EntityId> {
        let named = self.named(Name::Pipeline(identifier.into()));
        self.only(named.filter(|(_, pipeline)| pipeline.scope().agrees_with(scope)))
    }

    /// The pipeline that an input set, overlay or trigger is for.
    pub fn target_of(&self, source: Entity<'_>) -> Option<EntityId> {
        self.pipeline(source.target_name()?, source.scope())
    }

    /// A pipeline's input sets, overlays and triggers.
    pub fn input_sources(
        &self,
        pipeline: EntityId,
    ) -> impl Iterator<Item = (EntityId, Entity<'_>)> {
        let files =
            self.pipeline_name(pipeline).map(|it| self.files_mentioning(&Name::Pipeline(it)));
        let mentioning = files.into_iter().flatten().flat_map(|file| self.entities_in(file));
        mentioning.filter(move |(_, source)| self.target_of(*source) == Some(pipeline))
    }

    /// Those of them whose file has a role for the pipeline.
    pub(super) fn input_sources_playing(
        &self,
        pipeline: EntityId,
        role: impl FnOnce(Box<str>) -> Role,
    ) -> impl Iterator<Item = (EntityId, Entity<'_>)> {
        self.playing(self.pipeline_name(pipeline).map(role))
            .filter(move |(_, source)| self.target_of(*source) == Some(pipeline))
    }

    /// The pipelines that may have a stage which chains this one.
    pub fn possible_parents(&self, pipeline: EntityId) -> impl Iterator<Item = EntityId> {
        self.playing(self.pipeline_name(pipeline).map(|pipeline| Role::Parent { pipeline }))
            .filter(move |(id, it)| it.kind == EntityKind::Pipeline && *id != pipeline)
            .map(|(id, _)| id)
    }

    /// Whether one of those does, or a template, or a stage that does not spell out its pipeline.
    pub fn may_have_parent(&self, pipeline: EntityId) -> bool {
        let by_name = self.pipeline_name(pipeline).map(|pipeline| Role::Parent { pipeline });
        self.playing(by_name)
            .chain(self.playing(Some(Role::ParentOfAny)))
            .any(|(id, _)| id != pipeline)
    }

    fn pipeline_name(&self, id: EntityId) -> Option<Box<str>> {
        let entity = self.entity(id);
        entity.identifier().filter(|_| entity.kind == EntityKind::Pipeline).map(Box::from)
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

/// Tells whether a template lies at the level, and in the scope, that a `templateRef` names.
fn template_named<'a>(reference: &str, scope: Scope<'a>) -> impl Fn(&Entity<'_>) -> bool + use<'a> {
    let level = match &reference[..reference.len() - Name::unscoped(reference).len()] {
        "account." => (false, false),
        "org." => (true, false),
        _ => (true, true),
    };
    move |template| {
        let own = template.scope();
        // A v1 template does not say where it lies.
        if template.dialect == Dialect::V1 {
            return true;
        }
        (own.org.or(own.project).is_some(), own.project.is_some()) == level
            && own.agrees_with(scope)
    }
}
