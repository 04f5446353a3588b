//! Lowers the v1 syntax into the same typed units, leniently: its schema and its docs disagree.

mod container;
mod scripts;
mod settings;

use super::expand::Expander;
use super::{Approvers, Chain, Flow, Infra, Queue, Spec, StageSpec, UnitKind, View};
use crate::model::{Action, EntityKind, Scope, v1_step_type};
pub(super) use container::container;
pub(super) use scripts::{add_scripts, image};
pub(super) use settings::settings;

/// The keys under which a step may name the template that it uses.
const CALL_KEYS: [&str; 7] = ["template", "iacm", "action", "deploy", "build", "sto", "idp"];

pub(super) fn lower<'a>(out: &mut Expander<'_, 'a>, body: View<'a>) {
    out.unit(UnitKind::Root, None, body, |out, body| {
        let name = |item: View<'a>| item.own("id").or(item.own("name")).unwrap_or(item.value);
        let barriers = body.items_at("barriers").map(name).filter(|it| it.text().is_some());
        out.current().spec = Spec::Pipeline {
            barriers: barriers.collect(),
            has_all_barriers: false,
            may_skip_stages: false,
        };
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
    out.unit(kind, Some(item.value), item.clone(), |out, _| {
        out.list(&inner.get(members).unwrap_or(inner), read);
    });
    true
}

fn stage<'a>(out: &mut Expander<'_, 'a>, item: View<'a>) {
    if grouping(out, &item, "stages", stage) {
        return;
    }
    out.unit(UnitKind::Stage, Some(item.value), item, |out, body| {
        let workspace = body.value_at("workspace").or_else(|| body.value_at("spec.workspace"));
        let chain = body.text_at("chain.uses").map(|uses| Chain {
            pipeline: Some(uses),
            scope: Scope::default(),
            inputs: None,
            input_sets: None,
            outputs: None,
        });
        let unit = out.current();
        unit.type_name = workspace.map(|_| "IACM");
        let chain = chain.map(Box::new);
        unit.spec = Spec::Stage(StageSpec { workspace, chain, ..StageSpec::default() });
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
            (Some("wait"), _) => Some("Wait"),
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
        match unit.type_name {
            Some(type_name) => unit.spec = step_spec(type_name, body).unwrap_or_default(),
            None => unit.action = Action::Unknown,
        }
    });
}

fn step_spec<'a>(type_name: &str, step: &View<'a>) -> Option<Spec<'a>> {
    let field = |own: &str, key| step.get(own).or_else(|| step.get("spec"))?.value_at(key);
    Some(match type_name {
        "Queue" => {
            Spec::Queue(Queue { key: field("queue", "key"), scope: field("queue", "scope") })
        }
        "Barrier" => Spec::Barrier(field("barrier", "name")),
        "Wait" => Spec::Wait(field("wait", "duration")),
        "HarnessApproval" => {
            let with = step.at("approval.with")?;
            let inputs = with.get("inputs").into_iter().flat_map(|it| it.node().entries());
            Spec::Approval(Box::new(Approvers {
                settings: with.value,
                holder: Some(with.value),
                groups_key: "user-groups",
                groups: with.value_at("user-groups"),
                service_accounts: with.value_at("service-accounts"),
                minimum_count: with.value_at("approvers-min-count"),
                excludes_starter_key: "block-executor",
                excludes_starter: with.value_at("block-executor"),
                inputs: inputs.map(|(name, _)| with.value.with(name)).collect(),
            }))
        }
        _ => {
            let command = call(step)?.value_at("with.command");
            Spec::Infra(Box::new(Infra { command, ..Infra::default() }))
        }
    })
}

/// The mapping with a step's `uses` and `with`.
fn call<'a>(step: &View<'a>) -> Option<View<'a>> {
    let nested = CALL_KEYS.iter().filter_map(|key| step.get(key));
    nested.chain([step.clone()]).find(|call| call.get("uses").is_some())
}
