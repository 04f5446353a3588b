//! What each stage of a run does to which workspace, and under which locks: one use for each copy
//! and each choice that changes the answer.

use std::cell::LazyCell;

use itertools::Itertools;

use super::protection::{Guard, is_known_work};
use super::{Effect, LockScope, MAX_LOCKS, exclusion};
use crate::analysis::unchecked::{WHY_CONCURRENCY, why_too_many, why_unknown, why_unresolved};
use crate::analysis::{Case, Certainty, Obstacle, Resolved, Run};
use crate::model::{Action, Operation, Tool};
use crate::project::{Condition, EntityId, Location, Unit, UnitKind};
use crate::syntax::has_placeholder;

/// An org or project that the pipeline does not state is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WorkspaceId {
    pub org: String,
    pub project: String,
    pub name: String,
    /// The Terraform module whose unknowns the other parts hold, if they hold any.
    pub module: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Plans,
    Changes,
    /// It may do either, or neither.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StageLock {
    /// The Queue's id in its run.
    pub step: usize,
    /// With the parts that could not be resolved as they are written.
    pub key: String,
    pub is_resolved: bool,
    /// Whether the key rests on a default.
    pub is_default: bool,
    pub scope: LockScope,
    pub effect: Effect,
    /// Where the key is written, which may be a template.
    pub written: Location,
    /// Where the pipeline or its inputs decide it.
    pub place: Location,
}

/// One stage's work on a workspace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StageUse {
    pub workspace: WorkspaceId,
    pub pipeline: EntityId,
    pub pipeline_label: String,
    pub stage: usize,
    pub stage_label: String,
    /// The loop's values and the choices, such as `ws = net_prod`.
    pub copy: Option<String>,
    /// The `workspace`.
    pub place: Location,
    /// `None` when no step of it works on the workspace.
    pub access: Option<Access>,
    /// Whether it changes the workspace, or something unknown in it may.
    pub may_change: bool,
    /// Those that last from earlier stages, then its own.
    pub locks: Vec<StageLock>,
    /// Whether the workspace or a key rests on the default of a runtime input.
    pub uses_defaults: bool,
    /// Whether it rests on no default, no key is a choice of its own, no parent may add a lock, and
    /// it does more than validate.
    pub is_certain: bool,
    /// What could not be told about its steps and locks.
    pub doubts: Vec<String>,
    /// Whether it may be protected by more than its protecting keys.
    pub may_hold_more: bool,
    /// Whether one of those further keys is not known.
    pub has_unknown_key: bool,
    /// Whether it runs beside another such stage of its own run, with no Stage lock between them.
    pub overlaps: bool,
    /// The same, among the stages that change the workspace.
    pub overlaps_a_change: bool,
    /// Whether two of its steps, or two copies of one, change the workspace at once. They have one
    /// owner, so no lock keeps them apart. `None` if that cannot be told.
    pub has_parallel_changes: Option<bool>,
    /// Whether a person who starts it can give it another key for the same workspace.
    pub has_overridable_key: bool,
}

impl StageUse {
    pub fn changes(&self) -> bool {
        self.access == Some(Access::Changes)
    }

    /// Those that are held from before its first step that matters until after its last.
    pub fn protecting_locks(&self) -> impl Iterator<Item = &StageLock> {
        self.locks.iter().filter(|it| it.effect == Effect::Protects)
    }

    pub fn protecting_keys(&self) -> impl Iterator<Item = &str> {
        self.protecting_locks().map(|it| it.key.as_str())
    }

    /// The known locks that are meant to protect it: those in time, or else the first.
    pub fn intended_locks(&self) -> impl Iterator<Item = &StageLock> + Clone {
        let is_late = self.locks.iter().all(|it| it.effect == Effect::Late);
        let meant = self.locks.iter().take(if is_late { 1 } else { usize::MAX });
        meant.filter(move |it| {
            it.is_resolved && it.effect != Effect::PerRun && (is_late || it.effect != Effect::Late)
        })
    }

    pub fn is_unprotected(&self) -> bool {
        self.protecting_keys().next().is_none()
    }

    /// Such as "`fleet/provision` (ws = net_prod)".
    pub fn describe(&self) -> String {
        let copy = self.copy.as_ref().map(|copy| format!(" ({copy})")).unwrap_or_default();
        format!("`{}/{}`{copy}", self.pipeline_label, self.stage_label)
    }

