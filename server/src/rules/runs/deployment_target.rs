//! `deployment-target`: a stage names a service, an environment or an infrastructure that does not fit.

use crate::analysis::{Deployed, Run};
use crate::model::DeploymentKind;
use crate::project::{EntityId, Unit, Value};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

const SERVICE: (&str, &str) = (
    "service.yaml",
    "\
service:
  name: shop
  identifier: shop
  serviceDefinition: {type: ECS, spec: {}}
",
);

pub static RULE: Rule = Rule {
    name: "deployment-target",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A stage's service or infrastructure does not fit it, or its name is a near miss.",
    explanation: "\
A Deployment stage fails when it starts if:

- its service or its infrastructure is of another deployment type than the stage's;
- its infrastructure belongs to another environment than the one that it names;
- it names a service, an environment or an infrastructure that does not exist.

Any of these may be kept in Harness alone, so a name that is not in the project is reported only \
when it nearly matches one that is. The rule is silent on expressions, runtime inputs that no input \
set fills, and a `gitBranch`.

The unsafe fix takes the near match.",
    bad: &[
        SERVICE,
        (
            "stage.yaml",
            "\
stage:
  identifier: release
  type: Deployment
  spec:
    deploymentType: Kubernetes
    service: {serviceRef: shop}
",
        ),
    ],
    correction: &[("Kubernetes", "ECS")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    // A type that is misspelt has a finding of its own.
    let types = || context.settings.catalogue().named("ServiceDefinition");
    let is_type = |name: &str| types().is_some_and(|shape| shape.variant(name).is_some());
    for stage in run.stages() {
        for deployed in run.deployed_by(stage) {
            match deployed.definition {
                Some(id) => other_type(run, stage, (&deployed, id), is_type, report),
                None => other_environment(run, &deployed, report)
                    .or_else(|| near_miss(run, &deployed, report)),
            };
        }
    }
}

fn other_type<'a>(
    run: &Run<'a>,
    stage: &Unit<'a>,
    (deployed, id): (&Deployed<'a>, EntityId),
    is_type: impl Fn(&str) -> bool,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let (reference, name) = deployed.reference?;
    let wanted = stage.deployment()?.deployment_type?;
    let own = Value::new(id.file, run.project.entity(id).deployment_type()?);
    let (own_type, wanted_type) =
        own.text().zip(wanted.text()).filter(|(a, b)| a != b && is_type(a) && is_type(b))?;
    let noun = deployed.kind.word();
    let message = format!(
        "{noun} `{name}` is of type `{own_type}`, but stage `{}` deploys `{wanted_type}`, so the stage fails",
        stage.label()
    );
    report
        .at(reference, message)
        .related(own, format!("the {noun}'s type"))
        .related(wanted, "the stage's type")
        .help(format!("name one of type `{wanted_type}`, or change the stage's `deploymentType`"));
    Some(())
}

fn other_environment<'a>(
    run: &Run<'a>,
    deployed: &Deployed<'a>,
    report: &mut Reporter<'a>,
) -> Option<()> {
    let ((reference, name), environment) = deployed.reference.zip(deployed.environment)?;
    let id = *run.elsewhere(deployed).first()?;
    let entity = run.project.entity(id);
    let owner = entity.owner(DeploymentKind::Environment)?;
    // If the environment's name is the typo, that is the one mistake.
    let named = Deployed {
        kind: DeploymentKind::Environment,
        reference: Some((reference, environment)),
        ..deployed.clone()
    };
    if run.near_deployment(&named).is_some() {
        return Some(());
    }
    report
        .at(
            reference,
            format!(
                "infrastructure `{name}` belongs to environment `{owner}`, not to `{environment}`"
            ),
        )
        .related(
            Value::new(id.file, entity.body.get("environmentRef").unwrap_or(entity.body)),
            "its environment",
        )
        .help(format!("name an infrastructure of `{environment}`, or deploy to `{owner}`"));
    Some(())
}

fn near_miss<'a>(run: &Run<'a>, deployed: &Deployed<'a>, report: &mut Reporter<'a>) -> Option<()> {
    let ((reference, name), (id, meant)) = deployed.reference.zip(run.near_deployment(deployed))?;
    let (noun, definition) = (deployed.kind.word(), run.project.entity(id).body.get("identifier")?);
    report
        .at(reference, format!("no {noun} here is called `{name}`"))
        .related(Value::new(id.file, definition), format!("{noun} `{meant}` is here"))
        .help(format!("did you mean `{meant}`?"))
        .unsafe_fix(format!("Change to `{meant}`"), Change::set(reference, &meant));
    Some(())
}
