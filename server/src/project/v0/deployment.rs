//! Lowers what a stage deploys, and where.

use itertools::chain;

use crate::project::{Deployment, Target, View};

/// `None` for a stage that names neither a service nor an environment.
pub(super) fn deployment<'a>(spec: &View<'a>) -> Option<Box<Deployment<'a>>> {
    let services = targets(spec, ["service", "services"], ["serviceRef", "serviceInputs"]);
    let keys = ["environmentRef", "environmentInputs"];
    let mut environments = targets(spec, ["environment", "environments"], keys);
    if let Some(group) = spec.get("environmentGroup") {
        // The group may have more than it lists here.
        environments.push(Target::default());
        environments.extend(group.items_at("environments").map(|it| target(&it, keys)));
    }
    if services.is_empty() && environments.is_empty() {
        return None;
    }
    let deployment_type = spec.value_at("deploymentType");
    Some(Box::new(Deployment { deployment_type, services, environments }))
}

fn targets<'a>(spec: &View<'a>, [one, many]: [&str; 2], keys: [&str; 2]) -> Vec<Target<'a>> {
    let several = spec.get(many).map(|holder| {
        let values: Vec<_> = holder.items_at("values").collect();
        let is_listed = !values.is_empty() && !holder.node().has_gap();
        values.into_iter().chain((!is_listed).then_some(holder))
    });
    chain(spec.get(one), several.into_iter().flatten()).map(|it| target(&it, keys)).collect()
}

fn target<'a>(view: &View<'a>, [reference, inputs]: [&str; 2]) -> Target<'a> {
    let infrastructures =
        view.items_at("infrastructureDefinitions").chain(view.get("infrastructureDefinition"));
    Target {
        // Another branch may define it differently.
        reference: view.value_at(reference).filter(|_| view.text_at("gitBranch").is_none()),
        inputs: view.get(inputs),
        from_stage: view.text_at("useFromStage.stage"),
        infrastructures: infrastructures.map(|it| target(&it, ["identifier", "inputs"])).collect(),
    }
}