    pub(super) fn doubt(&mut self, reason: String) {
        self.may_hold_more = true;
        if !self.doubts.contains(&reason) {
            self.doubts.push(reason);
        }
    }
}

/// A stage, or a part that stands for stages, that may work on any workspace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unresolved {
    pub unit: usize,
    pub obstacle: Obstacle,
    pub reason: String,
    /// What the workspace's name surely starts and ends with.
    pub(super) affixes: (String, String),
}

impl Unresolved {
    fn new(unit: &Unit<'_>, obstacle: Obstacle, reason: String) -> Self {
        Self { unit: unit.id, obstacle, reason, affixes: Default::default() }
    }
}

/// What a stage does in one case.
type Outcome = Result<Vec<(StageUse, Case)>, Unresolved>;

/// All of one run, in the order of its stages.
#[derive(Default)]
pub struct StageUses {
    /// Each with the case in which its values resolve.
    pub known: Vec<(StageUse, Case)>,
    pub unresolved: Vec<Unresolved>,
}

impl StageUses {
    pub fn of_stage(&self, stage: &Unit<'_>) -> &[(StageUse, Case)] {
        let index = |id| self.known.partition_point(|(it, _)| it.stage < id);
        &self.known[index(stage.id)..index(stage.id + 1)]
    }

    pub fn unresolved_in(&self, stage: &Unit<'_>) -> Option<&Unresolved> {
        self.unresolved.get(self.unresolved.binary_search_by_key(&stage.id, |it| it.unit).ok()?)
    }
}

impl<'a> Run<'a> {
    pub fn stage_uses(&self) -> &StageUses {
        self.lock_index.uses.get_or_init(|| self.find_uses())
    }

    pub(super) fn take_stage_uses(&mut self) -> impl Iterator<Item = StageUse> + use<> {
        let uses = self.lock_index.uses.take().unwrap_or_else(|| self.find_uses());
        uses.known.into_iter().map(|(stage_use, _)| stage_use)
    }

    fn find_uses(&self) -> StageUses {
        let mut uses = StageUses::default();
        // A pipeline that a parent locks for may never be started by itself.
        let is_real = LazyCell::new(|| {
            self.binding.is_some() || self.project.keys_of_parents(self.id).next().is_none()
        });
        let is_top = |unit: &&Unit<'_>| unit.stage.is_none_or(|stage| stage == unit.id);
        for unit in self.units.iter().filter(is_top).filter(|it| it.condition != Condition::Never) {
            let (known, unresolved) = self.uses_of(unit);
            uses.known.extend(known);
            uses.unresolved.extend(unresolved);
        }
        uses.known.iter_mut().for_each(|(it, _)| it.is_certain &= *is_real);
        exclusion::mark_overlaps(self, &mut uses.known);
        uses
    }

    /// What a stage, or a unit around stages, does to known workspaces, and may do to others.
    fn uses_of(&self, unit: &Unit<'a>) -> (Vec<(StageUse, Case)>, Option<Unresolved>) {
        let (obstacle, reason) =
            if unit.is_unknown() && (unit.type_name.is_none() || unit.is_iacm_stage()) {
                (Obstacle::AbsentTemplate, why_unknown(unit))
            } else if unit.is_unknown() || unit.kind != UnitKind::Stage {
                return Default::default();
            } else if self.workspace_value(unit).is_some() {
                match self.cases(unit, |case| self.uses_in(unit, case)) {
                    Some(outcomes) => return self.joined(unit, outcomes),
                    None => (Obstacle::TooManyCases, why_too_many()),
                }
            } else if unit.type_name == Some("Dynamic") {
                (Obstacle::UnknownStep, "its stages are given at run time".to_owned())
            } else if let Some((obstacle, _, reason)) = self.absent_child(unit) {
                (obstacle, reason)
            } else if self
                .work_in(unit)
                .any(|it| is_known_work(it) && (unit.is_iacm_stage() || is_terraform(it)))
            {
                (Obstacle::UnknownWorkspace, "the stage names no workspace".to_owned())
            } else {
                return Default::default();
            };
        (Vec::new(), Some(Unresolved::new(unit, obstacle, reason)))
    }

