//! What one pipeline's stages do to workspaces, and under which locks.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bands::precedes;
use super::exclusion;
use crate::analysis::{Project, Run};
use crate::model::{EntityKind, Operation, input};
use crate::project::{
    Certainty, Condition, EntityId, FileId, Flow, Location, Lock, LockScope, Resolved, Unit,
    UnitKind, WorkspaceId,
};
use crate::syntax::has_placeholder;

/// A stage under more locks than this is listed with its latest ones.
const MAX_LOCKS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Plans,
    Changes,
    /// It may do either, or neither.
    Unknown,
}

/// What a lock does for a stage's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Protects,
    /// Taken after or beside a step that plans or changes the workspace.
    Late,
    /// Its key differs in every run.
    PerRun,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StageLock {
    /// With the parts that could not be resolved as they are written.
    pub key: String,
    pub is_resolved: bool,
    pub scope: Option<&'static str>,
    pub effect: Effect,
    pub place: Location,
}

/// A stage, and the input sets, triggers and parents with which it has these values.
#[derive(Clone, Debug)]
pub struct Origin {
    pub pipeline: String,
    pub stage: Option<String>,
    pub place: Location,
    /// Empty when the pipeline has these values by itself.
    pub inputs: Vec<EntityId>,
    /// The files of the templates that the pipeline calls.
    pub(super) templates: Arc<[FileId]>,
}

/// One stage's work on a workspace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Work {
    pub workspace: WorkspaceId,
    pub access: Access,
    /// Whether something unknown in it may change the workspace.
    pub may_change: bool,
    pub locks: Vec<StageLock>,
    /// Whether the workspace or a key rests on the default of a runtime input.
    pub uses_defaults: bool,
    /// What could not be told about its steps and locks.
    pub doubts: Vec<String>,
    /// Whether it may hold a key beyond those that protect it.
    pub may_hold_more: bool,
    /// Whether it runs beside another such stage of its own run, with no Stage lock between them.
    pub overlaps: bool,
    /// The same, among the stages that change the workspace.
    pub overlaps_a_change: bool,
}

pub struct Visit {
    pub origin: Origin,
    pub work: Work,
}

/// A stage or a pipeline that may work on any workspace.
pub struct Unresolved {
    pub origin: Origin,
    pub reason: String,
}

/// Runs that come to the same thing give one entry.
pub fn visits(project: &Project, pipeline: EntityId) -> (Vec<Visit>, Vec<Unresolved>) {
    let mut entries: Vec<(Origin, Result<Work, String>)> = Vec::new();
    let mut seen = FxHashMap::default();
    for run in project.runs_of(pipeline) {
        let source = run.binding.as_ref().map(|binding| binding.source);
        let calls = run.units.iter().filter_map(|unit| unit.template.as_ref()?.definition);
        let templates: Arc<[_]> = calls.map(|template| template.file).collect();
        for (unit, outcome) in outcomes(&run) {
            let place = run.own_location(unit.item.unwrap_or(unit.head.value));
            let stage = (unit.kind == UnitKind::Stage).then(|| unit.label().to_owned());
            match seen.entry((place.clone(), stage.clone(), outcome.clone())) {
                Entry::Vacant(slot) => {
                    slot.insert(entries.len());
                    let (pipeline, inputs) = (run.label().to_owned(), Vec::from_iter(source));
                    let templates = templates.clone();
                    entries.push((Origin { pipeline, stage, place, inputs, templates }, outcome));
                }
                Entry::Occupied(slot) => {
                    let inputs = &mut entries[*slot.get()].0.inputs;
                    inputs.extend(source.filter(|it| inputs.last().is_some_and(|last| last != it)));
                }
            }
        }
    }
    let (mut visits, mut unresolved) = (Vec::new(), Vec::new());
    for (origin, outcome) in entries {
        match outcome {
            Ok(work) => visits.push(Visit { origin, work }),
            Err(reason) => unresolved.push(Unresolved { origin, reason }),
        }
    }
    (visits, unresolved)
}

type Outcome<'r, 'a> = (&'r Unit<'a>, Result<Work, String>);

