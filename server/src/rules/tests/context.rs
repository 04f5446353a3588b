//! A file gets the same findings from the context that is sifted for it as from the whole project.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::analysis::Project;
use crate::model::Document;
use crate::project::{Shelf, Shelved};
use crate::rules::{self, Settings};

type Files = Vec<(String, String)>;

/// Ways to write a workspace or a key, which collide often.
fn value(spellings: &'static [&'static str]) -> impl Strategy<Value = &'static str> {
    const SHARED: &[&str] = &[
        "net_a",
        "net_b",
        "\"net_\\x61\"",
        "net_<+pipeline.variables.env>",
        "<+pipeline.variables.kind>_a",
        "<+input>",
        "<+input>.default(net_b)",
        "réseau",
        "東京",
    ];
    prop::sample::select([SHARED, spellings].concat())
}

fn stage_body() -> impl Strategy<Value = String> {
    let key = || value(&["<+project.identifier>-<+workspace.identifier>", "shop-net_a"]);
    let step = prop_oneof![
        3 => key().prop_map(|key| format!(
            "type: Queue, timeout: 1h, spec: {{scope: Stage, key: {}}}", quoted(key)
        )),
        1 => (0..2).prop_map(|id| format!("template: {{templateRef: queue{id}}}")),
        1 => Just("type: IACMApproval, timeout: 4h".to_owned()),
    ];
    (value(&[]), prop::collection::vec(step, 0..3)).prop_map(|(workspace, mut steps)| {
        steps.push("type: IACMTerraformPlugin, spec: {command: apply}".to_owned());
        let wrap = |(id, step)| format!("{{step: {{identifier: s{id}, {step}}}}}");
        let steps: Vec<_> = steps.iter().enumerate().map(wrap).collect();
        let (workspace, steps) = (quoted(workspace), steps.join(", "));
        format!("type: IACM, spec: {{workspace: {workspace}, execution: {{steps: [{steps}]}}}}")
    })
}

fn quoted(value: &str) -> String {
    if value.starts_with('"') { value.to_owned() } else { format!("'{value}'") }
}

fn inputs() -> impl Strategy<Value = String> {
    value(&[]).prop_map(|workspace| {
        let workspace = quoted(workspace);
        format!("stages: [{{stage: {{identifier: s, spec: {{workspace: {workspace}}}}}}}]")
    })
}

fn file(id: usize) -> impl Strategy<Value = String> {
    let head = format!("  identifier: p{id}\n  orgIdentifier: o\n  projectIdentifier: shop\n");
    let stage = prop_oneof![
        4 => stage_body(),
        1 => (0..2).prop_map(|id| format!("template: {{templateRef: stage{id}}}")),
        1 => (0..12, inputs()).prop_map(|(child, inputs)| format!(
            "type: Pipeline, spec: {{pipeline: p{child}, inputs: {{{inputs}}}}}"
        )),
    ];
    let rest = prop_oneof![
        6 => (stage, "[ab]").prop_map(|(stage, env)| ("pipeline", format!(
            "  variables: [{{name: env, value: {env}}}, {{name: kind, value: net}}]\n  \
             stages: [{{stage: {{identifier: s, {stage}}}}}]\n"
        ))),
        2 => (0..12, inputs()).prop_map(|(target, inputs)| ("inputSet", format!(
            "  pipeline: {{identifier: p{target}, {inputs}}}\n"
        ))),
        1 => (0..12, 0..12).prop_map(|(target, set)| ("trigger", format!(
            "  pipelineIdentifier: p{target}\n  inputSetRefs: [p{set}]\n  source: {{type: Scheduled}}\n"
        ))),
    ];
    let template = prop_oneof![
        (0..2, stage_body()).prop_map(|(id, body)| (format!("stage{id}"), "Stage", body)),
        (0..2, value(&[])).prop_map(|(id, key)| {
            let body = format!("type: Queue, spec: {{scope: Stage, key: {}}}", quoted(key));
            (format!("queue{id}"), "Step", body)
        }),
    ];
    prop_oneof![
        4 => rest.prop_map(move |(root, rest)| format!("{root}:\n{head}{rest}")),
        1 => template.prop_map(|(name, kind, body)| format!(
            "template:\n  identifier: {name}\n  versionLabel: v\n  type: {kind}\n  \
             orgIdentifier: o\n  projectIdentifier: shop\n  spec: {{{body}}}\n"
        )),
    ]
}

/// The findings of one file, and how many other files were parsed for them.
fn check(files: &Files, target: usize, is_sifted: bool) -> (Vec<String>, usize) {
    let mut project = Project::default();
    let file = project.insert(&files[target].0, Document::new(files[target].1.clone()));
    let others = files.iter().filter(|(name, _)| *name != files[target].0);
    let shelve = |(name, text): &(String, String)| Shelved::new(name.clone(), text.clone(), ());
    let mut shelf = Shelf::new(others.map(shelve).collect());
    if is_sifted {
        shelf.take_context(&mut project, &[file]);
    } else {
        shelf.take_all(&mut project);
    }
    let describe = |it: rules::Finding| {
        let related: Vec<_> =
            it.related.iter().map(|it| (project.name(it.file), &it.range)).collect();
        let fixes: Vec<_> = it.fixes.iter().map(|fix| &fix.title).collect();
        format!("{:?} {} {related:?} {fixes:?}", it.range, it.message)
    };
    let findings = rules::check(&project, file, &Settings::default());
    (findings.into_iter().map(describe).collect(), shelf.taken.len())
}

fn named(texts: Vec<String>) -> Files {
    texts.into_iter().enumerate().map(|(id, text)| (format!("{id:02}.yaml"), text)).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn sifting_changes_no_finding(texts in (0..12).map(file).collect::<Vec<_>>()) {
        let files = named(texts);
        for target in 0..files.len() {
            prop_assert_eq!(check(&files, target, true).0, check(&files, target, false).0);
        }
    }
}

#[test]
fn only_the_pipelines_on_the_same_workspace_are_parsed() {
    let pipeline = |id: usize| {
        let key = match id {
            0 => "odd",
            _ => "<+org.identifier>-<+project.identifier>-<+workspace.identifier>",
        };
        format!(
            "pipeline:\n  identifier: p{id}\n  orgIdentifier: o\n  projectIdentifier: shop\n  stages:
    - stage:
        identifier: s
        type: IACM
        spec:
          workspace: ws_{}
          execution:
            steps:
              - step: {{type: Queue, identifier: q, spec: {{scope: Stage, key: {key}}}}}
              - step: {{type: IACMTerraformPlugin, identifier: a, spec: {{command: apply}}}}
",
            10 + id % 20
        )
    };
    let files = named((0..60).map(pipeline).collect());
    let (findings, parsed) = check(&files, 0, true);
    assert!(findings.iter().any(|it| it.contains("locked with key `odd`")), "{findings:?}");
    assert_eq!((parsed, check(&files, 21, true).1), (2, 2));
}
