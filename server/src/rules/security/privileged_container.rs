//! The rule `privileged-container`.

use crate::analysis::expressions::Noun;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "privileged-container",
    severity: Severity::Warning,
    on_by_default: false,
    summary: "A container is privileged, or mounts a path of its host.",
    explanation: "\
Such a container can take over its node, and with it the other builds there and their secrets. \
Docker-in-Docker needs one, so whether to allow it is a team's choice.

The rule reads a step's `privileged`, and the `containerSecurityContext.privileged` and `HostPath` \
volumes of a stage's or a step group's infrastructure.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Run
    name: build
    identifier: build
    spec:
      image: docker:27
      privileged: true
      command: make
",
    )],
    correction: &[("      privileged: true\n", "")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for unit in &run.units {
        let container = run.container(unit);
        let owner = || format!("{} `{}`", Noun::of(unit).word(), unit.label());
        let switch = container.privileged.map(|value| run.resolve(value, unit));
        if let Some(switch) = switch.filter(|it| it.likely() == Some("true")) {
            let message =
                format!("{} is privileged, so what it runs can take over the node", owner());
            report
                .at_resolved(&switch, message)
                .help("turn it off, or use a step that needs no privileges");
        }
        for path in container.host_paths {
            let path = run.resolve(path, unit);
            let message =
                format!("{} mounts `{}` of its node, which other builds share", owner(), path.text);
            report
                .at_resolved(&path, message)
                .help("use an `EmptyDir` or a `PersistentVolumeClaim`");
        }
    }
}
