//! Lowers the classic syntax into typed units.

mod container;
mod deployment;
mod scripts;
mod settings;

use super::expand::Expander;
use super::template_use::Call;
use super::{Approvers, Chain, Infra, Outputs, Queue, Spec, StageSpec};
use super::{Condition, Flow, Unit, UnitKind, Value, View};
use crate::model::{Action, EntityKind, Operation, Scope, classify, command_paths, input};
use crate::syntax::has_placeholder;
pub(super) use container::container;
pub(super) use scripts::add_scripts;
pub(super) use settings::settings;

const PROVISIONERS: [&str; 2] =
    ["environment.provisioner", "infrastructure.infrastructureDefinition.provisioner"];

pub(super) fn lower<'a>(out: &mut Expander<'_, 'a>, body: View<'a>) {
    let spec = body.get("spec");
    match (out.run.entity.kind, body.text_at("type"), spec) {
        (EntityKind::Pipeline, ..) => out.unit(UnitKind::Root, None, body, pipeline),
        (EntityKind::Template, Some("Pipeline"), Some(spec)) => {
            out.unit(UnitKind::Root, None, spec, pipeline)
        }
        (EntityKind::Template, template_type, Some(spec)) => {
            out.unit(UnitKind::Root, None, body, |out, _| match template_type {
                Some("Stage") => out.unit(UnitKind::Stage, None, spec, stage),
                Some("StepGroup") => out.implied_stage(&spec, |out| {
                    out.unit(UnitKind::Group, None, spec.clone(), group);
                }),
                Some("Step") => out.implied_stage(&spec, |out| {
                    out.unit(UnitKind::Step, None, spec.clone(), step);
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

fn pipeline<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    let root = out.current();
    let control = root.setting("flowControl");
    let list = control.as_ref().and_then(|control| control.get("barriers"));
    let names = || list.iter().flat_map(View::items).map(|item| item.own("identifier"));
    let is_plain = |name: Option<Value<'_>>| {
        name.and_then(Value::text).is_some_and(|name| !name.contains(['<', '{']))
    };
    root.spec = Spec::Pipeline {
        barriers: names().flatten().filter(|name| name.text().is_some()).collect(),
        has_all_barriers: !root.may_mean("flowControl")
            && control.is_some() == list.as_ref().is_some_and(|it| it.value.text().is_none())
            && names().all(is_plain),
        may_skip_stages: root
            .setting("allowStageExecutions")
            .is_some_and(|it| it.value.text().is_some_and(|it| !it.eq_ignore_ascii_case("false"))),
    };
    if let Some(list) = body.get("stages") {
        out.list(&list, item);
    }
}

fn item<'a>(out: &mut Expander<'_, 'a>, item: View<'a>) {
    let at = Some(item.value);
    if let Some(head) = item.get("step") {
        out.unit(UnitKind::Step, at, head, step);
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
    let unit = out.current();
    let written = body.get("type").map(|it| it.value);
    let is_word = |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric());
    let is_fixed =
        |name: &&str| is_word(name) || !input::has_opener(name) && !has_placeholder(name);
    unit.mark = written.unwrap_or(unit.mark);
    unit.type_name = written.and_then(Value::text).filter(is_fixed);
}

fn step<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    typed(out, body);
    let unit = out.current();
    match unit.type_name {
        Some(type_name) => step_spec(unit, type_name, body),
        None => unit.action = Action::Unknown,
    }
}

pub(super) fn call<'a>(unit: &Unit<'a>) -> Option<Call<'a>> {
    let link = unit.body.get("template")?;
    let reference = link.value_at("templateRef")?;
    let (version, label) = (link.text_at("versionLabel"), link.text_at("label"));
    // The checkout is taken for the main branch.
    let is_on_other_branch =
        link.text_at("gitBranch").is_some_and(|it| !matches!(it, "main" | "master"));
    Some(Call { reference, name: reference.text(), version, label, is_on_other_branch, link })
}

pub(super) fn template_body<'a>(header: Value<'a>, link: &View<'a>) -> Option<View<'a>> {
    let inputs = link.get("templateInputs").map(|it| it.layers()).unwrap_or_default();
    Some(View::new(header.with(header.node.get("spec")?), inputs))
}

/// With its template absent, a step is still what its `templateInputs` say that it is.
pub(super) fn echoed_step<'a>(unit: &mut Unit<'a>, link: &View<'a>) {
    let Some((inputs, type_name)) = link.get("templateInputs").zip(unit.type_name) else { return };
    unit.mark = inputs.value_at("type").unwrap_or(unit.mark);
    if matches!(classify(type_name, None, None), Action::Other) {
        return;
    }
    unit.action = Action::Other;
    // The inputs hold only some of the approvers' settings.
    if type_name != "HarnessApproval" {
        step_spec(unit, type_name, &inputs);
    }
}

