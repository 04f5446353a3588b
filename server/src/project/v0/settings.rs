//! Lowers the settings that any classic stage, group or step may have.

use crate::model::expression::runtime_input;
use crate::project::{Condition, Failure, FailureAction, FailureStrategies, Handler, Loop};
use crate::project::{LoopKind, Reaction, RunsOn, Unit, UnitKind, Variable, View, When};

pub fn settings(unit: &mut Unit<'_>) {
    if unit.kind == UnitKind::Parallel {
        return;
    }
    let stated = |key| unit.setting(key).filter(|it| !it.node().is_null());
    let (when, strategy) = (stated("when").map(when), stated("strategy").map(strategy));
    let of_loop = strategy.as_ref().and_then(|it| it.condition?.text());
    let of_when =
        when.map_or(Condition::Always, |it| Condition::of(it.status, it.condition_text()));
    unit.condition =
        unit.condition.max(of_when).max(Condition::of(RunsOn::Success, of_loop.map(str::trim)));
    unit.when = when;
    unit.strategy = strategy.map(Box::new);
    unit.timeout = unit.setting("timeout").map(|it| it.value);
    unit.failure_strategies = unit.setting("failureStrategies").map(failure_strategies);
    match unit.kind {
        UnitKind::Step => return,
        UnitKind::Stage => unit.depends_on = unit.setting("dependsOn").map(|it| it.value),
        UnitKind::Group => {
            let infra = unit.setting("stepGroupInfra").and_then(|it| it.value_at("type"));
            unit.container_type = infra
                .filter(|it| matches!(it.text(), Some("KubernetesDirect" | "VM" | "ECSDirect")));
        }
        _ => {}
    }
    // The caller's come first, so that they win.
    let caller = Some(&unit.head).filter(|head| head.node() != unit.body.node());
    let holders = caller.into_iter().chain([&unit.body]);
    unit.variables = holders.flat_map(|it| it.items_at("variables")).map(variable).collect();
}

fn when(when: View<'_>) -> When<'_> {
    let status_value = when.value_at("stageStatus").or_else(|| when.value_at("pipelineStatus"));
    let status = match status_value.and_then(|it| it.text()) {
        Some("Success") => RunsOn::Success,
        Some("Failure") => RunsOn::Failure,
        Some("All") => RunsOn::Always,
        _ => RunsOn::Unknown,
    };
    When { value: when.value, status, status_value, condition: when.value_at("condition") }
}

fn strategy(strategy: View<'_>) -> Loop<'_> {
    let kind = if let Some(matrix) = strategy.get("matrix") {
        LoopKind::matrix(&matrix, &["exclude", "maxConcurrency", "nodeName"])
    } else if let Some(repeat) = strategy.get("repeat") {
        LoopKind::Repeat { items: repeat.value_at("items"), times: repeat.value_at("times") }
    } else {
        strategy.value_at("parallelism").map_or(LoopKind::Unknown, LoopKind::Parallelism)
    };
    // Harness's own samples also put it one level up.
    let limits = ["matrix.maxConcurrency", "repeat.maxConcurrency", "maxConcurrency"];
    let max_concurrency = limits.iter().find_map(|path| strategy.value_at(path));
    let condition = strategy.value_at("when").filter(|it| it.text().is_some() && !it.is_blank());
    Loop { value: strategy.value, kind, max_concurrency, condition }
}

fn failure_strategies(list: View<'_>) -> FailureStrategies<'_> {
    let error = |error: View<'_>| match error.value.text()? {
        "AllErrors" => Some(Failure::Any),
        "Timeout" => Some(Failure::Timeout),
        "ApprovalRejection" => Some(Failure::Rejection),
        _ => None,
    };
    let handlers = list.items().filter_map(|item| item.get("onFailure")).map(|handler| Handler {
        errors: handler.items_at("errors").filter_map(error).collect(),
        action: handler.get("action").and_then(action),
    });
    FailureStrategies { value: list.value, handlers: handlers.collect() }
}

fn action(written: View<'_>) -> Option<FailureAction<'_>> {
    let value = written.value_at("type")?;
    let (reaction, then) = match value.text()? {
        "MarkAsSuccess" | "Ignore" => (Reaction::Continue, None),
        "Abort" | "StageRollback" | "PipelineRollback" => (Reaction::Stop, None),
        "Retry" | "RetryStepGroup" => {
            let count = written.value_at("spec.retryCount");
            let intervals = written.items_at("spec.retryIntervals").map(|it| it.value).collect();
            (Reaction::Retry { count, intervals }, written.at("spec.onRetryFailure.action"))
        }
        "ManualIntervention" => (Reaction::Ask, written.at("spec.onTimeout.action")),
        _ => (Reaction::Other, None),
    };
    Some(FailureAction { value, reaction, then: then.and_then(action).map(Box::new) })
}

fn variable(item: View<'_>) -> Variable<'_> {
    let (name, value, type_name) = (item.own("name"), item.value_at("value"), item.text_at("type"));
    let is_restricted = item.layers().iter().any(|layer| {
        let input = layer.node.text_of("value").and_then(runtime_input::parse);
        input.is_some_and(|it| it.choices().is_some() || it.call("regex").is_some())
    });
    Variable { name, value, type_name, is_restricted, item }
}
