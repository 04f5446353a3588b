//! The rule `shellcheck`.

use super::{own_shell_scripts, script_syntax};
use crate::project::Language;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "shellcheck",
    severity: Severity::Warning,
    on_by_default: false,
    summary: "ShellCheck has a comment on an Sh or Bash script.",
    explanation: "\
This runs the [ShellCheck](https://www.shellcheck.net) that is on `PATH`, or the one that \
`HARNESSLINT_SHELLCHECK` names. If there is none, `check` exits with 2. In an editor it runs when \
a file is opened or saved.

ShellCheck is told the step's shell, its environment variables and its outputs. Each expression \
is replaced by a word, and the comments that this causes are left out, as is what `script-syntax` \
reports. ShellCheck's errors and warnings are warnings here, and its other comments are `info`.

A `# shellcheck disable=SC2086` comment in the script and `SHELLCHECK_OPTS` work as usual. \
`.shellcheckrc` is not read. The comments depend on ShellCheck's version, so an ignore of this \
rule is never reported as unused.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Run
    name: clean
    identifier: clean
    spec:
      command: rm -r $BUILD
",
    )],
    correction: &[("$BUILD", "\"$BUILD\"")],
    check: Check::Run(check),
};

/// ShellCheck's comments on what POSIX lacks.
const PORTABILITY: [std::ops::Range<u32>; 3] = [2039..2040, 2112..2114, 3000..4000];

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    for (script, shell) in own_shell_scripts(context) {
        let has_bashism_finding = context.settings.is_on(&script_syntax::RULE)
            && script.language == Language::Sh
            && script.shell.is_some()
            && !shell.program.bashisms().is_empty();
        for (part, comment) in context.run.shellcheck_comments(script, &shell) {
            if has_bashism_finding && PORTABILITY.iter().any(|it| it.contains(&comment.code)) {
                continue;
            }
            let code = format!("SC{}", comment.code);
            let finding =
                report.at_part(script.value, part, format!("{code}: {}", comment.message));
            finding.help(format!("see https://www.shellcheck.net/wiki/{code}"));
            if !matches!(&*comment.level, "error" | "warning") {
                finding.severity(Severity::Info);
            }
        }
    }
}
