//! The rule `secret-in-plain-text`.

use crate::model::secrets;
use crate::rules::{Check, FileContext, Reporter, Rule, Severity};

pub static RULE: Rule = Rule {
    name: "secret-in-plain-text",
    severity: Severity::Warning,
    on_by_default: true,
    summary: "A token, a private key or the password of a URL is written in the file.",
    explanation: "\
Anyone who can read the repository or the pipeline can use it, and Harness masks in its logs only \
what it knows as a secret. Revoke it, because Git's history keeps it, and store the new one as a \
Harness secret.

Secrets are told by their shape, in values, in comments and in what Terraform fills in: the tokens of Harness, GitHub, GitLab, \
Atlassian, AWS, Azure Storage, Google, Slack, Stripe, npm, PyPI, Docker Hub, JFrog, Vault, \
Terraform Cloud, SonarQube, Anthropic and OpenAI, JSON Web Tokens, and PEM private keys. A \
password is found only in a URL, and not if the host is `localhost` or the password is a variable \
or a stand-in such as `password`.

`check` prints `*` in place of these secrets in every format, even when this rule is off.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Run
    name: migrate
    identifier: migrate
    spec:
      command: ./migrate.sh
      envVariables:
        DATABASE: postgres://app:k3Vq9xTb@db.example.com/shop
",
    )],
    correction: &[("k3Vq9xTb", "<+secrets.getValue(\"db\")>")],
    check: Check::File(check),
};

const HELP: &str =
    "revoke it, store the new one as a Harness secret, and write `<+secrets.getValue(\"ID\")>`";

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let is_in_yaml = |offset| context.document.tree().is_yaml_at(offset);
    for secret in
        secrets::find(context.document.text()).into_iter().filter(|it| is_in_yaml(it.range.start))
    {
        let message = format!(
            "{} is written in this file, so anyone who can read the file can use it",
            secret.kind
        );
        report.at_range(secret.range, message).help(HELP);
    }
    for (range, value) in context.document.tree().interpolations() {
        if let Some(secret) = secrets::find(value.likely().unwrap_or(&value.text)).first() {
            let message = format!(
                "Terraform writes {} here, so anyone who can read the module or the pipeline can use it",
                secret.kind
            );
            report.at_range(range.clone(), message).help(HELP);
        }
    }
}
