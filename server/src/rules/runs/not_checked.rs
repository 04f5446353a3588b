//! `not-checked`: the places that the other rules cannot see.

use crate::analysis::Obstacle;
use crate::model::terraform::YamlSource;
use crate::rules::{Check, FileContext, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "not-checked",
    severity: Severity::Warning,
    on_by_default: false,
    summary: "A part of a run cannot be seen in the files, so no rule can vouch for it.",
    explanation: "\
The rules are silent on what they cannot see: a template or a chained pipeline that is not in \
the project, a workspace, a key, a timeout or a command that is given at run time, and loops and choices with \
too many combinations. The summary of `check` counts those stages. This rule, off by default, \
reports each place with what would resolve it, for a team that wants a clean result to cover \
every run.

It also reports a Terraform resource whose YAML is built by `yamlencode` or another expression, or \
is in a file that cannot be read.",
    bad: &[(
        "pipeline.yaml",
        "\
stage:
  identifier: provision
  type: IACM
  spec:
    workspace: <+input>
    execution:
      steps:
        - step: {type: IACMTerraformPlugin, identifier: init, spec: {command: init}}
        - step: {type: IACMTerraformPlugin, identifier: plan, spec: {command: plan}}
",
    )],
    correction: &[("<+input>", "<+input>.allowedValues(net_dev,net_prod)")],
    check: Check::EntityAndFile(check, check_resources),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    // What a template leaves open is its callers' to fill, and is reported there if they do not.
    for place in run
        .unchecked()
        .into_iter()
        .filter(|_| run.entity.kind != crate::model::EntityKind::Template)
    {
        let help = match place.obstacle {
            Obstacle::AbsentTemplate => {
                "add the template's file to the project, and name its `versionLabel`"
            }
            Obstacle::OtherBranch => "merge that branch, and remove `gitBranch`",
            Obstacle::AbsentPipeline => "add the pipeline's file to the project",
            Obstacle::RuntimeWorkspace => "list the workspaces with `.allowedValues(...)`",
            Obstacle::UnknownWorkspace => {
                "name the workspace, or build it from variables, loops and `.allowedValues(...)`"
            }
            Obstacle::UnknownKey => {
                "build the key from the workspace, or list its values with `.allowedValues(...)`"
            }
            Obstacle::Concurrency => "add a Queue at the start of the stage",
            Obstacle::UnknownLock => {
                "take the lock in the stage itself, with no condition, scope or failure strategy left open"
            }
            Obstacle::UnknownTimeout | Obstacle::UnknownStep => {
                "write it out, or list its values with `.allowedValues(...)`"
            }
            Obstacle::TooManyCases => "make the workspace and the key depend on fewer values",
        };
        report.at(place.mark, format!("this is not checked: {}", place.reason)).help(help);
    }
}

fn check_resources<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    const WRITE_IT_OUT: &str =
        "write it as a heredoc, or in a file for `file()` or `templatefile()`";
    for resource in context.document.resources() {
        let obstacle = context.project.unread_source(context.file, resource).map(|it| match it {
            YamlSource::Encoded => ("is built by `yamlencode`".to_owned(), WRITE_IT_OUT),
            YamlSource::File { path, .. } => (
                format!("is in `{path}`, which was not read"),
                "keep the file in the project, and do not exclude it",
            ),
            _ => ("is computed".to_owned(), WRITE_IT_OUT),
        });
        if let Some(((reason, help), range)) = obstacle.zip(resource.yaml_key.clone()) {
            let message = format!("this is not checked: the YAML of `{}` {reason}", resource.label);
            report.at_range(range, message).help(help);
        }
    }
}
