//! Takes a step out of a step group, splitting the group where steps come both before and after.

use rustc_hash::FxHashSet;

use super::repoint::{Relocation, repoint};
use super::steps::{Slot, with_emptied_parents};
use crate::edit::{Content, Op};
use crate::model::expression::condition;
use crate::model::input::is_input;
use crate::project::{RunsOn, Unit, UnitKind, Value, When};
use crate::rules::{Change, RunContext};

/// What a group gives its steps, and a step that leaves has to take along.
const INHERITED: [&str; 2] = ["when", "failureStrategies"];

pub enum Exit {
    Before,
    After,
    Split,
}

pub fn leave_group<'a>(
    context: &RunContext<'a>,
    step: &Unit<'a>,
    group: &Unit<'a>,
) -> Option<(Exit, Option<Change>)> {
    let run = context.run;
    // From the step up to, and without, the group.
    let path: Vec<_> = run.ancestors(step).take_while(|unit| unit.id != group.id).collect();
    let owners: Vec<_> = path.iter().filter_map(|unit| run.parent(unit)).collect();
    // A copy of such a condition would read nothing outside.
    let reads_itself = |owner: &Unit<'a>| {
        let site = owner.when.and_then(|it| run.site_in(it.condition?.node, owner));
        site.is_some_and(|it| run.sources(&it).within.iter().any(|&id| id >= group.id))
    };
    if owners.iter().any(|owner| {
        owner.is_looped()
            || owner.template.is_some()
            || owner.kind == UnitKind::Insert
            || reads_itself(owner)
    }) {
        return None;
    }
    context.edits.spend_on(run, step)?;
    let siblings = |unit: &Unit<'a>, later: bool| {
        let owner = run.parent(unit).filter(|owner| owner.kind != UnitKind::Parallel);
        let id = unit.id;
        owner
            .into_iter()
            .flat_map(|owner| run.children(owner))
            .filter(move |it| it.id != id && (it.id > id) == later)
    };
    let has = |later| path.iter().any(|unit| siblings(unit, later).next().is_some());
    let (exit, slot) = match (has(false), has(true)) {
        (false, _) => (Exit::Before, Slot::Before(group).outside_parallel(run)),
        (true, false) => (Exit::After, Slot::After(group).outside_parallel(run)),
        (true, true) => (Exit::Split, Slot::After(group)),
    };
    let is_beside_others = run.parent(group)?.kind == UnitKind::Parallel;
    if matches!(exit, Exit::Split) && is_beside_others || !slot.admits(run, step.identifier?, step)
    {
        return None;
    }

    let mut edit = Edit { values: vec![step.item?], ..Edit::default() };
    edit.relocations.push(Relocation {
        unit: step.id,
        beside: slot.neighbour().id,
        groups: Vec::new(),
    });
    edit.insert(slot, Content::moved(step.item?.node))?;
    edit.ops.extend(inherit(step, &owners)?);
    if !matches!(exit, Exit::Split) {
        edit.remove(with_emptied_parents(run, step))?;
        return Some((exit, edit.finish(context)));
    }

    let identifier = slot.free_identifier(run, &format!("{}_2", group.identifier?));
    let mut tail = Vec::new();
    let mut leaving = vec![step];
    for (level, (unit, owner)) in path.iter().zip(&owners).enumerate() {
        for later in siblings(unit, true) {
            tail.push(Content::moved(later.item?.node));
            leaving.push(later);
            let inner =
                owners[level..owners.len() - 1].iter().rev().filter_map(|owner| owner.identifier);
            let groups =
                std::iter::once(identifier.clone()).chain(inner.map(str::to_owned)).collect();
            edit.relocations.push(Relocation { unit: later.id, beside: group.id, groups });
        }
        if run.children(owner).count() == leaving.len() {
            leaving = vec![owner];
        } else {
            leaving.drain(..).try_for_each(|unit| edit.remove(unit))?;
        }
        if !tail.is_empty() && owner.kind == UnitKind::Group {
            let renamed = (owner.id == group.id).then_some(identifier.as_str());
            tail = vec![second_half(owner, std::mem::take(&mut tail), renamed)];
        }
    }
    tail.into_iter().try_for_each(|half| edit.insert(slot, half))?;
    Some((exit, edit.finish(context)))
}