fn outcomes<'r, 'a>(run: &'r Run<'a>) -> Vec<Outcome<'r, 'a>> {
    let is_top = |unit: &&Unit<'_>| unit.stage.is_none_or(|stage| stage == unit.id);
    let units = run.units.iter().filter(is_top).filter(|it| it.condition != Condition::Never);
    let outcome = |unit: &'r Unit<'a>| {
        if unit.is_unknown() {
            let may_be_iacm = unit.type_name.is_none_or(|it| it == "IACM");
            return may_be_iacm.then(|| (unit, Err(why_unknown(unit))));
        }
        Some((unit, work(run, Some(unit).filter(|it| it.kind == UnitKind::Stage)?)?))
    };
    let mut outcomes: Vec<_> = units.filter_map(outcome).collect();
    let works = outcomes.iter_mut().filter_map(|(stage, it)| Some((*stage, it.as_mut().ok()?)));
    exclusion::mark_overlaps(run, &mut works.collect::<Vec<_>>());
    outcomes
}

/// `None` when the stage neither plans nor changes a workspace; an error when it does not say which.
fn work<'a>(run: &Run<'a>, stage: &Unit<'a>) -> Option<Result<Work, String>> {
    let workspace = run.workspace(stage);
    if workspace.is_none() && stage.type_name != Some("IACM") {
        return None;
    }
    let steps = run.active_in(stage).filter(|step| step.flow != Some(Flow::Rollback));
    let is_known_work = |step: &&Unit<'_>| {
        let is_drift = step.action.operation() == Some(Operation::DetectDrift);
        step.action.plans() || step.action.changes() || is_drift
    };
    let known: Vec<_> = steps.clone().filter(is_known_work).collect();
    let may_be_work = |step: &&Unit<'_>| {
        step.action.operation() == Some(Operation::Unknown)
            || step.may_hide(|step_type| step_type.ends_with("Plugin"))
    };
    let unknown: Vec<_> = steps.filter(may_be_work).collect();
    let access = match (known.is_empty(), unknown.is_empty()) {
        (true, true) => return None,
        (true, false) => Access::Unknown,
        _ if known.iter().any(|step| step.action.changes()) => Access::Changes,
        _ => Access::Plans,
    };
    let Some(workspace) = workspace else {
        return (!known.is_empty()).then(|| Err("the stage names no workspace".to_owned()));
    };
    let mut work = match identify(run, &workspace) {
        Ok(id) => Work::new(id, access, workspace.certainty == Certainty::Default),
        Err(reason) => return Some(Err(reason)),
    };
    if access != Access::Changes {
        work.may_change = !unknown.is_empty();
        work.doubts.extend(unknown.first().map(|step| why_unknown(step)));
    }
    work.add_locks(run, stage, if known.is_empty() { &unknown } else { &known });
    Some(Ok(work))
}

fn identify(run: &Run<'_>, workspace: &Resolved<'_>) -> Result<WorkspaceId, String> {
    let name = workspace.likely().ok_or_else(|| why_unresolved("workspace", &workspace.text))?;
    let part = |what, text: Option<&str>| match text.unwrap_or_default() {
        text if has_placeholder(text) || text.contains("<+") => Err(why_unresolved(what, text)),
        text => Ok(text.to_owned()),
    };
    let (org, project) = (part("org", run.scope.org)?, part("project", run.scope.project)?);
    Ok(WorkspaceId { org, project, name: name.to_owned() })
}

impl Work {
    fn new(workspace: WorkspaceId, access: Access, uses_defaults: bool) -> Self {
        Self {
            workspace,
            access,
            may_change: access == Access::Changes,
            locks: Vec::new(),
            uses_defaults,
            doubts: Vec::new(),
            may_hold_more: false,
            overlaps: false,
            overlaps_a_change: false,
        }
    }

