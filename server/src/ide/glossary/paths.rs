//! The roots and fields of expressions that Harness provides.

use crate::analysis::Run;
use crate::analysis::expressions::Position;
use crate::project::UnitKind;

pub fn describe(path: &str) -> Option<&'static str> {
    PATHS.iter().find(|(own, _)| *own == path).map(|(_, text)| *text)
}

/// The names right below a path, or the roots for the empty one, each with its text.
pub fn fields(path: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    PATHS.iter().filter_map(move |&(own, text)| {
        let (parent, name) = own.rsplit_once('.').unwrap_or(("", own));
        (parent == path && parent != "input").then_some((name, text))
    })
}

/// A path as it is listed here, where any stage is `stage` and any step is `step`.
pub fn general(run: &Run<'_>, position: Position, rest: &[&str]) -> Option<String> {
    let root = match position {
        Position::Start => None,
        Position::Unit(id) | Position::Group(id) => Some(match run.units[id].kind {
            UnitKind::Root => "pipeline",
            UnitKind::Stage => "stage",
            UnitKind::Step => "step",
            _ => "stepGroup",
        }),
        _ => return None,
    };
    Some(root.iter().chain(rest).copied().collect::<Vec<_>>().join("."))
}

#[rustfmt::skip]
const PATHS: &[(&str, &str)] = &[
    ("input", "A value that is given when the run starts, or by an input set, a trigger or a template's caller."),
    ("input.default", "The value when none is given."),
    ("input.allowedValues", "The values to choose from, separated by commas."),
    ("input.selectOneFrom", "The values to choose one of, separated by commas."),
    ("input.selectManyFrom", "The values to choose several of, separated by commas."),
    ("input.regex", "A pattern that the value must match."),
    ("input.executionInput", "Asks for the value when the run gets here."),
    ("inputs", "The pipeline's inputs."),
    ("pipeline", "This run, with its variables and stages."),
    ("pipeline.identifier", "The pipeline's identifier."),
    ("pipeline.name", "The pipeline's name."),
    ("pipeline.executionId", "An identifier that differs in every run."),
    ("pipeline.sequenceId", "The number of this run."),
    ("pipeline.executionUrl", "The address of this run's page."),
    ("pipeline.startTs", "When the run started, in milliseconds since 1970."),
    ("pipeline.triggerType", "How the run was started."),
    ("pipeline.triggeredBy", "Who or what started the run."),
    ("pipeline.triggeredBy.name", "The name of the person or trigger that started the run."),
    ("pipeline.triggeredBy.email", "The address of the person who started the run."),
    ("stage", "The stage around this value."),
    ("stage.identifier", "The stage's identifier."),
    ("stage.name", "The stage's name."),
    ("stage.status", "How the stage went."),
    ("stepGroup", "The innermost step group around this value."),
    ("stepGroup.identifier", "The group's identifier."),
    ("stepGroup.name", "The group's name."),
    ("step", "The step around this value."),
    ("step.output", "What the step produced."),
    ("step.status", "How the step went."),
    ("step.identifier", "The step's identifier."),
    ("step.name", "The step's name."),
    ("step.spec", "The step's settings."),
    ("execution", "The steps of this stage."),
    ("steps", "The steps in the nearest list around this value."),
    ("matrix", "The value of each axis in this copy of the loop."),
    ("repeat", "This copy of a `repeat` loop."),
    ("repeat.item", "The item that this copy is for."),
    ("strategy", "The loop around this value."),
    ("strategy.iteration", "The number of this copy, from 0."),
    ("strategy.iterations", "How many copies there are."),
    ("strategy.identifierPostFix", "The suffix on this copy's identifier."),
    ("workspace", "The workspace of this IaCM stage."),
    ("workspace.identifier", "The workspace's identifier."),
    ("workspace.name", "The workspace's name."),
    ("workspace.type", "The tool that the workspace uses."),
    ("workspace.folderPath", "The folder of the workspace's code."),
    ("workspace.gitBranch", "The branch of the workspace's code."),
    ("workspace.envVars", "The workspace's environment variables, by name."),
    ("workspace.variables", "The workspace's Terraform variables, by name."),
    ("workspace.outputs", "The workspace's outputs, by name."),
    ("org", "The organisation."),
    ("org.identifier", "The organisation's identifier."),
    ("org.name", "The organisation's name."),
    ("project", "The project."),
    ("project.identifier", "The project's identifier."),
    ("project.name", "The project's name."),
    ("account", "The account."),
    ("account.identifier", "The account's identifier."),
    ("account.name", "The account's name."),
    ("variable", "The project's variables, which are kept in Harness."),
    ("variable.org", "The organisation's variables."),
    ("variable.account", "The account's variables."),
    ("secrets", "Secrets that are kept in Harness."),
    ("secrets.getValue", "The secret with this identifier, given in quotes. It starts with `org.` or `account.` for one above the project."),
    ("trigger", "The event that started the run."),
    ("trigger.type", "The kind of trigger."),
    ("trigger.payload", "The body of the webhook."),
    ("trigger.sourceBranch", "The branch that a pull request comes from."),
    ("trigger.targetBranch", "The branch that a pull request or a push goes to."),
    ("trigger.prNumber", "The number of the pull request."),
    ("trigger.commitSha", "The commit that the event is about."),
    ("service", "The service that this stage deploys."),
    ("service.identifier", "The service's identifier."),
    ("service.name", "The service's name."),
    ("serviceVariables", "The service's variables, by name."),
    ("env", "The environment of this stage."),
    ("env.identifier", "The environment's identifier."),
    ("env.name", "The environment's name."),
    ("env.type", "`Production` or `PreProduction`."),
    ("env.variables", "The environment's variables, by name."),
    ("infra", "The infrastructure that this stage deploys to."),
    ("infra.name", "The infrastructure's name."),
    ("infra.namespace", "The Kubernetes namespace."),
    ("artifacts", "The service's artifacts."),
    ("artifacts.primary", "The main artifact."),
    ("artifacts.primary.image", "The image with its tag."),
    ("artifacts.primary.tag", "The artifact's tag."),
    ("codebase", "The repository that is being built."),
    ("codebase.branch", "The branch that is being built."),
    ("codebase.commitSha", "The commit that is being built."),
    ("codebase.repoUrl", "The repository's address."),
];