#[derive(Default)]
struct Edit<'a> {
    values: Vec<Value<'a>>,
    ops: Vec<Op>,
    relocations: Vec<Relocation>,
    removed: FxHashSet<usize>,
}

impl<'a> Edit<'a> {
    fn insert(&mut self, slot: Slot<'_, 'a>, content: Content) -> Option<()> {
        let (neighbour, op) = slot.insert(content)?;
        self.values.push(neighbour);
        self.ops.push(op);
        Some(())
    }

    fn remove(&mut self, unit: &Unit<'a>) -> Option<()> {
        self.removed.insert(unit.id);
        self.values.push(unit.item?);
        self.ops.push(Op::remove(unit.item?.node));
        Some(())
    }

    fn finish(mut self, context: &RunContext<'a>) -> Option<Change> {
        let patches = repoint(context, &self.relocations, |unit| self.removed.contains(&unit.id))?;
        self.ops.extend(patches);
        Change::of(&self.values, self.ops)
    }
}

/// Gives the step the condition and the failure strategies that it had from its groups.
fn inherit<'a>(step: &Unit<'a>, owners: &[&Unit<'a>]) -> Option<Vec<Op>> {
    let groups: Vec<_> =
        owners.iter().rev().filter_map(|it| it.when).filter(|it| !it.is_default()).collect();
    let levels = owners.iter().copied().chain([step]).filter(|it| it.when.is_some()).count();
    let is_joined = levels > 1 && !groups.is_empty();
    let joined = if is_joined { join_conditions(step, &groups)? } else { Vec::new() };
    let lacking = INHERITED.iter().filter(|key| step.setting(key).is_none());
    let lacking = lacking.filter(|key| !is_joined || **key != "when");
    let inherited = lacking.filter_map(|key| {
        let mut settings =
            owners.iter().filter(|it| it.kind == UnitKind::Group).filter_map(|it| it.setting(key));
        let setting = settings
            .find(|it| it.node().children().next().is_some() || it.value.text().is_some())?;
        Some(Op::insert_entry(step.head.node(), "", key, Content::copy(setting.node())))
    });
    Some(inherited.chain(joined).collect())
}

/// `None` where one `when` cannot say what all of them do.
fn join_conditions<'a>(step: &Unit<'a>, groups: &[When<'a>]) -> Option<Vec<Op>> {
    // These signs do not fit in every style of scalar.
    let is_term = |text: &str| {
        !is_input(text)
            && condition::is_term(text)
            && !["\n", "#", ": "].iter().any(|it| text.contains(it))
    };
    let is_plain =
        |it: &When<'a>| it.status == RunsOn::Success && it.condition_text().is_none_or(is_term);
    if !groups.iter().chain(&step.when).all(is_plain) {
        return None;
    }
    let outer = groups.iter().filter_map(When::condition_text).map(|it| format!("({it})"));
    let outer = outer.collect::<Vec<_>>().join(" && ");
    let Some(own) = step.when else {
        let entries =
            [("stageStatus", Content::text("Success")), ("condition", Content::text(outer))];
        return Some(vec![Op::insert_entry(
            step.head.node(),
            "",
            "when",
            Content::mapping(entries),
        )]);
    };
    Some(match own.condition {
        None => vec![Op::insert_entry(own.value.node, "", "condition", Content::text(outer))],
        Some(empty) if empty.is_blank() => vec![Op::set(empty.node, outer)],
        Some(condition) => {
            let end = condition.text()?.trim_end().len();
            let start = Op::patch(condition.node, 0..0, format!("{outer} && ("));
            vec![start, Op::patch(condition.node, end..end, ")")]
        }
    })
}

fn second_half(group: &Unit<'_>, steps: Vec<Content>, identifier: Option<&str>) -> Content {
    let entry = |(key, value): (crate::syntax::Node<'_>, crate::syntax::Node<'_>)| {
        let key = key.text().unwrap_or_default();
        let content = match (key, identifier) {
            ("steps", _) => Content::Sequence(steps.clone()),
            ("identifier", Some(identifier)) => Content::text(identifier),
            ("name", Some(_)) => Content::text(format!("{} 2", value.text().unwrap_or_default())),
            _ => Content::copy(value),
        };
        (key.to_owned(), content)
    };
    Content::mapping([(
        "stepGroup",
        Content::Mapping(group.head.node().entries().map(entry).collect()),
    )])
}
