//! The key that a fix writes for a Queue.

use crate::analysis::locks::StageUse;
use crate::analysis::{Case, Run};

/// The key that Harness's documentation suggests for an IaCM stage.
pub const WORKSPACE_KEY: &str = "<+org.identifier>-<+project.identifier>-<+workspace.identifier>";

/// Whether other copies or runs of the stage may work on another workspace.
pub fn workspace_varies(run: &Run<'_>, stage_use: &StageUse) -> bool {
    let stage = &run.units[stage_use.stage];
    let workspace = run.workspace_value(stage).map(|it| run.resolve_in(it, stage, &Case::none()));
    workspace
        .is_none_or(|it| it.known().is_none() || run.binding.is_some() && it.supplied.is_some())
}

/// `key`, with an expression for the workspace's name in it where the workspace varies.
pub fn key_for(run: &Run<'_>, stage_use: &StageUse, key: &str) -> String {
    let stage = &run.units[stage_use.stage];
    let written = run.workspace_value(stage).and_then(|it| it.text());
    let expression = match stage.is_iacm_stage() {
        true => Some("<+workspace.identifier>"),
        false => written.filter(|it| !crate::model::input::is_input(it)),
    };
    let parts = key.rsplit_once(&stage_use.workspace.name).filter(|_| !key.contains("<+"));
    match expression.zip(parts).filter(|_| workspace_varies(run, stage_use)) {
        Some((expression, (before, after))) => format!("{before}{expression}{after}"),
        None => key.to_owned(),
    }
}

/// The key that the other stages on a workspace use, else the suggested one.
pub fn usual_key(run: &Run<'_>, stage_use: &StageUse) -> String {
    let users = run.project.workspace_users(&stage_use.workspace);
    key_for(run, stage_use, users.and_then(|it| it.digest().usual_key()).unwrap_or(WORKSPACE_KEY))
}