    /// The keys that are held from before its first step that matters until after its last.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.locks.iter().filter(|it| it.effect == Effect::Protects).map(|it| it.key.as_str())
    }

    fn doubt(&mut self, reason: String) {
        self.may_hold_more = true;
        if !self.doubts.contains(&reason) {
            self.doubts.push(reason);
        }
    }

    fn add_locks<'a>(&mut self, run: &Run<'a>, stage: &Unit<'a>, steps: &[&Unit<'a>]) {
        let own = run.locks_in(stage).iter();
        let own = own.filter(|lock| run.units[lock.step].flow != Some(Flow::Rollback));
        let locks: Vec<_> = run.locks_at(stage).chain(own).rev().take(MAX_LOCKS + 1).collect();
        if locks.len() > MAX_LOCKS {
            self.doubt(format!("only the last {MAX_LOCKS} of its locks are compared"));
        }
        for lock in locks.iter().take(MAX_LOCKS).rev() {
            let effect = effect(run, stage, lock, steps).unwrap_or_else(|reason| {
                self.doubt(reason);
                Effect::Unknown
            });
            let key = lock.key.as_ref();
            self.uses_defaults |= key.is_some_and(|key| key.certainty == Certainty::Default);
            let value = key.map_or(run.units[lock.step].mark, |it| it.value);
            self.locks.push(StageLock {
                key: key.map(|key| key.text.clone()).unwrap_or_default(),
                is_resolved: lock.likely_key().is_some(),
                scope: match lock.scope {
                    LockScope::Stage => Some("Stage"),
                    LockScope::Pipeline => Some("Pipeline"),
                    LockScope::Unknown => None,
                },
                effect,
                place: value.location(),
            });
        }
        if run.may_hold_hidden_lock(steps[0]) {
            self.doubt("something unknown runs before it, and may take a lock".to_owned());
        }
        if let Some(parent) = locking_parent(run) {
            self.doubt(format!("its parent pipeline `{parent}` may hold a lock for it"));
        }
    }
}

/// The error says why it cannot be told.
fn effect<'a>(
    run: &Run<'a>,
    stage: &Unit<'a>,
    lock: &Lock<'a>,
    steps: &[&Unit<'a>],
) -> Result<Effect, String> {
    let queue = &run.units[lock.step];
    let is_own = stage.contains(queue);
    let is_planned_again = |step: &Unit<'a>, next: &Unit<'a>| {
        step.action.plans() && next.action.plans() && next.condition <= step.condition
    };
    let mut decisive = (steps.iter().enumerate())
        .filter(|(at, step)| steps.get(at + 1).is_none_or(|next| !is_planned_again(step, next)));
    if is_own && !decisive.all(|(_, step)| precedes(run, queue, step)) {
        return match steps.iter().find(|step| step.is_unknown()) {
            Some(step) => Err(why_unknown(step)),
            None => Ok(Effect::Late),
        };
    }
    match &lock.key {
        Some(key) if key.per_run.is_some() => return Ok(Effect::PerRun),
        Some(key) if key.likely().is_some() => {}
        key => return Err(why_unresolved("key", key.as_ref().map_or("", |key| &key.text))),
    }
    let name = queue.label();
    if !is_own && lock.scope == LockScope::Unknown {
        Err(format!("the scope of Queue `{name}` is not known"))
    } else if !is_own && !run.is_before(queue, stage) {
        Err(format!("it is not known whether Queue `{name}` runs first"))
    } else if may_be_skipped(run, queue, steps[0]) {
        Err(format!("Queue `{name}` is conditional"))
    } else {
        Ok(Effect::Protects)
    }
}

/// Whether a condition applies to the Queue that does not enclose the step as well.
fn may_be_skipped(run: &Run<'_>, queue: &Unit<'_>, step: &Unit<'_>) -> bool {
    let is_conditional = |unit: &Unit<'_>| {
        let when = unit.setting("when").or_else(|| unit.setting("if"));
        when.and_then(|when| when.value.text().or_else(|| when.text_at("condition")))
            .is_some_and(|condition| condition.trim() != "true")
    };
    run.ancestors(queue).take_while(|unit| !unit.contains(step)).any(is_conditional)
}

fn locking_parent<'a>(run: &Run<'a>) -> Option<&'a str> {
    let source = run.binding.as_ref()?.source;
    let parent = run.project.entity(source);
    (parent.kind == EntityKind::Pipeline && run.project.has_lasting_lock(source))
        .then(|| parent.label())
}

fn why_unresolved(what: &str, text: &str) -> String {
    if text.is_empty() {
        format!("the {what} is missing or is not text")
    } else if input::is_input(text) {
        format!("the {what} is a runtime input")
    } else if has_placeholder(text) {
        format!("the {what} `{text}` is filled in by another tool")
    } else {
        format!("the {what} `{text}` has a part that the files do not determine")
    }
}

fn why_unknown(unit: &Unit<'_>) -> String {
    match &unit.template {
        Some(call) if unit.is_unknown() => {
            let name = call.reference.text().unwrap_or_default();
            match call.definition {
                None => format!("template `{name}` is absent, or its version cannot be told"),
                Some(_) => format!("template `{name}` could not be expanded"),
            }
        }
        _ if unit.kind == UnitKind::Step => {
            format!("what step `{}` does is not known", unit.label())
        }
        _ => "a part of it is filled in later or cannot be read".to_owned(),
    }
}
