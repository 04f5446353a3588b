use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use crate::analysis::Run;
use crate::edit::Op;
use crate::project::{Certainty, Resolved, StageUse, Unit, WorkspaceDigest};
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
gives no finding. It is a warning when a `.default(...)` decides, when two pipelines \
state no project, or when a pipeline that chains this one holds the other key.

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
    good: &[(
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
            - step: {type: Queue, identifier: queue, spec: {key: net_prod, scope: Stage}}
",
    )],
    check: Check::Run(check),
};

const MAX_RELATED: usize = 8;
const MAX_CHOICES: usize = 5;

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let mut stages: Vec<_> = run.stages().filter_map(|stage| run.stage_use(stage)).collect();
    stages.sort_by(|a, b| a.workspace.cmp(&b.workspace));
    let parent_keys = LazyCell::new(|| {
        run.project
            .keys_of_parents(run.id)
            .map(|it| Some(it?.key))
            .collect::<Option<FxHashSet<_>>>()
    });
    let parent_may_hold = |key: &str| parent_keys.as_ref().is_none_or(|keys| keys.contains(key));
    for stages in stages.chunk_by(|a, b| a.workspace == b.workspace) {
        // A template or a fragment is no run of its own, so it is compared with itself alone.
        let shared =
            run.project.workspace_users(&stages[0].workspace).filter(|_| run.is_pipeline());
        let own = shared.is_none().then(|| WorkspaceDigest::of(stages.iter()));
        let Some(digest) = shared.map(|users| users.digest()).or(own.as_ref()) else { continue };
        for stage in stages.iter().filter(|it| !it.has_unknown_key && !it.keys.is_empty()) {
            check_stage(run, stage, digest, parent_may_hold, report);
        }
    }
}

fn check_stage<'a>(
    run: &Run<'a>,
    own: &StageUse,
    digest: &WorkspaceDigest,
    parent_may_hold: impl Fn(&str) -> bool,
    report: &mut Reporter<'a>,
) {
    let holds = |key: &str| own.keys.iter().any(|held| held.key == key);
    let [(winner, most), (_, second), ..] = &digest.votes[..] else { return };
    if holds(winner) && most > second {
        return;
    }
    let strangers =
        digest.key_sets.iter().filter(|set| !set[0].keys.iter().any(|held| holds(&held.key)));
    let others: Vec<_> = strangers.flatten().take(MAX_RELATED).collect();
    let (Some(other), Some(key)) = (others.first(), odd_key(run, &run.units[own.stage], winner))
    else {
        return;
    };
    let message = format!(
        "workspace `{}` is locked with key `{}` here but with `{}` in {}, so their runs can collide",
        own.workspace.name,
        key.text,
        other.keys[0].key,
        describe(other, own),
    );
    let is_same_project =
        |other: &StageUse| !own.workspace.project.is_empty() || other.pipeline == own.pipeline;
    let surely_collides = |other: &&StageUse| {
        other.is_certain
            && is_same_project(other)
            && !other.keys.iter().any(|it| parent_may_hold(&it.key))
    };
    let finding = report.at_resolved(&key, message);
    finding
        .warning_unless(own.is_certain && others.iter().any(surely_collides))
        .help("use one key for this workspace everywhere; Harness compares keys exactly");
    for other in &others {
        finding.related_location(
            other.keys[0].place.clone(),
            format!("{} uses `{}`", describe(other, own), other.keys[0].key),
        );
    }
    // A chained pipeline would wait for ever on its parent's key.
    let choices =
        digest.votes.iter().filter(|(choice, _)| !holds(choice) && !parent_may_hold(choice));
    for (choice, _) in choices.take(MAX_CHOICES) {
        let (title, change) = (format!("Use the key `{choice}`"), adopt(run, &key, choice));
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

/// Of the keys that a stage holds, the one most likely meant to be `wanted`.
fn odd_key<'a>(run: &Run<'a>, stage: &Unit<'a>, wanted: &str) -> Option<Resolved<'a>> {
    let keys = run
        .guarding_locks(stage)
        .filter(|it| !it.is_per_run())
        .filter_map(|lock| lock.key.as_ref());
    keys.min_by_key(|key| strsim::osa_distance(&key.text, wanted)).cloned()
}

fn adopt(run: &Run<'_>, key: &Resolved<'_>, choice: &str) -> Option<Change> {
    // An expression that other inputs resolve differently is not this run's to replace.
    let is_fixed = run.binding.is_none() && key.certainty == Certainty::Known;
    let replace =
        || Change::of(&[key.value], [Op::set(key.value.node, choice)]).filter(|_| is_fixed);
    Change::overwrite(key, choice).or_else(replace)
}
