//! Edits to lists of steps.

use rustc_hash::FxHashSet;

use super::repoint::{Relocation, repoint};
use crate::analysis::Run;
use crate::edit::{Content, Op};
use crate::project::{Unit, UnitKind, Value};
use crate::rules::{Change, RunContext};

/// A place in a list, told by the item next to it.
#[derive(Clone, Copy)]
pub enum Slot<'r, 'a> {
    Before(&'r Unit<'a>),
    After(&'r Unit<'a>),
}

impl<'r, 'a> Slot<'r, 'a> {
    pub fn neighbour(self) -> &'r Unit<'a> {
        let (Self::Before(unit) | Self::After(unit)) = self;
        unit
    }

    /// The nearest such place that runs in sequence with the neighbour, not beside it.
    pub fn outside_parallel(self, run: &'r Run<'a>) -> Self {
        let is_branch =
            |unit: &&Unit<'a>| run.parent(unit).is_some_and(|it| it.kind == UnitKind::Parallel);
        let outer = run
            .ancestors(self.neighbour())
            .find(|unit| !is_branch(unit))
            .unwrap_or(self.neighbour());
        if matches!(self, Self::Before(_)) { Self::Before(outer) } else { Self::After(outer) }
    }

    /// The neighbour's item, and the operation that inserts here.
    pub fn insert(self, content: Content) -> Option<(Value<'a>, Op)> {
        let item = self.neighbour().item?;
        let list = item.node.parent()?;
        let position = list.items().position(|other| other == item.node)?;
        Some((
            item,
            Op::insert_item(list, position + usize::from(matches!(self, Self::After(_))), content),
        ))
    }

    /// Whether a unit placed here could keep this identifier.
    pub fn admits(self, run: &Run<'a>, identifier: &str, moving: &Unit<'a>) -> bool {
        !self.siblings(run).any(|it| it.identifier == Some(identifier) && it.id != moving.id)
    }

    pub fn free_identifier(self, run: &Run<'a>, wanted: &str) -> String {
        let names = self.siblings(run).filter_map(|it| it.identifier);
        let taken: FxHashSet<_> = names.filter(|name| name.starts_with(wanted)).collect();
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let mut candidates = std::iter::once(wanted.to_owned()).chain(numbered);
        candidates.find(|candidate| !taken.contains(&**candidate)).unwrap_or_default()
    }

    /// The units whose identifiers must differ from that of one placed here.
    fn siblings<'s>(self, run: &'s Run<'a>) -> impl Iterator<Item = &'s Unit<'a>> + use<'s, 'a> {
        run.owner(self.neighbour()).into_iter().flat_map(|list| {
            let is_own = |unit: &&Unit<'a>| run.owner(unit).is_some_and(|it| it.id == list.id);
            run.descendants(list).iter().filter(is_own)
        })
    }
}

/// The unit, or the outermost group or parallel that holds nothing else and so has to go with it.
pub fn with_emptied_parents<'r, 'a>(run: &'r Run<'a>, unit: &Unit<'a>) -> &'r Unit<'a> {
    let goes_too = |parent: &Unit<'a>| {
        matches!(parent.kind, UnitKind::Group | UnitKind::Parallel)
            && run.children(parent).nth(1).is_none()
    };
    run.ancestors(unit)
        .find(|it| !run.parent(it).is_some_and(goes_too))
        .unwrap_or(&run.units[unit.id])
}

/// Moves a unit with its comments, leaving no empty group and no broken reference.
pub fn move_to<'a>(
    context: &RunContext<'a>,
    unit: &Unit<'a>,
    slot: Slot<'_, 'a>,
) -> Option<Change> {
    let run = context.run;
    context.edits.spend_on(run, unit)?;
    let (item, leaving) = (unit.item?, with_emptied_parents(run, unit));
    let (neighbour, insertion) = slot.insert(Content::moved(item.node))?;
    let fits = unit.identifier.is_none_or(|identifier| slot.admits(run, identifier, unit));
    if !fits || leaving.contains(slot.neighbour()) {
        return None;
    }
    let emptied = leaving.item?;
    let mut ops = vec![Op::remove(emptied.node), insertion];
    let list_of = |unit| run.owner(unit).map(|list| list.id);
    if list_of(unit) != list_of(slot.neighbour()) && !run.is_v1() {
        let moved = Relocation { unit: unit.id, beside: slot.neighbour().id, groups: Vec::new() };
        ops.extend(repoint(context, &[moved], |other| other.id == leaving.id)?);
    }
    Change::of(&[item, emptied, neighbour], ops)
}

/// Inserts a v0 step, named after `name` as closely as its siblings allow.
pub fn insert_step<'a>(
    context: &RunContext<'a>,
    slot: Slot<'_, 'a>,
    (step_type, name): (&str, &str),
    timeout: &str,
    spec: Content,
) -> Option<Change> {
    let run = context.run;
    context.edits.spend_on(run, slot.neighbour())?;
    let identifier = slot.free_identifier(run, name);
    let step = Content::mapping([
        ("type", Content::text(step_type)),
        ("name", Content::text(&identifier)),
        ("identifier", Content::text(identifier)),
        ("timeout", Content::text(timeout)),
        ("spec", spec),
    ]);
    let (neighbour, insertion) = slot.insert(Content::mapping([("step", step)]))?;
    Change::of(&[neighbour], [insertion]).filter(|_| !run.is_v1())
}

/// Inserts an IaCM step of the same type as `model`, with another command, before it.
pub fn insert_command_before<'a>(
    context: &RunContext<'a>,
    model: &Unit<'a>,
    command: &str,
) -> Option<Change> {
    let step_type = model.type_name.filter(|_| model.is_iacm_step())?;
    let folder = model
        .infra()
        .and_then(|infra| infra.folder)
        .map(|it| ("folderPathOverride", Content::copy(it.node)));
    let spec = Content::mapping([("command", Content::text(command))].into_iter().chain(folder));
    let slot = Slot::Before(model).outside_parallel(context.run);
    insert_step(context, slot, (step_type, &command.replace('-', "_")), "10m", spec)
}
