//! The rule `failure-strategy`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scan::Scan;
use super::undetermined::{is_partly_read, is_unknown};
use super::wording::{listed, quoted, subject};
use super::{scan, spelling};
use crate::edit::{Content, Op};
use crate::model::catalogue::{Completeness, Mapping, Role};
use crate::rules::{Change, Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::{Kind, Node, NodeId};

pub static RULE: Rule = Rule {
    name: "failure-strategy",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A failure strategy is one that Harness refuses when the run starts.",
    explanation: "Harness checks these when it plans a run:

- A Deployment stage needs a strategy whose only error is `AllErrors`. The fix adds one that rolls the stage back, and is unsafe.
- `AllErrors` may appear once, and not beside other errors.
- One error may not lead to two actions. This is a warning, as the documentation says that the first wins.
- A strategy lists at least one error. This is a warning too, as Harness saves an empty list.
- Retry needs `retryCount`, `retryIntervals` and `onRetryFailure`, and may not be followed by Retry.
- ManualIntervention needs `timeout` and `onTimeout`, and may not be followed by Retry or ManualIntervention.",
    bad: &[("steps.yaml", "\
- step:
    identifier: pause
    type: Wait
    spec: {duration: 5m}
    failureStrategies:
      - onFailure:
          errors: [AllErrors, Timeout]
          action: {type: Abort}
")],
    correction: &[(", Timeout", "")],
    check: Check::File(check),
};

const ALL: &str = "AllErrors";
const KEY: &str = "failureStrategies";
const REFUSED: &str = "so Harness refuses to start the run";

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let scan = scan(context);
    for (_, list) in scan.lists.iter().filter(|(role, _)| *role == Role::FailureStrategy) {
        if is_partly_read(list.node) {
            continue;
        }
        check_errors(list.node, report);
        for action in list.node.items().filter_map(|item| item.at("onFailure.action")) {
            check_action(action, list.owner.completeness, scan, report);
        }
    }
    let in_file = scan.suspect_values.iter().filter(|field| field.node.tree().host().is_none());
    let suspect_values = in_file.map(|field| field.node.id()).collect();
    for &stage in scan.stages.iter().filter(|stage| stage.stage_type == Some("Deployment")) {
        check_default(stage, scan, &suspect_values, report);
    }
}

fn check_errors(list: Node<'_>, report: &mut Reporter<'_>) {
    let mut firsts = FxHashMap::default();
    for (index, item) in list.items().enumerate() {
        let Some(errors) = item.at("onFailure.errors") else { continue };
        let action = item.at("onFailure.action.type").and_then(Node::text);
        if let Some(action) = action.filter(|_| errors.kind() == Kind::Sequence && is_empty(errors))
        {
            let message = format!("this strategy lists no error that leads to {}", quoted(action));
            report
                .at_node(errors, message)
                .severity(Severity::Warning)
                .help(format!("list the errors that it handles, or `{ALL}`"));
        }
        for error in errors.items() {
            let Some(name) = error.text().filter(|name| !is_unknown(name)) else { continue };
            let (first_index, first, first_action) =
                *firsts.entry(name).or_insert((index, error, action));
            if name == ALL && first_index != index {
                report
                    .at_node(error, format!("`{ALL}` has two strategies, {REFUSED}"))
                    .help(
                        "keep one; to follow a retry with another action, use its `onRetryFailure`",
                    )
                    .related_node(first, "the first one");
            } else if name == ALL
                && first == error
                && errors.items().any(|other| other.text() != Some(ALL))
            {
                let others = errors.items().filter(|other| *other != error).map(Op::remove);
                let change = Change::here(others).filter(|_| list.tree().host().is_none());
                report
                    .at_node(error, format!("`{ALL}` is listed with other errors, {REFUSED}"))
                    .help("it already covers them; list it alone")
                    .unsafe_fix(format!("Keep only `{ALL}`"), change);
            } else if first_action.zip(action).is_some_and(|(first, second)| first != second) {
                let message = format!("the error {} leads to two different actions", quoted(name));
                report
                    .at_node(error, message)
                    .severity(Severity::Warning)
                    .help("Harness either refuses the run or uses only the first; keep one")
                    .related_node(first, "the first one");
            }
        }
    }
}

fn check_action<'a>(
    action: Node<'a>,
    completeness: Completeness,
    scan: &Scan<'a>,
    report: &mut Reporter<'_>,
) {
    let Some((kind, name)) = action.get("type").zip(action.text_of("type")) else { return };
    let (needs, next, barred): (&[&str], _, &[&str]) = match name {
        "Retry" => {
            (&["retryCount", "retryIntervals", "onRetryFailure"], "onRetryFailure", &["Retry"])
        }
        "ManualIntervention" => {
            (&["timeout", "onTimeout"], "onTimeout", &["Retry", "ManualIntervention"])
        }
        _ => return,
    };
    let spec = action.get("spec");
    let is_absent = |key: &&'static str| match spec {
        None => !scan.is_intended(action, "spec"),
        Some(spec) if spec.kind() != Kind::Mapping => spec.is_null(),
        Some(spec) => spec.get(key).is_none_or(is_empty) && !scan.is_intended(spec, key),
    };
    let absent: Vec<_> = needs.iter().copied().filter(is_absent).collect();
    if !absent.is_empty() && completeness != Completeness::Sparse {
        report
            .at_node(kind, format!("this `{name}` lacks {}, {REFUSED}", listed(&absent, "and")))
            .help(format!("its `spec` needs {}", listed(needs, "and")));
    }
    let Some(follower) = spec.and_then(|spec| spec.get(next)?.get("action")) else { return };
    match follower.get("type").zip(follower.text_of("type")) {
        Some((kind, second)) if barred.contains(&second) => {
            report
                .at_node(kind, format!("`{second}` may not follow `{name}`, {REFUSED}"))
                .help("end with an action such as `Abort` or `StageRollback`");
        }
        _ => check_action(follower, completeness, scan, report),
    }
}