fn step_spec<'a>(unit: &mut Unit<'a>, type_name: &str, body: &View<'a>) {
    let spec = body.get("spec");
    let field = |path| spec.as_ref()?.value_at(path);
    unit.spec = match type_name {
        "Queue" => Spec::Queue(Queue { key: field("key"), scope: field("scope") }),
        "Barrier" => Spec::Barrier(field("barrierRef")),
        "Wait" => Spec::Wait(field("duration")),
        "HarnessApproval" => spec.as_ref().map(approvers).unwrap_or_default(),
        _ => spec.as_ref().and_then(|spec| infra(type_name, spec)).unwrap_or_default(),
    };
    unit.outputs = spec.as_ref().and_then(outputs);
}

fn names_under<'a>(spec: &View<'a>, key: &str) -> Vec<Value<'a>> {
    spec.items_at(key).filter_map(|it| it.own("name")).collect()
}

fn approvers<'a>(spec: &View<'a>) -> Spec<'a> {
    Spec::Approval(Box::new(Approvers {
        settings: spec.value,
        holder: spec.value_at("approvers"),
        groups_key: "userGroups",
        groups: spec.value_at("approvers.userGroups"),
        service_accounts: spec.value_at("approvers.serviceAccounts"),
        minimum_count: spec.value_at("approvers.minimumCount"),
        excludes_starter_key: "disallowPipelineExecutor",
        excludes_starter: spec.value_at("approvers.disallowPipelineExecutor"),
        inputs: names_under(spec, "approverInputs"),
    }))
}

fn infra<'a>(type_name: &str, spec: &View<'a>) -> Option<Spec<'a>> {
    let commands = command_paths(type_name)?;
    let first = |paths: &[&str]| paths.iter().find_map(|path| spec.value_at(path));
    let environment = ["envVariables", "environmentVariables", "env"].map(|key| spec.get(key));
    let variable = |name| environment.iter().flatten().find_map(|it| it.value_at(name));
    let is_on = |name| variable(name).and_then(|it| it.text()).is_some_and(|it| it != "false");
    Some(Spec::Infra(Box::new(Infra {
        command: first(commands),
        image: spec.value_at("image"),
        // A plugin gets each setting as such a variable.
        workspace: variable("PLUGIN_WORKSPACE").or_else(|| spec.value_at("settings.workspace")),
        plans_as: (is_on("PLUGIN_PLAN_DESTROY").then_some(Operation::PlanDestroy))
            .or(is_on("PLUGIN_PLAN_REFRESH_ONLY").then_some(Operation::PlanRefresh)),
        has_targets: spec.value_at("target").is_some_and(|it| !it.is_blank()),
        provisioner: (spec.get("provisionerIdentifier"))
            .or_else(|| spec.get("spec")?.get("provisionerIdentifier"))
            .map(|it| it.value),
        folder: spec.value_at("folderPathOverride"),
    })))
}

fn outputs<'a>(spec: &View<'a>) -> Option<Box<Outputs<'a>>> {
    let names = names_under(spec, "outputVariables");
    let alias =
        spec.get("outputAlias").and_then(|it| Some((it.value_at("key")?, it.text_at("scope"))));
    (!names.is_empty() || alias.is_some()).then(|| Box::new(Outputs { names, alias }))
}

fn stage_spec<'a>(stage: &Unit<'a>, body: &View<'a>, scope: Scope<'a>) -> StageSpec<'a> {
    let spec = body.get("spec");
    let chain = |spec: &View<'a>| Chain {
        pipeline: spec.text_at("pipeline"),
        scope: scope.of_chain(spec.text_at("org"), spec.text_at("project")),
        inputs: spec.get("inputs"),
        input_sets: spec.value_at("inputSetReferences"),
        outputs: spec.get("outputs"),
    };
    let workspace = || body.value_at("spec.workspace").or_else(|| body.value_at("workspace"));
    let has = |key| spec.as_ref().is_some_and(|spec| spec.node().get(key).is_some());
    StageSpec {
        workspace: stage.is_iacm_stage().then(workspace).flatten(),
        chain: spec.as_ref().filter(|_| stage.is_chain()).map(chain).map(Box::new),
        deployment: spec.as_ref().and_then(deployment::deployment),
        deploys_many: ["services", "environments", "environmentGroup"].into_iter().any(has),
    }
}

fn stage<'a>(out: &mut Expander<'_, 'a>, body: &View<'a>) {
    typed(out, body);
    let (identifier, scope) = (out.current().identifier, out.run.scope);
    let selected = out.run.binding.as_ref().map_or(&[][..], |binding| &binding.stages);
    let is_skipped = !selected.is_empty() && identifier.is_some_and(|own| !selected.contains(&own));
    let unit = out.current();
    if is_skipped {
        unit.condition = Condition::Never;
    }
    unit.spec = Spec::Stage(stage_spec(unit, body, scope));
    let Some(spec) = body.get("spec") else { return out.unknown(body.clone()) };
    let environments = spec.items_at("environments.values");
    let provisioners = PROVISIONERS.iter().filter_map(|path| spec.at(path));
    let provisioners: Vec<_> =
        provisioners.chain(environments.filter_map(|it| it.get("provisioner"))).collect();
    let execution = spec.get("execution");
    let is_unread = execution.as_ref().is_none_or(|execution| execution.get("steps").is_none());
    if is_unread && !out.current().is_chain() {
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
    match body.get("steps") {
        Some(list) => out.list(&list, item),
        None => out.unknown(body.clone()),
    }
}
