//! What the files do not let the rules see, so that silence about it is not taken for safety.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::cases::MAX_CASES;
use super::expressions::{Read, Site};
use super::locks::{Effect, StageLock, StageUse};
use super::{Resolved, Run};
use crate::model::{Action, Approval, Operation, input};
use crate::project::{Condition, Unit, UnitKind, Value};
use crate::syntax::has_placeholder;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Obstacle {
    AbsentTemplate,
    OtherBranch,
    AbsentPipeline,
    RuntimeWorkspace,
    UnknownWorkspace,
    UnknownKey,
    /// Whether a Queue holds its lock for the work.
    UnknownLock,
    UnknownTimeout,
    UnknownStep,
    TooManyCases,
    Concurrency,
}

pub(super) const WHY_CONCURRENCY: &str =
    "it relies on `concurrency`, which Harness documents but its schema lacks";

#[derive(Clone, Debug)]
pub struct Unchecked<'a> {
    /// The stage, or the unit that stands for unknown stages.
    pub stage: usize,
    pub obstacle: Obstacle,
    pub mark: Value<'a>,
    pub reason: String,
}

impl<'a> Run<'a> {
    /// Those of one stage are next to each other.
    pub fn unchecked(&self) -> Vec<Unchecked<'a>> {
        let mut found = Vec::new();
        for unit in self.units.iter().filter(|it| it.condition != Condition::Never) {
            let obstacle = match unit.kind {
                _ if unit.is_unknown()
                    || unit.lacks_template()
                    || unit.is_from_other_branch()
                    || unit.action.operation() == Some(Operation::Unknown) =>
                {
                    self.unknown_unit(unit)
                }
                UnitKind::Stage => (self.unknown_workspace(unit))
                    .or_else(|| self.absent_child(unit))
                    .or_else(|| self.unproven_concurrency(unit)),
                _ if unit.action.is_approval() => {
                    self.unknown_container(unit).or_else(|| self.unknown_timeout(unit))
                }
                _ => self.unknown_key(unit),
            };
            let stage = unit.stage.unwrap_or(unit.id);
            found.extend(obstacle.map(|(obstacle, mark, reason)| Unchecked {
                stage,
                obstacle,
                mark,
                reason,
            }));
        }
        let stages: FxHashSet<_> = found.iter().map(|it| it.stage).collect();
        let others = self.stage_uses().known.iter().filter(|(it, _)| !stages.contains(&it.stage));
        let in_doubt = others.filter_map(|(it, _)| self.lock_in_doubt(it));
        found.extend(in_doubt.dedup_by(|a, b| a.stage == b.stage));
        found
    }

    fn lock_in_doubt(&self, own: &StageUse) -> Option<Unchecked<'a>> {
        let may_overlap = own.has_parallel_changes.is_none() || own.overlaps;
        let is_open = |it: &&StageLock| it.effect == Effect::Unknown && own.is_unprotected();
        let lock = own.locks.iter().find(is_open).or(own.locks.first().filter(|_| may_overlap))?;
        let (mark, reason) = (self.units[lock.step].mark, own.doubts.first()?.clone());
        Some(Unchecked { stage: own.stage, obstacle: Obstacle::UnknownLock, mark, reason })
    }

    fn unknown_container(&self, approval: &Unit<'a>) -> Option<(Obstacle, Value<'a>, String)> {
        let is_picky =
            !matches!(approval.action, Action::Approval(Approval::Harness | Approval::Iacm));
        let mut groups =
            self.ancestors(approval).filter(|_| is_picky && approval.container.is_none());
        let group = groups.find(|it| it.may_be_container_group())?;
        let reason = format!(
            "it is not known whether `{}` is a container group, which cannot run `{}`",
            group.label(),
            approval.label()
        );
        Some((Obstacle::UnknownStep, approval.mark, reason))
    }

    /// It matters only under a clock that is set.
    fn unknown_timeout(&self, approval: &Unit<'a>) -> Option<(Obstacle, Value<'a>, String)> {
        let mut clocks = self
            .ancestors(approval)
            .filter_map(|it| Some((it, it.timeout.filter(|it| !it.is_blank())?)));
        clocks.clone().find(|(unit, _)| unit.id != approval.id)?;
        clocks.find_map(|(unit, value)| {
            let open = self.cases(approval, |case| {
                Some(self.resolve_in(value, unit, case)).filter(|it| it.likely().is_none())
            });
            let reason = open.map_or(Some(why_too_many()), |open| {
                Some(why_unresolved("timeout", &open.first()?.text))
            })?;
            Some((Obstacle::UnknownTimeout, value, reason))
        })
    }

    fn unknown_unit(&self, unit: &Unit<'a>) -> Option<(Obstacle, Value<'a>, String)> {
        let (obstacle, mark) = match &unit.template {
            Some(call) if unit.lacks_template() => (Obstacle::AbsentTemplate, call.reference),
            Some(call) if unit.is_from_other_branch() => (Obstacle::OtherBranch, call.reference),
            _ if self.has_varying_command(unit) => return None,
            // A stage of a type that has no steps hides none.
            _ if unit.kind == UnitKind::Unknown
                && unit.item.is_none()
                && unit.flow.is_none()
                && unit.stage.is_some() =>
            {
                return None;
            }
            _ => (Obstacle::UnknownStep, unit.command().unwrap_or(unit.mark)),
        };
        Some((obstacle, mark, why_unknown(unit)))
    }

    pub(super) fn absent_child(&self, stage: &Unit<'a>) -> Option<(Obstacle, Value<'a>, String)> {
        let name = stage.chain().filter(|_| self.chained_pipeline(stage).is_none())?.pipeline?;
        Some((
            Obstacle::AbsentPipeline,
            stage.mark,
            format!("the chained pipeline `{name}` is absent"),
        ))
    }

    fn unproven_concurrency(&self, stage: &Unit<'a>) -> Option<(Obstacle, Value<'a>, String)> {
        let group = self.concurrency_around(stage).filter(|_| stage.is_iacm_stage())?;
        let mut uses = self.stage_uses().of_stage(stage).iter();
        let is_only_guard = self.guarding_locks(stage).next().is_none()
            || uses.any(|(it, _)| it.access.is_some() && it.is_unprotected());
        is_only_guard.then(|| (Obstacle::Concurrency, group, WHY_CONCURRENCY.to_owned()))
    }

    fn unknown_workspace(&self, stage: &Unit<'a>) -> Option<(Obstacle, Value<'a>, String)> {
        let unresolved = self.stage_uses().unresolved_in(stage)?;
        let mark = self.workspace_value(stage).unwrap_or(stage.mark);
        Some((unresolved.obstacle, mark, unresolved.reason.clone()))
    }

    fn unknown_key(&self, queue: &Unit<'a>) -> Option<(Obstacle, Value<'a>, String)> {
        let lock = self.locks_in(queue).first().filter(|it| it.step == queue.id)?;
        let key = lock.key.as_ref().filter(|it| it.known().is_none() && it.per_run.is_none())?;
        // A key made of an unknown workspace is no obstacle of its own.
        let stage = self.stage_of(queue).filter(|it| self.stage_uses().unresolved_in(it).is_none());
        let unknown = |case: &_| {
            Some(self.resolve_in(key.value, queue, case)).filter(|it| it.known().is_none())
        };
        let Some(keys) = stage.map(|_| self.cases(queue, unknown))? else {
            return Some((Obstacle::TooManyCases, key.value, why_too_many()));
        };
        let reason = match keys.first()?.likely() {
            Some(_) => "the key rests on a default that a run may override".to_owned(),
            None => why_unresolved("key", &keys[0].text),
        };
        Some((Obstacle::UnknownKey, key.value, reason))
    }

    pub(super) fn workspace_obstacle(&self, workspace: &Resolved<'a>) -> Obstacle {
        let is_input = |value: Value<'_>| value.text().is_some_and(input::is_input);
        let site = self.site_in(workspace.value.node, self.root());
        let reads_input = |site: Site<'a>| {
            let mut reads = self.reads(&site);
            reads.any(|(_, it)| matches!(it, Read::Variable(it) if it.value.is_some_and(is_input)))
        };
        match is_input(workspace.value) || site.is_some_and(reads_input) {
            true => Obstacle::RuntimeWorkspace,
            false => Obstacle::UnknownWorkspace,
        }
    }
}

pub(super) fn why_too_many() -> String {
    format!("its loops and choices have more than {MAX_CASES} combinations")
}

pub(super) fn why_unresolved(what: &str, text: &str) -> String {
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

pub(super) fn why_unknown(unit: &Unit<'_>) -> String {
    match &unit.template {
        Some(call) if unit.lacks_template() => {
            let name = call.reference.text().unwrap_or_default();
            match call.definition {
                None => format!("template `{name}` is absent, or its version cannot be told"),
                Some(_) => format!("template `{name}` could not be expanded"),
            }
        }
        Some(call) if unit.is_from_other_branch() => {
            let name = call.reference.text().unwrap_or_default();
            format!("template `{name}` is read from another branch, where it may differ")
        }
        _ if unit.kind == UnitKind::Step => {
            format!("what step `{}` does is not known", unit.label())
        }
        _ => "a part of it is filled in later or cannot be read".to_owned(),
    }
}
