//! A Queue's key, how long it is held and who else takes it; and the same seen from a workspace.

use rustc_hash::FxHashSet;

use super::bound;
use super::markdown::{Page, code, codes, place};
use crate::analysis::Run;
use crate::model::input::is_input;
use crate::project::{Certainty, Lock, LockScope, StageUse, Unit};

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
    let Some(own) = run.key_use(lock) else { return };
    let users = run.project.key_users(&own.key).into_iter().flat_map(|it| it.iter());
    let mut seen = FxHashSet::from_iter([(own.pipeline, &own.place)]);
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
    match (key.per_run, key.certainty) {
        (Some(part), _) => {
            format!("The key is {text}. {} differs in every run, so no run waits.", code(part))
        }
        (_, Certainty::Known) => format!("The key is {text}."),
        (_, Certainty::Default) => format!("The key is {text}, unless a run overrides a default."),
        _ if is_input(&key.text) => "The key is a runtime input.".to_owned(),
        _ => format!("The key is {text}, as far as the files determine it."),
    }
}

pub fn describe_workspace<'a>(run: &Run<'a>, stage: &Unit<'a>, page: &mut Page) {
    let Some(own) = run.stage_use(stage) else { return };
    page.add(format!("This stage {} {} {}.", verb(&own), code(&own.workspace.name), guard(&own)));
    let users = run.project.workspace_users(&own.workspace).into_iter().flat_map(|it| it.iter());
    let mut seen = FxHashSet::from_iter([(own.pipeline, own.stage)]);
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
    if stage.changes { "changes" } else { "works on" }
}

fn guard(stage: &StageUse) -> String {
    match &stage.keys[..] {
        [] if stage.has_unknown_key => "under a key that is not known".to_owned(),
        [] => "with no Queue".to_owned(),
        keys => format!("under {}", codes(keys.iter().map(|it| &*it.key))),
    }
}
