//! The rule `secret-leak`.

use crate::analysis::scripts::{Leak, LeakKind};
use crate::rules::scripts::scripts;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "secret-leak",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A script prints a secret in a form that is not masked, or puts it in a plain output.",
    explanation: "\
Harness masks a secret in the log only where its exact text appears. A plain `echo` is therefore \
no leak, but the output of `base64`, `xxd`, `rev` or `cut -c` is, and so is a part such as \
`${TOKEN:0:8}`. An output variable whose type is not Secret shows on the step's Output tab.

Secrets are followed from `secrets.getValue` and Secret variables, through the step's environment \
and the variables and pipes of an Sh or Bash script. Nothing is reported for what goes to a file or \
to another program, or is printed inside a function.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Run
    name: login
    identifier: login
    spec:
      command: echo '<+secrets.getValue(\"kubeconfig\")>' | base64 -d
",
    )],
    correction: &[("base64 -d\n", "base64 -d > config\n")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    for Leak { script, kind, secret } in context.run.leaks(scripts(context)) {
        let step = context.run.units[script.unit].label();
        let finding = match kind {
            LeakKind::Printed { change, printer } => {
                let message = format!(
                    "step `{step}` prints a secret after `{}` has changed it, so Harness does not mask it in the log",
                    &script.text[change.clone()]
                );
                let is_one_command = printer.contains(&change.start);
                let marked = if is_one_command { change.clone() } else { printer };
                let finding = report.at_part(script.value, marked, message);
                finding.related_location(script.value.location_of(change), "it is changed here");
                finding.help("do not print it; send it to a file, or to the program that needs it")
            }
            LeakKind::Output(output) => {
                let name = output.name.text().unwrap_or_default();
                let message = format!(
                    "output `{name}` of step `{step}` holds a secret but is not a Secret, so it shows on the Output tab"
                );
                report
                    .at(output.name, message)
                    .help("give it `type: Secret`, or read the secret where it is needed")
            }
            LeakKind::OutputFile(file) => {
                let message = format!(
                    "step `{step}` writes a secret to its plain outputs, so it shows on the Output tab"
                );
                report
                    .at_part(script.value, file, message)
                    .help("write it to `$HARNESS_OUTPUT_SECRET_FILE`")
            }
        };
        finding.related_location(secret, "the secret comes from here");
    }
}
