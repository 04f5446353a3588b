//! The rule `queue-key-mismatch`.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::support::keys::{key_for, workspace_varies};
use super::support::wording::{collision_between, with_copy};
use crate::analysis::locks::{Access, StageLock, StageUse, WorkspaceDigest};
use crate::analysis::{Case, Resolved, Run};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "queue-key-mismatch",
    severity: Severity::Error,
    on_by_default: true,
    summary: "Stages on one workspace hold locks with different keys, so they do not wait for each other.",
    explanation: "\
Harness compares queue keys exactly, after it resolves their expressions: `Prod` and `prod` \
are two locks. Two runs that hold different keys can work on one state file at the same \
time.

A workspace is its org, project and identifier. The stages that use the less common key are \
reported, and on a tie all of them. A key or a workspace that the files do not determine \
gives no finding. Each copy of a loop and each of a runtime input's allowed values counts. It is a warning when one of the two stages only plans, when a `.default(...)` or a choice of key decides, when two pipelines \
state no project, or when a pipeline that chains this one holds one of the keys.

The unsafe fixes adopt one of the other keys. `--unsafe-fixes` takes the most used key, and \
on a tie the first in byte order, so that all stages end on the same one.",
    bad: &[(
        "pipeline.yaml",
        "\
stages:
  - stage:
      identifier: provision
      type: IACM
      spec:
        workspace: net_prod
        execution:
          steps:
            - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
  - stage:
      identifier: hotfix
      type: IACM
      spec:
        workspace: net_prod
        execution:
          steps:
            - step: {type: Queue, identifier: queue, spec: {key: net-prod, scope: Stage}}
",
    )],
    correction: &[("net-prod", "net_prod")],
    check: Check::Run(check),
};

const MAX_RELATED: usize = 8;
const MAX_CHOICES: usize = 5;

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let mut stages: Vec<_> = run.stage_uses().known.iter().collect();
    stages.sort_by(|a, b| a.0.workspace.cmp(&b.0.workspace));
    let parent_keys = LazyCell::new(|| {
        run.project
            .keys_of_parents(run.id)
            .map(|it| Some(it?.key))
            .collect::<Option<FxHashSet<_>>>()
    });
    let parent_may_hold = |key: &str| parent_keys.as_ref().is_none_or(|keys| keys.contains(key));
    for stages in stages.chunk_by(|a, b| a.0.workspace == b.0.workspace) {
        // A template or a fragment is no run of its own, so it is compared with itself alone.
        let shared =
            run.project.workspace_users(&stages[0].0.workspace).filter(|_| run.is_pipeline());
        // Nor does the table have what rests on one version of a template.
        let own = (shared.is_none() || !run.assumed.is_empty()).then(|| {
            let others = shared.into_iter().flat_map(|users| users.iter());
            let others = others.filter(|it| it.pipeline != run.id);
            WorkspaceDigest::of(others.chain(stages.iter().map(|it| &it.0)))
        });
        let Some(digest) = own.as_ref().or(shared.map(|users| users.digest())) else { continue };
        for (stage, case) in stages.iter().filter(|it| !it.0.has_unknown_key) {
            check_stage(run, (stage, case), digest, parent_may_hold, report);
        }
        stages.iter().for_each(|(stage, _)| _ = check_parent(run, stage, digest, report));
    }
}

fn check_parent<'a>(
    run: &Run<'a>,
    own: &StageUse,
    digest: &WorkspaceDigest,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let (rival, theirs) = digest.rival_of_parent(own)?;
    let (parent, held) =
        own.parent.as_ref().and_then(|it| Some((&it.pipeline_label, it.keys.last()?)))?;
    let place = if rival == parent {
        "another run of it".to_owned()
    } else {
        format!("pipeline `{rival}`")
    };
    let message = format!(
        "workspace `{}` is locked with key `{}` by parent pipeline `{parent}` but with `{}` in {place}, so their runs can collide",
        own.workspace.name, held.key, theirs.key,
    );
    report
        .at(run.workspace_value(&run.units[own.stage])?, message)
        .severity(Severity::Warning)
        .related_location(held.place.clone(), format!("pipeline `{parent}` uses `{}`", held.key))
        .related_location(theirs.place, format!("pipeline `{rival}` uses `{}`", theirs.key))
        .help("use one key for this workspace everywhere, as Harness compares keys exactly");
    Some(())
}

