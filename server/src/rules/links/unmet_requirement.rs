//! The rule `unmet-requirement`.

use itertools::Itertools;

use crate::model::requirements::{Place, Requirement};
use crate::rules::shape::wording::{described, listed};
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "unmet-requirement",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A setting lacks another that it makes necessary.",
    explanation: "\
Harness's schema accepts these, and the run then fails as it starts. A step on Kubernetes needs \
an image and a connector. A cluster needs a namespace, a pool of VMs a name, a CI stage \
somewhere to run, `cloneCodebase` a codebase, and cache paths a key. A Command step needs a \
`repeat` over its hosts, and Docker in Docker `privileged`. A deployment needs its service, \
environment and infrastructure named.

A template is judged where it is used, so a step template with no image is reported only in a \
stage on Kubernetes. The rule is silent on fragments, on v1, on a value that is `<+input>`, and \
on a key that `misspelt-key` finds.",
    bad: &[(
        "template.yaml",
        "\
template:
  name: build
  identifier: build
  versionLabel: v1
  type: Stage
  spec:
    type: CI
    spec:
      infrastructure:
        type: KubernetesDirect
        spec: {connectorRef: account.cluster}
      execution: {steps: <+input>}
",
    )],
    correction: &[("account.cluster}", "account.cluster, namespace: builds}")],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    // What the pipeline lacks is one mistake, however many stages need it.
    let mut of_pipeline = rustc_hash::FxHashSet::default();
    for unit in &run.units {
        for unmet in run.unmet_requirements(unit) {
            let Requirement { needs: (place, paths), because, help, .. } = *unmet.requirement;
            if place == Place::Root && !of_pipeline.insert(paths) {
                continue;
            }
            let one_of = |paths: &&str| listed(&paths.split(' ').map(shown).collect_vec(), "or");
            let absent = unmet.absent.iter().map(one_of).join(", and ");
            let owner = if place == Place::Root { "the pipeline" } else { "it" };
            let message = format!("{} {because}, so {owner} needs {absent}", described(unit));
            report.at(unmet.mark, message).help(help);
        }
    }
}

fn shown(path: &str) -> &str {
    path.strip_prefix("spec.").unwrap_or(path)
}
