//! The names that tie a file to others.

use super::{Dialect, Entity, EntityKind, v1};
use crate::syntax::Node;

/// A name by which files find each other, without its scope.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Template(Box<str>),
    Pipeline(Box<str>),
    /// A v1 input set whose folder does not tell its pipeline.
    InputSet(Box<str>),
}

impl Name {
    /// The templates that some entities call, and the pipelines that they feed or chain.
    pub fn mentioned_by<'a>(entities: impl Iterator<Item = Entity<'a>>) -> Vec<Self> {
        let mut names = Vec::new();
        for entity in entities {
            names.extend(entity.target_name().map(|name| Self::Pipeline(name.into())));
            for key in entity.root.descendants().filter(|it| it.is_key()) {
                match entity.dialect {
                    Dialect::V0 => names.extend(Self::linked_in_v0(key)),
                    Dialect::V1 => names.extend(Self::linked_in_v1(key).unwrap_or_default()),
                }
            }
        }
        names.sort();
        names.dedup();
        names
    }

    fn linked_in_v0(key: Node<'_>) -> Option<Self> {
        match key.text()? {
            "templateRef" => Some(Self::Template(Self::unscoped(key.value()?.text()?).into())),
            "pipeline" => Some(Self::Pipeline(key.value()?.text()?.into())),
            _ => None,
        }
    }

    fn linked_in_v1(key: Node<'_>) -> Option<Vec<Self>> {
        let (holder, value) = (key.parent()?, key.value()?);
        Some(match key.text()? {
            "uses" if holder.key().and_then(Node::text) == Some("chain") => {
                vec![Self::Pipeline(v1::pipeline_reference(value.text()?).0.into())]
            }
            "uses" if v1::holds_call(holder) => {
                let (name, _) = v1::template_reference(value.text()?)?;
                vec![Self::Template(Self::unscoped(name).into())]
            }
            "input-sets" | "input_sets" => {
                value.items().filter_map(|it| Some(Self::InputSet(it.text()?.into()))).collect()
            }
            _ => return None,
        })
    }

    pub fn of(entity: Entity<'_>) -> Option<Self> {
        match entity.kind {
            EntityKind::Pipeline => Some(Self::Pipeline(entity.identifier()?.into())),
            EntityKind::Template => Some(Self::Template(entity.identifier()?.into())),
            _ if entity.is_v1_input_set() && entity.target_name().is_none() => {
                Some(Self::InputSet(entity.identifier()?.into()))
            }
            _ => None,
        }
    }

    pub fn text(&self) -> &str {
        let (Self::Template(text) | Self::Pipeline(text) | Self::InputSet(text)) = self;
        text
    }

    /// A reference without its `account.` or `org.`.
    pub fn unscoped(reference: &str) -> &str {
        reference
            .strip_prefix("account.")
            .or_else(|| reference.strip_prefix("org."))
            .unwrap_or(reference)
    }
}
