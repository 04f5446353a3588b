//! Lowers the settings that any v1 stage, group or step may have.

use crate::project::{Condition, Failure, FailureAction, FailureStrategies, Handler, Loop};
use crate::project::{LoopKind, Reaction, RunsOn, Unit, UnitKind, Value, View, When};

pub fn settings(unit: &mut Unit<'_>) {
    let (head, body) = (unit.head.clone(), unit.body.clone());
    // The schema has a group's settings inside it, the documentation beside it.
    let inner = body.get("group").or_else(|| body.get("parallel"));
    let inner = inner.filter(|_| unit.kind != UnitKind::Root);
    // A caller's wins over its template's.
    let holders = || [&head, &body].into_iter().chain(&inner);
    let setting = |keys: &[&str]| keys.iter().find_map(|key| holders().find_map(|it| it.get(key)));
    let value = |keys: &[&str]| setting(keys).map(|it| it.value);
    unit.identifier_value = holders().find_map(|it| it.own("id"));
    unit.identifier = unit.identifier_value.and_then(Value::text);
    unit.when = value(&["if", "when"]).map(when);
    unit.condition = unit.condition.max(match unit.when {
        _ if value(&["disabled"]).and_then(Value::text) == Some("true") => Condition::Never,
        Some(When { status, condition, .. }) => {
            Condition::of(status, condition.map(|it| it.text().unwrap_or_default()))
        }
        None => Condition::Always,
    });
    let in_with =
        unit.body.value_at("approval.with.timeout").filter(|_| unit.kind == UnitKind::Step);
    unit.timeout = value(&["timeout"]).or(in_with);
    unit.strategy = setting(&["strategy"]).filter(|it| !it.node().is_null()).map(strategy);
    unit.failure_strategies = setting(&["on-failure", "on_failure"]).map(failure_strategies);
    unit.depends_on = value(&["needs"]);
    unit.concurrency = setting(&["concurrency"]).and_then(concurrency);
}

fn when(value: Value<'_>) -> When<'_> {
    let text = value.text().unwrap_or_default();
    let inside = |open, close| text.trim().strip_prefix(open)?.strip_suffix(close);
    let status = |term: &str| match term.trim().trim_start_matches("<+").trim_end_matches('>') {
        "always()" | "Always" => Some(RunsOn::Always),
        "failure()" | "OnStageFailure" | "OnPipelineFailure" => Some(RunsOn::Failure),
        "success()" | "OnStageSuccess" | "OnPipelineSuccess" => Some(RunsOn::Success),
        _ => None,
    };
    let inner = inside("${{", "}}").unwrap_or(text);
    let either: Vec<_> = inner.split("||").filter_map(status).collect();
    let has = |wanted| either.contains(&wanted);
    let is_always = has(RunsOn::Always) || has(RunsOn::Failure) && has(RunsOn::Success);
    let stated = match inner.contains("||") && (is_always || has(RunsOn::Failure)) {
        true => Some(RunsOn::Always),
        false => inner.split("&&").find_map(status),
    };
    When {
        value,
        status: stated.unwrap_or(RunsOn::Success),
        status_value: stated.map(|_| value),
        condition: (status(inner).is_none() && !is_always).then_some(value),
    }
}

fn concurrency(written: View<'_>) -> Option<Value<'_>> {
    let limit = written.text_at("limit").and_then(|it| it.parse::<usize>().ok());
    let group = written.value_at("group").unwrap_or(written.value);
    (limit.is_none_or(|limit| limit <= 1) && !group.is_blank()).then_some(group)
}

fn strategy(strategy: View<'_>) -> Box<Loop<'_>> {
    let kind = if let Some(matrix) = strategy.get("matrix") {
        let mut kind = LoopKind::matrix(&matrix, &["exclude", "include", "node-name"]);
        if let LoopKind::Matrix { is_complete, .. } = &mut kind {
            *is_complete &= matrix.get("include").is_none();
        }
        kind
    } else if let Some(repeat) = strategy.get("repeat").or_else(|| strategy.get("for")) {
        LoopKind::Repeat { items: repeat.value_at("items"), times: repeat.value_at("iterations") }
    } else {
        LoopKind::Unknown
    };
    let limits = ["max-parallel", "max_concurrency", "for.max_concurrency"];
    let max_concurrency = limits.iter().find_map(|path| strategy.value_at(path));
    Box::new(Loop { value: strategy.value, kind, max_concurrency, condition: None })
}

fn failure_strategies(written: View<'_>) -> FailureStrategies<'_> {
    let error = |error: Value<'_>| match error.text()? {
        "all" => Some(Failure::Any),
        "timeout" => Some(Failure::Timeout),
        "approval-rejection" => Some(Failure::Rejection),
        _ => None,
    };
    let handlers = written.items().chain([written.clone()]).filter_map(|handler| {
        let mut first = handler.get("action").and_then(action);
        // The documentation leaves `errors` out to mean all, and puts this beside the action.
        let errors = match handler.value_at("errors") {
            Some(errors) => errors.items_or_self().filter_map(error).collect(),
            None => first.as_ref().map(|_| vec![Failure::Any])?,
        };
        if let Some(ask @ FailureAction { reaction: Reaction::Ask, then: None, .. }) = &mut first {
            ask.then = handler.at("manual_intervention.on_timeout").and_then(action).map(Box::new);
        }
        Some(Handler { errors, action: first })
    });
    FailureStrategies { value: written.value, handlers: handlers.collect() }
}

/// A word, or a mapping from the word to its settings.
fn action(written: View<'_>) -> Option<FailureAction<'_>> {
    let key = written.node().entries().next().map(|(key, _)| written.value.with(key));
    let value = key.unwrap_or(written.value);
    let (reaction, then) = match value.text()? {
        "success" | "mark-as-success" | "ignore" => (Reaction::Continue, None),
        "abort" | "rollback" | "stage-rollback" | "pipeline-rollback" => (Reaction::Stop, None),
        "retry" => {
            let count = written.value_at("retry.attempts");
            let intervals = written.value_at("retry.interval").into_iter();
            let intervals = intervals.flat_map(Value::items_or_self).collect();
            (Reaction::Retry { count, intervals }, written.at("retry.failure-action"))
        }
        "manual-intervention" => (Reaction::Ask, written.at("manual-intervention.timeout-action")),
        _ => (Reaction::Other, None),
    };
    Some(FailureAction { value, reaction, then: then.and_then(action).map(Box::new) })
}
