//! The rule `unpinned-image`.

use crate::rules::{Check, Reporter, Rule, RunContext, Severity};

pub static RULE: Rule = Rule {
    name: "unpinned-image",
    severity: Severity::Warning,
    on_by_default: false,
    summary: "A step's image has no tag, or the tag `latest`.",
    explanation: "\
The step then runs whatever was pushed last, so two runs of one commit can differ. Any other tag, \
or a digest, counts as pinned. An image whose tag is not known before the run is not reported.",
    bad: &[(
        "steps.yaml",
        "\
- step:
    type: Run
    name: test
    identifier: test
    spec:
      image: golang
      command: go test ./...
",
    )],
    correction: &[("golang\n", "golang:1.23\n")],
    check: Check::Run(check),
};

fn check<'a>(context: &'a RunContext<'a>, report: &mut Reporter<'a>) {
    let run = context.run;
    for step in &run.units {
        let Some(image) = run.container(step).image.map(|it| run.resolve(it, step)) else {
            continue;
        };
        // A colon before the last `/` is a port.
        let name = image.text.rsplit('/').next().unwrap_or_default();
        let is_known = image.likely().is_some() || !name.contains(['<', '>', '{', '}', '$']);
        let fault = match name.rsplit_once(':') {
            Some((_, "latest")) => "has the tag `latest`",
            None if is_known
                && name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it)) =>
            {
                "has no tag"
            }
            _ => continue,
        };
        let message = format!(
            "image `{}` {fault}, so step `{}` runs whatever was pushed last",
            image.text,
            step.label()
        );
        report.at_resolved(&image, message).help("name a version or a digest");
    }
}
