//! The keys that a Queue may take, the one already in use for its workspace first.

use itertools::Itertools;

use super::{Cursor, Offer};
use crate::analysis::Project;
use crate::analysis::locks::{StageUse, WorkspaceDigest, WorkspaceId};
use crate::ide::{CompletionKind, glossary};
use crate::model::catalogue::Form;
use crate::rules::WORKSPACE_KEY;

/// Whether this is the mapping with a Queue's `key` and `scope`.
pub fn is_queue(form: Form<'_>) -> bool {
    glossary::QUEUES.split(' ').any(|name| *name == *form.shape.name)
}

pub fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let users = cursor.run.project.queue_keys().filter_map(|(key, users)| {
        let user = users.iter().find(|it| !cursor.is_at(&it.place))?;
        Some((key.clone(), format!("Taken by {}", user.pipeline_label)))
    });
    let all = for_workspace(cursor).into_iter().chain(users.sorted());
    all.map(|(key, detail)| cursor.value(&key, CompletionKind::Value, detail)).collect()
}

/// The key for a new Queue, where the stage has a workspace.
pub fn best(cursor: &Cursor<'_>) -> Option<String> {
    for_workspace(cursor).into_iter().next().map(|(key, _)| key)
}

/// Each key with the reason to take it, most used first.
fn for_workspace(cursor: &Cursor<'_>) -> Vec<(String, String)> {
    let (project, mut keys) = (cursor.run.project, Vec::new());
    let Some(stage) = cursor.stage() else { return keys };
    if let [(StageUse { workspace, .. }, _)] = cursor.run.stage_uses().of_stage(stage) {
        let users = project.workspace_users(workspace).into_iter().flat_map(|it| it.iter());
        let others: Vec<_> =
            users.filter(|it| !it.intended_locks().any(|key| cursor.is_at(&key.place))).collect();
        for (key, _) in WorkspaceDigest::of(others.iter().copied()).votes {
            let user = others.iter().find(|user| user.intended_locks().any(|it| it.key == key));
            let Some(user) = user else { continue };
            let detail = format!("Guards {} in {}", workspace.name, user.pipeline_label);
            keys.push((as_written(project, workspace, &key), detail));
        }
    }
    if stage.is_iacm_stage() {
        keys.push((WORKSPACE_KEY.to_owned(), "One key for each workspace".to_owned()));
    }
    keys
}

/// A key that guards a workspace, as the expression that its holders write if they do.
pub fn as_written(project: &Project, workspace: &WorkspaceId, key: &str) -> String {
    let suggested = format!("{}-{}-{}", workspace.org, workspace.project, workspace.name);
    let users = project.workspace_users(workspace).into_iter().flat_map(|it| it.iter());
    let is_computed = users.flat_map(StageUse::intended_locks).any(|held| {
        let written = project.document(held.place.file).text().get(held.place.range.clone());
        written.is_some_and(|it| it.contains(WORKSPACE_KEY))
    });
    (if key == suggested && is_computed { WORKSPACE_KEY } else { key }).to_owned()
}
