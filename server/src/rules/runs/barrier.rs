//! The rule `barrier`.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::locks::LockScope;
use crate::analysis::{Case, Order, Resolved, Run};
use crate::edit::{Content, Op};
use crate::model::Action;
use crate::model::nearest::{Comparisons, is_sibling};
use crate::project::{Condition, Flow, Spec, Unit, Value};
use crate::rules::typos::Typo;
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "barrier",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A barrier is not declared, or its uses can never meet.",
    explanation: "\
A Barrier step waits until every step with the same `barrierRef` has arrived. Harness \
refuses a reference that `flowControl.barriers` does not declare, which is an error. Uses \
that can never meet wait for each other until they time out: those that run one after another, \
sit behind one Stage-scope lock or meet two barriers in opposite order; copies of a loop that \
`maxConcurrency` does not let run all at once; and a rollback that waits on a parallel stage which \
does not roll back.

The safe fix corrects a slip in the reference. The unsafe fix declares the barrier.",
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
    correction: &[(
        "platform\n",
        "platform
  flowControl:
    barriers:
      - {name: ready, identifier: ready}
",
    )],
    check: Check::Run(check),
};

/// Looking for barriers in opposite order compares every three uses.
const MOST_COMPARED: usize = 32;

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    let declared = declared(run);
    let comparisons = Comparisons::default();
    let mut previous: FxHashMap<String, (&Unit<'a>, Resolved<'a>)> = FxHashMap::default();
    let mut sound = Vec::new();
    for step in run.active_in(run.root()).filter(|unit| unit.action == Action::Barrier) {
        let reference = step.barrier();
        let Some(reference) =
            reference.map(|it| run.resolve(it, step)).filter(|it| it.known().is_some())
        else {
            continue;
        };
        // A name with a dot is a parent pipeline's barrier.
        if declared.as_ref().is_some_and(|it| !it.contains(&*reference.text))
            && !reference.text.contains('.')
        {
            report_undeclared(run, &reference, &comparisons, report);
            continue;
        }
        let last = previous.insert(reference.text.clone(), (step, reference.clone()));
        if let Some((rollback, other)) =
            last.as_ref().and_then(|last| lone_rollback(run, last, (step, &reference)))
        {
            report_lone_rollback(run, rollback, other, report);
            continue;
        }
        let apart = last.and_then(|(other, at)| Some((why_apart(run, other, step)?, at.value)));
        if apart.is_none() && report_limited_copies(run, step, &reference, report).is_some() {
            continue;
        }
        let reason = apart
            .or_else(|| Some((why_copies_apart(run, step)?, reference.value)))
            .or_else(|| crossing(run, &sound, step, &reference.text));
        let Some((reason, other)) = reason else {
            sound.extend((sound.len() < MOST_COMPARED).then(|| (step, reference.clone())));
            continue;
        };
        let message = format!(
            "barrier `{}` can never fill: {reason}, so the run hangs until it times out",
            reference.text
        );
        report
            .at_resolved(&reference, message)
            .related(other, "the other use")
            .help("use one barrier only in steps that run at the same time");
    }
}

/// A Barrier step and its reference.
type Use<'r, 'a> = (&'r Unit<'a>, &'r Resolved<'a>);

/// Of two uses in parallel stages, the one in a rollback if the other's stage does not roll back
/// to it; then the other.
fn lone_rollback<'r, 'a>(
    run: &Run<'a>,
    (step, reference): &'r (&'r Unit<'a>, Resolved<'a>),
    second: Use<'r, 'a>,
) -> Option<(Use<'r, 'a>, Use<'r, 'a>)> {
    let first = (*step, reference);
    let in_rollback = |step: &Unit<'a>| step.flow == Some(Flow::Rollback);
    let is_lone = |((rollback, _), (other, _)): &(Use<'r, 'a>, Use<'r, 'a>)| {
        in_rollback(rollback)
            && (!in_rollback(other) || run.stage_of(other).is_some_and(|it| !run.may_roll_back(it)))
    };
    let is_parallel =
        run.order(first.0, second.0) == Order::Beside && first.0.stage != second.0.stage;
    [(first, second), (second, first)].into_iter().filter(|_| is_parallel).find(is_lone)
}

fn report_lone_rollback<'a>(
    run: &Run<'a>,
    (_, reference): Use<'_, 'a>,
    (other, at): Use<'_, 'a>,
    report: &mut Reporter<'a>,
) {
    let stage = run.stage_of(other).unwrap_or(other).label();
    let (why, help) = match other.flow {
        Some(Flow::Rollback) => (
            "no failure strategy rolls back",
            "give that stage a failure strategy that rolls it back, or remove the Barrier",
        ),
        _ => ("uses it outside its rollback", "give the rollback a barrier of its own"),
    };
    let message = format!(
        "barrier `{}` can never fill: this rollback waits on stage `{stage}`, which {why}",
        reference.text
    );
    report.at_resolved(reference, message).related(at.value, "the other use").help(help);
}

