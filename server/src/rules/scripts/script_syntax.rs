//! The rule `script-syntax`.

use itertools::Itertools;

use super::own_shell_scripts;
use crate::analysis::Run;
use crate::analysis::scripts::Shell;
use crate::edit::Op;
use crate::model::nearest::nearest;
use crate::project::{Language, Script};
use crate::rules::{Change, Check, Reporter, Rule, RunContext, Severity};
use crate::syntax::shell::{SyntaxError, SyntaxErrorKind};

pub static RULE: Rule = Rule {
    name: "script-syntax",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "An Sh or Bash script does not parse, needs Bash under `Sh`, or never sets an output.",
    explanation: "\
Harness saves a script without reading it, and the shell runs the lines before a syntax error \
before it stops there. The finding marks the construct that is left open. An expression counts \
as one word. A script with a templating tool's conditions, or with `select` or `coproc`, is not \
checked.

`shell: Sh` runs the image's `sh`, even if the script starts with `#!/bin/bash`. On Debian and \
Ubuntu that is dash, which has no arrays, `[[` or `source`. Alpine's `sh` has some of these, so \
on an Alpine image those get an `info`. Images whose `sh` is Bash, such as Amazon Linux, get nothing. \
The unsafe fix sets `shell: Bash`, which the image must have.

An output variable is reported when the script never names it, and sources and evaluates nothing.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Run
    name: ship
    identifier: ship
    spec:
      shell: Sh
      command: |
        if [ -f ready ]; then
          ./ship.sh
",
    )],
    correction: &[("ship.sh\n", "ship.sh\n        fi\n")],
    check: Check::Run(check),
};

/// Parts of the names of images that are built on Alpine.
const ALPINE: [&str; 7] = [
    "alpine",
    "busybox",
    "docker:",
    "hashicorp/terraform",
    "opentofu/opentofu",
    "curlimages/curl",
    "aquasec/trivy",
];
/// The same for those whose `sh` is Bash.
const SH_IS_BASH: [&str; 8] = [
    "amazonlinux",
    "amazon/aws-cli",
    "/ubi8",
    "/ubi9",
    "centos",
    "fedora",
    "rockylinux",
    "almalinux",
];
const MAX_RELATED: usize = 10;

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for (script, shell) in own_shell_scripts(context) {
        bashisms(run, script, &shell, report);
        match shell.error() {
            Some(error) => syntax_error(run, script, error, report),
            None => unset_outputs(run, script, &shell, report),
        }
    }
}

fn syntax_error<'a>(
    run: &Run<'a>,
    script: &Script<'a>,
    error: &SyntaxError,
    report: &mut Reporter<'a>,
) {
    let code = |text: &str| match text {
        "`" => "backquote".to_owned(),
        "\n" => "line break".to_owned(),
        _ => format!("`{text}`"),
    };
    let token = code(&script.text[error.range.clone()]);
    let (fault, help) = match error.kind {
        SyntaxErrorKind::Unclosed(end) if code(end) == token => (
            format!("this {token} is never closed"),
            format!("add the closing {token}, or escape this one"),
        ),
        SyntaxErrorKind::Unclosed(end @ ("then" | "do" | "}")) if token != "`${`" => (
            format!("this {token} has no `{end}`"),
            format!("add `{end}`, after a `;` or on a line of its own"),
        ),
        SyntaxErrorKind::Unclosed(end) => {
            (format!("this {token} has no `{end}`"), format!("add `{end}`"))
        }
        SyntaxErrorKind::UnclosedHeredoc { .. } => (
            format!("no line ends the here-document {token}"),
            "put its tag alone on a line, indented like the first line of the script".into(),
        ),
        SyntaxErrorKind::Incomplete => {
            (format!("nothing follows this {token}"), "add what is missing, or remove it".into())
        }
        SyntaxErrorKind::Unexpected => (
            format!("the shell does not expect this {token}"),
            "remove it, quote it, or add what should come before it".into(),
        ),
    };
    let outcome = match error.kind {
        SyntaxErrorKind::UnclosedHeredoc { .. } => "takes the rest of its script for text",
        _ => "fails with a syntax error",
    };
    let message = format!("{fault}, so step `{}` {outcome}", run.units[script.unit].label());
    let finding = report.at_part(script.value, error.range.clone(), message).help(help);
    if let SyntaxErrorKind::UnclosedHeredoc { near_miss: Some(line) } = &error.kind {
        let place = script.value.location_of(line.clone());
        finding.related_location(place, "this would end it, but for the blanks around it");
    }
}

/// One finding for the script, since one setting is wrong.
fn bashisms<'a>(run: &Run<'a>, script: &Script<'a>, shell: &Shell, report: &mut Reporter<'a>) {
    let Some(setting) = script.shell.filter(|_| script.language == Language::Sh) else { return };
    let mut all = shell.program.bashisms();
    // What follows a syntax error may be text.
    all.retain(|it| shell.error().is_none_or(|error| it.range.end <= error.range.start));
    let Some(first) = all.iter().min_by_key(|it| it.is_in_busybox) else { return };
    let step = &run.units[script.unit];
    let image = script.image().map(|image| run.resolve(image, step).text).unwrap_or_default();
    let is_alpine = ALPINE.iter().any(|name| image.contains(name));
    if SH_IS_BASH.iter().any(|name| image.contains(name)) {
        return;
    }
    let works_here = is_alpine && first.is_in_busybox;
    let outcome = match works_here {
        true => "it works only while the image is Alpine",
        false => "it fails unless the image's `sh` has it",
    };
    let message =
        format!("{} is Bash's, but step `{}` runs in `sh`, so {outcome}", first.name, step.label());
    let finding = report.at_part(script.value, first.range.clone(), message);
    finding.related(setting, "this asks for `sh`").help("use Bash, or write it as POSIX does");
    for other in all.iter().filter(|it| it.range != first.range).take(MAX_RELATED) {
        let place = script.value.location_of(other.range.clone());
        finding.related_location(place, format!("{} is Bash's too", other.name));
    }
    if works_here {
        finding.severity(Severity::Info);
    } else if !is_alpine {
        let bash = if setting.text() == Some("sh") { "bash" } else { "Bash" };
        let change = Change::of(&[setting], [Op::set(setting.node, bash)]);
        finding.unsafe_fix(format!("Set `shell: {bash}`"), change);
    }
}

fn unset_outputs<'a>(run: &Run<'a>, script: &Script<'a>, shell: &Shell, report: &mut Reporter<'a>) {
    for output in run.unset_outputs(script, shell) {
        let [name, variable] = [output.name, output.value].map(|it| it.text().unwrap_or_default());
        let step = run.units[script.unit].label();
        let message = format!(
            "the script of step `{step}` never sets `{variable}`, so its output `{name}` has no value"
        );
        let help = match nearest(variable, shell.names().sorted_unstable()).first() {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("add `export {variable}=...` to the script, or remove the output"),
        };
        report.at(output.value, message).help(help);
    }
}
