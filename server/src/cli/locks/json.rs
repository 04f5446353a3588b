//! The report for scripts. Its form is a promise: see docs/locks.md.

use serde_json::{Value, json};

use super::report::{Report, access_name, scope_name};
use crate::analysis::locks::{
    Answer, Effect, Exclusion, ListedStage, Origin, StageLock, UnresolvedStage, WorkspaceVerdict,
};
use crate::cli::output::mask_strings;
use crate::model::secrets::Mask;

pub fn of(reports: &[Report]) -> Value {
    let (mut workspaces, mut unresolved) = (Vec::new(), Vec::new());
    for report in reports {
        workspaces.extend(report.list.workspaces.iter().map(|it| workspace(it, report)));
        unresolved.extend(report.list.unresolved.iter().map(|it| unresolved_stage(it, report)));
    }
    let mut all = json!({"version": 1, "workspaces": workspaces, "unresolved": unresolved});
    mask_strings(&mut all, &Mask::default());
    all
}

fn workspace(workspace: &WorkspaceVerdict, report: &Report) -> Value {
    let stated = |text: &str| if text.is_empty() { Value::Null } else { text.into() };
    json!({
        "org": stated(&workspace.id.org),
        "project": stated(&workspace.id.project),
        "identifier": workspace.id.name,
        "exclusive": verdict(&workspace.exclusion),
        "changes_exclusive": verdict(&workspace.exclusion_of_changes),
        "stages": Value::from_iter(workspace.stages.iter().map(|it| stage(it, report))),
        "unresolved_stages": workspace.unresolved,
    })
}

fn verdict(Exclusion { answer, reason, collision }: &Exclusion) -> Value {
    let answer = match answer {
        Answer::Yes => "yes",
        Answer::No => "no",
        Answer::Unknown => "unknown",
    };
    json!({"answer": answer, "reason": reason, "collision": collision})
}

fn stage(stage: &ListedStage, report: &Report) -> Value {
    let (mut entry, work) = (origin(&stage.origin, report), &stage.work);
    entry["copy"] = json!(work.copy);
    entry["access"] = json!(access_name(work.access));
    entry["locks"] = work.locks.iter().map(|it| lock(it, report)).collect();
    entry["uses_defaults"] = json!(work.uses_defaults);
    entry["doubts"] = json!(work.doubts);
    entry
}

fn unresolved_stage(stage: &UnresolvedStage, report: &Report) -> Value {
    let mut entry = origin(&stage.origin, report);
    entry["reason"] = json!(stage.reason);
    entry
}

fn origin(origin: &Origin, report: &Report) -> Value {
    let inputs = origin.inputs.iter().map(|&source| {
        let (kind, identifier, place) = report.input(source);
        let (path, line, column) = report.locate(&place);
        json!({"kind": kind, "identifier": identifier, "path": path, "line": line, "column": column})
    });
    let (path, line, column) = report.locate(&origin.place);
    json!({
        "pipeline": origin.pipeline, "stage": origin.stage,
        "path": path, "line": line, "column": column,
        "inputs": Value::from_iter(inputs),
    })
}

fn lock(lock: &StageLock, report: &Report) -> Value {
    let effect = match lock.effect {
        Effect::Protects => "protects",
        Effect::Late => "late",
        Effect::PerRun => "per-run",
        // Version 1 has no other values.
        Effect::Bypassed | Effect::Unknown => "unknown",
    };
    let (path, line, column) = report.locate(&lock.written);
    json!({
        "key": lock.key, "resolved": lock.is_resolved, "scope": scope_name(lock.scope),
        "effect": effect, "bypassed": lock.effect == Effect::Bypassed,
        "path": path, "line": line, "column": column,
    })
}
