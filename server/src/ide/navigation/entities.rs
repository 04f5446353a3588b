//! The mentions of templates, pipelines, input sets, services, environments and infrastructure.

use super::mention::{Found, Role, Sort};
use crate::analysis::Project;
use crate::model::{DeploymentKind, Dialect, Entity, EntityKind, Name, Scope, v1};
use crate::project::{EntityId, FileId, Value};
use crate::syntax::{Kind, Node, Tree};

pub fn read(project: &Project, id: EntityId, found: &mut Found<'_>) {
    let entity = project.entity(id);
    if let Some((sort, definition)) = identifier(id.file, entity) {
        found.define(sort, None, definition);
    }
    let values = nodes(entity).map(|node| Value::new(id.file, node));
    for value in values.filter(|it| !it.node.is_key() && it.text().is_some()) {
        let targets = found.may_want(value).then(|| targets(project, entity, value.node)).flatten();
        for id in targets.into_iter().flatten() {
            if let Some((sort, definition)) = identifier(id.file, project.entity(id)) {
                found.add(sort, Role::Reference, value, None, definition);
            }
        }
    }
}

/// Every node of an entity, with those of a trigger's `inputYaml`.
pub fn nodes(entity: Entity<'_>) -> impl Iterator<Item = Node<'_>> {
    entity.root.descendants().chain(entity.input_yaml.into_iter().flat_map(Tree::nodes))
}

/// The key that a value, or the list that it is an item of, stands under, and that key's mapping.
pub fn key_and_holder(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    let list = node.parent().filter(|it| it.kind() == Kind::Sequence);
    let key = list.unwrap_or(node).key()?;
    key.text().zip(key.parent())
}

pub fn identifier(file: FileId, entity: Entity<'_>) -> Option<(Sort, Value<'_>)> {
    let sort = match entity.kind {
        EntityKind::Pipeline => Sort::Pipeline,
        EntityKind::Template => Sort::Template,
        EntityKind::InputSet | EntityKind::Overlay => Sort::InputSet,
        EntityKind::Deployment(kind) => Sort::Deployment(kind),
        EntityKind::Trigger | EntityKind::Fragment => return None,
    };
    let node = entity.body.get("identifier").or_else(|| entity.body.get("id"))?;
    // That of bare inputs is their pipeline's.
    (entity.target() != Some(node)).then(|| (sort, Value::new(file, node)))
}

/// What a value refers to. Where the files cannot tell which of several is meant, all of them.
fn targets<'a>(project: &'a Project, entity: Entity<'a>, node: Node<'a>) -> Option<Vec<EntityId>> {
    let ((key, holder), text) = (key_and_holder(node)?, node.text()?);
    let is_under = |wanted: &str| holder.key().and_then(Node::text) == Some(wanted);
    let chained = || entity.scope().of_chain(holder.text_of("org"), holder.text_of("project"));
    let deployed =
        |kind| project.deployments_named(kind, text, entity.scope()).map(|(id, _)| id).collect();
    Some(match key {
        "templateRef" => versions(
            project.template_versions(text, entity.scope()),
            holder.text_of("versionLabel"),
        ),
        "uses" if entity.dialect == Dialect::V1 && is_under("chain") => {
            let (name, scope) = v1::pipeline_reference(text);
            pipelines(project, name, scope)
        }
        "uses" if entity.dialect == Dialect::V1 => {
            let (name, version) = v1::template_reference(text)?;
            versions(project.named(Name::Template(Name::unscoped(name).into())), version)
        }
        "serviceRef" => deployed(DeploymentKind::Service),
        "environmentRef" => deployed(DeploymentKind::Environment),
        "identifier"
            if key_and_holder(holder)?.0.starts_with("infrastructureDefinition")
                && holder != entity.body =>
        {
            let environment = holder.ancestors().find_map(|it| it.text_of("environmentRef"))?;
            let found = project.infrastructure(text, environment, entity.scope());
            found.map_or_else(|| deployed(DeploymentKind::Infrastructure), |id| vec![id])
        }
        "pipeline" if is_under("spec") => pipelines(project, text, chained()),
        "identifier" if is_under("inputs") => {
            let spec = holder.parent()?;
            targets(project, entity, spec.get("pipeline").filter(|it| it.text() == Some(text))?)?
        }
        _ if entity.target() == Some(node) => pipelines(project, text, entity.scope()),
        "identifier" if entity.inputs() == Some(holder) => pipelines(project, text, entity.scope()),
        "inputSetReferences" | "inputSetRefs" => match holder.text_of("pipeline") {
            Some(child) => input_sets(project, child, text, chained()),
            None => input_sets(project, entity.target()?.text()?, text, entity.scope()),
        },
        _ => return None,
    })
}

fn pipelines(project: &Project, identifier: &str, scope: Scope<'_>) -> Vec<EntityId> {
    let named = project.named(Name::Pipeline(identifier.into()));
    named.filter(|(_, it)| it.scope().agrees_with(scope)).map(|(id, _)| id).collect()
}

/// The pipeline itself need not be in the project.
fn input_sets(
    project: &Project,
    pipeline: &str,
    identifier: &str,
    scope: Scope<'_>,
) -> Vec<EntityId> {
    let files = project.files_mentioning(&Name::Pipeline(pipeline.into()));
    let is_meant = |set: &Entity<'_>| {
        set.identifier() == Some(identifier)
            && set.target().and_then(Node::text) == Some(pipeline)
            && set.scope().agrees_with(scope)
    };
    let sets = files.flat_map(|file| project.entities_in(file)).filter(|(_, it)| is_meant(it));
    sets.map(|(id, _)| id).collect()
}

fn versions<'a>(
    all: impl Iterator<Item = (EntityId, Entity<'a>)>,
    wanted: Option<&str>,
) -> Vec<EntityId> {
    let (exact, others): (Vec<_>, Vec<_>) =
        all.partition(|(_, it)| wanted.is_some() && it.version() == wanted);
    let chosen = if exact.is_empty() { others } else { exact };
    chosen.into_iter().map(|(id, _)| id).collect()
}
