//! One part of a run: the pipeline, a stage, a group, a step.

use super::{Approvers, Chain, Infra, Outputs, Queue, RunsOn, Spec, StageType};
use super::{FailureStrategies, Loop, TemplateUse, Value, Variable, View, When};
use crate::model::Action;
use crate::model::nearest::nearest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl Condition {
    pub(super) fn of(status: RunsOn, text: Option<&str>) -> Self {
        match (status, text) {
            (_, Some("false")) => Self::Never,
            (RunsOn::Failure, _) => Self::OnFailure,
            (RunsOn::Success | RunsOn::Always, None | Some("true")) => Self::Always,
            _ => Self::Sometimes,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Unit<'a> {
    /// Its position in [`Expansion::units`](super::Expansion::units), where descendants follow it up to `end`.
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
    /// The scalar that gives the identifier.
    pub identifier_value: Option<Value<'a>>,
    /// Its v0 type; for v1, the v0 type that does the same. With an absent template, the type that
    /// `templateInputs` echoes.
    pub type_name: Option<&'a str>,
    /// Where a finding about the whole unit goes: its `type`, or the like in v1.
    pub mark: Value<'a>,
    /// A step's action; `Unknown` for any unit whose contents are unknown; else `Other`.
    pub action: Action,
    pub condition: Condition,
    /// As written, even if that is empty.
    pub timeout: Option<Value<'a>>,
    pub when: Option<When<'a>>,
    pub strategy: Option<Box<Loop<'a>>>,
    pub failure_strategies: Option<FailureStrategies<'a>>,
    /// The list, or the one name, of what it waits for.
    pub depends_on: Option<Value<'a>>,
    /// The `group` of a v1 `concurrency` that may let only one run in at a time.
    pub concurrency: Option<Value<'a>>,
    /// For a container step group, the `type` of its infrastructure.
    pub container_type: Option<Value<'a>>,
    pub variables: Vec<Variable<'a>>,
    pub outputs: Option<Box<Outputs<'a>>>,
    pub spec: Spec<'a>,
}

impl<'a> Unit<'a> {
    /// A field as it is written, for lowering it and for copying it. The caller's wins over the
    /// template's.
    #[inline]
    pub fn setting(&self, key: &str) -> Option<View<'a>> {
        match &self.template {
            Some(call) => self.setting_of_call(call, key),
            None => self.body.get(key),
        }
    }

    fn setting_of_call(&self, call: &TemplateUse<'a>, key: &str) -> Option<View<'a>> {
        let overridden = || {
            let value = self.head.at("template.templateOverrides")?.get(key);
            value.filter(|_| call.allows_override(key, self.kind))
        };
        let given = || {
            let value = self.body.at("template.templateInputs")?.get(key);
            value.filter(|_| self.kind == UnitKind::Step)
        };
        self.head.get(key).or_else(overridden).or_else(|| self.body.get(key)).or_else(given)
    }

    /// Whether it calls a template whose contents are not known.
    pub fn lacks_template(&self) -> bool {
        self.template.as_ref().is_some_and(|call| !call.is_expanded)
    }

    /// Whether it has the contents of the template that is here, but Harness reads another branch.
    pub fn is_from_other_branch(&self) -> bool {
        self.template.as_ref().is_some_and(|call| call.is_expanded && call.is_on_other_branch)
    }

    /// The name for messages.
    pub fn label(&self) -> &'a str {
        self.identifier
            .or_else(|| self.name())
            .or_else(|| self.template_name())
            .or_else(|| self.type_name.and(self.mark.text()))
            .unwrap_or("unnamed")
    }

    /// Whether its own `when`, or that of its loop, differs from the default.
    pub fn has_condition(&self) -> bool {
        self.when.is_some_and(|it| !it.is_default())
            || self.strategy.as_ref().is_some_and(|it| it.condition.is_some())
    }

    /// Whether a v1 `disabled` is left to the run.
    pub fn may_be_disabled(&self) -> bool {
        let paths = ["disabled", "group.disabled", "parallel.disabled"];
        paths.iter().filter_map(|it| self.head.text_at(it)).any(crate::model::input::has_expression)
    }

    /// The display name.
    pub fn name(&self) -> Option<&'a str> {
        self.head.text_at("name")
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
        self.strategy.is_some()
    }

    /// Those of its own matrix.
    pub fn axes(&self) -> &[super::Axis<'a>] {
        self.strategy.as_ref().map_or(&[], |strategy| strategy.axes())
    }

    pub fn is_container_group(&self) -> bool {
        self.container_type.is_some()
    }

    /// The same, or a group whose infrastructure is an input, is misspelt or cannot be read.
    pub fn may_be_container_group(&self) -> bool {
        // An empty one may be followed by lines that another tool fills in.
        let is_plain = |infra: View<'a>| matches!(infra.text_at("type"), Some("Delegate" | "Noop"));
        self.kind == UnitKind::Group
            && self
                .setting("stepGroupInfra")
                .map_or_else(|| self.may_mean("stepGroupInfra"), |it| !is_plain(it))
    }

    /// Whether a key that it seems to lack may be there, but unread, misspelt, misplaced or in an
    /// absent template. That is one mistake; what follows from the lack is not another.
    pub fn may_mean(&self, key: &str) -> bool {
        let is_near = |own: &str| !nearest(own, [key]).is_empty();
        let holders = [&self.body].into_iter().chain(self.template.as_ref().map(|_| &self.head));
        self.lacks_template()
            || holders.map(View::node).any(|mapping| {
                mapping.has_gap()
                    || mapping.get("spec").is_some_and(|spec| spec.get(key).is_some())
                    || mapping.entries().any(|(own, _)| own.text().is_some_and(is_near))
            })
    }

    /// Whether it surely has no timeout of its own, rather than one that cannot be read.
    pub fn lacks_timeout(&self) -> bool {
        self.timeout.is_none_or(Value::is_blank) && !self.may_mean("timeout") && !self.is_implied()
    }

    /// `None` for any other unit, and where the type is not known.
    pub fn stage_type(&self) -> Option<StageType> {
        self.type_name.filter(|_| self.kind == UnitKind::Stage).map(StageType::named)
    }

    pub fn is_iacm_stage(&self) -> bool {
        self.stage_type() == Some(StageType::Iacm)
    }

    /// Whether it is one of the step types that only an IaCM stage has.
    pub fn is_iacm_step(&self) -> bool {
        self.kind == UnitKind::Step && self.type_name.is_some_and(|name| name.starts_with("IACM"))
    }

    pub fn is_chain(&self) -> bool {
        self.stage_type() == Some(StageType::Chain)
    }

    pub fn deploys_many(&self) -> bool {
        matches!(&self.spec, Spec::Stage(stage) if stage.deploys_many)
    }

    pub fn deployment(&self) -> Option<&super::Deployment<'a>> {
        if let Spec::Stage(stage) = &self.spec { stage.deployment.as_deref() } else { None }
    }

    pub fn chain(&self) -> Option<&Chain<'a>> {
        if let Spec::Stage(stage) = &self.spec { stage.chain.as_deref() } else { None }
    }

    pub fn queue(&self) -> Option<Queue<'a>> {
        if let Spec::Queue(queue) = self.spec { Some(queue) } else { None }
    }

    /// The barrier that a Barrier step waits at.
    pub fn barrier(&self) -> Option<Value<'a>> {
        if let Spec::Barrier(reference) = self.spec { reference } else { None }
    }

    /// The barriers that a pipeline declares.
    pub fn declared_barriers(&self) -> &[Value<'a>] {
        if let Spec::Pipeline { barriers, .. } = &self.spec { barriers } else { &[] }
    }

    pub fn approvers(&self) -> Option<&Approvers<'a>> {
        if let Spec::Approval(approvers) = &self.spec { Some(approvers) } else { None }
    }

    pub fn infra(&self) -> Option<&Infra<'a>> {
        if let Spec::Infra(infra) = &self.spec { Some(infra) } else { None }
    }

    /// The value that says what an infrastructure step does.
    pub fn command(&self) -> Option<Value<'a>> {
        self.infra()?.command
    }

    /// The names of the output variables that a step declares.
    pub fn output_names(&self) -> &[Value<'a>] {
        self.outputs.as_ref().map_or(&[], |outputs| &outputs.names)
    }

    /// The names in `depends_on`.
    pub fn awaited(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        self.depends_on.into_iter().flat_map(Value::items_or_self)
    }
}
