//! What the picture says about one unit.

use super::label::label;
use super::picture::{Row, Shape, Start};
use crate::analysis::Run;
use crate::model::{Action, EntityKind, Operation};
use crate::project::{Condition, Flow, LoopKind, Unit, UnitKind};

/// A longer timeout is an expression, and goes among the details.
const MAX_TIMEOUT_LENGTH: usize = 12;

pub fn row<'a>(run: &Run<'a>, unit: &Unit<'a>, position: (usize, usize)) -> Row {
    let (shape, name) = (shape(unit), name(run, unit));
    let mut details = nature(run, unit);
    details.retain(|detail| detail != name);
    details.extend(template(unit));
    let mut timeout = None;
    if !matches!(unit.kind, UnitKind::Flow(_) | UnitKind::Unknown) {
        details.extend(looping(unit).into_iter().chain(condition(run, unit)).map(str::to_owned));
        timeout = self::timeout(run, unit);
    }
    let long = timeout.take_if(|it| it.len() > MAX_TIMEOUT_LENGTH || it.contains(['<', '{']));
    details.extend(long.map(|timeout| format!("timeout {timeout}")));
    Row {
        shape,
        name: label(name),
        details: details.iter().map(|detail| label(detail)).collect(),
        timeout: timeout.as_deref().map(label),
        start: if shape == Shape::Rollback { Start::OnFailure } else { Start::InTurn },
        is_off: unit.condition == Condition::Never,
        is_unlocked: false,
        lock: None,
        held: Vec::new(),
        marks: Vec::new(),
        position,
        end: 0,
    }
}

fn shape(unit: &Unit<'_>) -> Shape {
    match (unit.kind, unit.action) {
        (UnitKind::Root, _) => Shape::Title,
        (UnitKind::Stage, _) => Shape::Stage,
        (UnitKind::Parallel, _) => Shape::Parallel,
        (UnitKind::Flow(Flow::Rollback), _) => Shape::Rollback,
        (_, Action::Unknown) => Shape::Unknown,
        _ if unit.is_container_group() => Shape::ContainerGroup,
        (UnitKind::Flow(_) | UnitKind::Group | UnitKind::Insert, _) => Shape::Group,
        (_, Action::Queue) => Shape::Queue,
        (_, Action::Barrier) => Shape::Barrier,
        (_, Action::Approval(_)) => Shape::Gate,
        (_, action) if action.changes() => Shape::Change,
        (_, action) if action.plans() => Shape::Plan,
        _ => Shape::Step,
    }
}

fn name<'a>(run: &Run<'a>, unit: &Unit<'a>) -> &'a str {
    let written = unit.name().or(unit.identifier);
    let fallback = match unit.kind {
        UnitKind::Root if run.entity.kind == EntityKind::Fragment => return "fragment",
        UnitKind::Root => {
            let name = run.entity.body.text_of("name").filter(|name| !name.is_empty());
            return name.or(run.entity.identifier()).unwrap_or(entity_kind(run));
        }
        UnitKind::Flow(Flow::Rollback) => return "rollback",
        UnitKind::Flow(_) => return "provisioner",
        UnitKind::Unknown => return "not known",
        UnitKind::Parallel => "in parallel",
        UnitKind::Stage => "stage",
        UnitKind::Group | UnitKind::Insert => "group",
        UnitKind::Step => unit.type_name.unwrap_or("step"),
    };
    written.unwrap_or(fallback)
}

