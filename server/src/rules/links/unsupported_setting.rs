//! The rule `unsupported-setting`.

use crate::rules::shape::wording::described;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "unsupported-setting",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "Harness ignores a setting, or cannot honour it where it stands.",
    explanation: "\
Harness ignores a condition outside `when.condition`, such as a `skipCondition`; the keys by which \
another type of step takes its script or its variables; `TF_CLI_ARGS` on an IaCM step; a variable's \
`allowedValues` key; `users` among approvers; and `triggers` inside a pipeline.

These fail or do nothing:

- the CDK command `approval`;
- a Command step where there are no hosts, or with Bash over WinRM;
- a GitClone into the codebase's own folder, and Test Intelligence with no codebase;
- on Kubernetes, an Action or Bitrise step, and an `image` that reads a step group's variable;
- Docker in Docker with `privileged: false`, on Windows, or with no shared `/var/run`;
- outputs or failure strategies on a Background step;
- a script that ends in `exit 0` before its outputs are read, and Python in a ShellScript step;
- a security scanner on Harness Cloud's macOS.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Wait
    identifier: pause
    spec: {duration: 5m}
    skipCondition: <+trigger.event> == \"PR\"
",
    )],
    correction: &[(
        "skipCondition: <+trigger.event> =",
        "when:\n      stageStatus: Success\n      condition: <+trigger.event> !",
    )],
    check: Check::Entity(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for unit in &run.units {
        for (conflict, mark) in run.conflicts(unit) {
            report.at(mark, format!("{} {}", described(unit), conflict.effect)).help(conflict.help);
        }
    }
}
