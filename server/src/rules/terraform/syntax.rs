//! The rule `terraform-syntax`.

use crate::rules::{Check, FileContext, Reporter, Rule, Severity};
use crate::syntax::{has_placeholder, line_start};

pub static RULE: Rule = Rule {
    name: "terraform-syntax",
    severity: Severity::Error,
    on_by_default: true,
    summary: "A Terraform file with Harness resources, or a template that one reads, is not valid HCL.",
    explanation: "Terraform cannot read the file, and harnesslint finds none of the YAML in it. Broken \
HCL with no Harness resource is skipped in silence.

In a heredoc or a template, Terraform takes every `${` and `%{` for its own. Write `$${` for a shell's \
`${NAME:-default}` and for v1's `${{ }}`, and `%%{` for curl's `%{http_code}`.

A key that is repeated in an object is a warning, because Terraform takes the last.",
    bad: &[("main.tf", r#"
resource "harness_platform_template" "pause" {
  identifier    = "pause
  template_yaml = var.yaml
}
"#)],
    correction: &[("pause\n", "pause\"\n")],
    check: Check::File(check),
};

fn check<'a>(context: &'a FileContext<'a>, report: &mut Reporter<'a>) {
    let tree = context.document.tree();
    for error in tree.errors().iter().filter(|_| tree.is_host_broken()) {
        let line = &tree.text()[line_start(tree.text(), error.range.end)..error.range.end];
        let is_repeated_key = error.message.contains("redefined object key");
        let (message, help) = match is_repeated_key {
            true => ("this key is repeated in its object".into(), "remove one of the two"),
            false if has_placeholder(line) => (
                format!("invalid HCL: {}", error.message),
                "if the `${` or `%{` is not meant for Terraform, write `$${` or `%%{`",
            ),
            false => (format!("invalid HCL: {}", error.message), "Terraform cannot read the file"),
        };
        report
            .at_range(error.range.clone(), message)
            .warning_unless(!is_repeated_key)
            .help(format!("{help}; no YAML here is checked until this is corrected"));
    }
}