    /// The outcomes of a stage's cases, with the first reason why it may work elsewhere too.
    fn joined(
        &self,
        stage: &Unit<'a>,
        outcomes: Vec<Outcome>,
    ) -> (Vec<(StageUse, Case)>, Option<Unresolved>) {
        let (found, mut open): (Vec<_>, Vec<_>) = outcomes.into_iter().partition_result();
        let known = found.into_iter().flatten().collect_vec();
        let working = || known.iter().filter(|(it, _)| it.access.is_some());
        // Terraform may fill in the name of any other workspace.
        let filled = working().map(|(it, _)| &it.workspace.name).find(|it| has_placeholder(it));
        open.extend(filled.map(|name| {
            Unresolved::new(stage, Obstacle::UnknownWorkspace, why_unresolved("workspace", name))
        }));
        if working().next().is_some() {
            open.extend(self.overridable(stage).into_iter().chain(self.other_workspace(stage)));
        }
        if let [first, _, ..] = &mut open[..] {
            // Its copies may differ in how they start and end.
            first.affixes = Default::default();
        }
        (known, open.into_iter().next())
    }

    /// `None` when the stage does not run in this case; an error when its workspace is not known.
    fn uses_in(&self, stage: &Unit<'a>, case: &Case) -> Option<Outcome> {
        let workspace = self.resolve_in(self.workspace_value(stage)?, stage, case);
        let id = self.identify(&workspace);
        let action = |step: &Unit<'a>| {
            let picked = self.has_varying_command(step).then(|| self.action_in(step, case));
            picked.filter(|it| it.operation() != Some(Operation::Unknown)).unwrap_or(step.action)
        };
        let mut work: Vec<_> = self
            .work_in(stage)
            .filter(|it| self.may_run(it, case))
            .map(|it| (it, action(it)))
            .collect();
        // A choice that only a key reads may still switch steps off.
        let (before_keys, has_work) = (case.choices(), !work.is_empty());
        let (locks, _) = self.locks_around(stage);
        for lock in locks.iter().filter(|it| id.is_ok() && it.likely_key().is_none()) {
            self.key_in(lock, case);
        }
        work.retain(|it| self.may_run(it.0, case));
        let is_unknown = |(step, action): &&(&Unit<'a>, Action)| {
            step.is_unknown() || action.operation() == Some(Operation::Unknown)
        };
        let is_work = |it: &&(&Unit<'a>, Action)| {
            it.1.plans() || it.1.changes() || it.1.operation() == Some(Operation::DetectDrift)
        };
        let unknown: Vec<_> = work.iter().filter(is_unknown).map(|it| it.0).collect();
        let known: Vec<_> = work.iter().filter(is_work).map(|it| it.0).collect();
        let changes: Vec<_> = work.iter().filter(|it| it.1.changes()).map(|it| it.0).collect();
        let access = match (known.is_empty(), unknown.is_empty()) {
            (true, true) => None,
            (true, false) => Some(Access::Unknown),
            _ if !changes.is_empty() => Some(Access::Changes),
            _ => Some(Access::Plans),
        };
        let id = match id {
            _ if !self.may_run(stage, case)
                || has_work && work.is_empty() && case.choices() > before_keys =>
            {
                return None;
            }
            Ok(id) => id,
            Err(reason) => {
                let (unit, obstacle) = (stage.id, self.workspace_obstacle(&workspace));
                return access.map(|_| {
                    Err(Unresolved { unit, obstacle, reason, affixes: affixes(&workspace) })
                });
            }
        };
        let mut own = StageUse {
            workspace: id,
            pipeline: self.id,
            pipeline_label: self.label().to_owned(),
            stage: stage.id,
            stage_label: stage.label().to_owned(),
            copy: None,
            place: self.own_location(workspace.supplied.unwrap_or(workspace.value)),
            access,
            may_change: access == Some(Access::Changes) || !unknown.is_empty(),
            locks: Vec::new(),
            uses_defaults: workspace.certainty == Certainty::Default,
            is_certain: true,
            doubts: Vec::new(),
            may_hold_more: false,
            has_unknown_key: false,
            overlaps: false,
            overlaps_a_change: false,
            has_parallel_changes: self.change_at_once(&changes, stage, case),
            has_overridable_key: false,
        };
        own.doubts.extend(unknown.first().filter(|_| changes.is_empty()).map(|it| why_unknown(it)));
        let may_change =
            work.iter().filter(|it| it.1.changes() || it.1.operation() == Some(Operation::Unknown));
        let may_change = may_change.map(|it| it.0).collect_vec();
        if may_change.len() > changes.len()
            && self.change_at_once(&may_change, stage, case) != Some(false)
        {
            own.has_parallel_changes.take_if(|it| !*it);
        }
        if own.has_parallel_changes.is_none() {
            own.doubts.push("its steps may change the workspace at the same time".to_owned());
        }
        let mut steps = [&known[..], &unknown].concat();
        steps.sort_by_key(|it| it.id);
        let plans =
            work.iter().filter(|it| is_work(it) && !it.1.changes()).map(|it| it.0).collect_vec();
        let queues = locks.iter().map(|it| &self.units[it.step]);
        let has_condition = |it: &Unit<'a>| {
            self.ancestors(it).take_while(|it| !it.contains(stage)).any(Unit::has_condition)
        };
        let may_differ = queues.chain(plans.iter().copied()).any(has_condition);
        let plans_alone = (own.changes() && may_differ).then(|| own.clone());
        self.add_locks(&mut own, &steps, case);
        own.has_overridable_key &= !workspace.uses_default && self.trigger().is_none();
        let checks = |it: &Unit<'a>| it.action.operation() == Some(Operation::Check);
        let only_checks = access.is_none() && self.active_in(stage).any(checks);
        let is_chosen = case.choices() > before_keys || case.needs_flag();
        own.is_certain = !own.uses_defaults && !is_chosen && !only_checks;
        // A condition may spare a run the Queue and the apply alike, while it still plans.
        let plans_alone = plans_alone.filter(|_| !plans.is_empty()).and_then(|blank| {
            let mut other = StageUse {
                access: Some(Access::Plans),
                may_change: false,
                is_certain: false,
                has_parallel_changes: Some(false),
                ..blank
            };
            self.add_locks(&mut other, &plans, case);
            (other.protecting_keys().count() < own.protecting_keys().count()).then_some(other)
        });
        let found = [own].into_iter().chain(plans_alone);
        self.may_run(stage, case).then(|| {
            Ok(found.map(|it| (StageUse { copy: case.describe(), ..it }, case.settled())).collect())
        })
    }

    /// A workspace that rests on a default is also any other that a person may type.
    fn overridable(&self, stage: &Unit<'a>) -> Option<Unresolved> {
        let value = self.workspace_value(stage).filter(|_| self.trigger().is_none())?;
        let defaults = self
            .cases(stage, |case| self.resolve_in(value, stage, case).uses_default.then_some(()));
        let reason = "the workspace rests on a default that a run may override";
        defaults?
            .first()
            .map(|()| Unresolved::new(stage, Obstacle::RuntimeWorkspace, reason.into()))
    }

    /// A stage is listed under one workspace, but its plugins may name more.
    fn other_workspace(&self, stage: &Unit<'a>) -> Option<Unresolved> {
        let plugins = self.work_in(stage).filter(|it| is_terraform(it));
        let mut named =
            plugins.filter_map(|it| Some((it, self.resolve(it.infra()?.workspace?, it).text)));
        let (step, _) =
            named.find(|(_, name)| self.workspace(stage).is_some_and(|own| own.text != *name))?;
        let reason =
            format!("step `{}` names another workspace than the rest of its stage", step.label());
        Some(Unresolved::new(stage, Obstacle::UnknownWorkspace, reason))
    }

    fn identify(&self, workspace: &Resolved<'_>) -> Result<WorkspaceId, String> {
        let is_named = workspace.certainty == Certainty::SameInModule;
        let name = (workspace.likely().or(is_named.then_some(&workspace.text)))
            .ok_or_else(|| why_unresolved("workspace", &workspace.text))?;
        let part = |what, text: Option<&str>| match text.unwrap_or_default() {
            text if text.contains("<+") || has_placeholder(text) && !self.entity.names_scope() => {
                Err(why_unresolved(what, text))
            }
            text => Ok(text.to_owned()),
        };
        let (org, project) = (part("org", self.scope.org)?, part("project", self.scope.project)?);
        let has_unknown = [&*org, &project, name].into_iter().any(has_placeholder);
        let module = self.entity.module().filter(|_| has_unknown).map(str::to_owned);
        Ok(WorkspaceId { org, project, name: name.to_owned(), module })
    }

    fn add_locks(&self, own: &mut StageUse, work: &[&Unit<'a>], case: &Case) {
        let stage = &self.units[own.stage];
        let (guards, has_more) = self.guards(stage, work, case);
        if has_more {
            own.doubt(format!("only the last {MAX_LOCKS} of its locks are compared"));
        }
        for Guard { lock, key, effect, .. } in guards {
            // Only within its module does the text of an unknown key say which key it is.
            let is_comparable =
                |key: &Resolved<'_>| key.likely().is_some() || own.workspace.module.is_some();
            let effect = match key
                .as_ref()
                .filter(|it| effect == Ok(Effect::Protects) && !is_comparable(it))
            {
                Some(key) => Err(why_unresolved("key", &key.text)),
                None => effect,
            };
            let effect = effect.unwrap_or_else(|reason| {
                own.doubt(reason);
                Effect::Unknown
            });
            let takes_turns = || self.max_concurrency(stage, case) != Some(usize::MAX);
            if lock.scope == LockScope::Pipeline
                && stage.is_looped()
                && key.as_ref().is_some_and(|it| it.varies)
                && takes_turns()
            {
                own.doubt("it may hold the keys of its earlier copies too".to_owned());
            }
            let value = key.as_ref().map_or(self.units[lock.step].mark, |it| it.value);
            let is_resolved = key.as_ref().is_some_and(|it| it.likely().is_some());
            let is_default = key.as_ref().is_some_and(|it| it.certainty == Certainty::Default);
            own.uses_defaults |= is_default;
            own.has_unknown_key |= !is_resolved && !matches!(effect, Effect::Late | Effect::PerRun);
            // It keeps apart the stages that have the same text, and may equal any other key.
            if let Some(key) = key.as_ref().filter(|_| !is_resolved && effect == Effect::Protects) {
                own.doubt(why_unresolved("key", &key.text));
            }
            own.locks.push(StageLock {
                step: lock.step,
                is_resolved,
                is_default,
                scope: lock.scope,
                effect,
                written: value.location(),
                place: self.own_location(key.as_ref().and_then(|it| it.supplied).unwrap_or(value)),
                key: key.map(|key| key.text).unwrap_or_default(),
            });
        }
        let has_default = own.protecting_locks().any(|it| it.is_default);
        own.has_overridable_key = has_default;
        let last = work.iter().copied().find(|it| it.action.changes()).or(work.last().copied());
        let last = last.or(self.descendants(stage).last()).unwrap_or(stage);
        own.has_unknown_key |= has_more || last.is_unknown() || self.may_hold_hidden_lock(last);
        if self.concurrency_around(stage).is_some() {
            // Beside a Queue that protects, it only adds to what is held.
            own.may_hold_more = true;
            if own.is_unprotected() {
                own.doubt(WHY_CONCURRENCY.to_owned());
            }
        } else if (work.iter().find(|it| is_known_work(it)).or(work.first()))
            .is_some_and(|step| self.may_hold_hidden_lock(step))
        {
            own.doubt("something unknown runs before it, and may take a lock".to_owned());
        }
        if let Some(binding) = self.binding.as_ref().filter(|_| !self.parent.keys.is_empty()) {
            let parent = self.project.entity(binding.source).label();
            own.has_unknown_key = true;
            own.doubt(format!("its parent pipeline `{parent}` may hold a lock for it"));
        }
    }
}

fn is_terraform(step: &Unit<'_>) -> bool {
    matches!(step.action, Action::Infra(Tool::Terraform, _))
}

fn affixes(workspace: &Resolved<'_>) -> (String, String) {
    let text = &workspace.text;
    let is_partly_known = text.contains("<+") && !crate::model::input::is_input(text);
    if !is_partly_known || has_placeholder(text) || workspace.uses_default {
        return Default::default();
    }
    let start = text.find("<+").unwrap_or(text.len());
    (text[..start].to_owned(), text.rfind('>').map_or("", |end| &text[end + 1..]).to_owned())
}
