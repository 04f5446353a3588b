//! Values that name something else in the project.

use itertools::Itertools;

use super::{Cursor, Offer, identifiers, queue_keys};
use crate::analysis::Order;
use crate::ide::CompletionKind;
use crate::model::catalogue::{Mapping, Role};
use crate::model::{DeploymentKind, Dialect, Entity, EntityKind, Scope};
use crate::project::{Unit, belongs_to, is_at_level};
use crate::syntax::Node;

pub fn offers<'a>(cursor: &Cursor<'a>, owner: Mapping<'a>, key: &str) -> Vec<Offer> {
    let holder = owner.node;
    let outer = holder.key().and_then(Node::text).unwrap_or_default();
    let chained = cursor.run.scope.of_chain(holder.text_of("org"), holder.text_of("project"));
    match (outer, key) {
        (_, "key") if queue_keys::is_queue(owner.form) => queue_keys::offers(cursor),
        (_, "workspace") if cursor.stage().is_some_and(|it| it.id == cursor.unit.id) => {
            workspaces(cursor)
        }
        (_, "templateRef") => references(cursor, owner),
        (_, "serviceRef") => deployments(cursor, DeploymentKind::Service, |_| true),
        (_, "environmentRef") => deployments(cursor, DeploymentKind::Environment, |_| true),
        (_, "identifier") if &*owner.form.shape.name == "InfraStructureDefinitionYaml" => {
            let environment = holder.ancestors().find_map(|it| it.text_of("environmentRef"));
            let environment = environment.filter(|it| !it.contains("<+"));
            let is_its = |it: Entity<'_>| environment.is_none_or(|own| belongs_to(it, own));
            deployments(cursor, DeploymentKind::Infrastructure, is_its)
        }
        (_, "versionLabel") => versions(cursor, holder),
        (_, "barrierRef") | ("barrier", "name") => barriers(cursor)
            .map(|it| cursor.value(it, CompletionKind::Value, "A barrier"))
            .collect(),
        ("useFromStage", "stage") | (_, "useFromStage") => {
            stages(cursor, |it| cursor.run.order(it, cursor.unit) == Order::Before)
        }
        (_, "dependsOn" | "needs" | "stagesToExecute" | "forStages")
            if cursor.unit.flow.is_none() =>
        {
            stages(cursor, |it| !it.contains(cursor.unit))
        }
        ("spec", "pipeline") => pipelines(cursor, chained),
        (_, "pipelineIdentifier") => pipelines(cursor, cursor.entity.scope()),
        ("pipeline", "identifier") if cursor.entity.inputs() == Some(holder) => {
            pipelines(cursor, cursor.entity.scope())
        }
        (_, "inputSetReferences" | "inputSetRefs") => input_sets(cursor, holder, chained),
        (_, "identifier") if owner.role() != Role::Other => {
            let made =
                holder.text_of("name").filter(|it| !it.is_empty()).map(identifiers::snake_case);
            made.iter().map(|it| Offer::word(it, CompletionKind::Value, "From the name")).collect()
        }
        _ => Vec::new(),
    }
}

/// Each version of the templates of a type that the entity may call, with its `templateRef`.
pub fn templates<'a>(cursor: &Cursor<'a>, template_type: &str) -> Vec<(String, Entity<'a>)> {
    let (project, scope) = (cursor.run.project, cursor.entity.scope());
    let is_template = cursor.entity.kind == EntityKind::Template;
    let reachable = |template: Entity<'a>| {
        let (own, identifier) = (template.scope(), template.identifier()?);
        let (prefix, is_lower) = match (own.org, own.project) {
            (_, Some(_)) => ("", scope.project.is_none()),
            (Some(_), _) => ("org.", scope.org.is_none()),
            _ => ("account.", false),
        };
        let is_barred = is_template && (is_lower || cursor.entity.identifier() == Some(identifier));
        (own.agrees_with(scope) && !is_barred).then(|| (format!("{prefix}{identifier}"), template))
    };
    let all = project.entities().map(|(_, it)| it).filter(|it| it.dialect == Dialect::V0);
    let found = all.filter(|it| it.template_type() == Some(template_type)).filter_map(reachable);
    found.sorted_by_key(|(reference, it)| (reference.clone(), newest_first(*it))).collect()
}

