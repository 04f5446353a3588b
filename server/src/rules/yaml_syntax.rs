//! The rule `yaml-syntax`.

use super::{Check, FileContext, Reporter, Rule, Severity};
use crate::model::EntityKind;

pub static RULE: Rule = Rule {
    name: "yaml-syntax",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A Harness file is not valid YAML.",
    explanation: "Harness cannot read the file. harnesslint leaves out the broken line and checks the \
rest, but offers no fix in that stage and calls nothing there missing. After three such lines, it \
checks only what comes before the next one.

The placeholders of Terraform's `templatefile` (`${x}`, `%{ if }`), and of Go and Jinja templates, are \
not errors: they are read as unknown. Where Terraform adds or drops whole lines, the YAML has no single \
form, so a mistake in it is a warning.",
    bad: &[("steps.yaml", "\
- step:
    type: Wait
    name: pause
    identifier: pause
    timeout 10m
    spec: {duration: 5m}
")],
    correction: &[("timeout ", "timeout: ")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let tree = context.document.tree();
    for error in tree.errors().iter().filter(|_| !tree.is_host_broken()) {
        report
            .at_range(error.range.clone(), format!("invalid YAML: {}", error.message))
            .warning_unless(tree.is_static_at(error.range.start))
            .help("Harness cannot read the file until this is corrected");
    }
    for entity in context.document.entities().filter(|it| it.kind == EntityKind::Trigger) {
        if let Some((range, message)) = entity.input_yaml_error() {
            report
                .at_range(range, format!("invalid YAML in `inputYaml`: {message}"))
                .help("the trigger cannot start a run until this is corrected");
        }
    }
}
