use rustc_hash::FxHashMap;

use crate::edit::{Content, Op};
use crate::model::nearest::nearest;
use crate::model::{Action, Dialect};
use crate::project::{Condition, LockScope, Resolved, Run, Unit};
use crate::rules::{Change, Check, Report, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "barrier",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A barrier is not declared, or its uses can never meet.",
    explanation: "\
A Barrier step waits until every step with the same `barrierRef` has arrived. Harness \
refuses a reference that `flowControl.barriers` does not declare, which is an error. Uses \
that run one after another, or that sit behind one Stage-scope lock, wait for each other \
until they time out.

The safe fix corrects a reference with one near match. The unsafe fix declares the barrier.",
    bad: &[(
        "pipeline.yaml",
        "\
pipeline:
  name: release
  identifier: release
  orgIdentifier: default
  projectIdentifier: platform
  stages:
    - stage:
        name: eu
        identifier: eu
        type: Custom
        spec:
          execution:
            steps:
              - step:
                  type: Barrier
                  name: meet
                  identifier: meet
                  spec: {barrierRef: ready}
",
    )],
    good: &[(
        "pipeline.yaml",
        "\
pipeline:
  name: release
  identifier: release
  orgIdentifier: default
  projectIdentifier: platform
  flowControl:
    barriers:
      - {name: ready, identifier: ready}
  stages:
    - stage:
        name: eu
        identifier: eu
        type: Custom
        spec:
          execution:
            steps:
              - step:
                  type: Barrier
                  name: meet
                  identifier: meet
                  spec: {barrierRef: ready}
",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Report<'a>) {
    let run = context.run;
    let declared = declared(run);
    let mut previous: FxHashMap<String, (&Unit<'a>, Resolved<'a>)> = FxHashMap::default();
    for step in run.active_in(run.root()).filter(|unit| unit.action == Action::Barrier) {
        let reference =
            step.body.value_at("spec.barrierRef").or_else(|| step.body.value_at("barrier.name"));
        let Some(reference) =
            reference.map(|it| run.resolve(it, step)).filter(|it| it.known().is_some())
        else {
            continue;
        };
        // A name with a dot is a parent pipeline's barrier.
        match declared
            .as_ref()
            .filter(|names| !names.contains(&&*reference.text) && !reference.text.contains('.'))
        {
            Some(names) => report_undeclared(run, &reference, names, report),
            None => {
                if let Some((other, at)) =
                    previous.insert(reference.text.clone(), (step, reference.clone()))
                    && let Some(reason) = why_apart(run, other, step)
                {
                    let message = format!(
                        "barrier `{}` can never fill: {reason}, so the run hangs until it times out",
                        reference.text
                    );
                    report
                        .at_resolved(&reference, message)
                        .related(at.value, "the other use")
                        .help("use one barrier only in steps that run at the same time");
                }
            }
        }
    }
}

/// `None` where the declarations cannot all be seen.
fn declared<'a>(run: &Run<'a>) -> Option<Vec<&'a str>> {
    let root = run.root();
    let is_whole =
        run.is_pipeline() && run.entity.dialect == Dialect::V0 && !root.body.node().has_gap();
    let mut keys = root.body.node().entries().filter_map(|(key, _)| key.text());
    if !is_whole || keys.any(|key| !nearest(key, ["flowControl"]).is_empty()) {
        return None;
    }
    let Some(control) = root.setting("flowControl") else { return Some(Vec::new()) };
    let list = control.get("barriers").filter(|list| list.value.text().is_none())?;
    list.items()
        .map(|it| it.text_at("identifier").filter(|name| !name.contains(['<', '{'])))
        .collect()
}

fn report_undeclared<'a>(
    run: &Run<'a>,
    reference: &Resolved<'a>,
    names: &[&str],
    report: &mut Report<'a>,
) {
    let name = &reference.text;
    let message = format!(
        "barrier `{name}` is not declared in `flowControl.barriers`, so Harness refuses to run the pipeline"
    );
    let draft =
        report.at_resolved(reference, message).help("declare it, or use a declared barrier");
    if run.project.possible_parents(run.id).next().is_none() {
        draft.severity(Severity::Error);
    }
    if let [near] = nearest(name, names.iter().copied())[..] {
        draft.safe_fix(format!("Change to `{near}`"), Change::overwrite(reference, near));
    }
    let barrier =
        Content::mapping([("name", Content::text(name)), ("identifier", Content::text(name))]);
    let body = &run.root().body;
    let change = match body.at("flowControl.barriers") {
        Some(list) => {
            Change::of(&[list.value], [Op::insert_item(list.node(), names.len(), barrier)])
        }
        None => {
            let control = Content::mapping([("barriers", Content::Sequence(vec![barrier]))]);
            Change::of(&[body.value], [Op::insert_entry(body.node(), "", "flowControl", control)])
        }
    };
    draft.unsafe_fix(format!("Declare barrier `{name}`"), change);
}

fn why_apart<'a>(run: &Run<'a>, first: &Unit<'a>, second: &Unit<'a>) -> Option<String> {
    if first.condition == Condition::Sometimes || second.condition == Condition::Sometimes {
        return None;
    }
    if run.is_before(first, second) || run.is_before(second, first) {
        return Some(format!(
            "`{}` and `{}` run one after the other",
            first.label(),
            second.label()
        ));
    }
    let keys = |step| {
        run.locks_at(step)
            .filter(|it| it.scope == LockScope::Stage)
            .filter_map(|it| it.likely_key())
    };
    let shared = keys(first).find(|key| keys(second).any(|other| other == *key));
    shared
        .filter(|_| first.stage != second.stage)
        .map(|key| format!("its stages take turns on the queue key `{key}`"))
}
