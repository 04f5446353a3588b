//! Reads the v1 syntax into the same units, leniently: its schema and its docs disagree.

use super::expand::Expander;
use super::{Condition, Flow, UnitKind, View};
use crate::model::{Action, EntityKind, v1_step_type};

/// The keys under which a step may name the template that it uses.
const CALL_KEYS: [&str; 7] = ["template", "iacm", "action", "deploy", "build", "sto", "idp"];

pub(super) fn read<'a>(out: &mut Expander<'_, 'a>, body: View<'a>) {
    out.unit(UnitKind::Root, None, body, |out, body| {
        describe(out, body);
        if let Some(list) = body.get("stages") {
            out.list(&list, stage);
        } else if let Some(only) = body.get("stage") {
            stage(out, only);
        } else if let Some(only) =
            body.get("step").filter(|_| out.run.entity.kind == EntityKind::Template)
        {
            out.implied_stage(body, |out| step(out, only));
        } else if body.get("steps").is_some() {
            out.implied_stage(body, |out| flows(out, body));
        }
    });
}

fn describe<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    let unit = out.current();
    unit.identifier = body.text_at("id");
    let own = match body.get("if").or_else(|| body.get("when")).map(|it| it.node().text()) {
        _ if body.text_at("disabled") == Some("true") => Condition::Never,
        None | Some(Some("true")) => Condition::Always,
        Some(Some("false")) => Condition::Never,
        Some(_) => Condition::Sometimes,
    };
    unit.condition = unit.condition.max(own);
}

type Reader<'a> = fn(&mut Expander<'_, 'a>, View<'a>);

/// Reads `group` and `parallel`, and says whether the item was one.
fn grouping<'a>(
    out: &mut Expander<'_, 'a>,
    item: &View<'a>,
    members: &str,
    read: Reader<'a>,
) -> bool {
    let kinds = [("group", UnitKind::Group), ("parallel", UnitKind::Parallel)];
    let Some((inner, kind)) = kinds.iter().find_map(|(key, kind)| Some((item.get(key)?, *kind)))
    else {
        return false;
    };
    let is_parallel = inner.text_at("parallel") == Some("true");
    let kind = if is_parallel { UnitKind::Parallel } else { kind };
    out.unit(kind, Some(item.value), item.clone(), |out, body| {
        describe(out, body);
        out.list(&inner.get(members).unwrap_or(inner), read);
    });
    true
}

fn stage<'a>(out: &mut Expander<'_, 'a>, item: View<'a>) {
    if grouping(out, &item, "stages", stage) {
        return;
    }
    out.unit(UnitKind::Stage, Some(item.value), item, |out, body| {
        describe(out, body);
        let has_workspace = body.get("workspace").or_else(|| body.at("spec.workspace")).is_some();
        out.current().type_name = has_workspace.then_some("IACM");
        flows(out, body);
    });
}

fn flows<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    match body.get("steps").or_else(|| body.at("spec.steps")) {
        Some(list) => {
            out.unit(UnitKind::Flow(Flow::Execution), None, list, |out, list| out.list(list, step))
        }
        // An approval stage is its own only step.
        None if body.get("approval").is_some() => step(out, body.clone()),
        None => out.unknown(body.clone()),
    }
    if let Some(rollback) = body.get("rollback") {
        out.unit(UnitKind::Flow(Flow::Rollback), None, rollback, |out, rollback| {
            match rollback.items().next() {
                Some(_) => out.list(rollback, step),
                None => step(out, rollback.clone()),
            }
        });
    }
}

fn step<'a>(out: &mut Expander<'_, 'a>, item: View<'a>) {
    if grouping(out, &item, "steps", step) {
        return;
    }
    out.unit(UnitKind::Step, Some(item.value), item, |out, body| {
        describe(out, body);
        let unit = out.current();
        let node = body.node();
        let keyed =
            ["queue", "approval", "barrier", "wait", "run", "run-test", "background", "clone"];
        let own = keyed.iter().find_map(|key| node.entry(key)).map(|(key, _)| key);
        let uses = call(body).and_then(|call| call.value_at("uses"));
        let kind = own.or_else(|| node.get("type").filter(|_| uses.is_none()));
        unit.mark = kind.map(|kind| body.value.with(kind)).or(uses).unwrap_or(unit.mark);
        let template = uses.and_then(|uses| uses.text()?.split('@').next());
        unit.type_name = match (kind.and_then(|kind| kind.text()), template) {
            (Some("queue"), _) => Some("Queue"),
            (Some("barrier"), _) => Some("Barrier"),
            (Some("approval"), _) => Some(match body.text_at("approval.uses") {
                Some("jira") => "JiraApproval",
                Some("servicenow") => "ServiceNowApproval",
                Some("custom") => "CustomApproval",
                _ => "HarnessApproval",
            }),
            (Some("template"), _) => None,
            (Some(other), _) => Some(other),
            (_, Some(uses)) if v1_step_type(uses).is_some() => v1_step_type(uses),
            (_, Some(action)) if body.get("action").is_some() => Some(action),
            _ => node.text().map(|_| "run"),
        };
        if unit.type_name.is_none() {
            unit.action = Action::Unknown;
        }
    });
}

/// The mapping with a step's `uses` and `with`.
pub(super) fn call<'a>(step: &View<'a>) -> Option<View<'a>> {
    let nested = CALL_KEYS.iter().filter_map(|key| step.get(key));
    nested.chain([step.clone()]).find(|call| call.get("uses").is_some())
}