/// Those that suit the stage's deployment type, each as it is referred to.
fn deployments(
    cursor: &Cursor<'_>,
    kind: DeploymentKind,
    is_wanted: impl Fn(Entity<'_>) -> bool,
) -> Vec<Offer> {
    let wanted = cursor.stage().and_then(|it| it.deployment()?.deployment_type?.text());
    let offer = |(_, entity): (_, Entity<'_>)| {
        let own = entity.deployment_type().and_then(Node::text);
        let suits = own.zip(wanted).is_none_or(|(own, wanted)| own == wanted);
        let identifier = entity.identifier().filter(|_| suits && is_wanted(entity))?;
        let prefix = if is_at_level(entity, identifier) { "" } else { "org." };
        let name = entity.body.text_of("name").unwrap_or_default();
        Some(cursor.value(&format!("{prefix}{identifier}"), CompletionKind::Entity, name))
    };
    cursor.run.project.deployments(kind, cursor.run.scope).filter_map(offer).collect()
}

/// Puts `v10` before `v9`.
fn newest_first(template: Entity<'_>) -> impl Ord {
    let parts = template.version().unwrap_or_default().split(|c: char| !c.is_ascii_digit());
    std::cmp::Reverse(parts.filter_map(|part| part.parse().ok()).collect::<Vec<u64>>())
}

fn references<'a>(cursor: &Cursor<'a>, link: Mapping<'a>) -> Vec<Offer> {
    // The catalogue has a `StepLink`, a `StageLink` and so on.
    let template_type = link.form.shape.name.trim_end_matches("Link");
    let offer = |(reference, template): &(String, Entity<'_>)| {
        let inner = template.body.at("spec.type").and_then(Node::text).unwrap_or(template_type);
        cursor.value(reference, CompletionKind::Entity, format!("{inner} template"))
    };
    templates(cursor, template_type).iter().map(offer).collect()
}

fn versions<'a>(cursor: &Cursor<'a>, link: Node<'a>) -> Vec<Offer> {
    let Some(reference) = link.text_of("templateRef") else { return Vec::new() };
    let found = cursor.run.project.template_versions(reference, cursor.entity.scope());
    let found = found.map(|(_, template)| template).sorted_by_key(|it| newest_first(*it));
    let offer = |it| cursor.value(it, CompletionKind::Value, format!("A version of {reference}"));
    found.filter_map(Entity::version).map(offer).collect()
}

pub fn barriers<'a>(cursor: &Cursor<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    cursor.run.root().declared_barriers().iter().filter_map(|name| name.text())
}

fn stages<'a>(cursor: &Cursor<'a>, is_wanted: impl Fn(&Unit<'a>) -> bool) -> Vec<Offer> {
    let wanted = cursor.run.stages().filter(|it| is_wanted(it)).filter_map(|it| it.identifier);
    wanted.map(|name| cursor.value(name, CompletionKind::Unit, "A stage")).collect()
}

fn pipelines(cursor: &Cursor<'_>, scope: Scope<'_>) -> Vec<Offer> {
    let found = cursor.run.project.entities().filter(|(id, it)| {
        it.kind == EntityKind::Pipeline && it.scope().agrees_with(scope) && id.file != cursor.file
    });
    found.filter_map(|(_, pipeline)| entity(cursor, pipeline)).collect()
}

fn input_sets<'a>(cursor: &Cursor<'a>, holder: Node<'a>, chained: Scope<'a>) -> Vec<Offer> {
    let project = cursor.run.project;
    let pipeline = match holder.text_of("pipeline") {
        Some(child) => project.pipeline(child, chained),
        None => project.target_of(cursor.entity),
    };
    let sources = pipeline.into_iter().flat_map(|it| project.input_sources(it)).map(|(_, it)| it);
    let own = cursor.entity.identifier().filter(|_| cursor.entity.kind == EntityKind::Overlay);
    let sets = sources.filter(|it| it.kind != EntityKind::Trigger && it.identifier() != own);
    sets.filter_map(|set| entity(cursor, set)).collect()
}

fn entity(cursor: &Cursor<'_>, entity: Entity<'_>) -> Option<Offer> {
    let name = entity.body.text_of("name").unwrap_or_default();
    Some(cursor.value(entity.identifier()?, CompletionKind::Entity, name))
}

fn workspaces(cursor: &Cursor<'_>) -> Vec<Offer> {
    let Scope { org, project } = cursor.run.scope;
    let own = (org.unwrap_or_default(), project.unwrap_or_default());
    let near = cursor.run.project.workspaces().filter(|(id, _)| (&*id.org, &*id.project) == own);
    let offers = near.sorted_by_key(|(id, _)| *id).filter_map(|(id, users)| {
        let user = &users.iter().find(|it| !cursor.is_at(&it.place))?.pipeline_label;
        Some(cursor.value(&id.name, CompletionKind::Value, format!("Used by {user}")))
    });
    offers.collect()
}
