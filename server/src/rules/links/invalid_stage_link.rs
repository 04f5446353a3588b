//! The rule `invalid-stage-link`.

use crate::analysis::{BrokenLink, LinkFault, LinkKind, Run};
use crate::edit::Op;
use crate::model::nearest::nearest;
use crate::project::Value;
use crate::rules::shape::wording::{described, did_you_mean_or, quoted};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-stage-link",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A stage names another that does not exist, or that cannot serve it.",
    explanation: "\
`useFromStage` has to name an earlier stage that has a service, environment or infrastructure of \
its own, with the same `deploymentType`. `dependsOn` has to name stages, and form no cycle. A \
notification's `forStages` and a trigger's `stagesToExecute` have to name stages too. A chained \
pipeline may not chain another.

The rule is silent where an insert or an absent template may supply the stage. Correcting a name \
is an unsafe fix.",
    bad: &[(
        "pipeline.yaml",
        "\
pipeline:
  name: shop
  identifier: shop
  stages:
    - stage:
        name: build
        identifier: build
        dependsOn: []
        template: {templateRef: account.build}
    - stage:
        name: deploy
        identifier: deploy
        dependsOn: [biuld]
        template: {templateRef: account.deploy}
",
    )],
    correction: &[("biuld", "build")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for link in run.broken_links() {
        match link.to {
            None => no_such_stage(run, link.name, report),
            Some(to) => {
                let (problem, help) = problem(&link, &described(to));
                report.at(link.name, problem).related(to.mark, "that stage is here").help(help);
            }
        }
    }
    for stage in run.stages() {
        if let Some(nested) = run.nested_chain(stage) {
            let name = described(stage);
            let message =
                format!("{name} chains a pipeline that chains another, which Harness refuses");
            report
                .at(stage.mark, message)
                .related(nested, "the second level is here")
                .help("chain both from this pipeline");
        }
    }
    let selected = run.entity.body.get("stagesToExecute").filter(|it| it.items().next().is_some());
    if let Some(list) = selected
        && let Some(target) = run.project.run_reading(run.id)
    {
        let is_lacking = |name| target.surely_lacks_stage(name);
        for name in list.items().filter(|it| it.text().is_some_and(is_lacking)) {
            no_such_stage(&target, Value::new(run.id.file, name), report);
        }
    }
}

fn no_such_stage<'a>(run: &Run<'a>, name: Value<'a>, report: &mut Reporter<'a>) {
    let written = name.text().unwrap_or_default();
    let by_name = run.stages().find(|it| it.name() == Some(written)).and_then(|it| it.identifier);
    let identifiers = run.stages().filter_map(|it| it.identifier);
    let near = by_name.map_or_else(|| nearest(written, identifiers), |it| vec![it]);
    let finding = report.at(name, format!("`{}` has no stage {}", run.label(), quoted(written)));
    finding.help(did_you_mean_or(&near, "name a stage by its identifier"));
    for meant in near {
        let change = Change::of(&[name], [Op::set(name.node, meant)]);
        finding.unsafe_fix(format!("Change to `{meant}`"), change);
    }
}

fn problem(link: &BrokenLink<'_, '_>, to: &str) -> (String, &'static str) {
    let from = described(link.from);
    let LinkKind::Takes(key) = link.kind else {
        let through =
            if link.fault == LinkFault::Cycle { format!(" through {to}") } else { String::new() };
        return (
            format!("{from} waits for itself{through}, so it never starts"),
            "remove one `dependsOn` of the cycle",
        );
    };
    let (earlier, definer) = ("name an earlier stage", "name the stage that defines it");
    let (source, help) = match link.fault {
        LinkFault::NotEarlier => (format!("{to}, which does not run before it"), earlier),
        LinkFault::Propagates => (format!("{to}, which takes it from another"), definer),
        LinkFault::HasNone => (format!("{to}, which has no `{key}`"), definer),
        LinkFault::OtherDeploymentType => {
            (format!("{to}, which has another `deploymentType`"), "give this stage one of its own")
        }
        _ => ("itself".to_owned(), earlier),
    };
    (format!("{from} takes its `{key}` from {source}"), help)
}
