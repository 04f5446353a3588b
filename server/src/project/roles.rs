//! The parts that files play for one pipeline or template. With thousands of input sets, parents or
//! versions, finding one of them must not take a pass over all.

use crate::model::input::has_expression;
use crate::model::{Entity, EntityKind, Name};
use crate::syntax::{Node, has_placeholder};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// May have a stage that chains this pipeline.
    Parent {
        pipeline: Box<str>,
    },
    /// May chain any pipeline, since it does not spell out which.
    ParentOfAny,
    /// An input set, an overlay or a trigger.
    Source {
        pipeline: Box<str>,
        identifier: Box<str>,
    },
    /// An overlay or a trigger that names this input set.
    User {
        pipeline: Box<str>,
        identifier: Box<str>,
    },
    Version {
        template: Box<str>,
        label: Box<str>,
    },
}

impl Role {
    pub fn all_of(entities: &[Entity<'_>], mentions: &[Name]) -> Vec<Self> {
        let mut roles = Vec::new();
        let may_chain =
            |it: &Entity<'_>| matches!(it.kind, EntityKind::Pipeline | EntityKind::Template);
        if entities.iter().any(may_chain) {
            let pipelines = mentions.iter().filter(|name| matches!(name, Name::Pipeline(_)));
            roles.extend(pipelines.map(Name::text).map(|name| {
                match has_expression(name) || has_placeholder(name) {
                    true => Self::ParentOfAny,
                    false => Self::Parent { pipeline: name.into() },
                }
            }));
        }
        for &entity in entities {
            if let Some((Name::Template(template), label)) = Name::of(entity).zip(entity.version())
            {
                roles.push(Self::Version { template, label: label.into() });
            }
            let Some(pipeline) = entity.target_name() else { continue };
            let source =
                |it: &str| Self::Source { pipeline: pipeline.into(), identifier: it.into() };
            let user = |it: &str| Self::User { pipeline: pipeline.into(), identifier: it.into() };
            roles.extend(entity.identifier().map(source));
            roles.extend(input_set_names(entity).filter_map(Node::text).map(user));
        }
        roles
    }
}

/// The names in a trigger's or an overlay's list.
pub fn input_set_names(source: Entity<'_>) -> impl Iterator<Item = Node<'_>> {
    let list = source.body.get("inputSetReferences").or_else(|| source.body.get("inputSetRefs"));
    let in_v1 = || source.body.at("spec.input_sets").filter(|_| source.kind == EntityKind::Overlay);
    list.or_else(in_v1).into_iter().flat_map(Node::items)
}
