//! A Queue's key, how long it is held and who else takes it; and the same seen from a workspace.

use rustc_hash::FxHashSet;

use super::bound;
use super::markdown::{Page, code, codes, place};
use crate::analysis::locks::{Effect, Lock, LockScope, StageUse};
use crate::analysis::{Certainty, Run};
use crate::ide::glossary::proviso;
use crate::model::input::is_input;
use crate::project::Unit;

pub fn describe<'a>(run: &Run<'a>, step: &Unit<'a>, page: &mut Page) {
    let Some(lock) = run.locks_in(step).first() else {
        return page.add("It is switched off, so it takes no key.");
    };
    let until = match (lock.scope, run.stage_of(step).and_then(|stage| stage.identifier)) {
        (LockScope::Stage, Some(stage)) => format!("It is held until stage {} ends.", code(stage)),
        (LockScope::Stage, None) => "It is held until the stage ends.".to_owned(),
        (LockScope::Pipeline, _) => "It is held until the whole run ends.".to_owned(),
        (LockScope::Unknown, _) => "How long it is held depends on its `scope`.".to_owned(),
    };
    page.add(format!("{} {until}", key(lock)));
    if let Some(key) = &lock.key {
        bound::describe(run, step, key, page, |run, step| run.locks_in(step).first()?.key.clone());
    }
    let own = run.key_uses(lock);
    match &own[..] {
        [] => return,
        [_] => {}
        several => page.list("Its copies and choices take:", several, |it| code(&it.key)),
    }
    let users = own.iter().filter_map(|it| run.project.key_users(&it.key)).flat_map(|it| it.iter());
    let mut seen: FxHashSet<_> = own.iter().map(|it| (it.pipeline, &it.place)).collect();
    let others: Vec<_> = users.filter(|it| seen.insert((it.pipeline, &it.place))).collect();
    if others.is_empty() {
        page.add("No other Queue in the project takes it.");
    }
    page.list("Also taken by:", &others, |user| {
        format!("pipeline {} at {}", code(&user.pipeline_label), place(run.project, &user.place))
    });
}

fn key(lock: &Lock<'_>) -> String {
    let Some(key) = lock.key.as_ref().filter(|key| !key.text.is_empty()) else {
        return "It has no key yet.".to_owned();
    };
    let text = code(&key.text);
    match key.per_run {
        Some(part) => {
            format!("The key is {text}. {} differs in every run, so no run waits.", code(part))
        }
        None if key.certainty > Certainty::Default && is_input(&key.text) => {
            "The key is a runtime input.".to_owned()
        }
        None => format!("The key is {text}{}.", proviso(key.certainty)),
    }
}

pub fn describe_workspace<'a>(run: &Run<'a>, stage: &Unit<'a>, page: &mut Page) {
    let own: Vec<_> = run.stage_uses().of_stage(stage).iter().map(|(it, _)| it).collect();
    let summary =
        |it: &&StageUse| format!("{} {} {}", verb(it), code(&it.workspace.name), guard(it));
    match &own[..] {
        [] => return,
        [only] => page.add(format!("This stage {}.", summary(only))),
        several => page.list("In its copies and choices, this stage:", several, summary),
    }
    let users = own.iter().filter_map(|it| run.project.workspace_users(&it.workspace));
    let users = users.flat_map(|it| it.iter());
    let mut seen = FxHashSet::from_iter([(run.id, stage.id)]);
    let others: Vec<_> = users.filter(|it| seen.insert((it.pipeline, it.stage))).collect();
    if others.is_empty() {
        page.add("No other stage in the project works on it.");
    }
    page.list("Also:", &others, |user| {
        let (pipeline, at) = (code(&user.pipeline_label), place(run.project, &user.place));
        format!("pipeline {pipeline} {} it {}, at {at}", verb(user), guard(user))
    });
}

fn verb(stage: &StageUse) -> &'static str {
    if stage.changes() { "changes" } else { "works on" }
}

fn guard(stage: &StageUse) -> String {
    match stage.locks.first().map(|it| it.effect) {
        _ if stage.protecting_keys().next().is_some() => {
            format!("under {}", codes(stage.protecting_keys()))
        }
        _ if stage.has_unknown_key => "under a key that is not known".to_owned(),
        None => "with no Queue".to_owned(),
        Some(Effect::PerRun) => "under a key that differs in every run".to_owned(),
        Some(Effect::Late) => "with a Queue that comes too late".to_owned(),
        Some(Effect::Bypassed) => "with a Queue that can be bypassed".to_owned(),
        Some(Effect::Protects | Effect::Unknown) => {
            format!("under {}, if that is taken", codes(stage.intended_locks().map(|it| &*it.key)))
        }
    }
}
