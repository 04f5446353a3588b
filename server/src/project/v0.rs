//! Reads the classic syntax into units.

use super::expand::Expander;
use super::{Condition, Flow, UnitKind, View};
use crate::model::{Action, EntityKind};
use crate::syntax::has_placeholder;

const PROVISIONERS: [&str; 2] =
    ["environment.provisioner", "infrastructure.infrastructureDefinition.provisioner"];

pub(super) fn read<'a>(out: &mut Expander<'_, 'a>, body: View<'a>) {
    let spec = body.get("spec");
    match (out.run.entity.kind, body.text_at("type"), spec) {
        (EntityKind::Pipeline, ..) => out.unit(UnitKind::Root, None, body, stages),
        (EntityKind::Template, Some("Pipeline"), Some(spec)) => {
            out.unit(UnitKind::Root, None, spec, stages)
        }
        (EntityKind::Template, template_type, Some(spec)) => {
            out.unit(UnitKind::Root, None, body, |out, _| match template_type {
                Some("Stage") => out.unit(UnitKind::Stage, None, spec, stage),
                Some("StepGroup") => out.implied_stage(&spec, |out| {
                    out.unit(UnitKind::Group, None, spec.clone(), group);
                }),
                Some("Step") => out.implied_stage(&spec, |out| {
                    out.unit(UnitKind::Step, None, spec.clone(), typed);
                }),
                _ => {}
            });
        }
        (EntityKind::Fragment, ..) => out.unit(UnitKind::Root, None, body, fragment),
        _ => out.unit(UnitKind::Root, None, body, |_, _| {}),
    }
}

fn fragment<'a>(out: &mut Expander<'_, 'a>, root: &View<'a>) {
    let is_stage = |item: View<'_>| {
        let branches = item.get("parallel");
        item.get("stage").or_else(|| branches?.items().next()?.get("stage")).is_some()
    };
    let list = root.get("stages").or_else(|| root.get("steps")).unwrap_or(root.clone());
    if root.get("stage").is_some() {
        item(out, root.clone());
    } else if list.items().any(is_stage) {
        out.list(&list, item);
    } else if root.at("spec.execution").is_some() {
        out.unit(UnitKind::Stage, None, root.clone(), stage);
    } else if let Some(execution) = root.get("execution") {
        out.unit(UnitKind::Stage, None, root.clone(), |out, _| flows(out, &[], Some(execution)));
    } else {
        out.implied_stage(root, |out| match root.get("steps") {
            Some(_) => flows(out, &[], Some(root.clone())),
            None if list.items().next().is_some() => flow(out, Flow::Execution, Some(list)),
            None => item(out, root.clone()),
        });
    }
}

fn stages<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    if let Some(list) = body.get("stages") {
        out.list(&list, item);
    }
}

fn item<'a>(out: &mut Expander<'_, 'a>, item: View<'a>) {
    let at = Some(item.value);
    if let Some(head) = item.get("step") {
        out.unit(UnitKind::Step, at, head, typed);
    } else if let Some(head) = item.get("stage") {
        out.unit(UnitKind::Stage, at, head, stage);
    } else if let Some(head) = item.get("stepGroup") {
        out.unit(UnitKind::Group, at, head, group);
    } else if let Some(branches) = item.get("parallel") {
        out.unit(UnitKind::Parallel, at, branches, |out, list| out.list(list, self::item));
    } else if let Some(head) = item.get("insert") {
        out.unit(UnitKind::Insert, at, head, |out, body| {
            if let Some(list) = body.get("steps").or_else(|| body.get("stages")) {
                out.list(&list, self::item);
            }
        });
    } else {
        out.unit(UnitKind::Unknown, at, item, |_, _| {});
    }
}

fn typed<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    conditional(out);
    let unit = out.current();
    unit.mark = body.value_at("type").unwrap_or(unit.mark);
    unit.type_name =
        body.text_at("type").filter(|name| !name.contains("<+") && !has_placeholder(name));
    if unit.kind == UnitKind::Step && unit.type_name.is_none() {
        unit.action = Action::Unknown;
    }
}

fn conditional(out: &mut Expander<'_, '_>) {
    let unit = out.current();
    let Some(when) = unit.setting("when").filter(|when| !when.node().is_null()) else { return };
    let status = when.text_at("stageStatus").or_else(|| when.text_at("pipelineStatus"));
    let own = match (status, when.text_at("condition").map(str::trim)) {
        (_, Some("false")) => Condition::Never,
        (Some("Failure"), _) => Condition::OnFailure,
        (Some("Success" | "All"), None | Some("true")) => Condition::Always,
        _ => Condition::Sometimes,
    };
    unit.condition = unit.condition.max(own);
}

fn stage<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    typed(out, body);
    let selected = out.run.binding.as_ref().map_or(&[][..], |binding| &binding.stages[..]).to_vec();
    let unit = out.current();
    if !selected.is_empty() && unit.identifier.is_some_and(|own| !selected.contains(&own)) {
        unit.condition = Condition::Never;
    }
    let Some(spec) = body.get("spec") else { return out.unknown(body.clone()) };
    let environments = spec.at("environments.values").into_iter().flat_map(|list| list.items());
    let provisioners = PROVISIONERS.iter().filter_map(|path| spec.at(path));
    let provisioners: Vec<_> =
        provisioners.chain(environments.filter_map(|it| it.get("provisioner"))).collect();
    let execution = spec.get("execution");
    let is_unread = execution.as_ref().is_none_or(|execution| execution.get("steps").is_none());
    if is_unread && out.current().type_name != Some("Pipeline") {
        out.unknown(spec);
    }
    flows(out, &provisioners, execution);
}

fn flows<'a>(out: &mut Expander<'_, 'a>, provisioners: &[View<'a>], execution: Option<View<'a>>) {
    for provisioner in provisioners {
        flow(out, Flow::Provisioner, provisioner.get("steps"));
    }
    flow(out, Flow::Execution, execution.as_ref().and_then(|execution| execution.get("steps")));
    for owner in provisioners.iter().chain(&execution) {
        flow(out, Flow::Rollback, owner.get("rollbackSteps"));
    }
}

fn flow<'a>(out: &mut Expander<'_, 'a>, flow: Flow, list: Option<View<'a>>) {
    if let Some(list) = list {
        out.unit(UnitKind::Flow(flow), None, list, |out, list| out.list(list, item));
    }
}

fn group<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    conditional(out);
    match body.get("steps") {
        Some(list) => out.list(&list, item),
        None => out.unknown(body.clone()),
    }
}
