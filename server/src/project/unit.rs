//! One part of a run: the pipeline, a stage, a group, a step.

use super::{EntityId, Value, View};
use crate::model::Action;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    /// The pipeline, or whatever lies around a template or a fragment.
    Root,
    Stage,
    /// One of a stage's lists of steps.
    Flow(Flow),
    Group,
    Parallel,
    Insert,
    Step,
    /// A list item, or a whole list, that cannot be read.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Provisioner,
    Execution,
    Rollback,
}

/// When a unit runs, its ancestors' conditions included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Always,
    Sometimes,
    OnFailure,
    Never,
}

#[derive(Clone, Debug)]
pub struct TemplateUse<'a> {
    /// The `templateRef`.
    pub reference: Value<'a>,
    /// `None` when the template is absent or its version cannot be told.
    pub definition: Option<EntityId>,
}

#[derive(Clone, Debug)]
pub struct Unit<'a> {
    /// Its position in [`Run::units`](super::Run::units), where descendants follow it up to `end`.
    pub id: usize,
    pub end: usize,
    pub parent: Option<usize>,
    pub stage: Option<usize>,
    /// The outermost container step group around it.
    pub container: Option<usize>,
    pub flow: Option<Flow>,
    pub kind: UnitKind,
    /// The list item, such as `- step: ...`.
    pub item: Option<Value<'a>>,
    /// The mapping with its identifier, and with its `template` if it calls one. For a flow or a
    /// parallel, the list.
    pub head: View<'a>,
    /// The mapping with its `type` and `spec`: the template's if it calls one, else the head.
    pub body: View<'a>,
    pub template: Option<TemplateUse<'a>>,
    pub identifier: Option<&'a str>,
    /// Its v0 type; for v1, the v0 type that does the same. With an absent template, the type that
    /// `templateInputs` echoes.
    pub type_name: Option<&'a str>,
    /// Where a finding about the whole unit goes: its `type`, or the like in v1.
    pub mark: Value<'a>,
    /// A step's action; `Unknown` for any unit whose contents are unknown; else `Other`.
    pub action: Action,
    pub condition: Condition,
}

impl<'a> Unit<'a> {
    /// A field such as `timeout` or `when`. The caller's wins over the template's.
    pub fn setting(&self, key: &str) -> Option<View<'a>> {
        if self.template.is_none() {
            return self.body.get(key);
        }
        let may_override = key != "timeout" || self.kind == UnitKind::Root;
        let overridden =
            || self.head.at("template.templateOverrides")?.get(key).filter(|_| may_override);
        self.head.get(key).or_else(overridden).or_else(|| self.body.get(key))
    }

    /// The name for messages.
    pub fn label(&self) -> &'a str {
        self.identifier
            .or_else(|| self.head.text_at("name"))
            .or_else(|| self.template_name())
            .or_else(|| self.type_name.and(self.mark.text()))
            .unwrap_or("unnamed")
    }

    /// The identifier of the template whose whole `spec` this is.
    fn template_name(&self) -> Option<&'a str> {
        let is_whole = self.item.is_none() && self.head.node().key()?.text() == Some("spec");
        self.head.node().parent().filter(|_| is_whole)?.text_of("identifier")
    }

    /// Whether `other` is this unit or lies inside it.
    pub fn contains(&self, other: &Unit<'_>) -> bool {
        (self.id..self.end).contains(&other.id)
    }

    pub fn is_unknown(&self) -> bool {
        self.action == Action::Unknown
    }

    /// Whether it is unknown, and nothing rules out that it is or holds a step of a type that
    /// `wanted` accepts.
    pub fn may_hide(&self, wanted: impl Fn(&str) -> bool) -> bool {
        self.is_unknown() && (self.kind != UnitKind::Step || self.type_name.is_none_or(wanted))
    }

    /// Whether this stage only surrounds a template's or a fragment's steps, so that the real one is
    /// not known.
    pub fn is_implied(&self) -> bool {
        self.kind == UnitKind::Stage && self.item.is_none() && self.type_name.is_none()
    }

    pub fn is_looped(&self) -> bool {
        self.setting("strategy").is_some_and(|strategy| !strategy.node().is_null())
    }

    pub fn is_container_group(&self) -> bool {
        let infra = || self.setting("stepGroupInfra")?.text_at("type");
        self.kind == UnitKind::Group
            && matches!(infra(), Some("KubernetesDirect" | "VM" | "ECSDirect"))
    }
}
