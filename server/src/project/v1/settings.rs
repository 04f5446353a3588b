//! Lowers the settings that any v1 stage, group or step may have.

use crate::project::{Condition, Failure, FailureAction, FailureStrategies, Handler, Loop};
use crate::project::{LoopKind, Reaction, RunsOn, Unit, UnitKind, Value, Variable, View, When};

pub fn settings(unit: &mut Unit<'_>) {
    let body = unit.body.clone();
    unit.identifier_value = body.own("id");
    unit.identifier = unit.identifier_value.and_then(Value::text);
    let written = body.value_at("if").or_else(|| body.value_at("when"));
    unit.when = written.map(|value| When { value, status: RunsOn::Success, condition: written });
    unit.condition = unit.condition.max(match written.map(|it| it.node.text()) {
        _ if body.text_at("disabled") == Some("true") => Condition::Never,
        None | Some(Some("true")) => Condition::Always,
        Some(Some("false")) => Condition::Never,
        Some(_) => Condition::Sometimes,
    });
    let in_with = || body.value_at("approval.with.timeout").filter(|_| unit.kind == UnitKind::Step);
    unit.timeout = body.value_at("timeout").or_else(in_with);
    unit.strategy = body.get("strategy").filter(|it| !it.node().is_null()).map(strategy);
    unit.failure_strategies = body.get("on-failure").map(failure_strategies);
    unit.depends_on = body.value_at("needs");
    if let Some(inputs) = body.get("inputs").filter(|_| unit.kind == UnitKind::Root) {
        let input = |(key, _): (crate::syntax::Node<'_>, _)| {
            let (key, item) = (inputs.node().entry(key.text()?)?.0, inputs.get(key.text()?)?);
            let (value, type_name) = (item.value_at("default"), item.text_at("type"));
            Some(Variable { name: Some(inputs.value.with(key)), value, type_name, item })
        };
        unit.variables = inputs.node().entries().filter_map(input).collect();
    }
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
    let max_concurrency = strategy.value_at("max-parallel");
    Box::new(Loop { value: strategy.value, kind, max_concurrency })
}

fn failure_strategies(written: View<'_>) -> FailureStrategies<'_> {
    let error = |error: Value<'_>| match error.text()? {
        "all" => Some(Failure::Any),
        "timeout" => Some(Failure::Timeout),
        "approval-rejection" => Some(Failure::Rejection),
        _ => None,
    };
    let handlers = written.items().chain([written.clone()]).filter_map(|handler| {
        let errors = handler.value_at("errors")?.items_or_self().filter_map(error).collect();
        Some(Handler { errors, action: handler.get("action").and_then(action) })
    });
    FailureStrategies { value: written.value, handlers: handlers.collect() }
}

/// A word, or a mapping from the word to its settings.
fn action(written: View<'_>) -> Option<FailureAction<'_>> {
    let key = written.node().entries().next().map(|(key, _)| written.value.with(key));
    let value = key.unwrap_or(written.value);
    let (reaction, then) = match value.text()? {
        "success" | "ignore" => (Reaction::Continue, None),
        "abort" | "stage-rollback" | "pipeline-rollback" => (Reaction::Stop, None),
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
