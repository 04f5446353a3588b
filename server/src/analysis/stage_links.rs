//! Where one stage names another, and whether that can work.

use super::expressions::Listing;
use super::{Order, Run};
use crate::project::{Unit, Value};
use crate::syntax::{Node, has_placeholder};

/// The keys of a stage's `spec` that can be taken from another stage.
const SHARED: [&str; 5] = ["service", "services", "serviceConfig", "environment", "infrastructure"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkKind {
    /// `useFromStage`, under this key.
    Takes(&'static str),
    Awaits,
    Notifies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkFault {
    Missing,
    Itself,
    NotEarlier,
    /// The other stage takes it from a third.
    Propagates,
    HasNone,
    OtherDeploymentType,
    Cycle,
}

pub struct BrokenLink<'r, 'a> {
    pub from: &'r Unit<'a>,
    pub to: Option<&'r Unit<'a>>,
    pub name: Value<'a>,
    pub kind: LinkKind,
    pub fault: LinkFault,
}

impl<'a> Run<'a> {
    pub fn broken_links(&self) -> Vec<BrokenLink<'_, 'a>> {
        let mut links = Vec::new();
        for stage in self.stages().filter(|it| !self.is_v1() || it.depends_on.is_some()) {
            links.extend(stage.awaited().map(|name| (stage, name, LinkKind::Awaits)));
            links.extend(
                SHARED
                    .iter()
                    .filter_map(|key| Some((stage, source_of(stage, key)?, LinkKind::Takes(key)))),
            );
        }
        for rule in self.root().body.items_at("notificationRules") {
            let names =
                rule.items_at("pipelineEvents").flat_map(|event| event.items_at("forStages"));
            let names = names.filter(|it| it.value.text() != Some("AllStages"));
            links.extend(names.map(|name| (self.root(), name.value, LinkKind::Notifies)));
        }
        let judge = |(from, name, kind): (_, Value<'a>, _)| {
            let text = name.text()?;
            let to = self.stage_named(text);
            let fault = match to {
                Some(to) => self.link_fault(from, to, kind)?,
                None => self.surely_lacks_stage(text).then_some(LinkFault::Missing)?,
            };
            Some(BrokenLink { from, to, name, kind, fault })
        };
        links.into_iter().filter_map(judge).collect()
    }

    pub fn surely_lacks_stage(&self, name: &str) -> bool {
        !name.contains("<+")
            && !has_placeholder(name)
            && self.stage_named(name).is_none()
            && self.is_complete(Listing::Units(0))
    }

    fn link_fault(&self, from: &Unit<'a>, to: &Unit<'a>, kind: LinkKind) -> Option<LinkFault> {
        let key = match kind {
            _ if from.id == to.id => return Some(LinkFault::Itself),
            LinkKind::Takes(key) => key,
            // Every cycle has a link to a stage that is written later.
            LinkKind::Awaits => {
                return (to.id > from.id && self.is_before(from, to)).then_some(LinkFault::Cycle);
            }
            LinkKind::Notifies => return None,
        };
        let deployment_type = |it: &Unit<'a>| {
            it.body.text_at("spec.deploymentType").filter(|it| !it.contains(['<', '{']))
        };
        let spec = to
            .body
            .value_at("spec")
            .map(|it| it.node)
            .filter(|it| !it.has_gap() && it.text().is_none());
        let has = |spec: Node<'_>, key| spec.get(key).is_some();
        let has_none = |spec| match key {
            "infrastructure" => !has(spec, key) && !has(spec, "runtime"),
            "services" => !has(spec, key) && !has(spec, "service"),
            _ => !has(spec, key),
        };
        match self.order(to, from) {
            Order::After | Order::Beside => Some(LinkFault::NotEarlier),
            _ if to.is_unknown() => None,
            _ if source_of(to, key).is_some() => Some(LinkFault::Propagates),
            _ if spec.is_some_and(has_none) => Some(LinkFault::HasNone),
            _ => (deployment_type(from)? != deployment_type(to)?)
                .then_some(LinkFault::OtherDeploymentType),
        }
    }

    /// The `type` of a stage by which the pipeline that this stage chains starts a third.
    pub fn nested_chain(&self, stage: &Unit<'a>) -> Option<Value<'a>> {
        let id = self.chained_pipeline(stage)?;
        let items = self.project.entity(id).body.get("stages")?.items();
        let items = items
            .flat_map(|item| item.get("parallel").into_iter().flat_map(Node::items).chain([item]));
        let mut types = items.filter_map(|item| item.at("stage.type"));
        types.find(|it| it.text() == Some("Pipeline")).map(|it| Value::new(id.file, it))
    }
}

/// The name of the stage from which a stage takes what it has under `key`.
fn source_of<'a>(stage: &Unit<'a>, key: &str) -> Option<Value<'a>> {
    let link = stage.body.get("spec")?.get(key)?.get("useFromStage")?;
    Some(link.value_at("stage").unwrap_or(link.value)).filter(|it| it.text().is_some())
}
