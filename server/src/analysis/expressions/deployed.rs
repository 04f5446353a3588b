//! The names that a stage's service, environment and their overrides give to expressions.

use std::rc::Rc;

use super::names::{DeployedNames, DeployedNoun, Openness};
use super::{Listing, Member, Noun, Site};
use crate::analysis::Run;
use crate::model::expression::Segment;
use crate::model::{Collection, DeploymentKind, Entity};
use crate::project::{EntityId, Value};
use crate::syntax::has_placeholder;

const PATHS: [(&[&str], DeployedNoun); 4] = [
    (&["serviceVariables"], DeployedNoun::ServiceVariable),
    (&["env", "variables"], DeployedNoun::EnvironmentVariable),
    (&["manifests"], DeployedNoun::Manifest),
    (&["artifacts", "sidecars"], DeployedNoun::Sidecar),
];

impl DeployedNoun {
    pub const ALL: [Self; 4] =
        [Self::ServiceVariable, Self::EnvironmentVariable, Self::Manifest, Self::Sidecar];

    pub fn word(self) -> &'static str {
        match self {
            Self::ServiceVariable => "service variable",
            Self::EnvironmentVariable => "environment variable",
            Self::Manifest => "manifest",
            Self::Sidecar => "sidecar",
        }
    }

    pub fn is_variable(self) -> bool {
        self.collection() == Collection::Variables
    }

    /// What defines the list, before any override.
    pub fn owner(self) -> DeploymentKind {
        if self == Self::EnvironmentVariable {
            DeploymentKind::Environment
        } else {
            DeploymentKind::Service
        }
    }

    fn collection(self) -> Collection {
        match self {
            Self::ServiceVariable | Self::EnvironmentVariable => Collection::Variables,
            Self::Manifest => Collection::Manifests,
            Self::Sidecar => Collection::Sidecars,
        }
    }
}

impl<'a> Run<'a> {
    /// The list that a path begins with, and how many segments name it, if the project has any of it.
    pub(super) fn deployed_list(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
    ) -> Option<(usize, Listing)> {
        let begins = |path: &[&str]| {
            segments.len() >= path.len()
                && segments.iter().zip(path).all(|(it, name)| it.name == *name)
        };
        let &(path, noun) = PATHS.iter().find(|(path, _)| begins(path))?;
        let owner = self.units[site.unit].stage.unwrap_or(0);
        (!self.deployed_names(owner, noun).members.is_empty())
            .then_some((path.len(), Listing::Deployed(owner, noun)))
    }

    /// The value of the service's or the environment's variable that a path reads: the one that the
    /// stage gives, else the one that is defined.
    pub(super) fn deployed_variable(
        &self,
        site: &Site<'_>,
        segments: &[Segment<'_>],
    ) -> Option<(&'a str, Value<'a>, usize)> {
        let (name, list) = segments.split_last()?;
        let is_list = |it: &&(&[&str], _)| it.0.iter().copied().eq(list.iter().map(|it| it.name));
        let noun = PATHS.iter().find(is_list).map(|it| it.1).filter(|it| it.is_variable())?;
        let stage = self.stage_of(&self.units[site.unit])?;
        let inputs = self.deployed_in(stage, noun.owner()).into_iter().filter_map(|it| it.inputs);
        let lists = ["serviceDefinition.spec.variables", "variables"];
        let mut items = inputs.flat_map(|all| lists.map(|it| all.items_at(it))).flatten();
        let given = items.find(|it| it.text_at("name") == Some(name.name));
        let (name, value) = match given {
            Some(item) => (item.own("name")?, item.value_at("value")?),
            None => {
                let member = self.member_of(Listing::Deployed(stage.id, noun), name.name)?;
                (member.definition, member.value?)
            }
        };
        let is_text = name.node.parent()?.text_of("type").is_none_or(|it| it == "String");
        is_text.then_some((name.text()?, value, stage.id))
    }

    /// For a stage, or for the root of a service, an environment or overrides.
    pub(super) fn deployed_names(&self, owner: usize, noun: DeployedNoun) -> Rc<DeployedNames> {
        let find = || Rc::new(self.find_deployed_names(owner, noun));
        self.names.deployed.borrow_mut().entry((owner, noun)).or_insert_with(find).clone()
    }

    pub(super) fn deployed_member(
        &self,
        owner: usize,
        noun: DeployedNoun,
        at: usize,
    ) -> Option<Member<'a>> {
        let (file, id) = self.deployed_names(owner, noun).members[at];
        let definition = Value::new(file, self.project.document(file).tree().node(id));
        let value = definition.node.parent()?.get("value").map(|it| definition.with(it));
        Some(Member {
            noun: Noun::Deployed(noun),
            name: definition.text()?,
            definition,
            unit: owner,
            value,
        })
    }

    /// Completion runs on a text of its own, whose nodes the project does not have.
    fn saved_entity(&self) -> Option<(EntityId, Entity<'a>)> {
        self.project.entities_in(self.id.file).find(|(id, _)| *id == self.id)
    }

    fn find_deployed_names(&self, owner: usize, noun: DeployedNoun) -> DeployedNames {
        let stage = &self.units[owner];
        // An environment's variables and manifests override the service's, and add to them.
        let mut deployed = self.deployed_in(stage, noun.owner());
        let is_own = self.entity.deployment_kind() == Some(noun.owner());
        let is_known =
            is_own || !deployed.is_empty() && deployed.iter().all(|it| it.definition.is_some());
        if noun.owner() == DeploymentKind::Service {
            deployed.extend(self.deployed_in(stage, DeploymentKind::Environment));
        }
        let defined =
            deployed.iter().filter_map(|it| it.definition).map(|id| (id, self.project.entity(id)));
        let defined: Vec<_> =
            is_own.then(|| self.saved_entity()).flatten().into_iter().chain(defined).collect();
        if defined.is_empty() {
            return DeployedNames::default();
        }
        let bodies = defined
            .into_iter()
            .chain(self.overrides_for(&deployed))
            .map(|(id, it)| Value::new(id.file, it.body));
        // Overrides that only Harness has may add any name, so only a near miss is a typo.
        let mut names = DeployedNames {
            members: Vec::new(),
            openness: if is_known { Openness::Extensible } else { Openness::Open },
        };
        let mut seen = rustc_hash::FxHashSet::default();
        for body in bodies {
            let (items, mut may_have_more) = noun.collection().items_in(body.node);
            for name in items {
                match body.with(name).text().filter(|it| !has_placeholder(it) && !it.contains("<+"))
                {
                    Some(text) => {
                        names.members.extend(seen.insert(text).then_some((body.file, name.id())))
                    }
                    None => may_have_more = true,
                }
            }
            if may_have_more {
                names.openness = Openness::Open;
            }
        }
        names
    }
}
