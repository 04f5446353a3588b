//! The few values that a path can have, where Harness or the files list them.

use super::{Noun, Position, Site, Trail};
use crate::analysis::Run;
use crate::model::expression::vocabulary::Values;
use crate::model::expression::{Path, runtime_input};
use crate::project::Value;
use crate::syntax::{Kind, has_placeholder};

pub enum Possible<'a> {
    /// Of a field that Harness provides.
    Provided(Values),
    /// Of a variable or an axis, and the value that lists them.
    Listed(Vec<&'a str>, Value<'a>),
}

impl<'a> Possible<'a> {
    pub fn shown(&self) -> Vec<&'a str> {
        match self {
            Self::Provided(values) => values.usual().map(|it| it as &str).collect(),
            Self::Listed(values, _) => values.clone(),
        }
    }

    /// Any of them may be unset, and an input may be given several.
    pub fn admits(&self, text: &str) -> bool {
        matches!(text, "" | "null")
            || match self {
                Self::Provided(values) => values.contains(text),
                Self::Listed(values, _) => runtime_input::outside(values, text).is_none(),
            }
    }
}

impl<'a> Run<'a> {
    pub fn possible_values(
        &self,
        site: &Site<'_>,
        path: &Path<'_>,
        trail: &Trail<'a>,
    ) -> Option<Possible<'a>> {
        let rest = &path.segments[trail.length..];
        if self.is_v1() || trail.missing.is_some() || !rest.iter().all(|it| it.is_name()) {
            return None;
        }
        if trail.position != Position::Inside {
            // Harness's pages give the copies of a loop other statuses.
            let is_looped =
                trail.links.last().is_some_and(|it| self.units[it.member.unit].is_looped());
            let root = self.vocabulary_name(trail.position).filter(|_| !is_looped)?;
            let names =
                [root].into_iter().chain(rest.iter().map(|it| it.name)).filter(|it| !it.is_empty());
            return Values::of(&names.collect::<Vec<_>>().join(".")).map(Possible::Provided);
        }
        let member =
            trail.links.last().filter(|_| rest.is_empty() && !self.is_given_to_child(site))?.member;
        let list = member.value?;
        let values: Vec<_> = match member.noun {
            Noun::Axis if list.node.kind() == Kind::Sequence && !list.node.has_gap() => {
                list.node.items().map(|it| it.text()).collect::<Option<_>>()?
            }
            _ => {
                let input = runtime_input::parse(list.text()?)?;
                let default = input.call("default").map(|it| it.values()).unwrap_or_default();
                let listed = input.choices()?.values();
                let others = default.into_iter().filter(|it| !listed.contains(it));
                listed.iter().copied().chain(others).collect()
            }
        };
        let is_fixed = values.iter().all(|it| !it.contains("<+") && !has_placeholder(it));
        is_fixed.then_some(Possible::Listed(values, list))
    }
}