fn check_stage<'a>(
    run: &Run<'a>,
    (own, case): (&StageUse, &Case),
    digest: &WorkspaceDigest,
    parent_may_hold: impl Fn(&str) -> bool,
    report: &mut Reporter<'a>,
) {
    let holds = |key: &str| own.intended_locks().any(|held| held.key == key);
    let [(winner, most), (_, second), ..] = &digest.votes[..] else { return };
    if holds(winner) && most > second {
        return;
    }
    let strangers =
        digest.key_sets.iter().filter(|set| !set[0].intended_locks().any(|held| holds(&held.key)));
    let others = strangers.flatten().filter_map(|it| Some((it, it.intended_locks().next()?)));
    let others: Vec<_> = others.take(MAX_RELATED).collect();
    let Some((other, theirs)) = others.first() else { return };
    // Of the keys that it holds, the one most likely meant to be the winner.
    let odd = own.intended_locks().min_by_key(|it| strsim::osa_distance(&it.key, winner));
    let Some(odd) = odd else { return };
    let Some(key) = run.locks_in(&run.units[odd.step]).first().and_then(|it| run.key_in(it, case))
    else {
        return;
    };
    let message = format!(
        "workspace `{}` is locked with key `{}` here{} but with `{}` in {}, so their runs can collide",
        own.workspace.name,
        odd.key,
        with_copy(own.copy.as_deref()),
        theirs.key,
        describe(other, own),
    );
    let is_same_project =
        |other: &StageUse| !own.workspace.project.is_empty() || other.pipeline == own.pipeline;
    let surely_collides = |(other, _): &(&StageUse, &StageLock)| {
        other.is_certain
            && [own, other].iter().all(|it| it.access != Some(Access::Plans))
            && is_same_project(other)
            && !other.intended_locks().any(|it| parent_may_hold(&it.key))
    };
    let finding = report.at_resolved(&key, message);
    finding.warning_unless(own.is_certain && others.iter().any(surely_collides)).help(format!(
        "use one key for this workspace everywhere, as Harness compares keys exactly{}",
        collision_between(own, other)
    ));
    for (other, lock) in &others {
        finding.related_location(
            lock.place.clone(),
            format!("{} uses `{}`", describe(other, own), lock.key),
        );
    }
    // A chained pipeline would wait for ever on its parent's key.
    let choices =
        digest.votes.iter().filter(|(choice, _)| !holds(choice) && !parent_may_hold(choice));
    for (choice, _) in choices.take(MAX_CHOICES) {
        let written = key_for(run, own, choice);
        let (title, change) = (format!("Use the key `{written}`"), adopt(run, own, &key, &written));
        if choice == winner {
            finding.unsafe_fix(title, change)
        } else {
            finding.manual_fix(title, change)
        };
    }
}

fn describe(other: &StageUse, own: &StageUse) -> String {
    match other.pipeline == own.pipeline {
        true if other.stage == own.stage => "another run of this stage".to_owned(),
        true => format!("stage `{}`", other.stage_label),
        false => format!("pipeline `{}`", other.pipeline_label),
    }
}

fn adopt(run: &Run<'_>, own: &StageUse, key: &Resolved<'_>, choice: &str) -> Option<Change> {
    // An expression that other inputs resolve differently is not this run's to replace.
    let is_fixed = run.binding.is_none() && key.known().is_some();
    let replace = || Change::set(key.value, choice).filter(|_| is_fixed);
    match key.varies || is_fixed && workspace_varies(run, own) {
        true => replace(),
        false => Change::overwrite(key, choice).or_else(replace),
    }
}