fn entity_kind(run: &Run<'_>) -> &'static str {
    match run.entity.kind {
        EntityKind::Template => "template",
        EntityKind::Fragment => "fragment",
        _ => "pipeline",
    }
}

/// What sort of thing it is, and what it works on.
fn nature<'a>(run: &Run<'a>, unit: &Unit<'a>) -> Vec<String> {
    let mut details = Vec::new();
    let mut say = |detail: &str| details.push(detail.to_owned());
    match unit.kind {
        UnitKind::Root => {
            say(entity_kind(run));
            details.extend(run.entity.version().map(|version| format!("version {version}")));
        }
        UnitKind::Stage => return stage_nature(run, unit),
        UnitKind::Group if unit.is_container_group() => say("container group"),
        UnitKind::Group => say("group"),
        UnitKind::Insert => say("insert"),
        UnitKind::Flow(Flow::Rollback) => say("if the stage fails"),
        UnitKind::Flow(_) | UnitKind::Parallel => {}
        UnitKind::Unknown => say(match unit.head.value.text() {
            Some(text) => text,
            None if unit.item.is_some() => "this item cannot be read",
            None => "something may be filled in here",
        }),
        UnitKind::Step => {
            details.extend(step_type(run, unit));
            details.extend(operation(run, unit));
            details.extend(unit.barrier().and_then(|it| Some(format!("reference {}", it.text()?))));
        }
    }
    details
}

fn stage_nature<'a>(run: &Run<'a>, stage: &Unit<'a>) -> Vec<String> {
    let mut details = vec![stage.type_name.map_or("stage".into(), |it| format!("{it} stage"))];
    let workspace = run.workspace(stage).filter(|it| !it.text.is_empty());
    details.extend(workspace.map(|it| format!("workspace {}", it.text)));
    let chained = stage.chain().and_then(|chain| chain.pipeline);
    details.extend(chained.map(|name| format!("runs {name}")));
    if run.is_graph() {
        let names: Vec<_> = stage.awaited().filter_map(|name| name.text()).collect();
        details.push(match stage.depends_on {
            Some(_) if names.is_empty() => "starts at once".into(),
            Some(_) => format!("after {}", names.join(", ")),
            None => "order not stated".into(),
        });
    }
    details
}

/// A v1 step is called what its file calls it, not by the v0 type that does the same.
fn step_type<'a>(run: &Run<'a>, step: &Unit<'a>) -> Option<String> {
    let written = step.mark.text().filter(|_| step.mark.node != step.head.node());
    let written = written.filter(|_| run.is_v1());
    written.or(step.type_name).map(str::to_owned)
}

fn operation<'a>(run: &Run<'a>, step: &Unit<'a>) -> Option<String> {
    let command = step.command().map(|command| run.resolve(command, step).text);
    match step.action.operation()? {
        // Whatever the command says: a Delivery plan's is `Apply` or `Destroy`.
        Operation::PlanDestroy => Some("plan-destroy".into()),
        Operation::Plan if command.as_deref() != Some("diff") => Some("plan".into()),
        _ => command.filter(|command| !command.is_empty()),
    }
}

fn template(unit: &Unit<'_>) -> Option<String> {
    let call = unit.template.as_ref()?;
    let name = call.reference.text().unwrap_or("with no name");
    let note = match (call.definition, unit.is_unknown()) {
        (None, _) if call.open_version.is_some() => " (version not known)",
        (None, _) => " (not found)",
        (Some(_), true) => " (not expanded)",
        (Some(_), false) => "",
    };
    Some(format!("template {name}{note}"))
}

fn looping(unit: &Unit<'_>) -> Option<&'static str> {
    Some(match unit.strategy.as_ref()?.kind {
        LoopKind::Matrix { .. } => "matrix loop",
        LoopKind::Repeat { .. } => "repeat loop",
        LoopKind::Parallelism(_) => "parallelism loop",
        LoopKind::Unknown => "loop",
    })
}

/// Only where it departs from the parent's.
fn condition(run: &Run<'_>, unit: &Unit<'_>) -> Option<&'static str> {
    match unit.condition {
        own if run.parent(unit).is_some_and(|parent| parent.condition == own) => None,
        Condition::Always => None,
        Condition::Sometimes => Some("conditional"),
        Condition::OnFailure => Some("on failure"),
        Condition::Never => Some("switched off"),
    }
}

/// Of the defaults only an approval's is shown, because only that one is often reached.
fn timeout<'a>(run: &Run<'a>, unit: &Unit<'a>) -> Option<String> {
    match run.stated_timeout(unit) {
        Some(stated) => Some(stated.text).filter(|text| !text.is_empty()),
        None if unit.action.is_approval() => {
            Some(format!("{} default", run.timeout(unit)?.duration))
        }
        None => None,
    }
}