fn is_empty(value: Node<'_>) -> bool {
    value.is_null() || (value.kind() != Kind::Scalar && value.children().next().is_none())
}

/// A Deployment stage has to say what happens on an error that nothing else names.
fn check_default<'a>(
    stage: Mapping<'a>,
    scan: &Scan<'a>,
    suspect_values: &FxHashSet<NodeId>,
    report: &mut Reporter<'_>,
) {
    let list = stage.node.get(KEY);
    let settles = |list: Node<'_>| match list.kind() {
        Kind::Sequence => list.items().any(|strategy| may_cover_all(strategy, suspect_values)),
        _ => !list.is_null(),
    };
    // Correcting a key would not correct the list under it.
    let unknown_keys = if list.is_none() { scan.meant_as(stage.node, KEY) } else { &[] };
    let is_settled =
        list.into_iter().chain(unknown_keys.iter().filter_map(|key| key.value())).any(settles);
    let is_linked = stage.node.get("template").is_some();
    // A template's caller may supply the strategies.
    if is_settled
        || is_linked
        || stage.completeness != Completeness::Whole
        || is_partly_read(stage.node)
    {
        return;
    }
    let action = Content::mapping([("type", Content::text("StageRollback"))]);
    let on_failure = Content::mapping([
        ("errors", Content::Sequence(vec![Content::text(ALL)])),
        ("action", action),
    ]);
    let strategy = Content::mapping([("onFailure", on_failure)]);
    let insert = match list {
        None if !unknown_keys.is_empty() => None,
        None => Some(Op::insert_entry(stage.node, "spec", KEY, Content::Sequence(vec![strategy]))),
        Some(list) if list.is_null() => None,
        Some(list) => Some(Op::insert_item(list, list.items().count(), strategy)),
    };
    let mark = list.or(unknown_keys.first().copied()).or_else(|| stage.node.get("type"));
    let name = subject(stage);
    let name = name.trim_start_matches("this ");
    let message = format!("Deployment {name} has no failure strategy for `{ALL}`, {REFUSED}");
    report
        .at_node(mark.unwrap_or(stage.node), message)
        .help(format!("add one to `{KEY}`; Harness's editor writes `StageRollback`"))
        .unsafe_fix("Roll the stage back on any error", insert.and_then(|it| Change::here([it])));
}

/// False only for a well-formed strategy that names other errors; other rules speak of the rest.
fn may_cover_all(strategy: Node<'_>, suspect_values: &FxHashSet<NodeId>) -> bool {
    let may_be_all = |error: Node<'_>| {
        error.text().is_none_or(|name| {
            is_unknown(name) || !spelling::nearest(name, [ALL].into_iter()).is_empty()
        }) || suspect_values.contains(&error.target().id())
    };
    let errors = strategy.at("onFailure.errors").filter(|errors| errors.kind() == Kind::Sequence);
    errors.is_none_or(|errors| errors.items().any(may_be_all))
}
