//! The rule `unverified-download`.

use crate::analysis::scripts::{Download, DownloadKind};
use crate::rules::scripts::own_shell_scripts;
use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "unverified-download",
    severity: Severity::Warning,
    on_by_default: false,
    summary: "A script pipes a download to a shell, or turns off the checks of TLS.",
    explanation: "\
Whoever controls the server, or without TLS checks the network, then decides what the step runs or \
whom it talks to. Save the download and compare its checksum, and trust a private authority with \
`--cacert`.

In Sh and Bash scripts the rule finds `curl` or `wget` piped or substituted into a shell or an \
interpreter, and the switches that turn off TLS checks in curl, wget, Git, npm, Node.js, pip, \
Python, kubectl, Helm, Podman and the AWS CLI.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Run
    name: tools
    identifier: tools
    spec:
      command: curl -fsSL https://example.com/install.sh | sh
",
    )],
    correction: &[(
        "curl -fsSL https://example.com/install.sh | sh",
        "|
        curl -fsSLO https://example.com/install.sh
        sha256sum -c install.sha256
        sh install.sh",
    )],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    for (script, shell) in own_shell_scripts(context) {
        let step = context.run.units[script.unit].label();
        for Download { kind, range } in shell.unverified_downloads() {
            let marked = &script.text[range.clone()];
            let (message, help) = match kind {
                DownloadKind::RunBy(runner) => (
                    format!(
                        "step `{step}` has `{}` run whatever `{marked}` downloads",
                        &script.text[runner]
                    ),
                    "save it to a file and compare its checksum first",
                ),
                DownloadKind::WithoutTlsChecks => (
                    format!(
                        "`{marked}` turns off TLS checks in step `{step}`, so anyone on the network can pose as the server"
                    ),
                    "trust the server's certificate authority instead",
                ),
            };
            report.at_part(script.value, range, message).help(help);
        }
    }
}
