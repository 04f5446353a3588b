//! The execution model: what runs before, beside or after what.

use rustc_hash::FxHashMap;

use super::clocks::Sums;
use super::expand::{Expander, Overflow, OverflowKind};
use super::locks::Landmarks;
use super::stage_graph::StageGraph;
use super::{
    Binding, Condition, EntityId, Location, Lock, Project, Unit, UnitKind, Value, View, v0, v1,
};
use crate::model::catalogue::Catalogue;
use crate::model::nearest::nearest;
use crate::model::{self, Action, Dialect, Entity, EntityKind, Operation, Scope, Tool};

/// A low guess, so that the list of units is seldom copied as it grows.
const NODES_PER_UNIT: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Before,
    After,
    Beside,
    /// One is the other or lies inside it.
    Nested,
    /// Stages of a `dependsOn` graph that cannot all be read.
    Unknown,
}

/// An entity with its templates expanded and one set of inputs applied.
pub struct Run<'a> {
    pub project: &'a Project,
    pub id: EntityId,
    pub entity: Entity<'a>,
    pub scope: Scope<'a>,
    pub binding: Option<Binding<'a>>,
    /// In the order written. The first is the root.
    pub units: Vec<Unit<'a>>,
    pub overflows: Vec<Overflow<'a>>,
    /// In the order of their steps.
    pub locks: Vec<Lock<'a>>,
    pub(super) landmarks: Landmarks,
    pub(super) sums: Sums,
    stage_ids: FxHashMap<&'a str, usize>,
    pub(super) graph: Option<StageGraph>,
}

impl<'a> Run<'a> {
    pub fn new(project: &'a Project, id: EntityId, binding: Option<Binding<'a>>) -> Self {
        Self::of(project, id, project.entity(id), binding)
    }

    /// `entity` stands in for what the project has under `id`, as a text being typed does.
    pub(super) fn of(
        project: &'a Project,
        id: EntityId,
        entity: Entity<'a>,
        binding: Option<Binding<'a>>,
    ) -> Self {
        let layers = binding.as_ref().map(|binding| binding.layers.clone()).unwrap_or_default();
        let body = View::new(Value::new(id.file, entity.body), layers);
        let mut run = Self {
            project,
            id,
            entity,
            scope: entity.scope(),
            binding,
            units: Vec::with_capacity(entity.body.descendants().size_hint().0 / NODES_PER_UNIT),
            overflows: Vec::new(),
            locks: Vec::new(),
            landmarks: Landmarks::default(),
            sums: Sums::default(),
            stage_ids: FxHashMap::default(),
            graph: None,
        };
        let read = if entity.dialect == Dialect::V0 { v0::read } else { v1::read };
        read(&mut Expander::new(&mut run), body.clone());
        run.overflows.sort_by_key(|overflow| !matches!(overflow.kind, OverflowKind::Size { .. }));
        if matches!(run.overflows.first(), Some(Overflow { kind: OverflowKind::Size { .. }, .. })) {
            // Half an expansion says nothing reliable. This time no template is entered.
            run.overflows.truncate(1);
            run.units.clear();
            read(&mut Expander::new(&mut run), body);
        }
        run.index_stages();
        for id in 0..run.units.len() {
            match run.classify(&run.units[id]) {
                Some(Action::Other) if run.units[id].type_name.is_some_and(is_misspelt_step) => {
                    (run.units[id].action, run.units[id].type_name) = (Action::Unknown, None);
                }
                Some(action) => run.units[id].action = action,
                None => {}
            }
        }
        run.find_locks();
        run
    }

    fn index_stages(&mut self) {
        let stages = || self.units.iter().filter(|unit| unit.kind == UnitKind::Stage);
        self.stage_ids =
            stages().rev().filter_map(|stage| Some((stage.identifier?, stage.id))).collect();
        self.graph = StageGraph::of(self);
    }

    fn classify(&self, step: &Unit<'a>) -> Option<Action> {
        let step_type =
            step.type_name.filter(|_| step.kind == UnitKind::Step && !step.is_unknown())?;
        let command = self.command(step).map(|command| self.resolve(command, step));
        let image = (step_type == "Plugin").then(|| step.body.text_at("spec.image")).flatten();
        let action = model::classify(step_type, command.as_ref().and_then(|it| it.known()), image);
        let forces_destroy = || {
            let paths = ["spec.envVariables.PLUGIN_PLAN_DESTROY", "spec.env.PLUGIN_PLAN_DESTROY"];
            paths.iter().any(|path| step.body.text_at(path).is_some_and(|it| it != "false"))
        };
        Some(match action {
            Action::Infra(Tool::Terraform, Operation::Plan) if forces_destroy() => {
                Action::Infra(Tool::Terraform, Operation::PlanDestroy)
            }
            action => action,
        })
    }

