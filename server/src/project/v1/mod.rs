//! Lowers the v1 syntax into the same typed units, leniently: its schema and its docs disagree.

mod calls;
mod container;
mod scripts;
mod settings;

use super::expand::Expander;
use super::{Approvers, Chain, Flow, Infra, Queue, Spec, StageSpec, Unit, UnitKind, Value, View};
use crate::model::v1::pipeline_reference;
use crate::model::{Action, EntityKind, v1_step_type};
use crate::syntax::Kind;
pub(super) use calls::{call, template_body, template_inputs};
pub(super) use container::container;
pub(super) use scripts::{add_scripts, image};
pub(super) use settings::settings;

pub(super) fn lower<'a>(out: &mut Expander<'_, 'a>, entity: View<'a>) {
    let is_template = out.run.entity.kind == EntityKind::Template;
    let head = entity.get("pipeline").filter(|_| is_template).unwrap_or(entity.clone());
    let given = given_inputs(out);
    out.unit(UnitKind::Root, None, head, |out, body| {
        barriers(out.current());
        let group = body.get("group").filter(|_| is_template);
        if let Some(list) = body.get("stages").or_else(|| group.as_ref()?.get("stages")) {
            out.list(&list, stage);
        } else if let Some(only) = body.get("stage") {
            stage(out, only);
        } else if let Some(only) = body.get("step").filter(|_| is_template) {
            out.implied_stage(body, |out| step(out, only));
        } else if let Some(holder) =
            group.or(Some(body.clone())).filter(|it| it.get("steps").is_some())
        {
            out.implied_stage(body, |out| flows(out, &holder));
        }
    });
    out.run.units[0].variables = calls::inputs(&entity, &given);
}

/// A finding can land only in a file that is known to feed this pipeline.
fn given_inputs<'a>(out: &Expander<'_, 'a>) -> Vec<Value<'a>> {
    let layers = out.run.binding.iter().flat_map(|binding| &binding.layers);
    let feeds = |file| out.index.pipelines_mentioned_by(file).any(|id| id == out.run.id);
    layers.map(|&layer| Value { is_supplied: feeds(layer.file), ..layer }).collect()
}

fn barriers<'a>(root: &mut Unit<'a>) {
    let list = root.setting("barriers");
    let name = |item: View<'a>| item.own("id").or(item.own("name")).unwrap_or(item.value);
    let names: Vec<_> = list.iter().flat_map(View::items).map(name).collect();
    let is_plain = |name: &Value<'_>| name.text().is_some_and(|it| !it.contains(['<', '{']));
    root.spec = Spec::Pipeline {
        has_all_barriers: !root.may_mean("barriers")
            && list.is_none_or(|it| it.node().kind() == Kind::Sequence)
            && names.iter().all(is_plain),
        barriers: names.into_iter().filter(|it| it.text().is_some()).collect(),
        may_skip_stages: (root.setting("allow-stage-executions"))
            .is_some_and(|it| it.value.text() == Some("true")),
    };
}

type Reader<'a> = fn(&mut Expander<'_, 'a>, View<'a>);

/// The kind and the list of a `group` or a `parallel`.
fn grouping<'a>(item: &View<'a>, members: &str) -> Option<(UnitKind, View<'a>)> {
    let kinds = [("group", UnitKind::Group), ("parallel", UnitKind::Parallel)];
    let (inner, kind) = kinds.iter().find_map(|(key, kind)| Some((item.get(key)?, *kind)))?;
    let is_parallel = inner.text_at("parallel") == Some("true");
    Some((if is_parallel { UnitKind::Parallel } else { kind }, inner.get(members).unwrap_or(inner)))
}

/// Adds an item of a list of `members`: a group of them, or one of this `kind` for `fill` to read.
fn member<'a>(
    out: &mut Expander<'_, 'a>,
    item: View<'a>,
    (kind, members, read): (UnitKind, &str, Reader<'a>),
    fill: fn(&mut Expander<'_, 'a>, &View<'a>),
) {
    if let Some((kind, list)) = grouping(&item, members) {
        return out.unit(kind, Some(item.value), item, |out, _| out.list(&list, read));
    }
    out.unit(kind, Some(item.value), item, |out, body| {
        let unit = out.current();
        // Only the template tells that a call stands for several.
        let listed = || Some((UnitKind::Group, body.get(members)?));
        let group = unit.template.as_ref().and_then(|_| grouping(body, members).or_else(listed));
        let Some((kind, list)) = group else { return fill(out, body) };
        (unit.kind, unit.stage) = (kind, unit.stage.filter(|&stage| stage != unit.id));
        out.list(&list, read);
    });
}

fn stage<'a>(out: &mut Expander<'_, 'a>, item: View<'a>) {
    member(out, item, (UnitKind::Stage, "stages", stage), |out, body| {
        let unit = out.current();
        // As a boolean or a mapping it is a shared folder.
        let is_name = |it: &Value<'_>| it.text().is_some_and(|it| !matches!(it, "true" | "false"));
        let workspace = unit.setting("workspace").or_else(|| body.at("spec.workspace"));
        let workspace = workspace.map(|it| it.value).filter(is_name);
        let (id, chain) = (unit.id, body.get("chain").and_then(chain).map(Box::new));
        let is_chain = chain.is_some();
        unit.spec = Spec::Stage(StageSpec { workspace, chain, ..StageSpec::default() });
        if is_chain {
            unit.mark = body.value_at("chain.uses").unwrap_or(unit.mark);
            return unit.type_name = Some("Pipeline");
        }
        flows(out, body);
        let is_iacm = workspace.is_some() || out.run.units[id..].iter().any(Unit::is_iacm_step);
        out.current().type_name = is_iacm.then_some("IACM");
    });
}

/// The schema has the inputs under `with.inputs`, the documentation right in `with`.
fn chain(chain: View<'_>) -> Option<Chain<'_>> {
    let (pipeline, scope) = pipeline_reference(chain.text_at("uses")?);
    Some(Chain {
        pipeline: Some(pipeline),
        scope,
        inputs: chain.at("with.inputs").or_else(|| chain.get("with")),
        input_sets: chain.value_at("with.input-sets"),
        outputs: chain.at("with.outputs"),
    })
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
    member(out, item, (UnitKind::Step, "steps", step), |out, body| {
        let unit = out.current();
        let node = body.node();
        let keyed =
            ["queue", "approval", "barrier", "wait", "run", "run-test", "background", "clone"];
        let own = keyed.iter().find_map(|key| node.entry(key)).map(|(key, _)| key);
        let uses = calls::link(body).and_then(|call| call.value_at("uses"));
        let kind = own.or_else(|| node.get("type").filter(|_| uses.is_none()));
        unit.mark = kind.map(|kind| body.value.with(kind)).or(uses).unwrap_or(unit.mark);
        let template = uses.and_then(|uses| uses.text()?.split('@').next());
        unit.type_name = match (kind.and_then(|kind| kind.text()), template) {
            (Some("queue"), _) => Some("Queue"),
            (Some("barrier"), _) => Some("Barrier"),
            (Some("wait"), _) => Some("Wait"),
            (Some("approval"), _) => {
                Some(match body.text_at("approval.uses").or(body.text_at("spec.type")) {
                    Some("jira") => "JiraApproval",
                    Some("servicenow") => "ServiceNowApproval",
                    Some("custom") => "CustomApproval",
                    _ => "HarnessApproval",
                })
            }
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
            let command = calls::link(step)?.value_at("with.command");
            Spec::Infra(Box::new(Infra { command, ..Infra::default() }))
        }
    })
}