fn report_limited_copies<'a>(
    run: &Run<'a>,
    step: &Unit<'a>,
    reference: &Resolved<'a>,
    report: &mut Reporter<'a>,
) -> Option<()> {
    // A condition inside the loop may spare some copies the barrier.
    let mut owners =
        run.ancestors(step).take_while(|unit| unit.when.is_none_or(|it| it.is_default()));
    let (owner, copies, limit) = owners.find_map(|owner| {
        let limit = run.max_concurrency(owner, &Case::none())?;
        Some((owner, run.copies(owner, &Case::none()).filter(|it| *it > limit)?, limit))
    })?;
    let message = format!(
        "barrier `{}` can never fill: it waits for {copies} copies of `{}`, but at most {limit} can run at once",
        reference.text,
        owner.label()
    );
    let finding = report.at_resolved(reference, message);
    finding.related(owner.strategy.as_ref()?.max_concurrency?, "the limit");
    finding.help(format!("raise the limit to {copies}, or remove it"));
    Some(())
}

/// A use of another barrier that this step waits for, and that cannot fill until this one has.
fn crossing<'a>(
    run: &Run<'a>,
    uses: &[(&Unit<'a>, Resolved<'a>)],
    step: &Unit<'a>,
    name: &str,
) -> Option<(String, Value<'a>)> {
    let sure = || uses.iter().filter(|(it, _)| it.condition == Condition::Always);
    let mut awaited = sure().filter(|(it, other)| other.text != name && run.is_before(it, step));
    awaited.find_map(|(_, other)| {
        let follows_this =
            |later: &Unit<'a>| sure().any(|(it, own)| own.text == name && run.is_before(it, later));
        let (_, blocked) = sure().find(|(it, own)| own.text == other.text && follows_this(it))?;
        let reason = format!("another branch meets it and `{}` in the opposite order", other.text);
        (step.condition == Condition::Always).then_some((reason, blocked.value))
    })
}

fn why_copies_apart<'a>(run: &Run<'a>, step: &Unit<'a>) -> Option<String> {
    let stage = run.stage_of(step).filter(|_| step.condition == Condition::Always)?;
    let mut own = run.locks_at(step).filter(|it| it.scope == LockScope::Stage);
    let key = own.find_map(|it| it.likely_key()).filter(|_| stage.is_looped())?;
    Some(format!("the copies of its stage take turns on the queue key `{key}`"))
}

/// `None` where the declarations cannot all be seen.
fn declared<'a>(run: &Run<'a>) -> Option<FxHashSet<&'a str>> {
    let is_whole = matches!(run.root().spec, Spec::Pipeline { has_all_barriers: true, .. });
    (run.is_pipeline() && is_whole)
        .then(|| run.root().declared_barriers().iter().filter_map(|it| it.text()).collect())
}

fn report_undeclared<'a>(
    run: &Run<'a>,
    reference: &Resolved<'a>,
    comparisons: &Comparisons,
    report: &mut Reporter<'a>,
) {
    let name = &reference.text;
    let (list, verb) = match run.is_v1() {
        true => ("barriers", "may refuse"),
        false => ("flowControl.barriers", "refuses"),
    };
    let message = format!(
        "barrier `{name}` is not declared in `{list}`, so Harness {verb} to run the pipeline"
    );
    let finding =
        report.at_resolved(reference, message).help("declare it, or use a declared barrier");
    if !run.is_v1() && run.project.possible_parents(run.id).next().is_none() {
        finding.severity(Severity::Error);
    }
    let declared = run.root().declared_barriers();
    let near = comparisons.nearest(name, || declared.iter().filter_map(|it| it.text()).collect());
    let near = near.first().copied().filter(|_| near.len() == 1);
    // `sync2` or `syncB` beside `sync` is more likely a barrier that was never declared.
    // So is a name at which two steps meet.
    let uses = || run.units.iter().filter(|it| it.barrier().and_then(Value::text) == Some(name));
    let stem = name.trim_end_matches(char::is_uppercase);
    let is_typo = near.is_some_and(|near| {
        !is_sibling(near, stem) && !is_sibling(near, name) && uses().nth(1).is_none()
    });
    let (title, declaration) = (format!("Declare barrier `{name}`"), declare(run, name));
    let typo = Typo { node: reference.value.node, written: name, is_likely: is_typo };
    let correct = |near: &str| Change::overwrite(reference, near);
    match is_typo {
        true => finding.typo_fixes(typo, near.as_slice(), correct).unsafe_fix(title, declaration),
        false => finding.unsafe_fix(title, declaration).typo_fixes(typo, near.as_slice(), correct),
    };
}

fn declare(run: &Run<'_>, name: &str) -> Option<Change> {
    let (root, text) = (run.root(), || Content::text(name));
    let (path, barrier) = match run.is_v1() {
        true => ("barriers", text()),
        false => {
            ("flowControl.barriers", Content::mapping([("name", text()), ("identifier", text())]))
        }
    };
    if let Some(list) = root.body.value_at(path) {
        let end = root.declared_barriers().len();
        return Change::of(&[list], [Op::insert_item(list.node, end, barrier)]);
    }
    let list = Content::Sequence(vec![barrier]);
    let (key, content) = match path.split_once('.') {
        Some((outer, inner)) => (outer, Content::mapping([(inner, list)])),
        None => (path, list),
    };
    Change::of(&[root.body.value], [Op::insert_entry(root.body.node(), "", key, content)])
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