    /// The value that says what an infrastructure step does.
    pub fn command(&self, step: &Unit<'a>) -> Option<Value<'a>> {
        match self.entity.dialect {
            Dialect::V0 => {
                model::command_paths(step.type_name?).iter().find_map(|it| step.body.value_at(it))
            }
            Dialect::V1 => v1::call(&step.body)?.value_at("with.command"),
        }
    }

    pub fn is_pipeline(&self) -> bool {
        self.entity.kind == EntityKind::Pipeline
    }

    /// The name for messages.
    pub fn label(&self) -> &'a str {
        self.entity.label()
    }

    pub fn root(&self) -> &Unit<'a> {
        &self.units[0]
    }

    pub fn parent(&self, unit: &Unit<'_>) -> Option<&Unit<'a>> {
        unit.parent.map(|parent| &self.units[parent])
    }

    /// The unit whose identifier comes before this one's in a path, or their list.
    pub fn owner(&self, unit: &Unit<'_>) -> Option<&Unit<'a>> {
        self.ancestors(unit).skip(1).find(|it| it.kind != UnitKind::Parallel)
    }

    /// The unit, then its parent, and so on up to the root.
    pub fn ancestors(&self, unit: &Unit<'_>) -> impl Iterator<Item = &Unit<'a>> + use<'_, 'a> {
        std::iter::successors(Some(&self.units[unit.id]), |unit| self.parent(unit))
    }

    pub fn children(&self, unit: &Unit<'_>) -> impl Iterator<Item = &Unit<'a>> + use<'_, 'a> {
        let inside = &self.units[..unit.end];
        std::iter::successors(inside.get(unit.id + 1), move |child| inside.get(child.end))
    }

    pub fn descendants(&self, unit: &Unit<'_>) -> &[Unit<'a>] {
        &self.units[unit.id + 1..unit.end]
    }

    /// What is inside a unit and is not switched off.
    pub fn active_in(
        &self,
        unit: &Unit<'_>,
    ) -> impl DoubleEndedIterator<Item = &Unit<'a>> + Clone + use<'_, 'a> {
        self.descendants(unit).iter().filter(|unit| unit.condition != Condition::Never)
    }

    pub fn stages(&self) -> impl Iterator<Item = &Unit<'a>> {
        self.units.iter().filter(|unit| unit.kind == UnitKind::Stage)
    }

    /// Each stage after all that it waits for, which with `dependsOn` is not the order written.
    pub fn stages_in_order(&self) -> Vec<&Unit<'a>> {
        let mut stages: Vec<_> = self.stages().collect();
        if let Some(graph) = &self.graph {
            stages.sort_by_cached_key(|stage| graph.depth(stage.id));
        }
        stages
    }

    pub fn stage_named(&self, identifier: &str) -> Option<&Unit<'a>> {
        self.stage_ids.get(identifier).map(|&id| &self.units[id])
    }

    /// The stage that a unit is or lies in.
    pub fn stage_of(&self, unit: &Unit<'_>) -> Option<&Unit<'a>> {
        unit.stage.map(|stage| &self.units[stage])
    }

    /// When `a` runs, relative to `b`.
    pub fn order(&self, a: &Unit<'_>, b: &Unit<'_>) -> Order {
        if a.contains(b) || b.contains(a) {
            return Order::Nested;
        }
        if let (Some(first), Some(second)) = (a.stage, b.stage)
            && first != second
            && let Some(graph) = &self.graph
        {
            return graph.order(first, second);
        }
        match self.common_ancestor(a, b).kind {
            UnitKind::Parallel => Order::Beside,
            _ if a.id < b.id => Order::Before,
            _ => Order::After,
        }
    }

    pub fn is_before(&self, a: &Unit<'_>, b: &Unit<'_>) -> bool {
        self.order(a, b) == Order::Before
    }

    pub fn common_ancestor(&self, a: &Unit<'_>, b: &Unit<'_>) -> &Unit<'a> {
        self.ancestors(a).find(|ancestor| ancestor.contains(b)).unwrap_or(self.root())
    }

    /// Whether stages run by `dependsOn`, so that their order in the file means nothing.
    pub fn is_graph(&self) -> bool {
        self.graph.is_some()
    }

    pub fn depends_on(&self, stage: &Unit<'a>) -> Option<View<'a>> {
        stage.setting(if self.entity.dialect == Dialect::V1 { "needs" } else { "dependsOn" })
    }

    /// The call in the run's own file that brought in a value from a template.
    pub fn caller_of(&self, value: Value<'_>) -> Option<&Unit<'a>> {
        self.units.get(value.via? as usize)
    }

    /// Where the run's own files hold a value, or call the template that does.
    pub fn own_location(&self, value: Value<'_>) -> Location {
        let call = self.caller_of(value).and_then(|unit| unit.template.as_ref());
        call.map_or(value.location(), |call| call.reference.location())
    }
}

/// Whether a type is a near miss for one that locks, gates or provisions. The step may then be that.
fn is_misspelt_step(step_type: &str) -> bool {
    let Some(steps) = Catalogue::builtin().named("Step") else { return false };
    let known = || steps.variants.iter().map(|variant| &*variant.name);
    steps.variant(step_type).is_none()
        && (nearest(step_type, known()).iter())
            .any(|meant| model::classify(meant, None, None) != Action::Other)
}
