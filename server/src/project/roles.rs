//! The parts that files play for one pipeline or template. With thousands of input sets, parents or
//! versions, finding one of them must not take a pass over all.

use super::bindings::input_set_names;
use crate::model::{Entity, EntityKind, Name};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// May have a stage that chains this pipeline.
    Parent {
        pipeline: Box<str>,
    },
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
        if entities.iter().any(|entity| entity.kind == EntityKind::Pipeline) {
            let pipelines = mentions.iter().filter(|name| matches!(name, Name::Pipeline(_)));
            roles.extend(pipelines.map(|name| Self::Parent { pipeline: name.text().into() }));
        }
        for &entity in entities {
            if let Some((Name::Template(template), label)) = Name::of(entity).zip(entity.version())
            {
                roles.push(Self::Version { template, label: label.into() });
            }
            let Some(pipeline) = entity.target_name() else { continue };
            let own = entity.identifier();
            roles.extend(
                own.map(|it| Self::Source { pipeline: pipeline.into(), identifier: it.into() }),
            );
            let used = input_set_names(entity).filter_map(|name| name.text());
            roles.extend(
                used.map(|it| Self::User { pipeline: pipeline.into(), identifier: it.into() }),
            );
        }
        roles
    }
}
