//! An entity with its templates expanded and one set of inputs applied: a tree of units.

use super::expand::{Expander, Overflow};
use super::{
    AssumedVersions, Binding, Condition, EntityId, Index, Location, Unit, UnitKind, Value, View,
    v0, v1,
};
use crate::model::{Dialect, Entity, EntityKind, Scope};
use crate::syntax::Kind;

/// A low guess, so that the list of units is seldom copied as it grows.
const NODES_PER_UNIT: usize = 12;

pub struct Expansion<'a> {
    pub id: EntityId,
    pub entity: Entity<'a>,
    pub scope: Scope<'a>,
    pub binding: Option<Binding<'a>>,
    pub assumed: AssumedVersions<'a>,
    /// In the order written. The first is the root.
    pub units: Vec<Unit<'a>>,
    pub overflows: Vec<Overflow<'a>>,
}

impl<'a> Expansion<'a> {
    /// `entity` may stand in for what the index has under `id`, as a text being typed does.
    pub fn new(
        index: &'a Index,
        id: EntityId,
        entity: Entity<'a>,
        binding: Option<Binding<'a>>,
    ) -> Self {
        Self::assuming(index, (id, entity), binding, Vec::new())
    }

    pub fn assuming(
        index: &'a Index,
        (id, entity): (EntityId, Entity<'a>),
        binding: Option<Binding<'a>>,
        assumed: AssumedVersions<'a>,
    ) -> Self {
        // In v1, values go to the inputs by name.
        let overlaid = binding.as_ref().filter(|_| entity.dialect == Dialect::V0);
        let layers = overlaid.map(|binding| binding.layers.clone()).unwrap_or_default();
        let body = View::new(Value::new(id.file, entity.body), layers);
        let units = Vec::with_capacity(entity.body.descendants().size_hint().0 / NODES_PER_UNIT);
        let (scope, overflows) = (entity.scope(), Vec::new());
        let mut run = Self { id, entity, scope, binding, assumed, units, overflows };
        let lower = |run: &mut Self| match entity.dialect {
            Dialect::V0 => v0::lower(&mut Expander::new(index, run, v0::settings), body.clone()),
            Dialect::V1 => v1::lower(&mut Expander::new(index, run, v1::settings), body.clone()),
        };
        lower(&mut run);
        if run.overflows.iter().any(Overflow::is_of_size) {
            // Half an expansion says nothing reliable. This time no template is entered.
            run.overflows.retain(Overflow::is_of_size);
            run.units.clear();
            lower(&mut run);
        }
        run
    }

    /// For what checks or writes one version's shape.
    pub fn is_v1(&self) -> bool {
        self.entity.dialect == Dialect::V1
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
    pub fn ancestors(
        &self,
        unit: &Unit<'_>,
    ) -> impl Iterator<Item = &Unit<'a>> + Clone + use<'_, 'a> {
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

    /// The stage that a unit is or lies in.
    pub fn stage_of(&self, unit: &Unit<'_>) -> Option<&Unit<'a>> {
        unit.stage.map(|stage| &self.units[stage])
    }

    pub fn common_ancestor(&self, a: &Unit<'_>, b: &Unit<'_>) -> &Unit<'a> {
        self.ancestors(a).find(|ancestor| ancestor.contains(b)).unwrap_or(self.root())
    }

    /// Whether a root or a stage only stands in for what lies around a template or a fragment.
    pub fn stands_in(&self, unit: &Unit<'a>) -> bool {
        match unit.kind {
            UnitKind::Root if self.entity.kind == EntityKind::Template => {
                self.entity.template_type() != Some("Pipeline")
            }
            UnitKind::Root => !self.is_pipeline(),
            UnitKind::Stage => unit.item.is_none() && unit.head.node().kind() == Kind::Scalar,
            _ => false,
        }
    }

    /// Whether a step's real stage is known, and all of it could be read.
    pub fn is_in_whole_stage(&self, step: &Unit<'_>) -> bool {
        self.stage_of(step).is_some_and(|it| !it.is_implied() && !it.body.node().is_damaged())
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
