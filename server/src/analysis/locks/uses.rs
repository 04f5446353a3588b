//! What each stage of a run does to which workspace, and under which locks: one use for each copy
//! and each choice that changes the answer.

use std::cell::LazyCell;

use itertools::Itertools;

use super::protection::Guard;
use super::stage_use::{ParentLocks, StageUses, Unresolved};
use super::work::{is_known_work, is_terraform};
use super::{Access, Effect, LockScope, MAX_LOCKS, StageLock, StageUse, WorkspaceId, overlap};
use crate::analysis::unchecked::{WHY_CONCURRENCY, why_too_many, why_unknown, why_unresolved};
use crate::analysis::{Case, Certainty, Obstacle, Resolved, Run};
use crate::model::Operation;
use crate::project::{Condition, Unit, UnitKind};
use crate::syntax::has_placeholder;

/// What a stage does in one case.
type Outcome = Result<Vec<(StageUse, Case)>, Unresolved>;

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
        overlap::mark_overlaps(self, &mut uses.known);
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
        let mut work = self.work_of(stage, case);
        // A choice that only a key reads may still switch steps off.
        let (before_keys, has_work) = (case.choices(), work.access().is_some());
        let (locks, _) = self.locks_around(stage);
        for lock in locks.iter().filter(|it| id.is_ok() && it.likely_key().is_none()) {
            self.key_in(lock, case);
        }
        if case.choices() > before_keys {
            work = self.work_of(stage, case);
        }
        let access = work.access();
        let id = match id {
            _ if !self.may_run(stage, case) || has_work && access.is_none() => return None,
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
            may_change: !work.changes.is_empty() || !work.unknown.is_empty(),
            locks: Vec::new(),
            uses_defaults: workspace.certainty == Certainty::Default,
            is_certain: true,
            doubts: Vec::new(),
            may_hold_more: false,
            has_unknown_key: false,
            overlaps: false,
            overlaps_a_change: false,
            has_parallel_changes: self.has_parallel_changes(&work, stage, case),
            has_overridable_key: false,
            parent: None,
        };
        let unknown = work.unknown.first().filter(|_| work.changes.is_empty());
        own.doubts.extend(unknown.map(|it| why_unknown(it)));
        if own.has_parallel_changes.is_none() {
            own.doubts.push("its steps may change the workspace at the same time".to_owned());
        }
        let queues = locks.iter().map(|it| &self.units[it.step]);
        let has_condition = |it: &Unit<'a>| {
            self.ancestors(it).take_while(|it| !it.contains(stage)).any(Unit::has_condition)
        };
        // A condition may spare a run the Queue and the apply alike, while it still plans.
        let may_only_plan = own.changes()
            && !work.plans.is_empty()
            && queues.chain(work.plans.iter().copied()).any(has_condition);
        let plans_alone = may_only_plan.then(|| own.clone());
        self.add_locks(&mut own, &work.all(), case);
        own.has_overridable_key &= !workspace.uses_default && self.trigger().is_none();
        let checks = |it: &Unit<'a>| it.action.operation() == Some(Operation::Check);
        let only_checks = access.is_none() && self.active_in(stage).any(checks);
        let is_chosen = case.choices() > before_keys || case.needs_flag();
        own.is_certain = !own.uses_defaults && !is_chosen && !only_checks;
        let plans_alone = plans_alone.and_then(|blank| {
            let mut other = StageUse {
                access: Some(Access::Plans),
                may_change: false,
                is_certain: false,
                has_parallel_changes: Some(false),
                ..blank
            };
            self.add_locks(&mut other, &work.plans, case);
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
            let is_only_guard = own.changes() && own.locks.is_empty() && !own.has_unknown_key;
            let keys = is_only_guard.then(|| self.parent.keys.iter().cloned().collect()).flatten();
            own.parent = keys.map(|keys| ParentLocks { pipeline_label: parent.to_owned(), keys });
            own.has_unknown_key = true;
            own.doubt(format!("its parent pipeline `{parent}` may hold a lock for it"));
        }
    }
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
