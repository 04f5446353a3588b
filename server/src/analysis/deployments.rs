//! Which service, environment and infrastructure a stage deploys, as far as the project has them.

use super::Run;
use super::identities::has_no_other_word;
use crate::model::nearest::{is_sibling, nearest};
use crate::model::{DeploymentKind, Entity, Name};
use crate::project::{EntityId, Target, Unit, Value, View, belongs_to};
use crate::syntax::has_placeholder;

/// How many stages in a row `useFromStage` is followed through.
const MAX_HOPS: usize = 8;

/// One thing that a stage names.
#[derive(Clone, Debug)]
pub struct Deployed<'a> {
    pub kind: DeploymentKind,
    /// `None` unless it is written out.
    pub reference: Option<(Value<'a>, &'a str)>,
    /// For an infrastructure, the reference to its environment.
    pub environment: Option<&'a str>,
    pub definition: Option<EntityId>,
    pub inputs: Option<View<'a>>,
}

impl<'a> Run<'a> {
    /// What a stage names itself: its services, then each environment with its infrastructure.
    pub fn deployed_by(&self, stage: &Unit<'a>) -> Vec<Deployed<'a>> {
        let Some(deployment) = stage.deployment() else { return Vec::new() };
        let service = |it| self.deployed(DeploymentKind::Service, it, None);
        let mut all: Vec<_> = deployment.services.iter().map(service).collect();
        for target in &deployment.environments {
            let environment = self.deployed(DeploymentKind::Environment, target, None);
            let name = environment.reference.map(|(_, name)| name);
            all.push(environment);
            all.extend(
                target
                    .infrastructures
                    .iter()
                    .map(|it| self.deployed(DeploymentKind::Infrastructure, it, name)),
            );
        }
        all
    }

    /// A stage's services or environments, also where it takes them from an earlier stage.
    pub fn deployed_in(&self, stage: &Unit<'a>, kind: DeploymentKind) -> Vec<Deployed<'a>> {
        fn targets<'u, 'a>(stage: &'u Unit<'a>, kind: DeploymentKind) -> &'u [Target<'a>] {
            let own = stage.deployment().map(|it| {
                if kind == DeploymentKind::Service { &it.services } else { &it.environments }
            });
            own.map_or(&[], Vec::as_slice)
        }
        let earlier =
            |stage: &&Unit<'a>| self.stage_named(targets(stage, kind).first()?.from_stage?);
        let source =
            std::iter::successors(Some(stage), earlier).take(MAX_HOPS).last().unwrap_or(stage);
        targets(source, kind).iter().map(|it| self.deployed(kind, it, None)).collect()
    }

    fn deployed(
        &self,
        kind: DeploymentKind,
        target: &Target<'a>,
        environment: Option<&'a str>,
    ) -> Deployed<'a> {
        let reference = target.reference.and_then(|value| Some((value, value.text()?))).filter(
            |&(value, text)| {
                !text.contains("<+")
                    && (!has_placeholder(text) || self.project.is_named_in(value, self.id))
                    && !value.node.has_alternative()
            },
        );
        let definition = reference.and_then(|(value, name)| {
            let found = match kind {
                DeploymentKind::Infrastructure => {
                    self.project.infrastructure(name, environment?, self.scope)
                }
                _ => self.project.deployment(kind, name, self.scope),
            };
            found.filter(|&id| !has_placeholder(name) || self.project.is_named_in(value, id))
        });
        Deployed { kind, reference, environment, definition, inputs: target.inputs.clone() }
    }

    /// The overrides that nothing rules out for these services and environments.
    pub fn overrides_for(&self, deployed: &[Deployed<'a>]) -> Vec<(EntityId, Entity<'a>)> {
        let may_apply = |overrides: Entity<'_>, kind| {
            let Some(owner) = overrides.owner(kind).filter(|it| !has_placeholder(it)) else {
                return true;
            };
            let mut own = deployed.iter().filter(|it| it.kind == kind).peekable();
            own.peek().is_none()
                || own.any(|it| it.reference.is_none_or(|(_, name)| Name::unscoped(name) == owner))
        };
        let all = self.project.deployments(DeploymentKind::Overrides, self.scope);
        all.filter(|(_, it)| {
            may_apply(*it, DeploymentKind::Service) && may_apply(*it, DeploymentKind::Environment)
        })
        .collect()
    }

    /// For an infrastructure that its environment lacks: those of that name in other environments.
    pub fn elsewhere(&self, infrastructure: &Deployed<'a>) -> Vec<EntityId> {
        let Some(((_, name), environment)) =
            infrastructure.reference.zip(infrastructure.environment)
        else {
            return Vec::new();
        };
        let named: Vec<_> =
            self.project.deployments_named(infrastructure.kind, name, self.scope).collect();
        let is_of_another = |(_, it): &(EntityId, Entity<'_>)| {
            let owner = it.owner(DeploymentKind::Environment);
            owner.is_some_and(|it| !has_placeholder(it) && it != Name::unscoped(environment))
        };
        let is_misplaced = !has_placeholder(environment) && named.iter().all(is_of_another);
        named.into_iter().map(|(id, _)| id).filter(|_| is_misplaced).collect()
    }

    /// For a reference that names nothing here: what it nearly names, and how that is written.
    pub fn near_deployment(&self, deployed: &Deployed<'a>) -> Option<(EntityId, String)> {
        let (_, reference) = deployed.reference.filter(|(_, it)| !has_placeholder(it))?;
        let name = Name::unscoped(reference);
        let prefix = &reference[..reference.len() - name.len()];
        let find = |name: &str| {
            let reference = format!("{prefix}{name}");
            let named = self.project.deployments_named(deployed.kind, &reference, self.scope);
            let is_in_reach = |(_, entity): &(EntityId, Entity<'_>)| {
                deployed.kind != DeploymentKind::Infrastructure
                    || deployed.environment.is_some_and(|it| belongs_to(*entity, it))
            };
            let id = named.filter(is_in_reach).map(|(id, _)| id).next();
            id.map(|id| (id, reference.clone()))
        };
        if find(name).is_some() {
            return None;
        }
        let is_slip = |meant: &&str| {
            let lacks_a_letter = !name.contains('_') && name.len() < meant.len();
            !is_sibling(name, meant) && (lacks_a_letter || has_no_other_word(name, meant))
        };
        nearest(name, self.project.deployment_names(deployed.kind))
            .into_iter()
            .filter(is_slip)
            .find_map(find)
    }
}
